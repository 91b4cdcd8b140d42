//! A key by the bytes that it writes, and not by how its template is spelt. Part of a snapshot's stored format.

use serde::{Deserialize, Serialize};

use crate::{
    KeyKind,
    schema::{EntityDesc, Fold, KeyDesc, Piece, Place},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct KeySnapshot {
    pub attribute: String,
    /// For messages only.
    pub template: String,
    /// None if the key is a field of the item.
    pieces: Vec<PieceSnapshot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PieceSnapshot {
    Literal(String),
    Shard,
    Part(PartSnapshot),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct PartSnapshot {
    /// The attribute of the field that it is, or is inside.
    field: String,
    /// The way into a nested struct.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    inside: String,
    encoding: String,
    /// An enum's names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    labels: Option<Vec<String>>,
    /// The most digits of an integer's type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    digits: Option<u8>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    signed: bool,
}

impl KeySnapshot {
    pub fn of(entity: &EntityDesc, attribute: &str, key: &KeyDesc, raw: bool) -> Self {
        let piece = |(position, piece): (usize, &Piece)| match (piece, key.place(position, raw)) {
            (Piece::Literal(text), _) => PieceSnapshot::Literal((*text).to_owned()),
            (_, Some(place)) => PieceSnapshot::Part(PartSnapshot::of(entity, &place)),
            (_, None) => PieceSnapshot::Shard,
        };
        let pieces = key.pieces.iter().enumerate().map(piece).collect();
        Self { attribute: attribute.to_owned(), template: key.source.to_owned(), pieces }
    }

    /// Why `new` cannot find every key that this one wrote. `same_field` compares an old attribute with a new one.
    pub fn break_in(&self, new: &Self, same_field: &dyn Fn(&str, &str) -> bool) -> Option<String> {
        let attribute = &new.attribute;
        if self.attribute != *attribute {
            return Some(format!("the key moves from `{}` to `{attribute}`", self.attribute));
        }
        let pairs = || self.pieces.iter().zip(&new.pieces);
        let is_alike = |pair: (&PieceSnapshot, &PieceSnapshot)| match pair {
            (PieceSnapshot::Part(old), PieceSnapshot::Part(new)) => {
                same_field(&old.field, &new.field) && old.inside == new.inside
            }
            (old, new) => old == new,
        };
        if self.pieces.len() != new.pieces.len() || !pairs().all(is_alike) {
            return Some(match self.template == new.template {
                true => format!("`{attribute}` is made from another attribute than before"),
                false => format!("`{attribute}` goes from `{}` to `{}`", self.template, new.template),
            });
        }
        pairs().find_map(|pair| match pair {
            (PieceSnapshot::Part(old), PieceSnapshot::Part(new)) => {
                Some(format!("`{}{}` in `{attribute}` {}", new.field, new.inside, old.break_in(new)?))
            }
            _ => None,
        })
    }

    /// Whether it can take values that `old` could not, or the reverse.
    pub fn has_other_values_than(&self, old: &Self) -> bool {
        self.pieces.iter().zip(&old.pieces).any(|pair| match pair {
            (PieceSnapshot::Part(new), PieceSnapshot::Part(old)) => {
                (&new.labels, new.digits, new.signed) != (&old.labels, old.digits, old.signed)
            }
            _ => false,
        })
    }

    pub fn holds(&self, attribute: &str) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, PieceSnapshot::Part(part) if part.field == attribute && part.inside.is_empty()))
    }
}

impl PartSnapshot {
    fn of(entity: &EntityDesc, place: &Place) -> Self {
        let part = place.part;
        let mut labels = match part.kind {
            KeyKind::Label(names) => Some(names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>()),
            _ => None,
        };
        labels.iter_mut().for_each(|labels| labels.sort());
        Self {
            field: entity.fields[entity.inputs[part.input].field].attribute.to_owned(),
            inside: part.name.find('.').map_or("", |dot| &part.name[dot..]).to_owned(),
            encoding: encoding(place),
            labels,
            digits: match part.kind {
                KeyKind::Unsigned(digits) | KeyKind::Signed(digits) => Some(digits),
                _ => None,
            },
            signed: matches!(part.kind, KeyKind::Signed(_)),
        }
    }

    fn break_in(&self, new: &Self) -> Option<String> {
        if self.encoding != new.encoding {
            return Some(format!("goes from {} to {}", self.encoding, new.encoding));
        }
        match (&self.labels, &new.labels) {
            (Some(old), Some(new)) => {
                old.iter().find(|label| !new.contains(label)).map(|lost| format!("loses the name `{lost}`"))
            }
            (None, Some(_)) => Some("goes from any text to an enum's names".to_owned()),
            // A signed type of as many digits stops short of an unsigned one.
            _ if new.digits < self.digits
                || self.signed != new.signed && (self.signed || new.digits == self.digits) =>
            {
                Some("has a type that cannot hold all its earlier values".to_owned())
            }
            _ => None,
        }
    }
}

/// Words that are equal just when equal values are written alike.
fn encoding(place: &Place) -> String {
    let part = place.part;
    let base = match part.kind {
        KeyKind::Text | KeyKind::Label(_) if place.escapes(b' ') => "text escaped to sort".to_owned(),
        KeyKind::Text | KeyKind::Label(_) if place.escapes(b'#') => "escaped text".to_owned(),
        KeyKind::Text | KeyKind::Label(_) => "raw text".to_owned(),
        KeyKind::Fixed(length) => format!("text of {length} bytes"),
        KeyKind::Unsigned(_) | KeyKind::Signed(_) if place.width() == 0 => "unpadded digits".to_owned(),
        KeyKind::Signed(_) if part.reversed => format!("{} signed digits", place.width()),
        KeyKind::Unsigned(_) | KeyKind::Signed(_) => format!("{} digits", place.width()),
        KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant => {
            let (pattern, zoned) = place.time_pattern();
            format!("a time like {pattern}{}", if zoned { "Z" } else { "" })
        }
    };
    let fold = match part.fold {
        Fold::Keep => "",
        Fold::Lower => " in lower case",
        Fold::Upper => " in upper case",
    };
    [base.as_str(), fold, if part.reversed { " reversed" } else { "" }].concat()
}
