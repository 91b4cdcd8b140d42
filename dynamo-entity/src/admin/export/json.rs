//! Stored values as plain JSON, with every digit of a number kept.

use crate::item::{Number, Tag, Value};

/// Appends `"name":value,`. `None` if the value is not one that DynamoDB stores.
pub(super) fn member(name: &str, value: Value<'_>, out: &mut Vec<u8>) -> Option<()> {
    text(name, value, out)?;
    out.push(b':');
    element(value, out)
}

/// Ends an object or an array, in place of the comma after its last member.
pub(super) fn close(bracket: u8, out: &mut Vec<u8>) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

fn element(value: Value<'_>, out: &mut Vec<u8>) -> Option<()> {
    match value.tag {
        Tag::Text => text(value.text(), value, out)?,
        Tag::Number if is_plain_decimal(value.text()) => out.extend_from_slice(value.text().as_bytes()),
        Tag::Number => out.extend(Number::parse(value.text())?.to_string().bytes()),
        Tag::Binary => text(&base64_simd::STANDARD.encode_to_string(value.bytes()), value, out)?,
        Tag::True => out.extend(b"true"),
        Tag::False => out.extend(b"false"),
        Tag::Null => out.extend(b"null"),
        Tag::Unknown => return None,
        Tag::Map => {
            out.push(b'{');
            value.children().try_for_each(|child| member(child.name(), child, out))?;
            close(b'}', out);
        }
        Tag::List | Tag::TextSet | Tag::NumberSet | Tag::BinarySet => {
            out.push(b'[');
            value.children().try_for_each(|child| element(child, out))?;
            close(b']', out);
        }
    }
    out.push(b',');
    Some(())
}

/// `text` is the name or the content of `value`.
#[inline]
fn text(text: &str, value: Value<'_>, out: &mut Vec<u8>) -> Option<()> {
    // With no early exit, so that it is vectorised.
    let scan =
        || text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
    if !value.needs_no_escapes(text) && scan() {
        return serde_json::to_writer(out, text).ok();
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
    Some(())
}

/// DynamoDB also takes `+1`, `.5` and `007`, which JSON does not.
fn is_plain_decimal(number: &str) -> bool {
    let are_digits = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = number.strip_prefix('-').unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    are_digits(whole) && are_digits(fraction) && (whole == "0" || !whole.starts_with('0'))
}
