//! A site of bargains: feeds in day buckets, likes, watchers, curated pages and an inbox.

mod model;
mod operations;

pub use model::*;
pub use operations::*;
