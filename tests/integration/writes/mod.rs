//! Updates, guards, transactions, batches and retries.

mod batch_get;
mod batch_write;
mod cancellation;
mod conditions;
mod expiry;
mod fault_run;
mod fixtures;
mod index_keys;
mod model;
mod modify;
mod retries;
mod save;
mod stamps;
mod transactions;
mod unique;
mod updates;
mod versions;
