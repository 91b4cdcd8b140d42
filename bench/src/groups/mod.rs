//! One module for each printed table.

pub mod compile;
pub mod export;
pub mod memory;
pub mod reads;
pub mod requests;
pub mod waiting;
pub mod writes;
