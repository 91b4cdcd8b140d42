//! The neighbours of a text among the sort keys that DynamoDB accepts.

use crate::schema::Side;

const LIMIT: usize = Side::Sort.max_bytes();

/// The least sort key above every key that starts with `prefix`, if there is one.
pub(super) fn past_prefix(prefix: &str) -> Option<String> {
    let mut key = prefix.to_owned();
    while let Some(last) = key.pop() {
        if let Some(next) = (last..=char::MAX).nth(1)
            && key.len() + next.len_utf8() <= LIMIT
        {
            key.push(next);
            return Some(key);
        }
    }
    None
}

pub(crate) fn least_above(key: &str) -> Option<String> {
    if key.len() < LIMIT { Some([key, "\0"].concat()) } else { past_prefix(key) }
}

pub(crate) fn greatest_below(key: &str) -> Option<String> {
    let mut below = key.to_owned();
    if let Some(previous) = ('\0'..below.pop()?).next_back() {
        below.push(previous);
        // A single high character is not enough: a longer key could still lie above it.
        for highest in [char::MAX, '\u{FFFF}', '\u{7FF}', '\u{7F}'] {
            let room = LIMIT.saturating_sub(below.len());
            below.extend(std::iter::repeat_n(highest, room / highest.len_utf8()));
        }
    }
    Some(below).filter(|below| !below.is_empty())
}
