//! Rules within one entity that depend on its fields' types.

use super::{Verdict, refuse, require};
use crate::schema::{Cut, EntityDesc, FieldDesc, Fold, KeyDesc, KeyKind, each};

/// The formats of each part suit its type, and what follows it can be told from it.
pub const fn template(key: &KeyDesc, raw: bool) -> Verdict {
    each!(_, position in key.pieces => { require!(part(key, position, raw)); });
    Ok(())
}

const fn part(key: &KeyDesc, position: usize, raw: bool) -> Verdict {
    let Some(place) = key.place(position, raw) else {
        return Ok(());
    };
    let (part, kind, name) = (place.part, place.part.kind, place.part.name);
    let is_time = kind.is_instant() || matches!(kind, KeyKind::Date);
    if part.width > 0 && !kind.is_integer() {
        refuse!("`", name, "` is not an integer, so it takes no width: remove the width");
    }
    if part.reversed && !kind.is_integer() && !is_time {
        refuse!(
            "`desc` reverses integers, dates and instants, and `",
            name,
            "` is none: remove `desc`, and read with `.descending()`"
        );
    }
    if !matches!(part.fold, Fold::Keep) && (kind.is_integer() || is_time) {
        refuse!("`", name, "` is not text, so it has no case: remove `lower` or `upper`");
    }
    match (part.cut, kind) {
        (Cut::Whole, _) | (Cut::Year | Cut::Month | Cut::Date, KeyKind::Date) => {}
        (_, KeyKind::Instant | KeyKind::CivilInstant) => {}
        (_, KeyKind::Date) => {
            refuse!("`", name, "` is a date, which has no time of day: cut it to `year` or `month`")
        }
        _ => refuse!("`", name, "` is not a date or an instant, so it cannot be cut: remove the format"),
    }
    let [separator, ..] = place.next.as_bytes() else {
        return Ok(());
    };
    if matches!(kind, KeyKind::Text) && place.is_escaped() && *separator != b'#' {
        refuse!(
            "the text `",
            name,
            "` must be last or followed by `#`; to keep this separator write `<",
            name,
            ":raw>`, or put `raw` on the entity"
        );
    }
    if kind.is_integer() && place.width() == 0 && separator.is_ascii_digit() {
        refuse!(
            "a digit after `",
            name,
            "` would read as part of the number: put `#` between them, or give it a width such as `<",
            name,
            ":06>`"
        );
    }
    each!(byte in place.next.as_bytes() => {
        if *byte == b'$' && place.is_escaped() {
            refuse!("`$` after `", name, "` would read as one of its escapes: remove the `$`, or write `<", name, ":raw>`");
        }
    });
    Ok(())
}

pub const fn primary_input(name: &'static str, optional: bool) -> Verdict {
    if optional {
        refuse!(
            "`",
            name,
            "` is an `Option`, but every item needs its primary key: make it required, or move it to an index, which it makes sparse"
        );
    }
    Ok(())
}

pub const fn own_scalar(field: &FieldDesc) -> Verdict {
    if field.scalar().is_none() {
        let name = field.name;
        refuse!(
            "the stored type of `",
            name,
            "` is not known, and a key attribute needs one: write `",
            name,
            " as text`, `as number` or `as binary`"
        );
    }
    Ok(())
}

pub const fn moment(name: &'static str, kind: KeyKind) -> Verdict {
    if !matches!(kind, KeyKind::Instant) {
        refuse!(
            "`",
            name,
            "` is set or read by the clock, so it must be an instant, such as `jiff::Timestamp`, or an `Option` of one"
        );
    }
    Ok(())
}

/// A field that is not stored has a key that is there whenever the field has a value.
pub const fn key_only(entity: &EntityDesc, field: usize) -> Verdict {
    if entity.is_guessed {
        return Ok(());
    }
    if let Some(input) = entity.input_of(field) {
        each!(path in entity.paths => {
            if path.holds(input, false) && entity.is_always_on(path, input) {
                return Ok(());
            }
        });
    }
    refuse!(
        "`",
        entity.fields[field].name,
        "` is `key_only`, but no key always holds it: use it in the primary key or in an index with no other `Option` or `when`, or remove `key_only`"
    );
}

/// A projection reads a field the way its entity writes it.
pub const fn projected_like(field: &FieldDesc, custom: bool) -> Verdict {
    if field.custom != custom {
        refuse!("`", field.name, "` must have the same `#[serde(with = ..)]` here as in its entity");
    }
    Ok(())
}
