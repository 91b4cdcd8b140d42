//! A session store: a token is the table's only key, and a session expires by itself.

use dynamo_entity::{Result, prelude::*};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub const LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Schema)]
#[table(index("UserIndex", keys_only))]
pub enum Sessions {
    Session(Session),
}

/// With one entity there is nothing to overload, so the keys are plain fields and not templates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = token, index(of_user, on = "UserIndex", pk = username, projection = SessionToken))]
pub struct Session {
    pub token: Uuid,
    pub username: String,
    pub started: Timestamp,
    /// DynamoDB may take days to delete an expired item. Reads hide it at once.
    #[entity(expires)]
    pub expires: Timestamp,
}

/// What the keys-only index gives.
#[derive(Debug, Clone, PartialEq, Deserialize, Projection)]
#[projection(of = Session)]
pub struct SessionToken {
    pub token: Uuid,
}

/// In whole seconds, as DynamoDB stores it.
fn expiry(now: Timestamp) -> Timestamp {
    now + LIFETIME - SignedDuration::from_nanos(now.subsec_nanosecond().into())
}

pub async fn log_in(table: &Table<Sessions>, username: &str, now: Timestamp) -> Result<Session> {
    let (token, username) = (Uuid::new_v4(), username.into());
    let session = Session { token, username, started: now, expires: expiry(now) };
    session.create().send(table).await?;
    Ok(session)
}

/// Consistent, so that a token works as soon as it is issued and fails as soon as it is revoked.
pub async fn authenticate(table: &Table<Sessions>, token: Uuid) -> Result<Option<Session>> {
    Session::key(token).get().consistent().send(table).await
}

/// Fails with `NotFound` for a session that has expired or been revoked: neither comes back.
pub async fn renew(table: &Table<Sessions>, token: Uuid, now: Timestamp) -> Result<Session> {
    Session::key(token).update().set(Session::EXPIRES, expiry(now)).send(table).await
}

pub async fn log_out(table: &Table<Sessions>, token: Uuid) -> Result<()> {
    Session::key(token).delete().send(table).await
}

/// Gives how many were deleted. A global index lags, so this can miss a login of the last moment.
pub async fn revoke_all(table: &Table<Sessions>, username: &str) -> Result<usize> {
    Session::of_user(username).delete_all().send(table).await
}
