//! The writes that start from an entity's value.

use std::marker::PhantomData;

use super::{Conditional, Delete, Put, Update};
use crate::{
    Entity, Key, Result,
    expr::Test,
    item::{Encoded, KeyArgs},
    key::Inputs,
    plan::write::{Address, Changes, Kind, Operation},
    schema::EntityDesc,
};

/// The writes of an entity. The prelude brings them into scope, and a method of your own with the
/// same name wins.
///
/// Each borrows the entity only while it is called. With a `version` field, all but `create` and
/// `upsert` fail unless the stored item is still at that version; zero means "never stored".
pub trait EntityExt: Entity {
    /// Stores it, replacing any item with its key.
    fn put(&self) -> Put<Self> {
        Put {
            operation: operation(Self::DESCRIPTION, self.encode(), true, |whole| {
                (Inputs::default(), Kind::Put(whole))
            }),
            marker: PhantomData,
        }
    }

    /// Stores it, or fails with `AlreadyExists` if an item that has not expired has its key.
    fn create(&self) -> Put<Self, Conditional> {
        Put {
            operation: operation(Self::DESCRIPTION, self.encode(), false, |whole| {
                (Inputs::default(), Kind::Create(whole))
            }),
            marker: PhantomData,
        }
    }

    /// Like [`put`](Self::put), but keeps the stored item's attributes that this struct does not know.
    fn save(&self) -> Update<Self> {
        Update::new(operation(Self::DESCRIPTION, self.encode(), true, |whole| starting_from(whole, true)))
    }

    /// Updates the item with its key. If there is none, the changes are made to this value, which is then stored.
    /// If there is one, this value's other fields are not written.
    fn upsert(&self) -> Update<Self> {
        Update::new(operation(Self::DESCRIPTION, self.encode(), false, |whole| starting_from(whole, false)))
    }

    /// Updates the item that it was loaded from, by the changes that follow. Only its key and version
    /// are used: to store its other fields, use [`save`](Self::save). With no change it is `InvalidInput`.
    fn update(&self) -> Update<Self> {
        Update::new(operation(Self::DESCRIPTION, self.encode_key(), true, |key| {
            (key.inputs, Kind::Update(Changes { awaits_change: true, ..Changes::default() }))
        }))
    }

    /// Removes the item that it was loaded from.
    fn delete(&self) -> Delete<Self> {
        Delete {
            operation: operation(Self::DESCRIPTION, self.encode_key(), true, |key| {
                (key.inputs, Kind::Delete)
            }),
            marker: PhantomData,
        }
    }

    /// Its key, whose writes check no version.
    fn primary_key(&self) -> Key<Self> {
        Key::new(Self::DESCRIPTION, KeyArgs(self.encode_key().map(|encoded| encoded.inputs)))
    }
}

impl<E: Entity> EntityExt for E {}

fn starting_from(whole: Encoded, saves: bool) -> (Inputs, Kind) {
    (whole.inputs.clone(), Kind::Update(Changes { initial: Some(whole), saves, ..Changes::default() }))
}

fn operation(
    entity: &'static EntityDesc,
    encoded: Result<Encoded>,
    checks_version: bool,
    kind: fn(Encoded) -> (Inputs, Kind),
) -> Result<Operation> {
    let encoded = encoded.map_err(|error| error.within(entity.name))?;
    let loaded = |attribute| {
        encoded.attributes.get(attribute).and_then(|version| version.as_n().ok()?.parse().ok()).unwrap_or(0)
    };
    let version = entity.version_attribute().filter(|_| checks_version).map(loaded);
    let (inputs, kind) = kind(encoded);
    Ok(Operation { entity, address: Address::Values(inputs), kind, condition: Test::TRUE, version })
}
