//! Items that expire, by a clock that the test sets.

use dynamo_entity::{Condition, ErrorKind, Result, Transaction, batch_get, prelude::*, transact_get};

use super::fixtures::*;
use crate::support::engine::{TestTable, table};

/// A table with member 1, `a@x`, who has a minute left.
async fn with_member() -> (TestTable<Office>, Table<Office>, Clock, Member) {
    let (raw, clock) = (table::<Office>().await, Clock::new());
    let table = clock.on(&raw);
    let member = created(&table, Member { until: Some(clock.after(60)), ..member(1, "a@x") }).await;
    (raw, table, clock, member)
}

async fn stored_expiries(table: &TestTable<Office>) -> Vec<Option<i64>> {
    let items = table.raw_items().await;
    items.iter().map(|item| Some(item.get("until")?.as_n().unwrap().parse().unwrap())).collect()
}

#[tokio::test]
async fn an_expired_item_is_no_item_to_any_read() -> Result<()> {
    let (_raw, table, clock, member) = with_member().await;
    let seen = async || -> Result<[bool; 6]> {
        Ok([
            member.primary_key().get().send(&table).await?.is_some(),
            !Member::query(1).send(&table).await?.is_empty(),
            !Member::by_rank(0).send(&table).await?.is_empty(),
            Member::with_email("a@x").send(&table).await?.is_some(),
            batch_get([member.primary_key()]).send(&table).await?[0].is_some(),
            transact_get((member.primary_key(),)).send(&table).await?.0.is_some(),
        ])
    };
    clock.advance(59);
    assert_eq!(seen().await?, [true; 6]);
    clock.advance(1);
    assert_eq!(seen().await?, [false; 6]);
    Ok(())
}

#[tokio::test]
async fn an_expired_item_is_no_item_to_any_write() -> Result<()> {
    let (_raw, table, clock, old) = with_member().await;
    clock.advance(120);
    let update = || old.primary_key().update();
    assert_eq!(kind(update().add(Member::VISITS, 1).send(&table).await), ErrorKind::NotFound);
    assert_eq!(kind(update().set(Member::UNTIL, clock.after(60)).send(&table).await), ErrorKind::NotFound);
    assert_eq!(kind(old.put().send(&table).await), ErrorKind::NotFound);
    let check = Transaction::new().and(old.primary_key().check(Condition::exists()));
    assert_eq!(kind(check.send(&table).await), ErrorKind::ConditionFailed);

    let fresh = Member { until: Some(clock.after(60)), ..member(1, "b@x") };
    assert_ne!(created(&table, fresh).await.version, old.version);
    clock.advance(60);
    let upserted = member(1, "c@x").upsert().add(Member::VISITS, 1).send(&table).await?;
    assert_eq!(upserted, Member { visits: 1, version: upserted.version, ..member(1, "c@x") });
    Ok(())
}

#[tokio::test]
async fn a_marker_copies_its_owners_expiry() -> Result<()> {
    let (raw, table, clock, member) = with_member().await;
    assert_eq!(stored_expiries(&raw).await, [Some(4_000_000_060); 2]);
    let member = member.update().set(Member::UNTIL, clock.after(600)).send(&table).await?;
    assert_eq!(stored_expiries(&raw).await, [Some(4_000_000_600); 2]);
    clock.advance(120);
    assert_eq!(kind(guest(1, "a@x").create().send(&table).await), ErrorKind::ValueTaken);
    member.update().remove(Member::UNTIL).send(&table).await?;
    assert_eq!(stored_expiries(&raw).await, [None; 2]);
    Ok(())
}

#[tokio::test]
async fn an_expired_value_is_free_and_its_old_owner_cannot_release_it() -> Result<()> {
    let (raw, table, clock, old) = with_member().await;
    clock.advance(60);
    guest(1, "a@x").create().send(&table).await?;
    old.primary_key().delete().send(&table).await?;
    member(1, "b@x").put().send(&table).await?;
    assert_eq!(markers(&raw).await, ["EMAIL#a@x GUEST#1 GUEST", "EMAIL#b@x TEAM#1 MEMBER#0000000001"]);
    Ok(())
}

#[tokio::test]
async fn an_extension_in_flight_loses_to_a_new_claim() -> Result<()> {
    let (raw, table, clock, member) = with_member().await;
    let (later, other) = (clock.clone(), table.clone());
    let claim = overtaken(async move {
        later.advance(60);
        guest(1, "a@x").create().send(&other).await
    });
    let raced = clock.on(&raw.scripted("TransactWriteItems", [claim]).0);
    assert_eq!(kind(member.update().remove(Member::UNTIL).send(&raced).await), ErrorKind::ValueTaken);
    assert_eq!(reload(&table, &member).await, None);
    Ok(())
}

/// The anomaly that the manual describes.
#[tokio::test]
async fn an_extension_in_flight_can_succeed_after_a_reader_saw_nothing() -> Result<()> {
    let (raw, table, clock, member) = with_member().await;
    let (later, reader, key) = (clock.clone(), table.clone(), member.primary_key());
    let read = overtaken(async move {
        later.advance(60);
        key.get().send(&reader).await.map(|seen| assert_eq!(seen, None))
    });
    let raced = clock.on(&raw.scripted("TransactWriteItems", [read]).0);
    let extended = member.update().set(Member::UNTIL, clock.after(600)).send(&raced).await?;
    assert_eq!(Member::with_email("a@x").send(&table).await?, Some(extended));
    Ok(())
}
