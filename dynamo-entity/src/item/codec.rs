//! The one encoder of each field, shared by puts, updates and filters.

use aws_sdk_dynamodb::types::AttributeValue;
use serde::Serialize;

use super::{Fault, Number, Tape, Value, encode::Encoder, to_value};
use crate::{
    Error, KeyPart, KeyValue, Result,
    key::{Inputs, KeyInput},
    schema::{FieldDesc, Form, Respell},
};

const NANOSECONDS: i128 = 1_000_000_000;

type Encode<T> = fn(&T) -> Result<AttributeValue, Fault>;

pub struct Codec<T> {
    pub desc: FieldDesc,
    encode: Encode<T>,
    skip: Option<fn(&T) -> bool>,
    inputs: Option<fn(&T, &mut Inputs)>,
    own_input: Option<usize>,
    has_default: bool,
    /// Reads the stored value, where storing can lose precision. Keys are made from what it gives,
    /// so that an entity has the same keys once it is loaded again.
    read_back: Option<fn(Value<'_>) -> Option<T>>,
    /// Inside a map or list, where `None` is stored as NULL.
    pub(crate) nested: bool,
}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Codec<T> {}

/// A field's new value, and what it means for the keys.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub(crate) field: FieldDesc,
    /// `None` leaves the attribute absent.
    pub(crate) value: Option<AttributeValue>,
    pub(crate) inputs: Inputs,
}

impl<T> Codec<T> {
    pub(crate) const fn new(encode: Encode<T>, form: Form, respell: Option<Respell>) -> Self {
        let desc = FieldDesc {
            position: 0,
            name: "",
            attribute: "",
            aliases: &[],
            form,
            respell,
            optional: false,
            custom: false,
            defaulted: false,
            key_only: false,
        };
        Self {
            desc,
            encode,
            skip: None,
            inputs: None,
            own_input: None,
            has_default: false,
            read_back: None,
            nested: false,
        }
    }

    pub const fn serde(form: Form) -> Self
    where
        T: Serialize,
    {
        Self::new(to_value::<T>, form, None)
    }

    /// For a field with `with` or `serialize_with`. `encode` calls it on [`Codec::ENCODER`].
    pub const fn custom(encode: Encode<T>, form: Form) -> Self {
        let mut codec = Self::new(encode, form, None);
        codec.desc.custom = true;
        codec
    }

    pub const ENCODER: Encoder = Encoder::TOP;

    pub const fn named(
        mut self,
        position: usize,
        name: &'static str,
        attribute: &'static str,
        optional: bool,
    ) -> Self {
        (self.desc.position, self.desc.name, self.desc.attribute, self.desc.optional) =
            (position, name, attribute, optional);
        self
    }

    pub const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.desc.aliases = aliases;
        self
    }

    /// `None` and an empty set are stored as absent, so a default must not take their place.
    pub const fn defaulted(mut self) -> Self {
        let is_absent_when_empty = self.desc.optional || matches!(self.desc.form, Form::Set);
        self.has_default = true;
        self.desc.defaulted = self.desc.custom || !is_absent_when_empty;
        self
    }

    pub const fn key_only(mut self) -> Self {
        self.desc.key_only = true;
        self
    }

    pub const fn nested(mut self) -> Self {
        self.nested = true;
        self
    }

    /// A skipped value reads back as the field's default, if it has one.
    pub const fn skip_if(mut self, skip: fn(&T) -> bool) -> Self {
        self.desc.defaulted |= self.has_default;
        self.skip = Some(skip);
        self
    }

    pub const fn feeds(mut self, inputs: fn(&T, &mut Inputs)) -> Self {
        self.inputs = Some(inputs);
        self
    }

    pub const fn read_back(mut self, read: fn(Value<'_>) -> Option<T>) -> Self {
        self.read_back = Some(read);
        self
    }

    pub const fn own_key(mut self, input: usize) -> Self {
        self.own_input = Some(input);
        self
    }

    /// The value as a filter compares it, whether or not a put would store it.
    pub(crate) fn operand(&self, value: &T) -> Result<AttributeValue> {
        (self.encode)(value).map_err(|fault| fault.in_field(self.desc.name))
    }

    /// The value as a put stores it.
    pub(crate) fn attribute(&self, value: &T) -> Result<Option<AttributeValue>> {
        if self.skip.is_some_and(|skip| skip(value)) {
            return Ok(None);
        }
        Ok(match self.operand(value)? {
            AttributeValue::Null(_) if self.desc.optional && !self.nested => None,
            // DynamoDB has no empty set. Where an absent one would not read back, a list stands for it.
            AttributeValue::Ss(members) if members.is_empty() => {
                let reads_back = !self.nested && (self.desc.form == Form::Set || self.desc.defaulted);
                (!reads_back).then(|| AttributeValue::L(Vec::new()))
            }
            attribute => Some(attribute),
        })
    }

    pub(super) fn write(&self, value: &T, inputs: &mut Inputs) -> Result<Option<AttributeValue>> {
        let attribute = self.attribute(value)?;
        if let Some(feed) = self.inputs {
            let reloaded = self
                .read_back
                .zip(attribute.as_ref())
                .and_then(|(read, stored)| read(Tape::of_value(stored).root()));
            feed(reloaded.as_ref().unwrap_or(value), inputs);
        }
        if let Some(input) = self.own_input {
            inputs.stored(input, attribute.clone());
        }
        Ok(attribute)
    }

    pub fn assign(&self, value: &T) -> Result<Assignment> {
        let mut inputs = Inputs::default();
        Ok(Assignment { field: self.desc, value: self.write(value, &mut inputs)?, inputs })
    }

    /// The attribute of a value that was parsed from a key.
    pub fn restore(&self, value: Option<T>) -> Option<AttributeValue> {
        (self.encode)(&value?).ok()
    }

    /// The value of a field that is a key attribute itself.
    pub fn key_value(&self, value: &T) -> Result<KeyValue> {
        Ok(KeyValue(crate::key::Repr::Stored(self.operand(value)?)))
    }
}

impl<T: KeyInput> Codec<T> {
    pub fn stamp(&self, now: KeyValue) -> Result<Assignment> {
        let value = T::from_key_value(now)
            .ok_or_else(|| Error::invalid_field(self.desc.name, "cannot hold the clock's time"))?;
        self.assign(&value)
    }

    fn epoch_seconds(value: &T) -> Option<i128> {
        Some(value.part()?.to_key().as_instant()?.div_euclid(NANOSECONDS))
    }

    /// An instant as epoch seconds, the only form that DynamoDB expires items by.
    pub const fn expiry() -> Self
    where
        T: Serialize,
    {
        let encode = |value: &T| match (Self::epoch_seconds(value), value.part()) {
            (Some(seconds), _) => Ok(AttributeValue::N(seconds.to_string())),
            (None, None) => Ok(AttributeValue::Null(true)),
            (None, Some(_)) => Err(Fault::new("is outside the years 0000 to 9999")),
        };
        let respell: Respell = |stored| to_value(&Self::from_epoch_seconds(stored)?).ok();
        Self::new(encode, Form::Number, Some(respell)).read_back(Self::from_epoch_seconds)
    }

    fn from_epoch_seconds(stored: Value<'_>) -> Option<T> {
        let seconds = i128::from(Number::parse(stored.as_number()?)?.truncated());
        T::from_key_value(KeyValue::instant(seconds * NANOSECONDS))
    }
}
