//! Transactions that write, and those that read.

use dynamo_entity::{Condition, ErrorKind, Result, Transaction, Write, prelude::*, transact_get};
use futures_util::future::try_join_all;
use serde_json::json;

use super::fixtures::*;
use crate::support::{engine::table, faults::Fault};

const TRANSACT: &str = "TransactWriteItems";

fn hit() -> Transaction<Office> {
    Transaction::new().and(Tally::key(1).update().add(Tally::HITS, 5)).and(note(1).put())
}

#[tokio::test]
async fn every_kind_of_write_goes_in_one_request() -> Result<()> {
    let table = table::<Office>().await;
    Transaction::new().and(task().put()).and(parcel().put()).and(note(1).put()).send(&table).await?;
    let (logged, log) = table.logged();
    let writes: [Write<Office>; 2] = [note(1).delete().into(), note(2).put().into()];
    let written = Transaction::new()
        .and(member(1, "a@x").create())
        .and(task().update().set(Task::FLAGGED, true))
        .and(Parcel::key("p").check(Parcel::COUNT.eq(10)))
        .and(Note::key(1, 3).check(!Condition::exists()))
        .and_all(writes)
        .send(&logged)
        .await?;

    assert_eq!(log.operations(), [TRANSACT]);
    assert_eq!((written.len(), written[1].version), (6, None));
    assert_eq!(
        written[0].version,
        Member::with_email("a@x").send(&table).await?.map(|member| member.version)
    );
    assert_eq!(Task::urgent().count().send(&table).await?, 1);
    assert_eq!(Note::query(1).send(&table).await?, [note(2)]);
    Ok(())
}

#[tokio::test]
async fn updates_that_need_the_item_and_upserts_work_in_one() -> Result<()> {
    let table = table::<Office>().await;
    task().put().send(&table).await?;
    let both =
        Transaction::new().and(task().update().add(Task::DUE, 1)).and(tally(1).upsert().add(Tally::HITS, 2));
    both.clone().send(&table).await?;
    both.send(&table).await?;
    assert_eq!(Task::by_stage().stage_eq("new").due_eq(9).count().send(&table).await?, 1);
    assert_eq!(reload(&table, &tally(1)).await.unwrap().hits, 4);
    Ok(())
}

#[tokio::test]
async fn a_failure_says_which_operation_and_why_and_writes_nothing() -> Result<()> {
    let table = table::<Office>().await;
    parcel().put().send(&table).await?;
    member(1, "a@x").create().send(&table).await?;
    let before = table.raw_items().await;
    let cases: [(Write<Office>, _); 7] = [
        (parcel().create().into(), ErrorKind::AlreadyExists),
        (task().update().add(Task::HOURS, 1).into(), ErrorKind::NotFound),
        (Parcel::key("p").check(Parcel::COUNT.eq(0)).into(), ErrorKind::ConditionFailed),
        (parcel().update().subtract(Parcel::COUNT, 11).into(), ErrorKind::OutOfRange),
        (member(1, "a@x").delete().into(), ErrorKind::VersionConflict),
        (guest(2, "a@x").create().into(), ErrorKind::ValueTaken),
        (Note { text: "x".repeat(410_000), ..note(9) }.put().into(), ErrorKind::InvalidInput),
    ];
    for (failing, expected) in cases {
        // The first operation is two actions, so actions and operations are counted apart.
        let transaction = Transaction::new().and(guest(1, "b@x").create()).and(failing).and(note(1).put());
        let error = transaction.send(&table).await.unwrap_err();
        assert_eq!((error.kind(), error.operation()), (expected, Some(1)), "{error}");
    }
    assert_eq!(table.raw_items().await, before);
    Ok(())
}

#[tokio::test]
async fn dynamodbs_limits_are_local_errors() -> Result<()> {
    let table = table::<Office>().await;
    let (logged, log) = table.logged();
    let notes = |count| Transaction::new().and_all((0..count).map(|id| note(id).put()));
    let large = (0..11).map(|id| Note { text: "x".repeat(400_000), ..note(id) }.put());
    let cases = [
        (notes(101), "101 actions", None),
        (notes(99).and(guest(1, "a@x").create()), "101 actions", None),
        (
            notes(3).and(Note::key(1, 1).check(Condition::exists())),
            "already has an operation on this item",
            Some(3),
        ),
        (Transaction::new().and_all(large), "limit of 4 MB", None),
    ];
    for (transaction, cause, operation) in cases {
        let error = transaction.send(&logged).await.unwrap_err();
        assert_eq!((error.kind(), error.operation()), (ErrorKind::InvalidInput, operation));
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(Transaction::new().send(&logged).await?, []);
    assert!(log.take().is_empty());
    assert_eq!(notes(100).send(&logged).await?.len(), 100);
    assert_eq!(log.operations(), [TRANSACT]);

    let onto_another = notes(1).and(Note::key(1, 5).update().modify(|note| note.id = 0));
    assert_eq!(kind(onto_another.send(&table).await), ErrorKind::InvalidInput);
    Ok(())
}

#[tokio::test]
async fn conflicts_and_throttling_are_retried_with_the_same_request() -> Result<()> {
    let table = table::<Office>().await;
    tally(1).put().send(&table).await?;
    let faults = [
        Fault::cancel(&["TransactionConflict", "None"]),
        Fault::cancel(&["None", "ThrottlingError"]),
        Fault::cancel(&["ProvisionedThroughputExceeded", "TransactionConflict"]),
        Fault::throttle(),
        Fault::LoseRequest,
    ];
    let (faulty, log) = table.scripted(TRANSACT, faults);
    hit().send(&faulty).await?;
    let tries = log.take();
    assert_eq!(tries.len(), 6);
    assert!(tries.iter().all(|next| next.body == tries[0].body));

    hit().send(&faulty).await?;
    assert_ne!(log.take()[0].body["ClientRequestToken"], tries[0].body["ClientRequestToken"]);
    assert_eq!(reload(&table, &tally(1)).await.unwrap().hits, 10);
    Ok(())
}

#[tokio::test]
async fn a_transaction_whose_reply_is_lost_is_applied_once() -> Result<()> {
    let table = table::<Office>().await;
    tally(1).put().send(&table).await?;
    let in_progress = || Fault::error(400, "TransactionInProgressException", json!({}));
    let faults = [Fault::LoseReply, Fault::FailAfterApplying, in_progress(), in_progress(), in_progress()];
    hit().and(guest(1, "a@x").create()).send(&table.scripted(TRANSACT, faults).0).await?;
    assert_eq!(reload(&table, &tally(1)).await.unwrap().hits, 5);
    Ok(())
}

#[tokio::test]
async fn a_transaction_is_not_resent_once_its_token_may_have_lapsed() -> Result<()> {
    let table = table::<Office>().await;
    let (faulty, log) = table.faulty(|_| Fault::Hang(std::time::Duration::from_secs(300)));
    tokio::time::pause();
    assert_eq!(kind(hit().send(&faulty).await), ErrorKind::OutcomeUnknown);
    assert_eq!(log.operations(), [TRANSACT; 2]);
    Ok(())
}

#[tokio::test]
async fn a_cancellation_that_does_not_pass_has_its_own_kind() {
    let table = table::<Office>().await;
    tokio::time::pause();
    let cases = [
        ("TransactionConflict", ErrorKind::Contention, None, 33),
        ("ThrottlingError", ErrorKind::Throttled, None, 9),
        ("ItemCollectionSizeLimitExceeded", ErrorKind::Service, Some(1), 1),
    ];
    for (code, expected, operation, tries) in cases {
        let (faulty, log) = table.faulty(move |_| Fault::cancel(&["None", code]));
        let error = hit().send(&faulty).await.unwrap_err();
        assert_eq!((error.kind(), error.operation(), log.take().len()), (expected, operation, tries));
    }
}

#[tokio::test]
async fn transactions_on_one_tally_all_count() -> Result<()> {
    let table = table::<Office>().await;
    tally(1).put().send(&table).await?;
    let add = |id| Transaction::new().and(Tally::key(1).update().add(Tally::TOTAL, 1)).and(note(id).create());
    try_join_all((0..6).map(|id| add(id).send(&table))).await?;
    assert_eq!(Tally::ranked().total_eq(6).count().send(&table).await?, 1);
    Ok(())
}

#[tokio::test]
async fn a_transactional_get_answers_in_the_shape_of_its_keys() -> Result<()> {
    let table = table::<Office>().await;
    Transaction::new().and(task().put()).and(note(2).put()).send(&table).await?;
    let (faulty, log) = table.scripted("TransactGetItems", [Fault::cancel(&["TransactionConflict"])]);
    let found = transact_get((Note::key(1, 2), Parcel::key("p"), Task::key("t"))).send(&faulty).await?;
    assert_eq!((found, log.take().len()), ((Some(note(2)), None, Some(task())), 2));

    let keys = |ids: &[u32]| ids.iter().map(|id| Note::key(1, id)).collect::<Vec<_>>();
    assert_eq!(transact_get(keys(&[3, 2])).send(&table).await?, [None, Some(note(2))]);
    assert_eq!(transact_get(keys(&[])).send(&faulty).await?, []);
    assert_eq!(transact_get(keys(&[1, 2, 1])).send(&faulty).await.unwrap_err().operation(), Some(2));
    assert_eq!(
        kind(transact_get(keys(&Vec::from_iter(0..101))).send(&faulty).await),
        ErrorKind::InvalidInput
    );
    assert!(log.take().is_empty());
    Ok(())
}
