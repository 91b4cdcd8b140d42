//! Queries and scans.

/// Puts entities, one batch after another, as not every engine takes concurrent writes.
macro_rules! fill {
    ($table:expr, $($entities:expr),+) => {$(
        let puts: Vec<_> = $entities.iter().map(|entity| entity.put()).collect();
        dynamo_entity::batch_write(puts).concurrency(1).send(&$table).await.unwrap();
    )+};
}

mod budgets;
mod collections;
mod cursors;
mod environment;
mod errors;
mod excluded_bounds;
mod filters;
mod helpers;
mod indexes;
mod interceptors;
mod key_attributes;
mod merged_paging;
mod paging;
mod parent;
mod projections;
mod queries;
mod scans;
mod sharding;
mod slow_consumers;
mod spans;
mod tables;
