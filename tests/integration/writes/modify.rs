//! `modify`, and moves to another primary key.

use dynamo_entity::{ErrorKind, Result, Update, prelude::*};
use jiff::Timestamp;
use serde_json::json;

use super::fixtures::*;
use crate::support::engine::{item, table};

fn move_task() -> Update<Task> {
    Task::key("t").update().modify(|task| task.id = "u".into())
}

#[tokio::test]
async fn modify_changes_fields_and_their_keys() {
    let table = table::<Office>().await;
    let change =
        task().update().modify(|task| (task.due, task.flagged) = (task.due * 2, true)).add(Task::DUE, 1);
    assert_eq!(lawful(&table, &task(), change, &Task { due: 15, flagged: true, ..task() }).await, READ_FIRST);
    assert_eq!(lawful(&table, &task(), task().update().modify(|_| {}), &task()).await, ["GetItem"]);
    assert_eq!(kind(task().save().modify(|_| {}).send(&table).await), ErrorKind::InvalidInput);
}

#[tokio::test]
async fn modify_runs_again_when_any_field_has_changed() -> Result<()> {
    let table = table::<Office>().await;
    task().put().send(&table).await?;
    let other = table.clone();
    let race = overtaken(async move { task().update().add(Task::HOURS, 5).send(&other).await });
    let (raced, _) = table.scripted("UpdateItem", [race]);
    let modified = task().update().modify(|task| task.due = task.hours as u8).send(&raced).await?;
    assert_eq!(modified, Task { due: 5, hours: 5, ..task() });
    Ok(())
}

#[tokio::test]
async fn a_move_takes_index_keys_and_unknown_attributes_along() -> Result<()> {
    let table = table::<Office>().await;
    let stored = |id: &str| {
        let known = Office::to_item(&Task { id: id.into(), flagged: true, ..task() }).unwrap();
        known.into_iter().chain(item(json!({"newer": {"S": "kept"}}))).collect()
    };
    table.put_raw(stored("t")).await;
    let (logged, log) = table.logged();
    assert_eq!(move_task().send(&logged).await?.id, "u");
    assert_eq!(log.operations(), ["GetItem", "TransactWriteItems"]);
    assert_eq!(table.raw_items().await, [stored("u")]);
    Ok(())
}

#[tokio::test]
async fn a_move_keeps_a_field_that_appears_meanwhile() -> Result<()> {
    let table = table::<Office>().await;
    task().put().send(&table).await?;
    let (other, at) = (table.clone(), Timestamp::UNIX_EPOCH);
    let race = overtaken(async move { task().update().set(Task::SHIPS_AT, at).send(&other).await });
    move_task().send(&table.scripted("TransactWriteItems", [race]).0).await?;
    assert_eq!(
        table.raw_items().await,
        [Office::to_item(&Task { id: "u".into(), ships_at: Some(at), ..task() })?]
    );
    Ok(())
}

#[tokio::test]
async fn a_move_does_not_revive_an_item_deleted_meanwhile() -> Result<()> {
    let table = table::<Office>().await;
    task().put().send(&table).await?;
    let other = table.clone();
    let race = overtaken(async move { task().delete().send(&other).await });
    assert_eq!(
        kind(move_task().send(&table.scripted("TransactWriteItems", [race]).0).await),
        ErrorKind::NotFound
    );
    assert_eq!(table.raw_items().await, []);
    Ok(())
}

#[tokio::test]
async fn a_move_onto_another_item_changes_neither() -> Result<()> {
    let table = table::<Office>().await;
    let other = created(&table, Task { id: "u".into(), due: 1, ..task() }).await;
    task().put().send(&table).await?;
    assert_eq!(kind(move_task().send(&table).await), ErrorKind::AlreadyExists);
    assert_eq!((reload(&table, &task()).await, reload(&table, &other).await), (Some(task()), Some(other)));
    Ok(())
}

#[tokio::test]
async fn a_move_takes_its_markers_and_its_version_along() -> Result<()> {
    let table = table::<Office>().await;
    let before = created(&table, Member { badge: Some(7), ..member(1, "a@x") }).await;
    let moved = before.update().modify(|member| member.team = 2).send(&table).await?;
    assert_eq!(moved, Member { team: 2, version: before.version + 1, ..before });
    assert_eq!(
        markers(&table).await,
        ["EMAIL#a@x TEAM#2 MEMBER#0000000001", "T#2#BADGE#7 TEAM#2 MEMBER#0000000001"]
    );
    assert_eq!(Member::with_email("a@x").send(&table).await?, Some(moved));
    Ok(())
}
