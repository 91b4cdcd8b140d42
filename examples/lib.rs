//! The models and operations of the examples, which the tests check too.

pub mod code_host;
pub mod deals;
pub mod demo;
pub mod service;
pub mod session_store;
pub mod shop;
