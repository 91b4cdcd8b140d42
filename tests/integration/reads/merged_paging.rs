//! Merged pages against an in-memory sort, over random data and queries.

use std::{fmt::Debug, ops::Range};

use dynamo_entity::{Budget, Condition, Holds, Query, Record, Single, merge, prelude::*};
use fastrand::Rng;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::helpers::{kept, paged};
use crate::support::engine::{TestTable, table};

/// Few ranks and labels, so that most index keys are tied.
#[allow(clippy::duplicated_attributes, reason = "it takes any two `shards` for the same")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ROW#<shard>", sk = "<rank>#<id>", shards = 3)]
#[entity(index(by_text, on = "Text", pk = "T#<shard>", sk = "R#<rank>", shards = 3))]
#[entity(index(by_number, on = "Numbers", pk = "N#<shard>", sk = rank, shards = 4))]
#[entity(index(unsorted, on = "Unsorted", pk = "U#<shard>", shards = 2))]
struct Row {
    id: u8,
    rank: i8,
    luck: u8,
}

#[derive(Debug, Schema)]
enum Rows {
    Row(Row),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CELL#<id>")]
#[entity(index(by_label, on = "Labels", pk = lane, sk = (rank, label)))]
#[entity(index(by_luck, on = "Lucks", pk = lane, sk = (label, luck, rank)))]
struct Cell {
    id: u8,
    lane: u8,
    rank: i8,
    label: String,
    luck: u8,
}

#[derive(Debug, Schema)]
enum Cells {
    Cell(Cell),
}

const ITEMS: u8 = 18;
const TRIALS: usize = 20;

async fn rows(rng: &mut Rng) -> (TestTable<Rows>, Vec<Row>) {
    let table = table::<Rows>().await;
    let rows: Vec<_> = (0..ITEMS).map(|id| Row { id, rank: rng.i8(-2..3), luck: rng.u8(..4) }).collect();
    fill!(table, rows);
    (table, rows)
}

/// Half of them take in every rank.
fn ranks(rng: &mut Rng) -> Range<i8> {
    if rng.bool() { -9..9 } else { rng.i8(-3..1)..rng.i8(1..4) }
}

/// Reads `query` with a random direction, filter, budget and page size. It must give each of `items`
/// once, in the order of `key`; `id` tells tied items apart.
struct Trial<T: Single, K> {
    query: Query<T>,
    items: Vec<T>,
    key: fn(&T) -> K,
    id: fn(&T) -> u8,
    filter: Filter<T>,
}

/// The same test for DynamoDB and for Rust.
type Filter<T> = (Condition<<T as Record>::Entity>, fn(&T) -> bool);

impl<T: Single + Clone + Debug + PartialEq, K: Ord + Debug> Trial<T, K> {
    async fn run<S: Holds<T::Entity>>(self, table: &Table<S>, rng: &mut Rng) {
        let Self { mut query, mut items, key, id, filter } = self;
        let (descending, filtered, spare) =
            (rng.bool(), rng.u8(..3) == 0, rng.choice([0, 0, 1, 99]).unwrap());
        let size = rng.choice([1, 2, 3, 5, 20]).unwrap();
        let case = format!("descending {descending}, filtered {filtered}, spare {spare}, size {size}");
        items.sort_by_key(key);
        if descending {
            query = query.descending();
            items.reverse();
        }
        if filtered {
            (query, items) = (query.filter(filter.0), kept(&items, filter.1));
        }
        let shards = query.explain(table).unwrap().lines().count();
        let mut found = paged(query.clone().budget(Budget::requests(shards + spare)), size, table).await;

        assert_eq!(
            found.iter().map(key).collect::<Vec<_>>(),
            items.iter().map(key).collect::<Vec<_>>(),
            "{case}"
        );
        let limit = rng.usize(1..10);
        let streamed: Vec<T> = query.limit(limit).stream(table).try_collect().await.unwrap();
        assert_eq!(streamed, found[..limit.min(found.len())], "{case}, limit {limit}");
        found.sort_by_key(id);
        items.sort_by_key(id);
        assert_eq!(found, items, "{case}");
    }
}

async fn check_rows<K: Ord + Debug>(
    seed: u64,
    query: fn(Range<i8>) -> Query<Row>,
    is_ranged: bool,
    key: fn(&Row) -> K,
) {
    let rng = &mut Rng::with_seed(seed);
    let (table, rows) = rows(rng).await;
    for _ in 0..TRIALS {
        let ranks = ranks(rng);
        let items = kept(&rows, |row| !is_ranged || ranks.contains(&row.rank));
        let filter: Filter<Row> = (Row::LUCK.lt(2), |row| row.luck < 2);
        Trial { query: query(ranks), items, key, id: |row| row.id, filter }.run(&table, rng).await;
    }
}

#[tokio::test]
async fn on_a_sharded_table_key() {
    check_rows(1, |ranks| Row::query().rank_in(ranks).into(), true, |row| (row.rank, row.id)).await;
}

#[tokio::test]
async fn on_a_text_sort_key_with_ties() {
    check_rows(2, |ranks| Row::by_text().rank_in(ranks).into(), true, |row| row.rank).await;
}

#[tokio::test]
async fn on_a_number_sort_key_with_ties() {
    check_rows(3, |ranks| Row::by_number().rank_in(ranks).into(), true, |row| row.rank).await;
}

#[tokio::test]
async fn on_an_index_with_no_sort_key() {
    check_rows(4, |_| Row::unsorted().into(), false, |_| ()).await;
}

#[tokio::test]
async fn on_multi_attribute_sort_keys() {
    let rng = &mut Rng::with_seed(5);
    let table = table::<Cells>().await;
    // Few ties within a lane, where a small budget could not get past them.
    let mut places: Vec<(u8, i8, &str)> = (0..3)
        .flat_map(|lane| (-1..2).flat_map(move |rank| ["a", "ab", "b"].map(|label| (lane, rank, label))))
        .collect();
    rng.shuffle(&mut places);
    let cell = |(id, (lane, rank, label)): (u8, (u8, i8, &str))| Cell {
        id,
        lane,
        rank,
        label: label.into(),
        luck: id % 2,
    };
    let cells: Vec<_> = (0..ITEMS).zip(places).map(cell).collect();
    fill!(table, cells);

    for _ in 0..TRIALS / 2 {
        let filter: Filter<Cell> = (Cell::ID.lt(7), |cell| cell.id < 7);
        let ranks = ranks(rng);
        let query = merge((0..3).map(|lane| Cell::by_label(lane).rank_in(ranks.clone())));
        let items = kept(&cells, |cell| ranks.contains(&cell.rank));
        let key = |cell: &Cell| (cell.rank, cell.label.clone());
        Trial { query, items, key, id: |cell| cell.id, filter: filter.clone() }.run(&table, rng).await;

        let query = merge((0..3).map(|lane| Cell::by_luck(lane).label_starts_with("a")));
        let items = kept(&cells, |cell| cell.label.starts_with('a'));
        let key = |cell: &Cell| (cell.label.clone(), cell.luck, cell.rank);
        Trial { query, items, key, id: |cell| cell.id, filter }.run(&table, rng).await;
    }
}
