//! What the standard library's types, and those behind features, are in keys, items and expressions.

#[cfg(feature = "chrono")]
mod chrono;
#[cfg(feature = "rust_decimal")]
mod decimal;
#[cfg(any(feature = "ulid", feature = "uuid"))]
mod ids;
#[cfg(feature = "jiff")]
mod jiff;
mod primitives;
mod sets;
#[cfg(feature = "time")]
mod time;

/// Makes a date or instant type a key part, stored as text that sorts in time order.
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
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
                $crate::item::store_instant(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::Ordered for $type {
            // Serde writes an instant with as few fractional digits as it needs.
            const SORTS_AS_TEXT: bool = matches!($crate::KeyKind::$kind, $crate::KeyKind::Date);
        }
    };
}
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
use temporal;
