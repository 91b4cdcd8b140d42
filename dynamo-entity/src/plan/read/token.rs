//! The URL-safe text of cursors and checkpoints: a version, the content and a checksum.

use aws_sdk_dynamodb::{primitives::Blob, types::AttributeValue};
use base64_simd::URL_SAFE_NO_PAD;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Error, ErrorKind, Item, Result,
    item::Number,
    schema::{KeyAttribute, Scalar},
};

pub(super) fn refused(why: &str) -> Error {
    Error::new(ErrorKind::InvalidCursor, format_args!("the cursor or checkpoint {why}"))
}

pub(super) fn fingerprint(bytes: &[u8]) -> u32 {
    xxh3_64(bytes) as u32
}

pub(super) struct Writer(Vec<u8>);

impl Writer {
    pub fn new(version: u8, binding: u32) -> Self {
        Self([version].into_iter().chain(binding.to_le_bytes()).collect())
    }

    /// Seven bits to a byte, the high bit saying that more follow.
    pub fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn values(&mut self, values: &[AttributeValue]) {
        self.number(values.len());
        for value in values {
            let (tag, bytes) = match value {
                AttributeValue::S(text) => (0, text.as_bytes()),
                AttributeValue::N(digits) => (1, digits.as_bytes()),
                other => (2, other.as_b().map_or(&[][..], Blob::as_ref)),
            };
            self.number(bytes.len() << 2 | tag);
            self.0.extend(bytes);
        }
    }

    pub fn finish(mut self) -> String {
        self.0.extend(fingerprint(&self.0).to_le_bytes());
        URL_SAFE_NO_PAD.encode_to_string(self.0)
    }
}

pub(super) struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Checks the envelope, and gives `read` the binding and the content, all of which it must use.
    pub fn parse<T>(
        text: &str,
        version: u8,
        max_length: usize,
        read: impl FnOnce(u32, &mut Reader<'_>) -> Option<T>,
    ) -> Result<T> {
        if text.len() > max_length {
            return Err(refused("is longer than any that this crate makes"));
        }
        let parsed = URL_SAFE_NO_PAD.decode_to_vec(text).ok().and_then(|bytes| {
            let (signed, checksum) = bytes.split_last_chunk()?;
            let (&[found, binding @ ..], content) = signed.split_first_chunk::<5>()?;
            let mut reader = Reader(content);
            let sound = found == version && u32::from_le_bytes(*checksum) == fingerprint(signed);
            sound.then(|| read(u32::from_le_bytes(binding), &mut reader))?.filter(|_| reader.is_done())
        });
        parsed.ok_or_else(|| refused("is garbled"))
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    pub fn number(&mut self) -> Option<usize> {
        let length = self.0.iter().take(4).position(|byte| *byte < 0x80)? + 1;
        Some(
            self.0
                .split_off(..length)?
                .iter()
                .rev()
                .fold(0, |number, byte| number << 7 | usize::from(byte & 0x7F)),
        )
    }

    pub fn values(&mut self) -> Option<Vec<AttributeValue>> {
        (0..self.number()?).map(|_| self.value()).collect()
    }

    fn value(&mut self) -> Option<AttributeValue> {
        let head = self.number()?;
        let bytes = self.0.split_off(..head >> 2)?.to_vec();
        match head & 3 {
            0 => String::from_utf8(bytes).ok().map(AttributeValue::S),
            1 => String::from_utf8(bytes)
                .ok()
                .filter(|digits| Number::parse(digits).is_some())
                .map(AttributeValue::N),
            2 => Some(AttributeValue::B(Blob::new(bytes))),
            _ => None,
        }
    }
}

/// Names the values of a token, once they are known to be legal as these attributes.
pub(super) fn start_key(attributes: &[KeyAttribute], values: &[AttributeValue]) -> Result<Item> {
    let is_legal = |(attribute, value): (&KeyAttribute, &AttributeValue)| {
        let length = match (attribute.scalar, value) {
            (Scalar::Text, AttributeValue::S(text)) | (Scalar::Number, AttributeValue::N(text)) => text.len(),
            (Scalar::Binary, AttributeValue::B(blob)) => blob.as_ref().len(),
            _ => 0,
        };
        (1..=attribute.side.max_bytes()).contains(&length)
    };
    if attributes.len() != values.len() || !attributes.iter().zip(values).all(is_legal) {
        return Err(refused("does not hold this index's keys"));
    }
    Ok(attributes.iter().map(|attribute| attribute.name.to_owned()).zip(values.iter().cloned()).collect())
}

/// The values of `attributes` in a reply's last key.
pub(super) fn key_values(attributes: &[KeyAttribute], key: &Item) -> Result<Vec<AttributeValue>> {
    let values = attributes.iter().map(|attribute| key.get(attribute.name).cloned()).collect::<Option<_>>();
    values.ok_or_else(|| {
        Error::new(
            ErrorKind::Decode,
            "a reply's last key lacks a key attribute: the table's keys are not the schema's",
        )
    })
}

/// Gives a token type its text form in serde, and a `Debug` that shows no keys.
macro_rules! token_impls {
    ($type:ident) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(concat!(stringify!($type), "(..)"))
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(super) use token_impls;
