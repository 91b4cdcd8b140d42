//! Key templates, and what each part's encoding keeps of its value.

use super::{each, same};

/// How a [`KeyPart`](crate::KeyPart) is written into a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// Free text, escaped as the template needs.
    Text,
    /// One of these names. It is escaped as text, and has no ranges.
    Label(&'static [&'static str]),
    /// Text of exactly this many bytes that sorts as its value does, such as a ULID. It is not escaped.
    Fixed(u8),
    /// An integer that is never negative, of at most this many digits.
    Unsigned(u8),
    /// An integer of at most this many digits.
    Signed(u8),
    /// A calendar date.
    Date,
    /// A point in time, written in UTC.
    Instant,
    /// A date and time with no zone.
    CivilInstant,
}

impl KeyKind {
    pub(crate) const fn is_integer(self) -> bool {
        matches!(self, Self::Unsigned(_) | Self::Signed(_))
    }

    pub(crate) const fn is_instant(self) -> bool {
        matches!(self, Self::Instant | Self::CivilInstant)
    }

    pub(crate) const fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Label(_))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    Keep,
    Lower,
    Upper,
}

/// The last unit of a date or instant that a key keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    Year,
    Month,
    Date,
    Hour,
    Second,
    Millisecond,
    Whole,
}

/// One `<field:format>` of a template.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    /// A position in the entity's `inputs`.
    pub input: usize,
    pub name: &'static str,
    pub kind: KeyKind,
    /// Zero when the template gives none.
    pub width: u8,
    pub reversed: bool,
    pub fold: Fold,
    pub cut: Cut,
    pub raw: bool,
    /// A sort-key part whose text follows from the partition key's arguments.
    pub bound: bool,
}

impl Part {
    pub const fn new(input: usize, name: &'static str, kind: KeyKind) -> Self {
        Self {
            input,
            name,
            kind,
            width: 0,
            reversed: false,
            fold: Fold::Keep,
            cut: Cut::Whole,
            raw: false,
            bound: false,
        }
    }

    /// Whether different values always give different text.
    pub(crate) const fn is_exact(&self) -> bool {
        match self.kind {
            KeyKind::Text => matches!(self.fold, Fold::Keep),
            KeyKind::Date => matches!(self.cut, Cut::Whole | Cut::Date),
            _ => matches!(self.cut, Cut::Whole),
        }
    }

    /// Whether values that agree in this part also agree in `other`.
    pub(crate) const fn determines(&self, other: &Self) -> bool {
        self.input == other.input
            && (self.is_exact() || self.fold as u8 == other.fold as u8 && self.cut as u8 >= other.cut as u8)
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Piece {
    Literal(&'static str),
    Part(Part),
    Shard,
}

/// DynamoDB's type for a key attribute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Text,
    Number,
    Binary,
}

/// Where a key is stored.
#[derive(Debug, Clone, Copy)]
pub enum Attribute {
    /// In an attribute of its own, with this name unless the table gives another.
    Templated(&'static str),
    /// It is the item's own field.
    Own { name: &'static str, input: usize, scalar: Scalar },
    /// It is the table's partition key.
    TablePartition,
    /// It is the table's sort key.
    TableSort,
    /// It is the table's Type attribute.
    TableType,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Partition,
    Sort,
}

impl Side {
    pub(crate) const fn max_bytes(self) -> usize {
        match self {
            Self::Partition => 2048,
            Self::Sort => 1024,
        }
    }
}

/// One key attribute of an entity. An own field has no pieces.
#[derive(Debug, Clone, Copy)]
pub struct KeyDesc {
    pub attribute: Attribute,
    pub source: &'static str,
    pub pieces: &'static [Piece],
    /// Whether parts take their sort-key encoding. An inverted index keeps the table's choice.
    pub sorted: bool,
}

impl KeyDesc {
    pub(crate) const fn own_input(&self) -> Option<usize> {
        match self.attribute {
            Attribute::Own { input, .. } => Some(input),
            _ => None,
        }
    }

    pub(crate) const fn scalar(&self) -> Scalar {
        match self.attribute {
            Attribute::Own { scalar, .. } => scalar,
            _ => Scalar::Text,
        }
    }

    pub(crate) const fn leading_literal(&self) -> &'static str {
        match self.pieces {
            [Piece::Literal(text), ..] => text,
            _ => "",
        }
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &'static Part> + use<> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Part(part) => Some(part),
            _ => None,
        })
    }

    /// The inputs that the key is made from, in order.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = usize> + use<> {
        self.parts().map(|part| part.input).chain(self.own_input())
    }

    /// Whether the key gives back `input`: exactly, or at least as it was folded or cut.
    pub(crate) const fn holds(&self, input: usize, exactly: bool) -> bool {
        each!(piece in self.pieces => {
            if let Piece::Part(part) = piece && part.input == input && (!exactly || part.is_exact()) {
                return true;
            }
        });
        false
    }

    /// The part at `position`, with its surroundings. `raw` is the table's setting.
    pub(crate) const fn place(&self, position: usize, raw: bool) -> Option<Place> {
        let (_, [Piece::Part(part), rest @ ..]) = self.pieces.split_at(position) else {
            return None;
        };
        let next = match rest {
            [Piece::Literal(text), ..] => text,
            _ => "",
        };
        Some(Place {
            part,
            position,
            next,
            sorted: self.sorted,
            alone: self.pieces.len() == 1,
            raw: raw || part.raw,
        })
    }

    /// Whether a range of the part at `position` is a range of keys.
    pub const fn has_ranges(&self, position: usize) -> bool {
        matches!(self.place(position, false), Some(place) if place.is_ordered())
    }

    /// Whether keys can be chosen by how the text at `position` starts.
    pub const fn has_prefixes(&self, position: usize) -> bool {
        match self.attribute {
            Attribute::Own { scalar, .. } => matches!(scalar, Scalar::Text),
            _ => matches!(self.place(position, false),
                Some(place) if matches!(place.part.kind, KeyKind::Text)),
        }
    }

    /// Whether the first `count` pieces of both keys turn equal values into equal text.
    pub(crate) const fn starts_like(&self, other: &Self, count: usize, raw: bool) -> bool {
        if self.pieces.len() < count || other.pieces.len() < count {
            return false;
        }
        each!(piece, position in self.pieces.split_at(count).0 => {
            let alike = match (piece, &other.pieces[position]) {
                (Piece::Literal(mine), Piece::Literal(theirs)) => same(mine, theirs),
                (Piece::Shard, Piece::Shard) => true,
                _ => matches!((self.place(position, raw), other.place(position, raw)),
                    (Some(mine), Some(theirs)) if mine.encodes_like(&theirs)),
            };
            if !alike {
                return false;
            }
        });
        true
    }

    pub(crate) const fn encodes_like(&self, other: &Self, raw: bool) -> bool {
        self.pieces.len() == other.pieces.len() && self.starts_like(other, self.pieces.len(), raw)
    }
}

/// A part with everything around it that decides its encoding.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub part: &'static Part,
    pub position: usize,
    /// The literal that follows; empty at the end of the template.
    pub next: &'static str,
    pub sorted: bool,
    pub alone: bool,
    pub raw: bool,
}

impl Place {
    pub const fn is_escaped(&self) -> bool {
        self.part.kind.is_text() && !self.raw && !self.alone
    }

    /// Whether this byte of a text is written as `$XX`.
    pub const fn escapes(&self, byte: u8) -> bool {
        self.is_escaped() && (byte == b'#' || byte == b'$' || self.sorted && byte < b'#')
    }

    /// The digits that an integer is padded to; zero when it is not padded.
    pub const fn width(&self) -> usize {
        let (KeyKind::Unsigned(digits) | KeyKind::Signed(digits)) = self.part.kind else {
            return 0;
        };
        if self.part.width > 0 {
            self.part.width as usize
        } else if self.part.reversed || self.sorted && !self.raw {
            digits as usize
        } else {
            0
        }
    }

    /// The shape of a date or instant, with `0` for each digit, and whether a `Z` ends it.
    pub const fn time_pattern(&self) -> (&'static str, bool) {
        let length = match (self.part.cut, self.part.kind) {
            (Cut::Year, _) => 4,
            (Cut::Month, _) => 7,
            (Cut::Date, _) | (_, KeyKind::Date) => 10,
            (Cut::Hour, _) => 13,
            (Cut::Second, _) => 19,
            (Cut::Millisecond, _) => 23,
            (Cut::Whole, _) => 29,
        };
        let zoned = matches!(self.part.kind, KeyKind::Instant) && length >= 19;
        ("0000-00-00T00:00:00.000000000".split_at(length).0, zoned)
    }

    pub fn separator(&self) -> Option<char> {
        self.next.chars().next()
    }

    pub const fn is_ordered(&self) -> bool {
        match self.part.kind {
            KeyKind::Text if self.is_escaped() => self.sorted,
            KeyKind::Text => self.next.is_empty(),
            KeyKind::Label(_) => false,
            KeyKind::Unsigned(_) | KeyKind::Signed(_) => self.width() > 0,
            KeyKind::Fixed(_) | KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant => true,
        }
    }

    const fn encodes_like(&self, other: &Self) -> bool {
        let (mine, theirs) = (self.part, other.part);
        let same_form = match (mine.kind, theirs.kind) {
            (KeyKind::Text | KeyKind::Label(_), KeyKind::Text | KeyKind::Label(_)) => {
                self.escapes(b'#') == other.escapes(b'#') && self.escapes(b' ') == other.escapes(b' ')
            }
            (KeyKind::Fixed(a), KeyKind::Fixed(b)) => a == b,
            (KeyKind::Unsigned(_), KeyKind::Unsigned(_)) | (KeyKind::Signed(_), KeyKind::Signed(_)) => {
                self.width() == other.width()
            }
            (
                KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant,
                KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant,
            ) => {
                let (a, b) = (self.time_pattern(), other.time_pattern());
                a.0.len() == b.0.len() && a.1 == b.1
            }
            _ => false,
        };
        same_form && mine.reversed == theirs.reversed && mine.fold as u8 == theirs.fold as u8
    }
}
