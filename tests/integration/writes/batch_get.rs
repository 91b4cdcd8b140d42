//! Batch gets.

use dynamo_entity::{ErrorKind, Result, batch_get, batch_get_stream, batch_write, prelude::*};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::fixtures::*;
use crate::support::{
    engine::table,
    faults::{Fault, Request},
};

/// The engine gets the first `count` keys, and the rest come back unprocessed.
fn only(count: usize, batch: &Request) -> Fault {
    let (table, asked) = batch.body["RequestItems"].as_object().unwrap().iter().next().unwrap();
    let keys = asked["Keys"].as_array().unwrap();
    if keys.len() <= count {
        return Fault::None;
    }
    let left = json!({table: {"Keys": keys[count..]}});
    if count == 0 {
        return Fault::Answer(200, json!({"Responses": {}, "UnprocessedKeys": left}).to_string());
    }
    let request = json!({"RequestItems": {table: {"Keys": keys[..count]}}});
    Fault::Rewrite { request, reply: Box::new(|reply| reply["UnprocessedKeys"] = left) }
}

#[tokio::test]
async fn every_key_is_answered_in_order_repeats_and_misses_too() -> Result<()> {
    let table = table::<Office>().await;
    batch_write((0..200).step_by(2).map(|id| note(id).put())).send(&table).await?;
    let ids = Vec::from_iter([4, 4, 3].into_iter().chain((0..230).rev()).chain([4]));
    let keys = || ids.iter().map(|id| Note::key(1, id));
    let expected = Vec::from_iter(ids.iter().map(|&id| (id % 2 == 0 && id < 200).then(|| note(id))));
    let (logged, log) = table.logged();

    assert_eq!(batch_get(keys()).send(&logged).await?, expected);
    assert_eq!(log.operations(), ["BatchGetItem"; 3]);
    let streamed: Vec<_> =
        batch_get_stream(stream::iter(keys())).consistent().stream(&table).try_collect().await?;
    assert_eq!(streamed, expected);
    assert_eq!(batch_get(keys().take(0)).send(&logged).await?, []);
    assert!(log.take().is_empty());
    Ok(())
}

#[tokio::test]
async fn keys_of_several_entities_go_in_one_request() -> Result<()> {
    let table = table::<Office>().await;
    batch_write([task().put()]).and_all([note(1).put()]).send(&table).await?;
    let keys = [Note::key(1, 1).widen::<Office>(), Parcel::key("p").widen(), Task::key("t").widen()];
    assert_eq!(
        batch_get(keys).send(&table).await?,
        [Some(Office::Note(note(1))), None, Some(Office::Task(task()))]
    );
    Ok(())
}

/// As when items are so large that a reply holds only a few.
#[tokio::test]
async fn replies_that_make_progress_use_up_no_retries() -> Result<()> {
    let table = table::<Office>().await;
    batch_write((0..100).map(|id| note(id).put())).send(&table).await?;
    let (faulty, log) = table.faulty(|request| only(3, request));
    let found = batch_get((0..100).map(|id| Note::key(1, id))).send(&faulty).await?;
    assert_eq!((found, log.take().len()), (Vec::from_iter((0..100).map(note).map(Some)), 34));
    Ok(())
}

#[tokio::test]
async fn a_key_that_was_not_read_is_an_error_and_not_absent() {
    let table = table::<Office>().await;
    let (faulty, _) = table.faulty(|request| only(0, request));
    tokio::time::pause();
    let keys = || (0..150).map(|id| Note::key(1, id));
    assert_eq!(kind(batch_get(keys()).send(&faulty).await), ErrorKind::Throttled);
    let answers: Vec<_> = batch_get(keys()).stream(&faulty).map(kind).collect().await;
    assert_eq!(answers, [ErrorKind::Throttled]);
}
