//! Batch writes, and deleting a whole query.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use dynamo_entity::{
    Batchable, ErrorKind, Put, Result, WriteOutcome, batch_write, batch_write_stream, prelude::*,
};
use futures_util::{FutureExt, StreamExt, stream};
use serde_json::json;

use super::fixtures::*;
use crate::support::{
    engine::table,
    faults::{Fault, Log, Request},
};

const BATCH: &str = "BatchWriteItem";

fn puts(count: u32) -> impl Iterator<Item = Put<Note>> {
    (0..count).map(|id| note(id).put())
}

fn size(request: &Request) -> usize {
    request.body["RequestItems"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|writes| writes.as_array().unwrap())
        .count()
}

fn sizes(log: &Log) -> Vec<usize> {
    log.take().iter().map(size).collect()
}

fn accepted() -> Fault {
    Fault::Answer(200, "{}".into())
}

#[tokio::test]
async fn mixed_writes_go_25_to_a_request() -> Result<()> {
    let table = table::<Office>().await;
    parcel().put().send(&table).await?;
    let (logged, log) = table.logged();
    let others = [task().put().into_batched(), Parcel::key("p").delete().into_batched()];
    assert_eq!(batch_write(puts(60)).and_all(others).concurrency(1).send(&logged).await?, 62);
    assert_eq!(sizes(&log), [25, 25, 12]);
    assert_eq!(Note::query(1).send(&table).await?, Vec::from_iter((0..60).map(note)));
    assert_eq!((Task::by_stage().send(&table).await?, reload(&table, &parcel()).await), (vec![task()], None));

    assert_eq!(batch_write(puts(0)).send(&logged).await?, 0);
    assert!(log.take().is_empty());
    Ok(())
}

#[tokio::test]
async fn requests_are_cut_by_their_bytes_on_the_wire() -> Result<()> {
    let table = table::<Office>().await;
    let (faulty, log) = table.faulty(|_| accepted());
    // Each is 2.4 MB as JSON.
    let escaped = (0..7).map(|id| Note { text: "\u{1}".repeat(400_000), ..note(id) }.put());
    batch_write(escaped).concurrency(1).send(&faulty).await?;
    assert_eq!(sizes(&log), [6, 1]);
    Ok(())
}

#[tokio::test]
async fn the_last_write_to_a_key_wins_however_far_apart() -> Result<()> {
    let table = table::<Office>().await;
    let last = |id| Note { text: "last".into(), ..note(id) };
    // The first request leaves everything undone, so any later one could overtake it.
    let mut is_first = true;
    let (faulty, _) = table.faulty(move |request| {
        let is_left = std::mem::take(&mut is_first);
        Fault::unprocessed(request, |_| is_left)
    });
    let batch = batch_write([note(50).put(), last(50).put()]).and_all(puts(31)).and_all([last(0).put()]);
    assert_eq!(batch.and_all([note(1).delete(), note(30).delete()]).send(&faulty).await?, 36);
    let expected = Vec::from_iter([last(0)].into_iter().chain((2..30).map(note)).chain([last(50)]));
    assert_eq!(Note::query(1).send(&table).await?, expected);
    Ok(())
}

#[tokio::test]
async fn requests_and_the_writes_held_stay_within_the_bound() -> Result<()> {
    let table = table::<Office>().await;
    let [taken, answered, most_running, most_held] = [(); 4].map(|()| Arc::new(AtomicUsize::new(0)));
    let (counts, mut started) = ([&taken, &answered, &most_running, &most_held].map(Arc::clone), 0);
    let (slow, _) = table.faulty(move |_| {
        let [taken, answered, most_running, most_held] = counts.clone();
        started += 1;
        most_running.fetch_max(started - answered.load(SeqCst), SeqCst);
        most_held.fetch_max(taken.load(SeqCst) - 25 * answered.load(SeqCst), SeqCst);
        Fault::After(tokio::task::yield_now().map(move |()| _ = answered.fetch_add(1, SeqCst)).boxed())
    });
    let counted = puts(500).inspect(|_| _ = taken.fetch_add(1, SeqCst));
    batch_write(counted).concurrency(3).send(&slow).await?;
    assert_eq!((most_running.load(SeqCst), answered.load(SeqCst)), (3, 20));
    assert!(most_held.load(SeqCst) <= 4 * 25);
    Ok(())
}

#[tokio::test]
async fn a_stream_that_waits_does_not_hold_back_its_earlier_writes() -> Result<()> {
    let table = table::<Office>().await;
    let after_the_last = |id: u32| {
        let table = table.clone();
        async move {
            for _ in 0..500 {
                if id == 0 || reload(&table, &note(id - 1)).await.is_some() {
                    return note(id).put();
                }
            }
            panic!("note {} was never sent", id - 1)
        }
    };
    assert_eq!(batch_write_stream(stream::iter(0..4).then(after_the_last)).send(&table).await?, 4);
    Ok(())
}

#[tokio::test]
async fn leftovers_throttling_and_lost_replies_lose_nothing() -> Result<()> {
    let table = table::<Office>().await;
    let mut tries = 0;
    let (faulty, log) = table.faulty(move |request| {
        tries += 1;
        match tries {
            1..=4 => Fault::throttle(),
            5..=8 => Fault::LoseReply,
            9 => Fault::error(400, "TransactionConflictException", json!({})),
            _ => Fault::unprocessed(request, |position| position > 1),
        }
    });
    batch_write(puts(25)).send(&faulty).await?;
    assert_eq!(sizes(&log)[9..], Vec::from_iter((1..=25).rev().step_by(2)));
    assert_eq!(Note::query(1).count().send(&table).await?, 25);
    Ok(())
}

#[tokio::test]
async fn a_write_that_is_always_left_ends_in_an_error_that_names_it() -> Result<()> {
    let table = table::<Office>().await;
    let (faulty, log) =
        table.faulty(|request| Fault::unprocessed(request, |position| position == size(request) / 2));
    let error = batch_write(puts(5)).send(&faulty).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Throttled);
    assert_eq!(Vec::from_iter(error.batch().unwrap().unfinished()), [(2, WriteOutcome::NotDone)]);
    assert_eq!(sizes(&log), [5, 1, 1, 1, 1, 1, 1, 1, 1]);
    assert_eq!(Note::query(1).send(&table).await?, [0, 1, 3, 4].map(note));
    Ok(())
}

#[tokio::test]
async fn the_report_tells_done_from_not_done_and_unknown() -> Result<()> {
    use WriteOutcome::{Done, NotDone, Unknown};
    let table = table::<Office>().await;
    let denied = || Fault::error(400, "AccessDeniedException", json!({}));
    let cases = [
        (vec![Fault::None, denied()], ErrorKind::Service, NotDone, 25),
        (vec![Fault::None, Fault::LoseReply, denied(), denied()], ErrorKind::OutcomeUnknown, Unknown, 50),
    ];
    for (faults, expected, second, stored) in cases {
        let error =
            batch_write(puts(200)).concurrency(1).send(&table.scripted(BATCH, faults).0).await.unwrap_err();
        let report = error.batch().unwrap();
        assert_eq!((error.kind(), report.taken()), (expected, 75));
        let outcomes = [0, 24, 25, 49, 50, 199].map(|position| report.outcome(position));
        assert_eq!(outcomes, [Done, Done, second, second, NotDone, NotDone]);
        assert_eq!(Note::query(1).count().send(&table).await?, stored);
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_item_stops_the_batch_after_those_before_it() -> Result<()> {
    let table = table::<Office>().await;
    let bad = Note { text: "x".repeat(410_000), ..note(30) }.put();
    let error = batch_write(puts(30)).and_all([bad, note(31).put()]).send(&table).await.unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some("text")));
    assert_eq!(Vec::from_iter(error.batch().unwrap().unfinished()), [(30, WriteOutcome::NotDone)]);
    assert_eq!(Note::query(1).count().send(&table).await?, 30);
    Ok(())
}

#[tokio::test]
async fn delete_all_deletes_what_its_query_gives() -> Result<()> {
    let table = table::<Office>().await;
    let notes = (0..60).map(|id| Note { pin: (id % 20 == 0).then_some(1), ..note(id) });
    batch_write(notes.chain([Note { board: 2, ..note(0) }]).map(|note| note.put())).send(&table).await?;
    assert_eq!(Note::by_pin(1).delete_all().send(&table).await?, 3);
    assert_eq!(
        Note::query(1).id_in(50..).filter(Note::TEXT.ne("note 55")).delete_all().send(&table).await?,
        9
    );
    assert_eq!(Note::query(1).delete_all().send(&table).await?, 48);
    assert_eq!(table.raw_items().await, [Office::to_item(&Note { board: 2, ..note(0) })?]);
    Ok(())
}

#[tokio::test]
async fn delete_all_releases_markers() -> Result<()> {
    let table = table::<Office>().await;
    for id in 0..5 {
        Member { badge: Some(id as u8), ..member(id, &format!("{id}@x")) }.create().send(&table).await?;
    }
    assert_eq!(Member::by_rank(0).delete_all().send(&table).await?, 5);
    assert_eq!(table.raw_items().await, []);
    Ok(())
}
