//! Structs to stored items, and back.

mod assemble;
#[expect(missing_docs, reason = "public only for the derives' output")]
mod codec;
#[expect(missing_docs, reason = "public only for the derives' output")]
mod decode;
mod encode;
#[expect(missing_docs, reason = "public only for the derives' output")]
mod encoded;
mod fault;
mod identify;
mod names;
mod number;
mod primary_key;
mod record;
mod reply;
mod size;
#[expect(missing_docs, reason = "public only for the derives' output")]
mod stored;
mod tape;

use std::{cmp::Ordering, collections::HashMap};

use aws_sdk_dynamodb::types::AttributeValue;
pub use codec::{Assignment, Codec};
pub use decode::Row;
#[cfg(feature = "admin")]
pub(crate) use decode::Supplied;
pub(crate) use decode::decode_value;
pub(crate) use encode::{into_set, key_text, to_value};
pub use encoded::{Encoded, ItemEncoder};
pub use fault::Fault;
pub(crate) use names::Names;
pub(crate) use number::Number;
pub use primary_key::{Key, KeyArgs};
pub use record::{
    Entity, Holds, Projection, Record, Schema, Single, Unguarded, is_version, projection_of, reencode,
};
pub(crate) use reply::{Outline, Reply};
pub(crate) use size::{MAX_ITEM_BYTES, check_size, item_size, value_size, wire_size};
pub use stored::{NotOptional, Probe, Stored, ThroughSerde, store_newtype};
pub use tape::Value;
pub(crate) use tape::{Tag, Tape};

/// An item as the SDK holds it.
pub type Item = HashMap<String, AttributeValue>;

/// Orders two key values as DynamoDB does.
pub(crate) fn compare(left: &AttributeValue, right: &AttributeValue) -> Ordering {
    match (left, right) {
        (AttributeValue::S(left), AttributeValue::S(right)) => left.cmp(right),
        (AttributeValue::N(left), AttributeValue::N(right)) => Number::parse(left).cmp(&Number::parse(right)),
        (AttributeValue::B(left), AttributeValue::B(right)) => left.as_ref().cmp(right.as_ref()),
        _ => Ordering::Equal,
    }
}

/// Bytes that are equal just when the values of these key attributes are.
pub(crate) fn identity<'a>(values: impl IntoIterator<Item = &'a AttributeValue>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    for value in values {
        match value {
            AttributeValue::S(text) => push_identity(text.as_bytes(), &mut bytes),
            AttributeValue::N(digits) => push_number_identity(digits, &mut bytes),
            AttributeValue::B(blob) => push_identity(blob.as_ref(), &mut bytes),
            _ => push_identity(&[], &mut bytes),
        }
    }
    bytes
}

fn push_identity(value: &[u8], bytes: &mut Vec<u8>) {
    bytes.extend((value.len() as u32).to_le_bytes());
    bytes.extend(value);
}

fn push_number_identity(digits: &str, bytes: &mut Vec<u8>) {
    push_identity(Number::parse(digits).unwrap_or_default().to_string().as_bytes(), bytes);
}
