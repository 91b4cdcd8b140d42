//! Optimistic locking.

use dynamo_entity::{ErrorKind, Result, Transaction, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fixtures::{created, kind, reload};
use crate::support::engine::{item, table};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "DRAFT#<id>", sk = "DRAFT")]
struct Draft {
    id: u8,
    words: u32,
    #[entity(version)]
    version: u64,
}

#[derive(Schema)]
enum Drafts {
    Draft(Draft),
}

/// The error of each write that starts from `copy`.
async fn failures(table: &Table<Drafts>, copy: &Draft) -> [ErrorKind; 6] {
    [
        kind(copy.put().send(table).await),
        kind(copy.save().send(table).await),
        kind(copy.update().add(Draft::WORDS, 1).send(table).await),
        kind(copy.update().modify(|draft| draft.id = 9).send(table).await),
        kind(copy.delete().send(table).await),
        kind(Transaction::new().and(copy.put()).send(table).await),
    ]
}

#[tokio::test]
async fn every_write_bumps_the_version_in_one_request_and_tells_it() -> Result<()> {
    let table = table::<Drafts>().await;
    let (logged, log) = table.logged();
    let first = Draft::default().create().send(&logged).await?.version.unwrap();
    let at = |step: u64| Draft { version: first + step, ..Draft::default() };
    assert!((1..1 << 53).contains(&first));

    assert_eq!(at(0).put().send(&logged).await?.version, Some(first + 1));
    assert_eq!(at(1).save().send(&logged).await?, at(2));
    assert_eq!(at(2).update().set(Draft::WORDS, 0).send(&logged).await?, at(3));
    assert_eq!(Draft::key(0).update().set(Draft::WORDS, 0).send(&logged).await?, at(4));
    assert_eq!(at(0).upsert().send(&logged).await?, at(5));
    assert_eq!(
        Transaction::new().and(at(5).update().add(Draft::WORDS, 0)).send(&logged).await?[0].version,
        Some(first + 6)
    );
    assert_eq!(reload(&table, &at(0)).await, Some(at(6)));
    at(6).delete().send(&logged).await?;
    assert_eq!((log.take().len(), table.raw_items().await), (8, vec![]));
    Ok(())
}

#[tokio::test]
async fn a_stale_copy_conflicts_and_learns_the_current_one() -> Result<()> {
    let table = table::<Drafts>().await;
    let stale = created(&table, Draft::default()).await;
    let current = Draft::key(0).update().add(Draft::WORDS, 5).send(&table).await?;
    assert_eq!(failures(&table, &stale).await, [ErrorKind::VersionConflict; 6]);
    assert_eq!(failures(&table, &Draft::default()).await, [ErrorKind::VersionConflict; 6]);
    assert_eq!(stale.put().send(&table).await.unwrap_err().current(), Some(current));
    Ok(())
}

#[tokio::test]
async fn a_copy_of_a_deleted_item_is_not_found_and_matches_no_successor() -> Result<()> {
    let table = table::<Drafts>().await;
    let copy = created(&table, Draft::default()).await;
    copy.primary_key().delete().send(&table).await?;
    assert_eq!(failures(&table, &copy).await, [ErrorKind::NotFound; 6]);
    copy.create().send(&table).await?;
    assert_eq!(failures(&table, &copy).await, [ErrorKind::VersionConflict; 6]);
    Ok(())
}

#[tokio::test]
async fn an_item_from_before_the_version_gets_one() -> Result<()> {
    let table = table::<Drafts>().await;
    let old =
        item(json!({"PK": {"S": "DRAFT#0"}, "SK": {"S": "DRAFT"}, "id": {"N": "0"}, "words": {"N": "0"}}));
    for update in [Draft::key(0).update(), Draft::default().save(), Draft::key(0).update().modify(|_| {})] {
        table.put_raw(old.clone()).await;
        assert_eq!(reload(&table, &Draft::default()).await, Some(Draft::default()));
        assert_ne!(update.send(&table).await?.version, 0);
        assert_eq!(kind(Draft::default().put().send(&table).await), ErrorKind::VersionConflict);
    }
    Ok(())
}
