//! The builders that write, and the loops that run their plans.

mod batch;
mod delete_all;
mod entity_ext;
mod runner;
mod single;
mod transaction;
mod update;

pub use batch::{BatchReport, BatchWrite, Batchable, WriteOutcome, batch_write, batch_write_stream};
pub use entity_ext::EntityExt;
pub use single::{Check, Conditional, Delete, Put, Unconditional, Write, Written};
pub use transaction::{Transactable, Transaction};
pub use update::Update;
