//! Key text back to the values that it was made from.

use std::cmp::Reverse;

use super::{
    KeyValue, Repr,
    render::{folded, push_digits, write_part},
    time_text::parse_cut_instant,
};
use crate::{
    KeyKind,
    schema::{Fold, KeyDesc, Part, Piece, Place},
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    /// Numbers and times have the lengths that the template writes.
    Exact,
    /// They have any length, as when another program wrote them with other padding or precision.
    Loose,
}

impl Part {
    /// Greater for a part that keeps more of its value.
    pub(crate) fn precision(&self) -> (bool, bool, u8) {
        (self.is_exact(), self.fold == Fold::Keep, self.cut as u8)
    }
}

impl KeyDesc {
    /// That of the part which keeps most of `input`; `None` if the key does not hold it.
    pub(crate) fn precision(&self, input: usize) -> Option<(bool, bool, u8)> {
        self.parts().filter(|part| part.input == input).map(Part::precision).max()
    }

    /// Whether some part holds `input` neither folded nor cut.
    pub(crate) fn keeps_whole(&self, input: usize) -> bool {
        matches!(self.precision(input), Some((true, true, _)))
    }
}

/// Whether `text` has the shape of `key`.
pub(crate) fn fits(key: &KeyDesc, text: &str, raw: bool, strictness: Strictness) -> bool {
    split(key, text, raw, strictness, |_, _| {}).is_some()
}

/// The value of `input` in `text`, from the part that keeps most of it. `None` unless the
/// template would write that part just so.
pub(crate) fn parse_input(key: &KeyDesc, text: &str, raw: bool, input: usize) -> Option<KeyValue> {
    let mut best: Option<(Place, &str)> = None;
    split(key, text, raw, Strictness::Exact, |place, written| {
        if place.part.input == input
            && best.is_none_or(|(best, _)| best.part.precision() < place.part.precision())
        {
            best = Some((*place, written));
        }
    })?;
    let (place, written) = best?;
    parse_part(&place, written)
}

/// What [`parse_input`] gives for a key that was written with `value` as its `input`.
pub(crate) fn read_back(key: &KeyDesc, raw: bool, input: usize, value: &KeyValue) -> Option<KeyValue> {
    let places = (0..key.pieces.len()).filter_map(|position| key.place(position, raw));
    let place = places
        .filter(|place| place.part.input == input)
        .min_by_key(|place| Reverse(place.part.precision()))?;
    let mut written = String::new();
    write_part(&place, value, &mut written).ok()?;
    parse_part(&place, &written)
}

fn split<'a>(
    key: &KeyDesc,
    mut text: &'a str,
    raw: bool,
    strictness: Strictness,
    mut found: impl FnMut(&Place, &'a str),
) -> Option<()> {
    for (position, piece) in key.pieces.iter().enumerate() {
        text = match (piece, key.place(position, raw)) {
            (Piece::Literal(literal), _) => text.strip_prefix(literal)?,
            (_, Some(place)) => {
                let (written, rest) = text.split_at_checked(part_length(&place, text, strictness)?)?;
                found(&place, written);
                rest
            }
            (_, None) => &text[digit_run(text)?..],
        };
    }
    (text.is_empty() || key.pieces.is_empty()).then_some(())
}

fn digit_run(text: &str) -> Option<usize> {
    Some(text.bytes().take_while(u8::is_ascii_digit).count()).filter(|length| *length > 0)
}

fn part_length(place: &Place, text: &str, strictness: Strictness) -> Option<usize> {
    let exact = strictness == Strictness::Exact;
    let up_to_separator = || {
        let end = place.separator().or(place.is_escaped().then_some('#'));
        end.and_then(|end| text.find(end)).unwrap_or(text.len())
    };
    match place.part.kind {
        KeyKind::Text => Some(up_to_separator()),
        KeyKind::Label(_) => {
            Some(up_to_separator()).filter(|length| !exact || parse_part(place, &text[..*length]).is_some())
        }
        KeyKind::Fixed(length) => {
            Some(length.into()).filter(|length| text.get(..*length).is_some_and(|text| !text.contains('#')))
        }
        KeyKind::Unsigned(_) | KeyKind::Signed(_) => {
            let sign = usize::from(matches!(place.part.kind, KeyKind::Signed(_)) && text.starts_with('-'));
            let (run, width) = (digit_run(&text[sign..])?, place.width());
            if exact && width > 0 { (run >= width).then_some(sign + width) } else { Some(sign + run) }
        }
        KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant if exact => {
            let (pattern, zoned) = place.time_pattern();
            let length = pattern.len() + usize::from(zoned);
            let mut pairs = text.get(..length)?.bytes().zip(pattern.bytes().chain([b'Z']));
            pairs
                .all(|(byte, wanted)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted })
                .then_some(length)
        }
        KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant => {
            digit_run(text)?;
            Some(text.bytes().take_while(|byte| byte.is_ascii_digit() || b"-T:.Z+".contains(byte)).count())
        }
    }
}

fn parse_part(place: &Place, written: &str) -> Option<KeyValue> {
    let plain_digits = |text, complement| {
        let mut plain = String::with_capacity(written.len());
        push_digits(text, complement, &mut plain);
        plain
    };
    match place.part.kind {
        KeyKind::Text => unescape(place, written).map(KeyValue::text),
        KeyKind::Fixed(_) if place.part.fold == Fold::Keep => Some(KeyValue::text(written)),
        KeyKind::Fixed(_) => {
            (folded(place, written) == written).then(|| KeyValue(Repr::Folded(written.into())))
        }
        KeyKind::Label(names) => {
            let text = unescape(place, written)?;
            names.iter().find(|name| folded(place, name) == text).map(|name| KeyValue::text(*name))
        }
        KeyKind::Unsigned(_) | KeyKind::Signed(_) if place.width() == 0 => {
            let digits = written.trim_start_matches('-');
            let canonical = !digits.starts_with('0') || written == "0";
            let magnitude = digits.parse().ok().filter(|_| canonical)?;
            Some(KeyValue(Repr::Integer { negative: digits.len() < written.len(), magnitude }))
        }
        KeyKind::Unsigned(_) => {
            plain_digits(written, place.part.reversed).parse().ok().map(KeyValue::unsigned)
        }
        KeyKind::Signed(_) => {
            let below_zero = written.starts_with('-');
            let negative = below_zero != place.part.reversed;
            let number: u128 = plain_digits(written.trim_start_matches('-'), below_zero).parse().ok()?;
            Some(KeyValue(Repr::Integer { negative, magnitude: number.checked_add(negative.into())? }))
        }
        KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant => {
            let time = parse_cut_instant(&plain_digits(written.trim_end_matches('Z'), place.part.reversed))?;
            Some(KeyValue(Repr::Time(time)))
        }
    }
}

fn unescape(place: &Place, written: &str) -> Option<String> {
    let mut text = String::with_capacity(written.len());
    let mut rest = written;
    while let Some(at) = rest.bytes().position(|byte| place.escapes(byte)) {
        let hex = rest[at..].strip_prefix('$')?.get(..2)?;
        let upper_hex = hex.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'A'..=b'F'));
        let byte = u8::from_str_radix(hex, 16).ok().filter(|byte| upper_hex && place.escapes(*byte))?;
        text.push_str(&rest[..at]);
        text.push(byte.into());
        rest = &rest[at + 3..];
    }
    text.push_str(rest);
    (place.part.fold == Fold::Keep || folded(place, &text) == text).then_some(text)
}
