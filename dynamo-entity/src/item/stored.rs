//! Types with a stored form of their own, and how the derive finds out whether a field has one.

use std::marker::PhantomData;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::Serialize;

use super::{Codec, Fault, to_value};
use crate::schema::{Form, Respell};

/// A type whose form as a top-level attribute is known, and may differ from serde's.
pub trait Stored: Serialize {
    const FORM: Form;
    const RESPELL: Option<Respell> = None;

    fn store(&self) -> Result<AttributeValue, Fault> {
        to_value(self)
    }
}

impl<T: Stored> Stored for Option<T> {
    const FORM: Form = T::FORM;
    const RESPELL: Option<Respell> = T::RESPELL;

    fn store(&self) -> Result<AttributeValue, Fault> {
        self.as_ref().map_or(Ok(AttributeValue::Null(true)), T::store)
    }
}

/// Inherent consts win over a trait's, so these see through aliases and need no type's name.
pub struct Probe<T>(PhantomData<T>);

impl<T: Stored> Probe<T> {
    pub const CODEC: Codec<T> = Codec::new(T::store, T::FORM, T::RESPELL);
    pub const FORM: Form = T::FORM;
}

impl<T> Probe<Option<T>> {
    pub const OPTIONAL: bool = true;
}

pub trait ThroughSerde<T: Serialize> {
    const CODEC: Codec<T> = Codec::serde(Form::Other);
}

impl<T: Serialize> ThroughSerde<T> for Probe<T> {}

pub trait NotOptional {
    const OPTIONAL: bool = false;
    const FORM: Form = Form::Other;
}

impl<T> NotOptional for Probe<T> {}

/// A newtype is stored as its inner value, unless its own `Serialize` says otherwise.
pub fn store_newtype<T: Serialize, Inner: Stored>(outer: &T, inner: &Inner) -> Result<AttributeValue, Fault> {
    let written = to_value(outer)?;
    let differs_from_serde = matches!(Inner::FORM, Form::Decimal | Form::Date | Form::Instant);
    if differs_from_serde && written == to_value(inner)? { inner.store() } else { Ok(written) }
}
