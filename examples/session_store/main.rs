//! `cargo run --example session_store`: logins, expiry, and revoking all of a user's tokens.

use std::{
    io::{Write, stdout},
    process::ExitCode,
};

use dynamo_entity::Table;
use dynamo_entity_examples::{
    demo::{self, Outcome, Report},
    session_store::{LIFETIME, Session, Sessions, authenticate, log_in, renew, revoke_all},
};
use jiff::Timestamp;

fn main() -> ExitCode {
    demo::run(async { tour(&demo::embedded_table().await?, &mut stdout()).await })
}

pub async fn tour(table: &Table<Sessions>, out: &mut dyn Write) -> Outcome {
    let now = Timestamp::now();
    let laptop = log_in(table, "fern", now).await?;
    let phone = log_in(table, "fern", now).await?;
    let other = log_in(table, "moss", now).await?;
    let stale = log_in(table, "moss", now - LIFETIME * 2).await?;
    let (table, report) = &mut Report::begin(table, out).await?;

    report.heading("Expiry");
    report.step("A live token", [line(authenticate(table, laptop.token).await?)]);
    report.step("An expired one that is still stored", [line(authenticate(table, stale.token).await?)]);
    report.refusal("It cannot be renewed", renew(table, stale.token, now).await)?;

    report.heading("Revoking");
    let tokens = Session::of_user("fern").send(table).await?;
    report.step("A user's live tokens, from the keys-only index", tokens.iter().map(|found| found.token));
    report.step("Revoking them all", [format!("{} deleted", revoke_all(table, "fern").await?)]);
    report.step("One of those", [line(authenticate(table, phone.token).await?)]);
    report.step("Another user's", [line(authenticate(table, other.token).await?)]);
    Ok(())
}

fn line(session: Option<Session>) -> String {
    session.map_or("no session".into(), |session| format!("{}, until {}", session.username, session.expires))
}
