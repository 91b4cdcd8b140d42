//! The builders that read, and the loops that run their plans.

mod batch;
mod fetch;
mod get;
mod lookup;
mod pauses;
mod query;
mod results;
mod runner;
mod scan;
pub(crate) mod scanner;
pub mod stage;
mod transact;

pub use batch::{BatchGet, batch_get, batch_get_stream};
pub use get::Get;
pub use lookup::Lookup;
pub use query::{Query, chain, merge};
pub use results::Page;
pub(crate) use runner::Runner;
pub use scan::{Scan, ScanPage};
pub use transact::{KeySet, TransactGet, transact_get};
