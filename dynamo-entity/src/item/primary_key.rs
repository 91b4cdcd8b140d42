//! The typed handle on one item.

use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::DeserializeOwned;

use super::{Codec, Holds, Item, decode_value};
use crate::{
    Error, KeyValue, Result,
    key::{Inputs, Keys, Repr, parse_input, primary_identity},
    schema::{EntityDesc, Layout},
};

/// The primary key of an `E`, from `E::key(..)` or [`primary_key`](crate::EntityExt::primary_key).
///
/// A value that no key can hold is reported when the operation is sent. `Debug` shows no values;
/// an operation's `explain` does.
#[must_use]
pub struct Key<E> {
    pub(crate) entity: &'static EntityDesc,
    pub(crate) inputs: Result<Inputs>,
    marker: PhantomData<fn() -> E>,
}

impl<E> Key<E> {
    #[doc(hidden)]
    pub fn new(entity: &'static EntityDesc, args: KeyArgs) -> Self {
        Self { entity, inputs: args.0, marker: PhantomData }
    }

    /// The same key, read as the schema's enum, so that keys of several entities fit one list.
    pub fn widen<S: Holds<E>>(self) -> Key<S> {
        self.cast()
    }

    /// The Type, and the key unless it holds a value that no key can.
    fn identity(&self) -> (&'static str, Option<Vec<u8>>) {
        let keys = |inputs| Keys { entity: self.entity, inputs, raw: false };
        (
            self.entity.type_name,
            self.inputs.as_ref().ok().and_then(|inputs| primary_identity(keys(inputs)).ok()),
        )
    }

    pub(crate) fn cast<T>(self) -> Key<T> {
        Key::new(self.entity, KeyArgs(self.inputs))
    }

    pub(crate) fn attributes(&self, layout: &Layout) -> Result<Item> {
        let key = self
            .inputs
            .as_ref()
            .map_err(Error::clone)
            .and_then(|inputs| layout.primary_key(layout.entity(self.entity), inputs));
        key.map_err(|error| error.within(self.entity.name))
    }

    pub(crate) fn parse(layout: &Layout, entity: &'static EntityDesc, item: &Item) -> Option<Self> {
        let mut inputs = Inputs::default();
        let keys = &layout.entity(entity).primary().keys;
        for (attribute, key) in keys {
            let value = item.get(attribute.name)?;
            key.own_input().into_iter().for_each(|input| inputs.stored(input, Some(value.clone())));
            for input in key.parts().map(|part| part.input) {
                if keys.iter().all(|(_, other)| other.precision(input) <= key.precision(input)) {
                    inputs.set(input, Some(parse_input(key, value.as_s().ok()?, layout.schema.raw, input)?));
                }
            }
        }
        let key = Self::new(entity, KeyArgs(Ok(inputs)));
        (key.attributes(layout).ok()? == layout.table().key_of(item)).then_some(key)
    }

    #[doc(hidden)]
    pub fn part(&self, input: usize) -> Option<KeyValue> {
        self.inputs.as_ref().ok()?.value(input).cloned()
    }

    #[doc(hidden)]
    pub fn stored(&self, input: usize) -> Option<AttributeValue> {
        if let Repr::Stored(value) = self.part(input)?.0 { Some(value) } else { None }
    }

    #[doc(hidden)]
    pub fn own<T: DeserializeOwned>(&self, input: usize) -> Option<T> {
        decode_value(&self.entity.fields[self.entity.inputs[input].field], &self.stored(input)?).ok()
    }
}

impl<E> Clone for Key<E> {
    fn clone(&self) -> Self {
        Self::new(self.entity, KeyArgs(self.inputs.clone()))
    }
}

/// Keys are equal when they name one item: `<name:lower>` makes `Ann` and `ann` the same key.
impl<E> PartialEq for Key<E> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<E> Eq for Key<E> {}

impl<E> Hash for Key<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl<E> fmt::Debug for Key<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key<{}>(..)", self.entity.name)
    }
}

/// Collects the arguments of a generated key or query function.
pub struct KeyArgs(pub(crate) Result<Inputs>);

#[doc(hidden)]
impl KeyArgs {
    pub fn none() -> Self {
        Self(Ok(Inputs::default()))
    }

    /// A whole field, which gives every input that it feeds.
    pub fn field<T>(self, codec: &Codec<T>, value: &T) -> Self {
        Self(self.0.and_then(|mut inputs| codec.write(value, &mut inputs).map(|_| inputs)))
    }

    pub fn part(self, input: usize, value: Result<KeyValue>) -> Self {
        Self(self.0.and_then(|mut inputs| {
            inputs.set(input, Some(value?));
            Ok(inputs)
        }))
    }
}
