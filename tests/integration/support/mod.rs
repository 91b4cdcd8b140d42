//! What the test modules share.

pub mod engine;
pub mod faults;
pub mod shop;
