//! Stream records as typed changes. It needs no table and no client.
//!
//! The feature `lambda-events` reads the records of `aws_lambda_events`, and `streams` those of
//! `aws-sdk-dynamodbstreams`. Records from anywhere else go through [`RawChange`].

#[cfg(feature = "lambda-events")]
mod lambda;
mod raw;
#[cfg(feature = "streams")]
mod sdk;

pub use raw::{RawChange, RawEvent};

use crate::{Entity, Holds, Item, Key, Result, Schema, item::Tape, schema::EntityLayout};

/// What happened to one item of a table of `S`, and the record that said so.
#[derive(Debug, Clone, PartialEq)]
pub struct Change<S> {
    /// The change, in the schema's terms.
    pub event: Event<S>,
    /// The stored items, with any attributes that the schema does not know.
    pub raw: RawChange,
    /// The Type of the entity that it is about.
    type_name: Option<&'static str>,
}

/// A change to an entity. An image is `None` when the stream's view type leaves it out, and is
/// given even if it has expired.
#[derive(Debug, Clone, PartialEq)]
pub enum Event<S> {
    /// An entity was stored where the schema had none.
    Insert {
        /// The entity.
        new: Option<S>,
    },
    /// An entity was changed or replaced.
    Modify {
        /// The entity before.
        old: Option<S>,
        /// The entity after.
        new: Option<S>,
    },
    /// An entity was deleted, or replaced by an item that the schema does not know.
    Remove {
        /// The entity before.
        old: Option<S>,
        /// DynamoDB deleted it because it had expired.
        expired: bool,
    },
    /// A marker was written or deleted along with its entity, which has a record of its own.
    Marker {
        /// The name of its `unique`.
        constraint: &'static str,
    },
    /// The item is none of the schema's.
    Unknown,
}

impl<S: Schema> Change<S> {
    /// Decodes a record. An item is told by its Type, or by its keys where the record has no image.
    ///
    /// # Errors
    ///
    /// [`Decode`](crate::ErrorKind::Decode) if an image is of a known entity and does not fit it.
    pub fn from_raw(raw: RawChange) -> Result<Self> {
        let layout = S::layout();
        let (old, new) = (Image::of(raw.old.as_ref())?, Image::of(raw.new.as_ref())?);
        let witness = || Tape::of_item(raw.new.as_ref().or(raw.old.as_ref()).unwrap_or(&raw.keys));
        let entity = new.entity().or(old.entity()).or_else(|| layout.identify(witness().root(), 0));
        let event = match (raw.event, old, new) {
            _ if entity.is_none() => match layout.marker(witness().root()) {
                Some((_, unique)) => Event::Marker { constraint: unique.name },
                None => Event::Unknown,
            },
            (RawEvent::Insert, _, new) | (RawEvent::Modify, Image::Foreign, new) => {
                Event::Insert { new: new.into_value() }
            }
            (RawEvent::Modify, old, Image::Foreign) => {
                Event::Remove { old: old.into_value(), expired: false }
            }
            (RawEvent::Modify, old, new) => Event::Modify { old: old.into_value(), new: new.into_value() },
            (RawEvent::Remove | RawEvent::Expire, old, _) => {
                Event::Remove { old: old.into_value(), expired: raw.event == RawEvent::Expire }
            }
        };
        Ok(Self { event, raw, type_name: entity.map(|entity| entity.desc.type_name) })
    }

    /// The item's key, if it is an `E`. Every view type gives it.
    ///
    /// With no image, the key is all there is to go by, so it fits each entity that shares it.
    pub fn key<E: Entity>(&self) -> Option<Key<E>>
    where
        S: Holds<E>,
    {
        let has_image = self.raw.old.is_some() || self.raw.new.is_some();
        let may_be = self.type_name? == E::DESCRIPTION.type_name || !has_image && E::DESCRIPTION.shares_key;
        S::key_from_item(&self.raw.keys).filter(|_| may_be)
    }
}

enum Image<S> {
    LeftOut,
    Foreign,
    Entity(&'static EntityLayout, S),
}

impl<S: Schema> Image<S> {
    fn of(item: Option<&Item>) -> Result<Self> {
        let (layout, Some(tape)) = (S::layout(), item.map(Tape::of_item)) else { return Ok(Self::LeftOut) };
        match layout.identify(tape.root(), 0) {
            Some(entity) => Ok(Self::Entity(entity, S::decode(&layout.row(entity, tape.root()))?)),
            None => Ok(Self::Foreign),
        }
    }

    fn entity(&self) -> Option<&'static EntityLayout> {
        if let Self::Entity(entity, _) = self { Some(entity) } else { None }
    }

    fn into_value(self) -> Option<S> {
        if let Self::Entity(_, value) = self { Some(value) } else { None }
    }
}
