//! What the range tests share: random bounds, and a table beside its rows in memory.

use std::{fmt::Debug, ops::Bound};

use dynamo_entity::{Entity, Holds, Meter, Query, Schema, Table};
use fastrand::Rng;

use crate::support::engine::{TestTable, table};

pub type Bounds<T> = (Bound<T>, Bound<T>);

/// Mostly in order, and sometimes reversed or equal.
pub fn bounds<T: Clone + PartialOrd>(rng: &mut Rng, value: impl Fn(&mut Rng) -> T) -> Bounds<T> {
    let (mut start, mut end) = (value(rng), value(rng));
    match rng.u8(..10) {
        0 => end = start.clone(),
        2.. if start > end => (start, end) = (end, start),
        _ => {}
    }
    let mut bound = |value| match rng.u8(..5) {
        0 => Bound::Unbounded,
        1 | 2 => Bound::Included(value),
        _ => Bound::Excluded(value),
    };
    (bound(start), bound(end))
}

pub struct Rows<S, E> {
    pub stored: TestTable<S>,
    pub table: Table<S>,
    pub meter: Meter,
    rows: Vec<E>,
}

impl<S: Schema + Holds<E>, E: Entity + Debug + PartialEq> Rows<S, E> {
    /// Stores one row for each distinct `order`, which is how the keys must sort.
    pub async fn store<O: Ord>(rows: impl IntoIterator<Item = E>, order: impl Fn(&E) -> O) -> Self {
        let mut rows: Vec<E> = rows.into_iter().collect();
        rows.sort_by_key(&order);
        rows.dedup_by_key(|row| order(row));
        let stored = table::<S>().await;
        for row in &rows {
            stored.put_raw(S::to_item(row).unwrap()).await;
        }
        let (table, meter) = stored.metered();
        Self { stored, table, meter, rows }
    }

    /// Asserts that `query` returns just the `wanted` rows in order, and gives how many others it read.
    pub async fn returns(&self, query: impl Into<Query<E>>, wanted: impl Fn(&E) -> bool) -> u64 {
        let query = query.into();
        let plan = query.explain(&self.table).unwrap();
        let found = query.send(&self.table).await.unwrap();
        let expected: Vec<&E> = self.rows.iter().filter(|row| wanted(row)).collect();
        assert_eq!(found.iter().collect::<Vec<_>>(), expected, "{plan}");
        self.meter.take().items_read - found.len() as u64
    }

    /// The same, and that it read no other item.
    pub async fn reads(&self, query: impl Into<Query<E>>, wanted: impl Fn(&E) -> bool) {
        assert_eq!(self.returns(query, wanted).await, 0, "items outside the range were read");
    }

    pub async fn sends_nothing(&self, query: impl Into<Query<E>>) {
        assert_eq!(query.into().send(&self.table).await.unwrap(), []);
        assert_eq!(self.meter.take().requests, 0);
    }
}
