//! A consumer may take longer over an item than the client allows a request.

use std::time::Duration;

use aws_sdk_dynamodb::{Client, config::timeout::TimeoutConfig};
use dynamo_entity::{ErrorKind, Result, batch_get, prelude::*};
use futures_util::{Stream, StreamExt, future::pending};
use serde_json::json;

use super::helpers::failure;
use crate::support::{
    engine::table,
    faults::{Fault, Request},
    shop::{Shop, User, user},
};

const TIME_OUT: Duration = Duration::from_secs(30);

/// A table with a time-out, on a paused clock, whose requests all go to `decide`.
async fn impatient(decide: impl FnMut(&Request) -> Fault + Send + 'static) -> Table<Shop> {
    let (faulty, _) = table::<Shop>().await.faulty(decide);
    tokio::time::pause();
    let timeouts = TimeoutConfig::builder().operation_timeout(TIME_OUT).build();
    let config = faulty.client().config().to_builder().timeout_config(timeouts).build();
    Table::new(Client::from_conf(config), faulty.name())
}

/// Answers each request with `reply`, but the second only once it is made again.
async fn stalling_once(reply: serde_json::Value) -> Table<Shop> {
    let mut requests = 0;
    impatient(move |_| {
        requests += 1;
        match requests {
            // Its retry gives the others time to start.
            1 => Fault::LoseRequest,
            2 => Fault::After(Box::pin(pending())),
            _ => Fault::Answer(200, reply.to_string()),
        }
    })
    .await
}

async fn count_slowly<T>(mut stream: impl Stream<Item = Result<T>> + Unpin) -> Result<usize> {
    let mut count = 0;
    while stream.next().await.transpose()?.is_some() {
        count += 1;
        tokio::time::advance(TIME_OUT * 2).await;
    }
    Ok(count)
}

#[tokio::test]
async fn a_scan_asks_again_for_what_timed_out_while_it_was_not_polled() -> Result<()> {
    let stored: serde_dynamo::Item = Shop::to_item(&user("1"))?.into();
    let table = stalling_once(json!({"Items": [stored]})).await;
    assert_eq!(count_slowly(table.scan().segments(3).stream()).await?, 3);
    Ok(())
}

#[tokio::test]
async fn so_does_a_batch_get() -> Result<()> {
    let table = stalling_once(json!({"Responses": {}})).await;
    let keys = (0..250).map(|id| User::key(id.to_string()));
    assert_eq!(count_slowly(batch_get(keys).stream(&table)).await?, 250);
    Ok(())
}

#[tokio::test]
async fn a_request_that_is_never_answered_still_times_out() {
    let table = impatient(|_| Fault::After(Box::pin(pending()))).await;
    failure(table.scan().send().await, ErrorKind::Transport, "timed out");
    failure(User::query("1").send(&table).await, ErrorKind::Transport, "timed out");
}
