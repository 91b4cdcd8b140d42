//! Types with a stored form of their own, and how the derive finds out whether a field has one.

use std::marker::PhantomData;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::Serialize;

use super::{Codec, Fault, Value, to_value};
use crate::{
    KeyKind, KeyPart, KeyValue,
    key::{instant_text, parse_instant},
    schema::{Form, Respell},
};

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

/// A date, or an instant with nine fractional digits, so that stored values compare as text.
pub(crate) fn store_instant<T: KeyPart>(value: &T) -> Result<AttributeValue, Fault> {
    let time = value.to_key().as_time().ok_or_else(|| Fault::new("is outside the years 0000 to 9999"))?;
    let mut text = instant_text(time);
    match T::KIND {
        KeyKind::Date => text.truncate("0000-00-00".len()),
        KeyKind::Instant => text.push('Z'),
        _ => {}
    }
    Ok(AttributeValue::S(text))
}

/// For a type whose `Deserialize` does not read RFC 3339.
#[cfg_attr(not(any(feature = "jiff", feature = "time")), expect(dead_code))]
pub(crate) fn respell_instant<T: KeyPart + Serialize>(stored: Value<'_>) -> Option<AttributeValue> {
    let missing = match T::KIND {
        KeyKind::Date => "T00:00:00Z",
        KeyKind::CivilInstant => "Z",
        _ => "",
    };
    let time = parse_instant(&[stored.as_text()?, missing].concat());
    to_value(&T::from_key(KeyValue::time(time))?).ok()
}
