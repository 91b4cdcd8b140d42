//! A stream record, whichever library delivered it.

use std::fmt;

use crate::Item;

/// The parts of a stream record that a [`Change`](super::Change) is made from.
#[derive(Clone, PartialEq)]
pub struct RawChange {
    /// What happened.
    pub event: RawEvent,
    /// The item's primary key.
    pub keys: Item,
    /// The item before, if the view type has it.
    pub old: Option<Item>,
    /// The item after, if the view type has it.
    pub new: Option<Item>,
}

/// A record's `eventName`, with DynamoDB's own deletes told apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RawEvent {
    /// `INSERT`
    Insert,
    /// `MODIFY`
    Modify,
    /// `REMOVE`, by a client.
    Remove,
    /// `REMOVE`, by DynamoDB, of an item that had expired.
    Expire,
}

impl RawChange {
    /// `principal` is that of the record's `userIdentity`. An empty image is one that was left out.
    #[cfg(any(feature = "lambda-events", feature = "streams"))]
    pub(super) fn new(
        name: &str,
        principal: Option<&str>,
        [keys, old, new]: [Item; 3],
    ) -> crate::Result<Self> {
        let event = match (name, principal) {
            _ if keys.is_empty() => return Err(malformed("has no keys")),
            ("INSERT", _) => RawEvent::Insert,
            ("MODIFY", _) => RawEvent::Modify,
            ("REMOVE", Some("dynamodb.amazonaws.com")) => RawEvent::Expire,
            ("REMOVE", _) => RawEvent::Remove,
            _ => return Err(malformed("is not an INSERT, a MODIFY or a REMOVE")),
        };
        let [old, new] = [old, new].map(|image| Some(image).filter(|image| !image.is_empty()));
        Ok(Self { event, keys, old, new })
    }
}

#[cfg(any(feature = "lambda-events", feature = "streams"))]
pub(super) fn malformed(problem: &str) -> crate::Error {
    crate::Error::new(crate::ErrorKind::Decode, format_args!("the stream record {problem}"))
}

// Not derived, so that logging an unknown change shows no keys or values.
impl fmt::Debug for RawChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawChange").field("event", &self.event).finish_non_exhaustive()
    }
}
