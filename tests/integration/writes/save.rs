//! `save` and `upsert`.

use std::collections::BTreeMap;

use dynamo_entity::{ErrorKind, Item, Result, prelude::*};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fixtures::*;
use crate::support::engine::{item, table};

fn with_unknown(mut stored: Item) -> Item {
    stored.extend(item(json!({"newer": {"N": "1"}})));
    stored
}

#[tokio::test]
async fn save_keeps_unknown_attributes_and_put_does_not() -> Result<()> {
    let table = table::<Office>().await;
    let before = Task { ships_at: Some(Timestamp::UNIX_EPOCH), ..task() };
    table.put_raw(with_unknown(Office::to_item(&before)?)).await;
    let (after, (logged, log)) = (Task { due: 9, flagged: true, ..task() }, table.logged());

    assert_eq!(after.save().send(&logged).await?, after);
    assert_eq!(log.operations(), ONE_REQUEST);
    assert_eq!(table.raw_items().await, [with_unknown(Office::to_item(&after)?)]);
    after.put().send(&table).await?;
    assert_eq!(table.raw_items().await, [Office::to_item(&after)?]);
    Ok(())
}

#[tokio::test]
async fn save_creates_and_takes_further_changes() -> Result<()> {
    let table = table::<Office>().await;
    assert_eq!(task().save().send(&table).await?, task());
    assert_eq!(table.raw_items().await, [Office::to_item(&task())?]);
    lawful(&table, &Task { due: 99, ..task() }, task().save().add(Task::DUE, 1), &Task { due: 8, ..task() })
        .await;
    Ok(())
}

#[tokio::test]
async fn an_upsert_creates_a_whole_item_and_then_only_changes_it() -> Result<()> {
    let table = table::<Office>().await;
    let upsert = |first: Task| first.upsert().add(Task::HOURS, 2).set(Task::FLAGGED, true);
    let first = upsert(task()).send(&table).await?;
    assert_eq!(first, Task { hours: 2, flagged: true, ..task() });
    let stored = table.raw_items().await.remove(0);
    assert_eq!(stored, Office::to_item(&first)?);
    assert_eq!(
        ["Type", "GSI1SK", "GSI3PK"].map(|name| text(&stored, name)),
        ["Task", "new#007", "FLAGGED"].map(Some)
    );

    let again = upsert(Task { stage: "ignored".into(), ..task() });
    assert_eq!(lawful(&table, &first, again, &Task { hours: 4, ..first.clone() }).await, ONE_REQUEST);
    Ok(())
}

#[tokio::test]
async fn upserts_that_race_to_create_all_count() -> Result<()> {
    let table = table::<Office>().await;
    try_join_all((0..12).map(|_| tally(1).upsert().add(Tally::HITS, 1).send(&table))).await?;
    assert_eq!(reload(&table, &tally(1)).await.unwrap().hits, 12);
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "PAGE#<id>", sk = "PAGE", index(by_title, on = "GSI1", pk = "TITLE#<title>", sk = "<views>"))]
struct Page {
    id: u8,
    #[serde(alias = "heading")]
    title: String,
    #[serde(alias = "hits")]
    views: u8,
    #[serde(flatten)]
    meta: BTreeMap<String, String>,
}

#[derive(Schema)]
enum Site {
    Page(Page),
}

fn page(meta: &[(&str, &str)]) -> Page {
    let meta = meta.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Page { id: 1, title: "Home".into(), views: 3, meta }
}

#[tokio::test]
async fn flattened_entries_are_added_changed_and_removed() {
    let table = table::<Site>().await;
    let (before, after) = (page(&[("a", "1"), ("b", "2")]), page(&[("b", "3"), ("c.d", "4")]));
    lawful(&table, &before, after.save(), &after).await;
    let meta = after.meta.clone();
    lawful(&table, &before, before.update().modify(move |page| page.meta = meta.clone()), &after).await;
    lawful(&table, &before, before.update().add(Page::VIEWS, 1), &Page { views: 4, ..before.clone() }).await;
}

#[tokio::test]
async fn a_flattened_entry_cannot_overwrite_the_tables_attributes() -> Result<()> {
    let table = table::<Site>().await;
    page(&[]).put().send(&table).await?;
    for name in ["Type", "GSI1PK", "SK"] {
        let modify = Page::key(1).update().modify(move |stored| *stored = page(&[(name, "x")]));
        for update in [modify, page(&[(name, "x")]).save()] {
            assert_eq!(kind(update.send(&table).await), ErrorKind::InvalidInput);
        }
    }
    assert_eq!(table.raw_items().await, [Site::to_item(&page(&[]))?]);
    Ok(())
}

#[tokio::test]
async fn a_field_under_an_older_name_is_renamed_when_it_is_written() -> Result<()> {
    let table = table::<Site>().await;
    let mut old = Site::to_item(&page(&[]))?;
    for (name, alias) in [("title", "heading"), ("views", "hits")] {
        let value = old.remove(name).unwrap();
        old.insert(alias.into(), value);
    }
    let after = Page { title: "Start".into(), views: 4, ..page(&[]) };
    let update = || Page::key(1).update().set(Page::TITLE, "Start");
    for update in [update().set(Page::VIEWS, 4), update().add(Page::VIEWS, 1), after.save()] {
        table.put_raw(old.clone()).await;
        assert_eq!(update.send(&table).await?, after);
        assert_eq!(table.raw_items().await, [Site::to_item(&after)?]);
    }
    Ok(())
}
