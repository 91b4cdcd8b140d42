//! Markers that are missing, stale, orphaned or disputed.

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::{ErrorKind, admin::FindingKind::*, prelude::*};
use serde::{Deserialize, Serialize};

use super::model::*;
use crate::support::engine::table;

const IN_2999: &str = "32472144000";

fn seconds(digits: &str) -> AttributeValue {
    AttributeValue::N(digits.into())
}

#[tokio::test]
async fn a_missing_or_expired_marker_is_claimed_with_its_owners_expiry() {
    let (ann, bob) = (stored(&member("ann")).with("expires", seconds(IN_2999)), stored(&member("bob")));
    let before = [ann.clone(), bob.clone(), marker("bob", "old").with("expires", seconds("1"))];
    let after = [ann, bob, marker("ann", "ann").with("expires", seconds(IN_2999)), marker("bob", "bob")];
    assert_backfills(&before, &[(MissingMarker, 2)], &after).await;
}

#[tokio::test]
async fn a_marker_with_no_owner_or_a_wrong_expiry_is_brought_up_to_date() {
    let (ann, bob) = (stored(&member("ann")), stored(&member("bob")));
    let anns = marker("ann", "ann").with("legacy", text("keep me"));
    let before = [
        ann.clone(),
        bob.clone(),
        anns.clone().without(&["OwnerPK", "OwnerSK", "Type"]),
        marker("bob", "bob").with("expires", seconds(IN_2999)),
    ];
    assert_backfills(&before, &[(StaleMarker, 2)], &[ann, bob, anns, marker("bob", "bob")]).await;
}

#[tokio::test]
async fn a_marker_is_released_if_its_owner_is_gone_expired_or_has_another_value() {
    let kept =
        [stored(&member("ann")), marker("ann", "ann"), stored(&member("old")).with("expires", seconds("1"))];
    let orphans = [marker("gone", "gone"), marker("old", "old"), marker("maiden", "ann")];
    assert_backfills(&[kept.clone(), orphans].concat(), &[(OrphanMarker, 3)], &kept).await;
}

#[tokio::test]
async fn a_marker_that_cannot_be_proved_an_orphan_stays() {
    let items = [
        marker("nobody", "x").without(&["OwnerPK", "OwnerSK"]),
        marker("empty", "x").with("OwnerPK", text("")),
        marker("numbered", "x").with("OwnerSK", seconds("1")),
        marker("itself", "x")
            .with("OwnerPK", text("EMAIL#itself@example.com"))
            .with("OwnerSK", text("UNIQUE")),
        marker("broken", "broken"),
        stored(&member("broken")).without(&["email"]),
        marker("newer", "newer"),
        stored(&member("newer")).with("Type", text("Guest")),
    ];
    let report = assert_backfills(&items, &[(Undecodable, 1), (UnknownType, 1)], &items).await;
    assert_eq!((report.markers, report.unverified_markers), (6, 6));
}

#[tokio::test]
async fn a_value_is_taken_over_from_an_orphan() {
    let table = club([stored(&member("ann")), marker("ann", "gone")]).await;
    assert_eq!(counts(&audit(&table).await.findings), [(MissingMarker, 1), (OrphanMarker, 1)]);
    assert!(apply(&table).await.is_clean());
    assert_holds(&table, [stored(&member("ann")), marker("ann", "ann")]).await;
}

#[tokio::test]
async fn a_duplicate_is_reported_with_its_rival_and_still_gets_its_index_keys() {
    let twin = stored(&Member { email: "ANN@example.com".into(), ..member("twin") });
    let items = |twin| [stored(&member("ann")), marker("ann", "ann"), twin];
    let faults = [(DuplicateValue, 1), (MissingIndexKey, 1)];
    let report = assert_backfills(&items(twin.clone().without(GSI1)), &faults, &items(twin)).await;
    let example = &report.findings[0].examples[0];
    assert_eq!(example.key[0].as_str(), "MEMBER#twin");
    assert_eq!(example.related.as_ref().unwrap()[0].as_str(), "MEMBER#ann");
}

#[tokio::test]
async fn one_of_several_unmarked_items_wins_a_value_and_the_constraint_then_holds() {
    let sharer = |id| Member { email: "shared@example.com".into(), ..member(id) };
    let table = club(["a", "b", "c"].map(|id| stored(&sharer(id)))).await;
    let report = apply(&table).await;
    assert_eq!(counts(&report.repairs), [(MissingMarker, 1)]);
    assert_eq!(counts(&report.unresolved), [(DuplicateValue, 2)]);

    let winner = Member::with_email("shared@example.com").send(&table).await.unwrap().unwrap();
    assert_eq!(report.repairs[0].examples[0].key[0].as_str(), format!("MEMBER#{}", winner.id));
    assert_eq!(sharer("d").create().send(&table).await.unwrap_err().kind(), ErrorKind::ValueTaken);
}

#[tokio::test]
async fn ownerless_markers_are_claimed_in_a_table_with_no_sort_key() {
    use dynamo_entity::admin::{ScanOptions, audit, backfill};

    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "SITE#<id>", unique(with_host, key = "HOST#<host>", ownerless))]
    struct Site {
        id: u32,
        host: String,
    }
    #[derive(Schema)]
    enum Sites {
        Site(Site),
    }

    let (table, site) = (table::<Sites>().await, |id| Site { id, host: "example.com".into() });
    table.put_raw(Sites::to_item(&site(1)).unwrap()).await;
    let report = backfill(&table, ScanOptions::default()).apply().run().await.unwrap();
    assert_eq!(counts(&report.repairs), [(MissingMarker, 1)]);

    let report = audit(&table, ScanOptions::default()).await.unwrap();
    assert_eq!((report.is_clean(), report.markers, report.unverified_markers), (true, 1, 1));
    assert!(report.to_html().unwrap().contains("SITE#1"));
    assert_eq!(site(2).create().send(&table).await.unwrap_err().kind(), ErrorKind::ValueTaken);
}
