//! What the dates and instants of every time crate share.

use aws_sdk_dynamodb::types::AttributeValue;

use crate::{KeyKind, KeyPart, item::Fault, key::instant_text};

/// Makes a date or instant type a key part, stored as text that sorts in time order.
macro_rules! temporal {
    ($type:ty, $kind:ident, respell: $respell:expr, to: $to:expr, from: $from:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::KeyPart for $type {
            const KIND: $crate::KeyKind = $crate::KeyKind::$kind;

            fn to_key(&self) -> $crate::KeyValue {
                ($to as fn(&Self) -> $crate::KeyValue)(self)
            }

            fn from_key(value: $crate::KeyValue) -> Option<Self> {
                ($from as fn($crate::KeyValue) -> Option<Self>)(value)
            }
        }

        impl $crate::item::Stored for $type {
            const FORM: $crate::schema::Form = match $crate::KeyKind::$kind {
                $crate::KeyKind::Date => $crate::schema::Form::Date,
                _ => $crate::schema::Form::Instant,
            };
            const RESPELL: Option<$crate::schema::Respell> = $respell;

            fn store(&self) -> Result<aws_sdk_dynamodb::types::AttributeValue, $crate::item::Fault> {
                $crate::types::temporal::store_instant(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::Ordered for $type {
            // Serde writes an instant with as few fractional digits as it needs.
            const SORTS_AS_TEXT: bool = matches!($crate::KeyKind::$kind, $crate::KeyKind::Date);
        }
    };
}
pub(super) use temporal;

/// A date, or an instant with nine fractional digits, so that stored values compare as text.
pub(super) fn store_instant<T: KeyPart>(value: &T) -> Result<AttributeValue, Fault> {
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
#[cfg(any(feature = "jiff", feature = "time"))]
pub(super) fn respell_instant<T: KeyPart + serde::Serialize>(
    stored: crate::item::Value<'_>,
) -> Option<AttributeValue> {
    let missing = match T::KIND {
        KeyKind::Date => "T00:00:00Z",
        KeyKind::CivilInstant => "Z",
        _ => "",
    };
    let time = crate::key::parse_instant(&[stored.as_text()?, missing].concat());
    crate::item::to_value(&T::from_key(crate::KeyValue::time(time))?).ok()
}
