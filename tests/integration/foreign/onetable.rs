//! OneTable: `:` separators, epoch milliseconds, markers with no owner, and half-written index keys.

use dynamo_entity::{ErrorKind, Item, Result, prelude::*};
use serde::Deserialize;

use super::{assert_same_items, exported, loaded, rewritten, without};

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(pk = "team:<team_id>", sk = "team:", collection(builds: Build))]
#[entity(unique(slug, key = "_unique#Team#slug#<slug>", sk = "_unique#", ownerless))]
#[serde(rename_all = "camelCase")]
struct Team {
    team_id: String,
    slug: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(pk = "team:<team_id>", sk = "build:<number:06>")]
#[entity(index(failed, on = "gs1", pk = "failed:", sk = "<failed_at:013>"))]
#[serde(rename_all = "camelCase")]
struct Build {
    team_id: String,
    number: u32,
    failed_at: Option<u64>,
}

#[derive(Debug, Schema)]
#[table(raw, pk = "pk", sk = "sk", type = "_type", index("gs1", pk = "gs1pk", sk = "gs1sk"))]
enum Ci {
    Team(Team),
    Build(Build),
}

const EXPORT: &str = include_str!("../../tables/onetable.jsonl");

fn items() -> Vec<Item> {
    exported(EXPORT)
}

fn numbers(builds: Vec<Build>) -> Vec<u32> {
    builds.iter().map(|build| build.number).collect()
}

#[tokio::test]
async fn every_item_reads_and_is_written_back_the_same_with_its_marker() -> Result<()> {
    let whole =
        |item: &Item| if item.contains_key("gs1sk") { item.clone() } else { without(item, &["gs1pk"]) };
    let expected: Vec<Item> = items().iter().map(whole).collect();
    assert_same_items(rewritten!(Ci { Team, Build }, &items()), &expected);
    Ok(())
}

#[tokio::test]
async fn queries_order_numbers_and_leave_out_half_indexed_items() -> Result<()> {
    let table = loaded::<Ci>(&items()).await;
    let (team, builds) = Team::collection("t1").builds().latest(2).with_parent().send(&table).await?;

    assert_eq!((team.unwrap().slug, numbers(builds)), ("core".to_owned(), vec![120, 10]));
    assert_eq!(numbers(Build::query("t1").number_in(9..120).send(&table).await?), [9, 10]);
    assert_eq!(numbers(Build::failed().send(&table).await?), [10]);
    assert_eq!(numbers(Build::failed().failed_at_in(1_777_629_600_001..).send(&table).await?), [0; 0]);
    Build::key("t1", 9).update().set(Build::FAILED_AT, 1_777_629_700_000).send(&table).await?;
    assert_eq!(numbers(Build::failed().latest(5).send(&table).await?), [9, 10]);
    Ok(())
}

#[tokio::test]
async fn its_markers_are_honoured_moved_and_released() -> Result<()> {
    let table = loaded::<Ci>(&items()).await;
    let taken = Team { team_id: "t2".into(), slug: "core".into() }.create().send(&table).await.unwrap_err();
    assert_eq!((taken.kind(), taken.constraint()), (ErrorKind::ValueTaken, Some("slug")));

    let renamed = Team::key("t1").update().set(Team::SLUG, "edge").send(&table).await?;
    renamed.save().send(&table).await?;
    assert_same_items(table.raw_items().await, &exported(&EXPORT.replace("core", "edge")));

    renamed.delete().send(&table).await?;
    assert_same_items(table.raw_items().await, &items()[1..4]);
    Ok(())
}
