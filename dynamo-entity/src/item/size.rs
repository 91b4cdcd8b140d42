//! How large DynamoDB counts an item to be.

use aws_sdk_dynamodb::types::AttributeValue;

use super::Item;
use crate::{Error, Result, schema::FieldDesc};

pub(crate) const MAX_ITEM_BYTES: usize = 400 * 1024;

pub(crate) fn item_size(item: &Item) -> usize {
    item.iter().map(|(name, value)| name.len() + value_size(value)).sum()
}

pub(crate) fn value_size(value: &AttributeValue) -> usize {
    match value {
        AttributeValue::S(text) => text.len(),
        AttributeValue::N(digits) => number_size(digits),
        AttributeValue::B(blob) => blob.as_ref().len(),
        AttributeValue::Ss(texts) => texts.iter().map(String::len).sum(),
        AttributeValue::Ns(numbers) => numbers.iter().map(|digits| number_size(digits)).sum(),
        AttributeValue::Bs(blobs) => blobs.iter().map(|blob| blob.as_ref().len()).sum(),
        AttributeValue::L(elements) => 3 + elements.len() + elements.iter().map(value_size).sum::<usize>(),
        AttributeValue::M(entries) => 3 + entries.len() + item_size(entries),
        _ => 1,
    }
}

/// Digits are packed in pairs on each side of the point, and a sign takes a byte.
fn number_size(digits: &str) -> usize {
    let unsigned = digits.trim_start_matches(['-', '+', '0']);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let pairs = match (whole, fraction.trim_end_matches('0')) {
        (only, "") | ("", only) => only.trim_matches('0').len().div_ceil(2),
        (whole, fraction) => whole.len().div_ceil(2) + fraction.len().div_ceil(2),
    };
    pairs + 1 + usize::from(pairs > 0 && digits.starts_with('-'))
}

/// At least the bytes that `item` takes as JSON in a request.
pub(crate) fn wire_size(item: &Item) -> usize {
    item.iter().map(|(name, value)| json_text_size(name) + json_value_size(value)).sum()
}

fn json_value_size(value: &AttributeValue) -> usize {
    let base64 = |bytes: &[u8]| bytes.len().div_ceil(3) * 4 + 3;
    16 + match value {
        AttributeValue::S(text) | AttributeValue::N(text) => json_text_size(text),
        AttributeValue::B(blob) => base64(blob.as_ref()),
        AttributeValue::Ss(texts) | AttributeValue::Ns(texts) => {
            texts.iter().map(|text| json_text_size(text)).sum()
        }
        AttributeValue::Bs(blobs) => blobs.iter().map(|blob| base64(blob.as_ref())).sum(),
        AttributeValue::L(elements) => elements.iter().map(json_value_size).sum(),
        AttributeValue::M(entries) => wire_size(entries),
        _ => 0,
    }
}

fn json_text_size(text: &str) -> usize {
    text.len() + 3 + 5 * text.bytes().filter(|byte| matches!(byte, ..b' ' | b'"' | b'\\')).count()
}

/// Refuses an item over DynamoDB's limit, naming its largest attribute.
pub(crate) fn check_size(item: &Item) -> Result<()> {
    check_size_by_field(item, &[])
}

/// The same, with the attribute under its name among `fields`.
pub(super) fn check_size_by_field(item: &Item, fields: &[FieldDesc]) -> Result<()> {
    let size = item_size(item);
    match (size > MAX_ITEM_BYTES).then(|| item.iter().max_by_key(|(_, value)| value_size(value))) {
        Some(Some((largest, _))) => {
            let problem =
                format_args!("is the largest in an item of {size} bytes, over DynamoDB's limit of 400 KB");
            let field = fields.iter().find(|field| field.attribute == largest);
            Err(Error::invalid_field(field.map_or(largest, |field| field.name), problem))
        }
        _ => Ok(()),
    }
}
