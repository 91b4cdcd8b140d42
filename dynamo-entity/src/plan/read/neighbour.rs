//! The key values on either side of another, for where DynamoDB has no way to say "but not this one".

use std::ops::Bound;

use aws_sdk_dynamodb::{primitives::Blob, types::AttributeValue};

use crate::{
    item::Number,
    key::{SortRange, greatest_below, least_above},
    schema::Side,
};

const MAX_BYTES: usize = Side::Sort.max_bytes();
const MAX_DIGITS: usize = 38;

/// The same keys with both ends included, as `BETWEEN` needs, or `None` if there are none. Text
/// stays as it is until it is sent, so that it can still be told from a prefix.
pub(super) fn closed(range: SortRange) -> Option<SortRange> {
    if range.lower == Bound::Unbounded || range.upper == Bound::Unbounded {
        return Some(range);
    }
    let close = |bound, upwards| match bound {
        Bound::Excluded(value @ (AttributeValue::N(_) | AttributeValue::B(_))) => {
            neighbour(&value, upwards).map(Bound::Included)
        }
        other => Some(other),
    };
    let (lower, upper) = (close(range.lower, true)?, close(range.upper, false)?);
    Some(SortRange { lower, upper, ..range }).filter(|range| !range.is_empty())
}

/// A value that a read passes shortly before it reaches `value`, and that is hardly longer.
pub(super) fn just_before(value: &AttributeValue, descending: bool) -> Option<AttributeValue> {
    Some(match (neighbour(value, descending)?, value) {
        (AttributeValue::S(near), AttributeValue::S(text)) if !descending => {
            AttributeValue::S(near[..near.floor_char_boundary(text.len() + 4)].to_owned())
        }
        (AttributeValue::B(near), AttributeValue::B(blob)) if !descending => {
            let start = near.as_ref().iter().take(blob.as_ref().len() + 4);
            AttributeValue::B(Blob::new(start.copied().collect::<Vec<_>>()))
        }
        (near, _) => near,
    })
}

/// The legal sort key next to `value`, with none between the two.
fn neighbour(value: &AttributeValue, upwards: bool) -> Option<AttributeValue> {
    match value {
        AttributeValue::S(text) if upwards => least_above(text).map(AttributeValue::S),
        AttributeValue::S(text) => greatest_below(text).map(AttributeValue::S),
        AttributeValue::N(digits) => {
            let number = Number::parse(digits)?;
            let next =
                if upwards { number_above(number)? } else { number_above(number.negated())?.negated() };
            Some(AttributeValue::N(next.to_string()))
        }
        AttributeValue::B(blob) => {
            let bytes = blob.as_ref().to_vec();
            Some(AttributeValue::B(Blob::new(if upwards { bytes_above(bytes) } else { bytes_below(bytes) }?)))
        }
        _ => None,
    }
}

/// One more in the last of DynamoDB's 38 digits.
fn number_above(number: Number) -> Option<Number> {
    let text = number.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let joined = [whole, fraction].concat();
    let digits = joined.trim_start_matches(['-', '0']);
    if digits.is_empty() {
        return Number::parse("1e-130");
    }
    let exponent = digits.len() as i32 - fraction.len() as i32 - MAX_DIGITS as i32;
    let mantissa: i128 = format!("{digits:0<MAX_DIGITS$.MAX_DIGITS$}").parse().ok()?;
    if !number.is_negative() {
        return Number::parse(&format!("{}e{exponent}", mantissa + 1));
    }
    // Below a power of ten there is room for one more place.
    let is_power_of_ten = digits.trim_end_matches('0') == "1";
    let (mantissa, exponent) =
        if is_power_of_ten { (mantissa * 10, exponent - 1) } else { (mantissa, exponent) };
    Some(Number::parse(&format!("-{}e{exponent}", mantissa - 1)).unwrap_or_default())
}

fn bytes_above(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    if bytes.len() < MAX_BYTES {
        bytes.push(0);
    } else {
        bytes.truncate(bytes.iter().rposition(|byte| *byte < u8::MAX)? + 1);
        *bytes.last_mut()? += 1;
    }
    Some(bytes)
}

fn bytes_below(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    if let Some(lower) = bytes.pop()?.checked_sub(1) {
        bytes.push(lower);
        bytes.resize(MAX_BYTES, u8::MAX);
    }
    Some(bytes).filter(|bytes| !bytes.is_empty())
}
