use std::time::{Duration, SystemTime};

use dynamo_entity::{ErrorKind, Result, Table};
use dynamo_entity_examples::session_store::*;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use uuid::Uuid;

use super::failure;
use crate::support::engine::{item, table};

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Far enough ahead that the engine's own sweep deletes nothing.
fn start() -> Timestamp {
    "2100-01-01T00:00:00Z".parse().unwrap()
}

fn at(table: &Table<Sessions>, now: Timestamp) -> Table<Sessions> {
    table.clone().with_clock(move || SystemTime::UNIX_EPOCH + Duration::from_secs(now.as_second() as u64))
}

#[tokio::test]
async fn a_session_is_stored_under_its_token_alone() -> Result<()> {
    let table = table::<Sessions>().await;
    let session = log_in(&table, "fern", start()).await?;

    let stored = item(json!({
        "token": {"S": session.token}, "username": {"S": "fern"}, "Type": {"S": "Session"},
        "started": {"S": "2100-01-01T00:00:00.000000000Z"}, "expires": {"N": "4103049600"},
    }));
    assert_eq!(table.raw_items().await, [stored]);
    assert_eq!(authenticate(&table, Uuid::nil()).await?, None);
    assert_eq!(authenticate(&table, session.token).await?.as_ref(), Some(&session));

    log_out(&table, session.token).await?;
    assert_eq!(failure(renew(&table, session.token, start()).await), ErrorKind::NotFound);
    assert_eq!(table.raw_items().await, []);
    Ok(())
}

#[tokio::test]
async fn a_login_gives_the_session_as_it_is_stored() -> Result<()> {
    let table = table::<Sessions>().await;
    let session = log_in(&table, "fern", start() + SignedDuration::from_millis(1500)).await?;
    assert_eq!(authenticate(&table, session.token).await?, Some(session));
    Ok(())
}

#[tokio::test]
async fn a_session_ends_unless_it_is_renewed_in_time() -> Result<()> {
    let table = table::<Sessions>().await;
    let (idle, busy) = (log_in(&table, "fern", start()).await?, log_in(&table, "fern", start()).await?);
    let (eve, morrow) = (start() + LIFETIME - DAY, start() + LIFETIME + DAY);

    assert!(authenticate(&at(&table, eve), idle.token).await?.is_some());
    let busy = renew(&at(&table, eve), busy.token, eve).await?;

    let later = at(&table, morrow);
    assert_eq!(authenticate(&later, idle.token).await?, None);
    assert_eq!(failure(renew(&later, idle.token, morrow).await), ErrorKind::NotFound);
    assert_eq!(Session::of_user("fern").send(&later).await?, [SessionToken { token: busy.token }]);
    assert_eq!(authenticate(&later, busy.token).await?, Some(busy));
    assert_eq!(table.raw_items().await.len(), 2);
    Ok(())
}

#[tokio::test]
async fn revoking_deletes_one_users_sessions_in_batches() -> Result<()> {
    let table = table::<Sessions>().await;
    for _ in 0..30 {
        log_in(&table, "fern", start()).await?;
    }
    let other = log_in(&table, "fern2", start()).await?;
    let (logged, log) = table.logged();

    assert_eq!(revoke_all(&logged, "fern").await?, 30);

    assert_eq!(log.operations(), ["Query", "BatchWriteItem", "BatchWriteItem"]);
    assert_eq!(table.raw_items().await.len(), 1);
    assert_eq!(authenticate(&table, other.token).await?, Some(other));
    assert_eq!(revoke_all(&table, "fern").await?, 0);
    Ok(())
}
