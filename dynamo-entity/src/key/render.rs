//! The one encoder of keys, for every read and write.

use std::{borrow::Cow, fmt::Write};

use aws_sdk_dynamodb::types::AttributeValue;
use xxhash_rust::xxh3::xxh3_64;

use super::{Inputs, KeyValue, Repr, instant_text};
use crate::{
    Error, KeyKind, Result,
    item::Number,
    schema::{EntityDesc, Fold, KeyAttribute, KeyDesc, Piece, Place, Scalar},
};

/// Writes the keys of one item.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub entity: &'a EntityDesc,
    pub inputs: &'a Inputs,
    /// The table's `raw` setting.
    pub raw: bool,
}

impl Keys<'_> {
    /// The value of a key attribute, refused if DynamoDB would refuse it.
    pub fn value(&self, attribute: &KeyAttribute, key: &KeyDesc, shard: u32) -> Result<AttributeValue> {
        let value = self.unchecked(key, Some(shard))?;
        self.check(attribute, key, &value)?;
        Ok(value)
    }

    pub fn check(&self, attribute: &KeyAttribute, key: &KeyDesc, value: &AttributeValue) -> Result<()> {
        let length = match (value, attribute.scalar) {
            (AttributeValue::S(text), Scalar::Text) | (AttributeValue::N(text), Scalar::Number) => text.len(),
            (AttributeValue::B(bytes), Scalar::Binary) => bytes.as_ref().len(),
            _ => {
                let problem = format_args!(
                    "is not stored as {:?}, the type of the key `{}`",
                    attribute.scalar, attribute.name
                );
                return Err(Error::invalid_field(self.largest_input(key), problem));
            }
        };
        let (name, limit) = (attribute.name, attribute.side.max_bytes());
        match length {
            0 => Err(Error::invalid_field(
                self.largest_input(key),
                format_args!("is empty, and the key `{name}` cannot be"),
            )),
            _ if length > limit => {
                let problem = format_args!(
                    "makes the key `{name}` {length} bytes long, over DynamoDB's limit of {limit}"
                );
                Err(Error::invalid_field(self.largest_input(key), problem))
            }
            _ => Ok(()),
        }
    }

    /// With no `shard`, a `<shard>` is left empty.
    fn unchecked(&self, key: &KeyDesc, shard: Option<u32>) -> Result<AttributeValue> {
        if let Some(input) = key.own_input() {
            return match &self.input(input)?.0 {
                Repr::Stored(value) => Ok(value.clone()),
                _ => Err(Error::invalid_field(self.entity.inputs[input].name, "is not a stored value")),
            };
        }
        let mut text = String::with_capacity(48);
        for (position, piece) in key.pieces.iter().enumerate() {
            match (piece, key.place(position, self.raw)) {
                (Piece::Literal(literal), _) => text.push_str(literal),
                (_, Some(place)) => write_part(&place, self.input(place.part.input)?, &mut text)?,
                (_, None) => text.extend(shard.map(|shard| shard.to_string())),
            }
        }
        Ok(AttributeValue::S(text))
    }

    fn input(&self, input: usize) -> Result<&KeyValue> {
        (self.inputs.value(input)).ok_or_else(|| {
            Error::invalid_field(self.entity.inputs[input].name, "has no value, and a key needs one")
        })
    }

    fn largest_input(&self, key: &KeyDesc) -> &'static str {
        let length = |input: &usize| match self.inputs.value(*input) {
            Some(KeyValue(Repr::Text(text))) => text.len(),
            _ => 0,
        };
        key.inputs().max_by_key(length).map_or(key.source, |input| self.entity.inputs[input].name)
    }
}

/// Bytes that are equal just when two primary keys of one entity are.
pub(crate) fn primary_identity(keys: Keys<'_>) -> Result<Vec<u8>> {
    let values = keys.entity.primary().keys().map(|key| keys.unchecked(key, None));
    Ok(crate::item::identity(&values.collect::<Result<Vec<_>>>()?))
}

/// The shard of an item, which follows from its primary key alone.
pub(crate) fn shard_of(keys: Keys<'_>, shards: u32) -> Result<u32> {
    if shards == 1 {
        return Ok(0);
    }
    let primary = keys.entity.primary();
    let mut bytes = Vec::with_capacity(96);
    for (position, key) in primary.keys().enumerate() {
        match keys.unchecked(key, None)? {
            AttributeValue::S(text) => bytes.extend(text.as_bytes()),
            AttributeValue::N(digits) => {
                bytes.extend(Number::parse(&digits).map_or(digits, |number| number.to_string()).as_bytes())
            }
            AttributeValue::B(blob) => bytes.extend(blob.as_ref()),
            _ => {}
        }
        if position == 0 {
            bytes.push(0);
        }
    }
    Ok((xxh3_64(&bytes) % u64::from(shards)) as u32)
}

pub(super) fn write_part(place: &Place, value: &KeyValue, out: &mut String) -> Result<()> {
    let refuse = |problem: &str| Err(Error::invalid_field(place.part.name, problem));
    match (&value.0, place.part.kind) {
        (Repr::Text(text), KeyKind::Text | KeyKind::Label(_)) => write_text(place, &folded(place, text), out),
        (Repr::Text(text) | Repr::Folded(text), KeyKind::Fixed(length)) => {
            let text = folded(place, text);
            if text.len() != usize::from(length) || text.contains('#') {
                return refuse("does not have the length that its `KeyPart` declares, or holds a `#`");
            }
            out.push_str(&text);
            Ok(())
        }
        (&Repr::Integer { negative: false, magnitude }, KeyKind::Unsigned(_)) => {
            write_digits(place, magnitude, place.part.reversed, out)
        }
        (&Repr::Integer { negative, magnitude }, KeyKind::Signed(_)) => {
            write_signed(place, negative, magnitude, out)
        }
        (Repr::Time(time), KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant) => {
            let (pattern, zoned) = place.time_pattern();
            push_digits(&instant_text(*time)[..pattern.len()], place.part.reversed, out);
            out.extend(zoned.then_some('Z'));
            Ok(())
        }
        (Repr::TimeOutOfRange, _) => refuse("is outside the years 0000 to 9999, which a key can hold"),
        _ => refuse("is not of the kind that its `KeyPart` declares"),
    }
}

pub(super) fn folded<'a>(place: &Place, text: &'a str) -> Cow<'a, str> {
    match place.part.fold {
        Fold::Keep => text.into(),
        // What other programs write, as with JavaScript's `toLowerCase`.
        Fold::Lower if place.raw => text.to_lowercase().into(),
        // One sigma, as in Unicode's case folding, so that a letter's key does not depend on what follows it.
        Fold::Lower => text.to_lowercase().replace('ς', "σ").into(),
        Fold::Upper => text.to_uppercase().into(),
    }
}

fn write_text(place: &Place, text: &str, out: &mut String) -> Result<()> {
    let start = out.len();
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| byte <= b'$' && place.escapes(byte)) {
        let _ = write!(out, "{}${:02X}", &rest[..at], rest.as_bytes()[at]);
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    match place.separator() {
        Some(separator) if out[start..].contains(separator) => {
            let problem = format_args!("holds `{separator}`, which ends it in a raw key");
            Err(Error::invalid_field(place.part.name, problem))
        }
        _ => Ok(()),
    }
}

fn write_signed(place: &Place, negative: bool, magnitude: u128, out: &mut String) -> Result<()> {
    if place.width() == 0 {
        out.extend(negative.then_some('-'));
        return write_digits(place, magnitude, false, out);
    }
    // 10^W + n is the nines' complement of |n| - 1, and `desc` writes -n - 1 in place of n.
    let below_zero = negative != place.part.reversed;
    out.extend(below_zero.then_some('-'));
    write_digits(place, magnitude - u128::from(negative), below_zero, out)
}

fn write_digits(place: &Place, number: u128, complement: bool, out: &mut String) -> Result<()> {
    let width = place.width();
    let digits = format!("{number:0width$}");
    if width > 0 && digits.len() > width {
        return Err(Error::invalid_field(
            place.part.name,
            format_args!("does not fit the {width} digits of its key"),
        ));
    }
    push_digits(&digits, complement, out);
    Ok(())
}

/// With `complement`, each digit d becomes 9 - d, which reverses the order and undoes itself.
pub(super) fn push_digits(text: &str, complement: bool, out: &mut String) {
    if !complement {
        return out.push_str(text);
    }
    out.extend(text.chars().map(|character| match character {
        '0'..='9' => char::from(b'9' - character as u8 + b'0'),
        _ => character,
    }));
}
