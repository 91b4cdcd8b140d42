//! Each fault that one item shows by itself: found, and mended or left alone.

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::{Item, admin::FindingKind::*, prelude::*};

use super::model::*;

fn number(digits: &str) -> AttributeValue {
    AttributeValue::N(digits.into())
}

/// The member `ann` goes from `before` to `after`, beside her marker.
async fn assert_ann(before: Item, faults: &[(dynamo_entity::admin::FindingKind, u64)], after: Item) {
    assert_backfills(&[before, marker("ann", "ann")], faults, &[after, marker("ann", "ann")]).await;
}

#[tokio::test]
async fn what_the_library_writes_is_clean_and_costs_a_backfill_no_write() {
    let table = club([]).await;
    member("ann").create().send(&table).await.unwrap();
    Member { team: None, expires: Some("2999-01-01T00:00:00Z".parse().unwrap()), ..member("bob") }
        .create()
        .send(&table)
        .await
        .unwrap();
    Member::key("ann").update().set(Member::EMAIL, "A#nn@example.com").send(&table).await.unwrap();
    note("ann", 1).put().send(&table).await.unwrap();
    Note { topic: None, ..note("ann", 2) }.put().send(&table).await.unwrap();
    score("ann", 7).put().send(&table).await.unwrap();

    let report = audit(&table).await;
    assert!(report.is_clean(), "{report}");
    assert_eq!((report.items, report.markers, report.unverified_markers), (7, 2, 0));
    let (logged, log) = table.logged();
    assert_eq!(apply(&logged).await.items, 7);
    assert!(log.operations().iter().all(|name| name == "Scan" || name == "BatchGetItem"));
}

#[tokio::test]
async fn missing_index_keys_are_added_and_other_attributes_and_the_version_stay() {
    let ann = stored(&Member { version: 5, ..member("ann") }).with("legacy", text("keep me"));
    let before = [ann.clone().without(GSI1), marker("ann", "ann")];
    let report = assert_backfills(&before, &[(MissingIndexKey, 1)], &[ann, marker("ann", "ann")]).await;

    let (finding, example) = (&report.findings[0], &report.findings[0].examples[0]);
    assert_eq!(finding.entity.as_deref(), Some("Member"));
    assert_eq!(example.key.iter().map(|part| part.as_str()).collect::<Vec<_>>(), ["MEMBER#ann", "MEMBER"]);
    assert_eq!(example.differences.keys().collect::<Vec<_>>(), GSI1);
    assert_eq!(example.differences["GSI1PK"].expected.as_ref().unwrap().as_str(), "TEAM#red");
}

#[tokio::test]
async fn stale_index_keys_are_corrected_or_removed() {
    let ann = stored(&member("ann"));
    assert_ann(ann.clone().with("GSI1PK", text("TEAM#blue")), &[(StaleIndexKey, 1)], ann.clone()).await;

    let teamless = ann.without(&["team"]);
    assert_ann(teamless.clone(), &[(StaleIndexKey, 1)], teamless.without(GSI1)).await;

    let score = stored(&score("ann", 1));
    let in_a_foreign_index = score.clone().with("GSI1PK", text("OLD")).with("GSI1SK", text("OLD"));
    assert_backfills(&[in_a_foreign_index], &[(StaleIndexKey, 1)], &[score]).await;
}

#[tokio::test]
async fn the_type_and_constants_are_restored() {
    let (ann, faults) = (stored(&member("ann")), [(MissingType, 1), (WrongConstant, 1)]);
    assert_ann(ann.clone().without(&["Type", "format"]), &faults, ann.clone()).await;
    assert_ann(
        ann.clone().with("Type", AttributeValue::Null(true)).with("format", number("1")),
        &faults,
        ann,
    )
    .await;
}

#[tokio::test]
async fn a_field_that_an_untyped_item_has_only_in_an_index_key_survives_its_type() {
    let ann = stored(&member("ann"));
    assert_ann(ann.clone().without(&["Type", "team"]), &[(MissingType, 1)], ann).await;
}

#[tokio::test]
async fn a_key_only_field_keeps_its_value_while_its_index_entry_is_mended() {
    let note = stored(&note("ann", 1));
    assert!(!note.contains_key("topic"));
    assert_backfills(&[note.clone().without(&["GSI1SK"])], &[(MissingIndexKey, 1)], &[note]).await;
}

#[tokio::test]
async fn an_unreadable_key_that_may_be_a_fields_only_copy_is_never_removed() {
    let note = [stored(&note("ann", 1)).with("GSI1PK", text("SUBJECT#chess"))];
    let report = assert_backfills(&note, &[(IrreplaceableKey, 1)], &note).await;
    assert!(report.to_string().contains("the only copy of `topic`"), "{report}");

    let in_another_index = [note[0].clone().without(GSI1).with("RanksPK", text("TOPIC#chess"))];
    assert_backfills(&in_another_index, &[(IrreplaceableKey, 1)], &in_another_index).await;

    let untyped = stored(&member("ann")).without(&["Type", "team"]).with("GSI1PK", text("SQUAD#red"));
    assert_ann(untyped.clone(), &[(IrreplaceableKey, 1)], untyped).await;
}

#[tokio::test]
async fn a_field_that_is_an_index_key_is_stored_from_its_default_or_its_alias() {
    let (zero, nine) = (stored(&score("ann", 0)), stored(&score("bob", 9)));
    let before =
        [zero.clone().without(&["points"]), nine.clone().without(&["points"]).with("pts", number("9"))];
    assert_backfills(&before, &[(MissingIndexKey, 2)], &[zero, nine]).await;
}

#[tokio::test]
async fn items_that_cannot_be_mended_are_reported_and_left_as_they_are() {
    let items = [
        stored(&score("a", 1)).with("game", number("4")),
        stored(&score("b", 1)).with("Type", text("Trophy")),
        stored(&score("c", 1)).without(&["Type"]).with("PK", text("OTHER")),
        stored(&note("d", 1)).with("SK", text("NOTE#1")).without(&["GSI1SK"]),
        stored(&note("e", 1)).with("number", number("1000")),
    ];
    let faults = [(Undecodable, 1), (UnknownType, 2), (WrongPrimaryKey, 1), (Unwritable, 1)];
    let report = assert_backfills(&items, &faults, &items).await.to_string();
    for expected in ["`game` is a number", r#"Type is "Trophy""#, r#"should be "NOTE#001""#, "`number`"] {
        assert!(report.contains(expected), "{expected} in {report}");
    }
}

#[tokio::test]
async fn an_item_with_no_room_for_its_index_key_is_reported() {
    let full = stored(&score("ann", 1)).without(&["RanksPK"]).with("filler", text(""));
    let room = 400 * 1024 - audit(&*club([full.clone()]).await).await.bytes as usize;
    let full = [full.with("filler", text(&"x".repeat(room - 5)))];
    assert_backfills(&full, &[(Unwritable, 1)], &full).await;
}

#[tokio::test]
async fn expired_items_and_markers_are_no_faults() {
    let items = [
        stored(&member("ann")).without(GSI1).with("expires", number("1")),
        marker("gone", "gone").with("expires", number("1")),
    ];
    let report = assert_backfills(&items, &[], &items).await;
    assert_eq!((report.expired, report.markers, report.entities[0].items), (2, 0, 0));
}

#[tokio::test]
async fn counts_are_exact_and_examples_are_few() {
    let report = audit(&*club(unindexed_scores(25)).await).await;
    assert_eq!((report.count(MissingIndexKey), report.findings[0].examples.len()), (25, 10));
}

#[tokio::test]
async fn any_mix_of_repairable_damage_is_undone() {
    let mut random = fastrand::Rng::with_seed(6);
    let (mut sound, mut damaged) = (Vec::new(), Vec::new());
    for id in (0..40).map(|id| format!("a #${id}")) {
        let email = format!("m{}", sound.len());
        let team = random.bool().then(|| "red".to_owned());
        let items = [
            stored(&Member { email: format!("{email}@example.com"), team, ..member(&id) }),
            stored(&score(&id, random.u32(..))),
        ];
        let marker = marker(&email, "").with("OwnerPK", items[0]["PK"].clone());
        damaged.extend(match random.u8(..4) {
            0 => None,
            1 => Some(marker.clone().without(&["OwnerPK", "OwnerSK"])),
            2 => Some(marker.clone().with("OwnerPK", text("MEMBER#gone"))),
            _ => Some(marker.clone()),
        });
        for mut item in items.clone() {
            for name in ["Type", "format", "GSI1PK", "GSI1SK", "RanksPK"] {
                match random.u8(..4) {
                    0 => drop(item.remove(name)),
                    1 if name.ends_with('K') && item.contains_key("Type") => {
                        drop(item.insert(name.into(), text("OLD")))
                    }
                    _ => {}
                }
            }
            damaged.push(item);
        }
        sound.extend(items.into_iter().chain([marker]));
    }
    let table = club(damaged).await;
    let report = apply(&table).await;
    assert!(report.is_clean() && report.repairs.len() >= 8, "{report}");
    assert_holds(&table, sound).await;
}
