//! Requests as plain data, one step short of the SDK's inputs.

use std::sync::Arc;

use crate::{Item, expr::Placeholders};

/// A Query, or without a key condition a Scan.
#[derive(Debug, Clone, Default)]
pub(crate) struct ReadRequest {
    pub index: Option<&'static str>,
    pub key_condition: Option<String>,
    pub filter: Option<String>,
    pub projection: Option<String>,
    pub placeholders: Placeholders,
    pub descending: bool,
    pub consistent: bool,
    pub limit: Option<usize>,
    pub start: Option<Item>,
    /// A scan's segment, and how many there are.
    pub segment: Option<(u32, u32)>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct GetRequest {
    pub key: Item,
    pub projection: Option<String>,
    pub placeholders: Placeholders,
    pub consistent: bool,
}

impl GetRequest {
    pub fn consistent(key: Item) -> Self {
        Self { key, consistent: true, ..Self::default() }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct WriteRequest {
    pub key: Item,
    pub action: WriteAction,
    pub condition: Option<String>,
    pub placeholders: Placeholders,
    /// It may be sent again when nobody knows whether it was applied.
    pub repeatable: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum WriteAction {
    /// Shared, so that keeping a request to send again does not copy its item.
    Put(Arc<Item>),
    Update(String),
    Delete,
    Check,
}
