//! Where a page ended.

use std::{fmt, str::FromStr};

use aws_sdk_dynamodb::types::AttributeValue;

use super::token::{Reader, Writer, token_impls};
use crate::{Error, Result};

const VERSION: u8 = 1;

/// Above the text of four sort attributes and a table key, all at their limits.
const MAX_LENGTH: usize = 10_000;

/// The place where the next page starts, as short, URL-safe text through `Display`, `FromStr` and serde.
///
/// It belongs to one index, partition and direction, and any other query refuses it. It is neither
/// secret nor signed: it holds the keys of an item in the partition, which a filter may have dropped.
#[derive(Clone, PartialEq)]
pub struct Cursor {
    /// A fingerprint of the index, the partitions and the direction.
    pub(super) binding: u32,
    /// `None` is the start of those partitions, where a chain goes on.
    pub(super) position: Option<Position>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Position {
    /// Which of the merged partitions.
    pub source: usize,
    /// The index's sort keys, then the table's keys that are not among the index's.
    pub keys: Vec<AttributeValue>,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut token = Writer::new(VERSION, self.binding);
        if let Some(position) = &self.position {
            token.number(position.source);
            token.values(&position.keys);
        }
        f.write_str(&token.finish())
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Reader::parse(text, VERSION, MAX_LENGTH, |binding, token| {
            let position = if token.is_done() {
                None
            } else {
                Some(Position { source: token.number()?, keys: token.values()? })
            };
            Some(Self { binding, position })
        })
    }
}

token_impls!(Cursor);
