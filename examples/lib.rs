//! The models and operations of the examples, which the tests check too.

pub mod demo;
pub mod shop;
