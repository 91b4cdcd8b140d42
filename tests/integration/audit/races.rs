//! Another writer, or a failure, at the worst moment.

use dynamo_entity::{
    ErrorKind,
    admin::{self, FindingKind::*, ScanOptions},
    prelude::*,
};
use futures_util::FutureExt;
use serde_json::json;

use super::model::*;
use crate::support::{engine::TestTable, faults::Fault};

/// A handle on which `rival` runs just before the first request of this `operation`.
pub fn raced<F: Future<Output = ()> + Send + 'static>(
    table: &TestTable<Club>,
    operation: &'static str,
    rival: impl FnOnce(Table<Club>) -> F,
) -> Table<Club> {
    let mut rival = Some(rival(Table::clone(table)).boxed());
    table
        .faulty(move |request| {
            rival.take_if(|_| request.operation == operation).map_or(Fault::None, Fault::After)
        })
        .0
}

#[tokio::test]
async fn a_repair_does_not_undo_an_update() {
    let table = club(unindexed_scores(1)).await;
    let raced = raced(&table, "UpdateItem", async |table| {
        Score::key("0").update().set(Score::GAME, "chess").send(&table).await.unwrap();
    });
    assert_eq!(apply(&raced).await.repairs, []);
    assert_holds(&table, [stored(&Score { game: "chess".into(), ..score("0", 0) })]).await;
}

#[tokio::test]
async fn a_repair_follows_a_writer_that_knows_nothing_of_the_index() {
    let table = club(unindexed_scores(1)).await;
    let newer = stored(&Score { game: "chess".into(), ..score("0", 3) }).with("extra", text("new"));
    let written = newer.clone().without(&["RanksPK"]);
    let raced = raced(&table, "UpdateItem", async |table| {
        table.client().put_item().table_name(table.name()).set_item(Some(written)).send().await.unwrap();
    });
    assert_eq!(counts(&apply(&raced).await.repairs), [(MissingIndexKey, 1)]);
    assert_holds(&table, [newer]).await;
}

#[tokio::test]
async fn a_repair_does_not_undo_a_change_to_a_key_only_field() {
    let table = club([stored(&note("ann", 1)).without(&["GSI1SK"])]).await;
    let raced = raced(&table, "UpdateItem", async |table| {
        Note::key("ann", 1).update().remove(Note::TOPIC).send(&table).await.unwrap();
    });
    apply(&raced).await;
    assert_holds(&table, [stored(&Note { topic: None, ..note("ann", 1) })]).await;
}

#[tokio::test]
async fn a_repair_does_not_revive_a_deleted_item() {
    // With no attribute but its key, every other part of the condition also holds of no item.
    #[derive(serde::Serialize, serde::Deserialize, Entity)]
    #[entity(pk = "TAG#<name>")]
    struct Tag {
        #[entity(key_only)]
        name: String,
    }
    #[derive(Schema)]
    enum Tags {
        Tag(Tag),
    }

    let table = crate::support::engine::table::<Tags>().await;
    table.put_raw([("PK".to_owned(), text("TAG#a"))].into()).await;
    let plain = Table::clone(&table);
    let mut delete =
        Some(async move { Tag::key("a").delete().send(&plain).await.map(drop).unwrap() }.boxed());
    let (raced, _) = table.faulty(move |request| {
        delete.take_if(|_| request.operation == "UpdateItem").map_or(Fault::None, Fault::After)
    });
    admin::backfill(&raced, ScanOptions::default()).apply().run().await.unwrap();
    assert_eq!(table.raw_items().await, []);
}

#[tokio::test]
async fn no_marker_is_claimed_for_an_item_that_was_just_deleted_or_changed() {
    let table = club([stored(&member("ann"))]).await;
    apply(&raced(&table, "TransactWriteItems", async |table| {
        Member::key("ann").delete().send(&table).await.unwrap();
    }))
    .await;
    assert_holds(&table, []).await;

    table.put_raw(stored(&member("ann"))).await;
    apply(&raced(&table, "TransactWriteItems", async |table| {
        Member::key("ann").update().set(Member::EMAIL, "new@example.com").send(&table).await.unwrap();
    }))
    .await;
    let markers: Vec<_> =
        table.raw_items().await.into_iter().filter(|item| item["SK"] == text("UNIQUE")).collect();
    assert_eq!(markers, [marker("new", "ann")]);
}

#[tokio::test]
async fn a_marker_that_a_writer_just_claimed_is_not_overwritten() {
    let table = club([stored(&member("ann"))]).await;
    let raced = raced(&table, "TransactWriteItems", async |table| {
        Member { email: "ann@example.com".into(), ..member("quick") }.create().send(&table).await.unwrap();
    });
    assert_eq!(counts(&apply(&raced).await.unresolved), [(DuplicateValue, 1)]);
    assert!(table.raw_items().await.contains(&marker("ann", "quick")));
}

#[tokio::test]
async fn an_orphan_whose_owner_just_came_back_is_not_released() {
    let table = club([marker("ann", "ann")]).await;
    let raced = raced(&table, "TransactWriteItems", async |table| {
        member("ann").create().send(&table).await.unwrap();
    });
    assert_eq!(apply(&raced).await.repairs, []);
    assert!(table.raw_items().await.contains(&marker("ann", "ann")));
}

#[tokio::test]
async fn an_audit_takes_no_concurrent_write_for_a_fault() {
    for operation in ["Scan", "BatchGetItem"] {
        let table = club([stored(&member("ann")), marker("ann", "ann")]).await;
        let raced = raced(&table, operation, async |table| {
            Member::key("ann").update().set(Member::EMAIL, "new@example.com").send(&table).await.unwrap();
        });
        let report = admin::audit(&raced, ScanOptions::default().segments(1)).await.unwrap();
        assert!(report.is_clean(), "{report}");
    }
}

#[tokio::test]
async fn an_audit_reports_no_fault_that_only_a_lagging_replica_has() {
    let table = club([stored(&score("ann", 1))]).await;
    let (lagging, log) = table.faulty(|request| match &*request.operation {
        "Scan" => Fault::Rewrite {
            request: request.body.clone(),
            reply: Box::new(|reply| reply["Items"][0]["RanksPK"] = json!({"S": "GAME#old"})),
        },
        _ => Fault::None,
    });
    assert!(admin::audit(&lagging, ScanOptions::default().segments(1)).await.unwrap().is_clean());
    assert_eq!(log.take()[1].body["RequestItems"][table.name()]["ConsistentRead"], true);
}

#[tokio::test]
async fn lost_requests_and_replies_and_throttling_are_outlasted() {
    let table = club(unindexed_scores(3)).await;
    let mut faults = vec![Fault::LoseReply, Fault::LoseRequest, Fault::FailAfterApplying];
    faults.extend(std::iter::repeat_with(Fault::throttle).take(12));
    let (faulty, _) = table.faulty(move |request| {
        (request.operation == "UpdateItem").then(|| faults.pop()).flatten().unwrap_or(Fault::None)
    });
    assert!(apply(&faulty).await.is_clean());
    assert_holds(&table, (0..3).map(|points| stored(&score(&points.to_string(), points)))).await;
}

#[tokio::test]
async fn a_refused_item_is_a_finding_but_a_refused_job_is_an_error() {
    let table = club(unindexed_scores(2)).await;
    let refusing = |code: &'static str| {
        let refuse = move || Fault::error(400, code, json!({}));
        table.faulty(move |request| if request.operation == "UpdateItem" { refuse() } else { Fault::None }).0
    };
    assert_eq!(counts(&apply(&refusing("ValidationException")).await.unresolved), [(Unwritable, 2)]);

    let denied =
        admin::backfill(&refusing("AccessDeniedException"), ScanOptions::default()).apply().run().await;
    assert_eq!(denied.unwrap_err().kind(), ErrorKind::Service);
}

#[tokio::test]
async fn an_item_that_keeps_changing_is_reported_and_holds_up_no_other() {
    let table = club(unindexed_scores(2)).await;
    let (busy, _) = table.faulty(|request| match request.body["Key"]["PK"]["S"].as_str() {
        Some("MEMBER#0") => Fault::error(400, "ConditionalCheckFailedException", json!({})),
        _ => Fault::None,
    });
    let report = apply(&busy).await;
    assert_eq!(counts(&report.repairs), [(MissingIndexKey, 1)]);
    assert_eq!(counts(&report.unresolved), [(Contended, 1)]);
}
