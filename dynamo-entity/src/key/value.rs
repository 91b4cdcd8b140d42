//! The values that can be part of a key.

use std::fmt;

use aws_sdk_dynamodb::types::AttributeValue;
use time::{Date, Month, UtcDateTime};

use super::Inputs;
use crate::{Error, KeyKind, Result};

/// A type that can fill a `<field>` of a key template.
///
/// Derive it for a newtype or a unit enum. By hand, it takes two functions:
///
/// ```
/// use dynamo_entity::{KeyKind, KeyPart, KeyValue};
///
/// struct Ksuid(String);
///
/// impl KeyPart for Ksuid {
///     const KIND: KeyKind = KeyKind::Fixed(27);
///
///     fn to_key(&self) -> KeyValue {
///         KeyValue::text(&self.0)
///     }
///
///     fn from_key(value: KeyValue) -> Option<Self> {
///         value.into_text().map(Ksuid)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a key",
    note = "keys hold text, integers, bools, dates, instants, UUIDs and ULIDs; `derive(KeyPart)` adds a newtype or a unit enum",
    note = "the types of jiff, chrono, time, uuid and ulid need the feature of the same name"
)]
pub trait KeyPart: Sized {
    /// The encoding. [`to_key`](Self::to_key) must give a value of this kind.
    const KIND: KeyKind = KeyKind::Text;

    /// The value to write. Different values must give different results.
    fn to_key(&self) -> KeyValue;

    /// Reverses [`to_key`](Self::to_key), or gives `None` for a value that it never writes.
    fn from_key(value: KeyValue) -> Option<Self>;
}

/// A field's value on its way into or out of a key, before padding, escaping or cutting.
#[derive(Clone, PartialEq)]
pub struct KeyValue(pub(crate) Repr);

#[derive(Clone, PartialEq)]
pub(crate) enum Repr {
    Text(String),
    /// A [`KeyKind::Fixed`] from a key that changed its case.
    Folded(String),
    Integer {
        negative: bool,
        magnitude: u128,
    },
    /// A date is its midnight, and a time with no zone is taken as UTC.
    Time(UtcDateTime),
    /// A time that no key can hold.
    TimeOutOfRange,
    /// A field that is a key attribute itself.
    Stored(AttributeValue),
}

impl KeyValue {
    /// For [`KeyKind::Text`], [`KeyKind::Label`] and [`KeyKind::Fixed`].
    pub fn text(text: impl Into<String>) -> Self {
        Self(Repr::Text(text.into()))
    }

    /// For [`KeyKind::Unsigned`].
    pub fn unsigned(number: u128) -> Self {
        Self(Repr::Integer { negative: false, magnitude: number })
    }

    /// For [`KeyKind::Signed`].
    pub fn signed(number: i128) -> Self {
        Self(Repr::Integer { negative: number < 0, magnitude: number.unsigned_abs() })
    }

    /// For [`KeyKind::Date`]. Months and days count from one.
    pub fn date(year: i32, month: u8, day: u8) -> Self {
        let date = Month::try_from(month).and_then(|month| Date::from_calendar_date(year, month, day));
        Self::time(date.map(|date| date.midnight().as_utc()).ok())
    }

    /// For [`KeyKind::Instant`] and [`KeyKind::CivilInstant`], from nanoseconds since the Unix epoch.
    pub fn instant(nanoseconds: i128) -> Self {
        Self::time(UtcDateTime::from_unix_timestamp_nanos(nanoseconds).ok())
    }

    /// Reverses [`text`](Self::text).
    pub fn into_text(self) -> Option<String> {
        match self.0 {
            Repr::Text(text) | Repr::Folded(text) => Some(text),
            _ => None,
        }
    }

    /// Reverses [`unsigned`](Self::unsigned).
    pub fn as_unsigned(&self) -> Option<u128> {
        match self.0 {
            Repr::Integer { negative: false, magnitude } => Some(magnitude),
            _ => None,
        }
    }

    /// Reverses [`signed`](Self::signed).
    pub fn as_signed(&self) -> Option<i128> {
        match self.0 {
            Repr::Integer { negative: true, magnitude } => 0i128.checked_sub_unsigned(magnitude),
            _ => self.as_unsigned()?.try_into().ok(),
        }
    }

    /// Reverses [`date`](Self::date).
    pub fn as_date(&self) -> Option<(i32, u8, u8)> {
        let (year, month, day) = self.as_time()?.to_calendar_date();
        Some((year, month.into(), day))
    }

    /// Reverses [`instant`](Self::instant).
    pub fn as_instant(&self) -> Option<i128> {
        Some(self.as_time()?.unix_timestamp_nanos())
    }

    pub(crate) fn time(time: Option<UtcDateTime>) -> Self {
        Self(time.filter(|time| (0..=9999).contains(&time.year())).map_or(Repr::TimeOutOfRange, Repr::Time))
    }

    pub(crate) fn as_time(&self) -> Option<UtcDateTime> {
        match self.0 {
            Repr::Time(time) => Some(time),
            _ => None,
        }
    }
}

// Operations derive `Debug`, and must not put users' keys into logs through it.
impl fmt::Debug for KeyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("KeyValue(..)")
    }
}

/// The type of a field in a template: a [`KeyPart`], or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a key",
    note = "keys hold text, integers, bools, dates, instants, UUIDs and ULIDs; `derive(KeyPart)` adds a newtype or a unit enum",
    note = "the types of jiff, chrono, time, uuid and ulid need the feature of the same name",
    note = "an index can be keyed by any number as it is stored: write `sk = price`, without quotes"
)]
#[doc(hidden)]
pub trait KeyInput: Sized {
    type Part: KeyPart;
    const KIND: KeyKind = <Self::Part as KeyPart>::KIND;
    const OPTIONAL: bool;

    fn part(&self) -> Option<&Self::Part>;
    fn from_part(part: Self::Part) -> Self;

    fn feed(value: Option<&Self>, input: usize, inputs: &mut Inputs) {
        inputs.set(input, value.and_then(Self::part).map(KeyPart::to_key));
    }

    fn key_value(&self) -> Result<KeyValue> {
        self.part().map(KeyPart::to_key).ok_or_else(|| Error::invalid("a key's value is `None`"))
    }

    fn from_key_value(value: KeyValue) -> Option<Self> {
        // An upper-case UUID parses, but an entity read from such a key would be saved under another.
        let written =
            matches!((Self::KIND, &value.0), (KeyKind::Fixed(_), Repr::Text(_))).then(|| value.clone());
        let part = Self::Part::from_key(value)?;
        written.is_none_or(|written| part.to_key() == written).then(|| Self::from_part(part))
    }
}

#[diagnostic::do_not_recommend]
impl<T: KeyPart> KeyInput for T {
    type Part = T;
    const OPTIONAL: bool = false;

    fn part(&self) -> Option<&T> {
        Some(self)
    }

    fn from_part(part: T) -> Self {
        part
    }
}

#[diagnostic::do_not_recommend]
impl<T: KeyPart> KeyInput for Option<T> {
    type Part = T;
    const OPTIONAL: bool = true;

    fn part(&self) -> Option<&T> {
        self.as_ref()
    }

    fn from_part(part: T) -> Self {
        Some(part)
    }
}

/// The way from a nested struct to its field whose name hashes to `NAME`.
#[diagnostic::on_unimplemented(
    message = "this template cannot reach into `{Self}`",
    note = "put `#[derive(Fields)]` on the nested struct, and check the name after the dot"
)]
#[doc(hidden)]
pub trait Reach<const NAME: u64> {
    type Field;
    const OPTIONAL: bool = false;

    fn reach(&self) -> Option<&Self::Field>;
}

#[diagnostic::do_not_recommend]
impl<const NAME: u64, T: Reach<NAME>> Reach<NAME> for Option<T> {
    type Field = T::Field;
    const OPTIONAL: bool = true;

    fn reach(&self) -> Option<&T::Field> {
        self.as_ref()?.reach()
    }
}
