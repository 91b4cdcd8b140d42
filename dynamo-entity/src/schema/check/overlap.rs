//! Whether two templates can write the same text.
//!
//! Each becomes a row of byte classes, and the rows are run against each other. Where that is
//! inexact it errs towards "they can".

#[cfg(test)]
mod tests;

use crate::schema::{EntityDesc, Fold, KeyDesc, KeyKind, Part, Piece, Place, SchemaDesc, each, starts_alike};

/// A set of ASCII bytes. Every other byte counts as the last of them.
type Class = u128;

const ANY: Class = Class::MAX;
const DIGIT: Class = 0x3FF << b'0';

pub(super) const fn class(byte: u8) -> Class {
    1 << if byte.is_ascii() { byte } else { 127 }
}

#[derive(Clone, Copy, PartialEq)]
enum Times {
    Once,
    AtMostOnce,
    Any,
}

/// What `raw` text at the end of a key is taken to hold.
#[derive(Clone, Copy)]
pub(in crate::schema) enum Reading {
    /// Anything, as it can.
    Wide,
    /// Anything but the separator before it, so that `ORDER#<id>` can be beside `ORDER#<id>#ITEM#<sku>`.
    /// The few values that do make another entity's key are refused at run time.
    Narrow,
}

struct Pattern {
    classes: [Class; Self::MAX],
    /// Bit n: step n may be passed over.
    skippable: u128,
    /// Bit n: step n may repeat.
    repeatable: u128,
    length: usize,
}

impl Pattern {
    const MAX: usize = 127;
    const EMPTY: Self = Self { classes: [0; Self::MAX], skippable: 0, repeatable: 0, length: 0 };

    /// With `label`, the key's first enum has that name.
    const fn of(key: &KeyDesc, raw: bool, reading: Reading, mut label: Option<&str>) -> Self {
        let mut pattern = Self::EMPTY;
        if key.pieces.is_empty() {
            pattern.push(ANY, Times::Any);
        }
        each!(piece, position in key.pieces => {
            match (piece, key.place(position, raw)) {
                (Piece::Literal(text), _) => pattern.push_text(text),
                (_, Some(place)) => match (place.part.kind, label.take()) {
                    (KeyKind::Label(_), Some(name)) => pattern.push_label(&place, name),
                    (_, unused) => {
                        label = unused;
                        match (reading, separator_before_raw_end(key, &place)) {
                            (Reading::Narrow, Some(separator)) => pattern.push(!class(separator), Times::Any),
                            _ => pattern.push_part(&place),
                        }
                    }
                },
                (_, None) => pattern.push_digits(0),
            }
        });
        pattern
    }

    const fn push(&mut self, mut class: Class, mut times: Times) {
        if self.length == Self::MAX {
            return;
        }
        if self.length == Self::MAX - 1 {
            (class, times) = (ANY, Times::Any);
        }
        self.classes[self.length] = class;
        self.skippable |= (!matches!(times, Times::Once) as u128) << self.length;
        self.repeatable |= (matches!(times, Times::Any) as u128) << self.length;
        self.length += 1;
    }

    const fn push_text(&mut self, text: &str) {
        each!(byte in text.as_bytes() => { self.push(class(*byte), Times::Once); });
    }

    const fn push_exactly(&mut self, class: Class, mut count: usize) {
        while count > 0 {
            self.push(class, Times::Once);
            count -= 1;
        }
    }

    const fn push_digits(&mut self, width: usize) {
        self.push_exactly(DIGIT, width);
        if width == 0 {
            self.push(DIGIT, Times::Once);
            self.push(DIGIT, Times::Any);
        }
    }

    const fn push_label(&mut self, place: &Place, name: &str) {
        each!(byte in name.as_bytes() => {
            match written(place, *byte) {
                Some(class) => self.push(class, Times::Once),
                None => self.push(ANY, Times::Any),
            }
        });
    }

    const fn push_part(&mut self, place: &Place) {
        match place.part.kind {
            KeyKind::Text => self.push(text_class(place), Times::Any),
            KeyKind::Label(names) => {
                let (first, rest) = label_classes(place, names);
                self.push(first, if first == ANY { Times::Any } else { Times::Once });
                self.push(rest, Times::Any);
            }
            KeyKind::Fixed(length) => self.push_exactly(!class(b'#'), length as usize),
            KeyKind::Unsigned(_) => self.push_digits(place.width()),
            KeyKind::Signed(_) => {
                self.push(class(b'-'), Times::AtMostOnce);
                self.push_digits(place.width());
            }
            KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant => {
                let (shape, zoned) = place.time_pattern();
                each!(byte in shape.as_bytes() => {
                    self.push(if *byte == b'0' { DIGIT } else { class(*byte) }, Times::Once);
                });
                self.push_exactly(class(b'Z'), zoned as usize);
            }
        }
    }

    /// Whether some text fits both patterns.
    const fn meets(&self, other: &Self) -> bool {
        // Bit j: `other` can be before its step j while `self` is before the current step.
        let mut states: u128 = 1;
        let mut step = 0;
        while states != 0 {
            let mine = if step < self.length { self.classes[step] } else { 0 };
            let repeats = self.repeatable >> step & 1 == 1;
            let (mut next, mut unvisited) = (0, states);
            while unvisited != 0 {
                let j = unvisited.trailing_zeros() as usize;
                let bit = 1 << j;
                unvisited &= !bit;
                let mut here = (other.skippable & bit) << 1;
                if j < other.length && mine & other.classes[j] != 0 {
                    let after = if other.repeatable & bit != 0 { bit } else { bit << 1 };
                    if repeats { here |= after } else { next |= after }
                }
                unvisited |= here & !states;
                states |= here;
            }
            if step == self.length {
                return states >> other.length & 1 == 1;
            }
            states = if self.skippable >> step & 1 == 1 { next | states } else { next };
            step += 1;
        }
        false
    }
}

const fn separator_before_raw_end(key: &KeyDesc, place: &Place) -> Option<u8> {
    match key.pieces {
        [.., Piece::Literal(before), Piece::Part(Part { kind: KeyKind::Text, .. })]
            if place.raw && place.next.is_empty() =>
        {
            match before.as_bytes() {
                [.., last] if last.is_ascii_punctuation() => Some(*last),
                _ => None,
            }
        }
        _ => None,
    }
}

const fn text_class(place: &Place) -> Class {
    match place.next.as_bytes() {
        _ if place.escapes(b' ') => ANY << b'$',
        _ if place.escapes(b'#') => !class(b'#'),
        [separator, ..] if separator.is_ascii() && *separator < 127 => !class(*separator),
        _ => ANY,
    }
}

/// The bytes that can start one of `names`, and those that can follow.
const fn label_classes(place: &Place, names: &[&str]) -> (Class, Class) {
    let (mut first, mut rest) = (0, 0);
    each!(name in names => {
        if name.is_empty() {
            return (ANY, 0);
        }
        each!(byte, position in name.as_bytes() => {
            let Some(written) = written(place, *byte) else { return (ANY, 0) };
            if position == 0 { first |= written } else { rest |= written }
        });
    });
    (first, rest)
}

/// What a byte of a label becomes, if that is one byte.
const fn written(place: &Place, byte: u8) -> Option<Class> {
    if place.escapes(byte) || !byte.is_ascii() {
        return None;
    }
    Some(class(match place.part.fold {
        Fold::Keep => byte,
        Fold::Lower => byte.to_ascii_lowercase(),
        Fold::Upper => byte.to_ascii_uppercase(),
    }))
}

/// The names of the key's first enum, or else one name that no part takes.
const fn first_labels(key: &KeyDesc) -> &'static [&'static str] {
    each!(piece in key.pieces => {
        if let Piece::Part(Part { kind: KeyKind::Label(names), .. }) = piece {
            return names;
        }
    });
    &[""]
}

/// Whether `key` can write text that fits `pattern`, trying each name of its first enum.
const fn fits(key: &KeyDesc, pattern: &Pattern, raw: bool, reading: Reading) -> bool {
    each!(name in first_labels(key) => {
        if Pattern::of(key, raw, reading, Some(name)).meets(pattern) {
            return true;
        }
    });
    false
}

/// The quick test that settles most pairs.
pub(super) const fn may_start_alike(a: &KeyDesc, b: &KeyDesc) -> bool {
    starts_alike(a.leading_literal(), b.leading_literal())
}

pub(super) const fn can_meet(a: &KeyDesc, b: &KeyDesc, raw: bool, reading: Reading) -> bool {
    if !may_start_alike(a, b) {
        return false;
    }
    let roughly = Pattern::of(b, raw, reading, None);
    each!(name in first_labels(a) => {
        let pattern = Pattern::of(a, raw, reading, Some(name));
        if pattern.meets(&roughly) && fits(b, &pattern, raw, reading) {
            return true;
        }
    });
    false
}

/// Whether two entities can have one primary key, and do not both say so.
pub(in crate::schema) const fn can_collide(
    schema: &SchemaDesc,
    a: &EntityDesc,
    b: &EntityDesc,
    reading: Reading,
) -> bool {
    let (mine, theirs) = (a.primary(), b.primary());
    !(a.shares_key && b.shares_key)
        && may_start_alike(&mine.partition[0], &theirs.partition[0])
        && match (mine.sort, theirs.sort) {
            ([mine], [theirs]) => can_meet(mine, theirs, schema.raw, reading),
            _ => true,
        }
        && can_meet(&mine.partition[0], &theirs.partition[0], schema.raw, reading)
}

pub(super) const fn can_write(key: &KeyDesc, text: &str, raw: bool) -> bool {
    if !starts_alike(key.leading_literal(), text) {
        return false;
    }
    let mut literal = Pattern::EMPTY;
    literal.push_text(text);
    fits(key, &literal, raw, Reading::Wide)
}
