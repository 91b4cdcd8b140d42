//! From conditions on sort-key fields to the stretch of keys that holds exactly those items.

use std::ops::{Bound, RangeBounds};

use aws_sdk_dynamodb::types::AttributeValue;
use time::UtcDateTime;

use super::{
    Inputs, KeyValue, Keys, Repr, SortRange, least_above, range::bound_value, render::write_part,
    successor::past_prefix, time_text::starts_a_bucket,
};
use crate::{
    Error, Result,
    schema::{EntityLayout, Fold, KeyDesc, PathLayout, Piece, Place, Side},
};

/// What a query asks of the sort key: values for its leading fields, then a condition on the next.
#[derive(Debug, Clone, Default)]
pub(crate) struct SortChoice {
    pub equal: Vec<KeyValue>,
    pub tail: SortTail,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum SortTail {
    #[default]
    Open,
    Range(Bound<KeyValue>, Bound<KeyValue>),
    StartsWith(KeyValue),
}

/// A condition that a cut key holds only to its bucket, so that items at its ends need a second look.
#[derive(Debug, Clone)]
pub(crate) struct Recheck {
    /// The part's place in the sort key, which is the same for every member of a collection.
    position: usize,
    range: (Bound<UtcDateTime>, Bound<UtcDateTime>),
    buckets: Vec<String>,
}

impl Recheck {
    pub fn doubts(&self, sort_key: &str) -> bool {
        self.buckets.iter().any(|bucket| sort_key.starts_with(bucket))
    }

    pub fn holds(&self, entity: &EntityLayout, index: usize, inputs: &Inputs) -> bool {
        let mut places = entity.paths_on(index).filter_map(|path| {
            match path.desc.sort.first()?.pieces.get(self.position)? {
                Piece::Part(part) => inputs.value(part.input)?.as_time(),
                _ => None,
            }
        });
        places.any(|time| self.range.contains(&time))
    }
}

impl SortChoice {
    /// The keys to read, or `None` when no item can match. `peers` are the sort keys of other
    /// entities that the same range must serve.
    pub fn range(
        &self,
        keys: Keys<'_>,
        path: &PathLayout,
        peers: &[&KeyDesc],
        rechecks: &mut Vec<Recheck>,
    ) -> Result<Option<SortRange>> {
        let range = match path.desc.sort {
            [key] if key.own_input().is_none() => self.templated(keys, key, peers, rechecks)?,
            _ => self.own(keys, path)?,
        };
        Ok(range.filter(|range| !range.is_empty()))
    }

    fn own(&self, keys: Keys<'_>, path: &PathLayout) -> Result<Option<SortRange>> {
        let sort = &path.keys[path.desc.partition.len()..];
        let stored = |position: usize, value: &KeyValue| {
            let value = match &value.0 {
                Repr::Stored(value) => value.clone(),
                _ => AttributeValue::S(value.clone().into_text().unwrap_or_default()),
            };
            keys.check(&sort[position].0, sort[position].1, &value).map(|()| value)
        };
        let mut equal =
            self.equal.iter().enumerate().map(|(at, value)| stored(at, value)).collect::<Result<Vec<_>>>()?;
        let next = equal.len();
        let blank = |value: &KeyValue| matches!(&value.0, Repr::Text(text) | Repr::Stored(AttributeValue::S(text)) if text.is_empty());
        let bound = |bound: &Bound<KeyValue>| match bound {
            Bound::Included(value) if !blank(value) => stored(next, value).map(Bound::Included),
            Bound::Excluded(value) if !blank(value) => stored(next, value).map(Bound::Excluded),
            _ => Ok(Bound::Unbounded),
        };
        let range = match &self.tail {
            SortTail::Range(_, Bound::Included(end) | Bound::Excluded(end)) if blank(end) => return Ok(None),
            SortTail::Range(start, end) => SortRange::between(bound(start)?, bound(end)?),
            SortTail::StartsWith(start) if !blank(start) => SortRange::starting_with(
                stored(next, start)?.as_s().cloned().unwrap_or_default(),
                Bound::Excluded,
            ),
            _ if next == sort.len() => equal.pop().map_or(SortRange::ALL, SortRange::only),
            _ => SortRange::ALL,
        };
        Ok(Some(SortRange { equal, ..range }))
    }

    fn templated(
        &self,
        keys: Keys<'_>,
        key: &KeyDesc,
        peers: &[&KeyDesc],
        rechecks: &mut Vec<Recheck>,
    ) -> Result<Option<SortRange>> {
        let mut prefix = String::new();
        let mut equal = self.equal.iter();
        for (position, piece) in key.pieces.iter().enumerate() {
            let Some(place) = key.place(position, keys.raw) else {
                let Piece::Literal(literal) = piece else {
                    return Ok(Some(SortRange::starting_with(prefix, Bound::Included)));
                };
                prefix.push_str(literal);
                continue;
            };
            let given = if place.part.bound { keys.inputs.value(place.part.input) } else { equal.next() };
            let Some(value) = given else {
                let peers = peers.iter().filter_map(|peer| peer.place(position, keys.raw)).collect();
                return Tail { place, prefix, peers }.range(&self.tail, rechecks);
            };
            prefix = extended(&prefix, &place, value)?;
            if let Some(time) = cut_time(&place, value).filter(|_| !place.part.bound) {
                let range = (Bound::Included(time), Bound::Included(time));
                rechecks.push(Recheck { position, range, buckets: vec![prefix.clone()] });
            }
        }
        if prefix.is_empty() || prefix.len() > Side::Sort.max_bytes() {
            let field = key.parts().last().map_or(key.source, |part| part.name);
            return Err(Error::invalid_field(field, "makes the sort key empty or over 1024 bytes long"));
        }
        Ok(Some(SortRange::only(AttributeValue::S(prefix))))
    }
}

/// The first sort-key field that has no single value.
struct Tail {
    place: Place,
    /// The key text before the field.
    prefix: String,
    /// The same field in the other templates served.
    peers: Vec<Place>,
}

impl Tail {
    fn range(self, tail: &SortTail, rechecks: &mut Vec<Recheck>) -> Result<Option<SortRange>> {
        if self.prefix.len() > Side::Sort.max_bytes() {
            return Ok(None);
        }
        match tail {
            SortTail::Open | SortTail::Range(Bound::Unbounded, Bound::Unbounded) => {
                Ok(Some(SortRange::starting_with(self.prefix, Bound::Included)))
            }
            SortTail::StartsWith(start) => self.starting_with(start).map(Some),
            SortTail::Range(start, end) => self.between(start.as_ref(), end.as_ref(), rechecks),
        }
    }

    fn starting_with(&self, start: &KeyValue) -> Result<SortRange> {
        let text = extended(&self.prefix, &self.place, start)?;
        // A raw key has a sigma one way at the end of a word and another way inside it.
        Ok(match text.strip_suffix(['ς', 'σ']) {
            Some(stem) if self.place.raw && self.place.part.fold == Fold::Lower => SortRange::between(
                Bound::Included(AttributeValue::S(format!("{stem}ς"))),
                Bound::Excluded(AttributeValue::S(format!("{stem}τ"))),
            ),
            _ => SortRange::starting_with(text, Bound::Excluded),
        })
    }

    fn between(
        &self,
        start: Bound<&KeyValue>,
        end: Bound<&KeyValue>,
        rechecks: &mut Vec<Recheck>,
    ) -> Result<Option<SortRange>> {
        let places = || self.peers.iter().chain([&self.place]);
        if !places().all(Place::is_ordered) {
            return Err(Error::invalid_field(
                self.place.part.name,
                "has no ranges, as its raw key does not sort like its value",
            ));
        }
        let key = |value| extended(&self.prefix, &self.place, value);
        if let Some((first, last)) = bound_value(start).zip(bound_value(end)) {
            let is_closed = matches!((start, end), (Bound::Included(_), Bound::Included(_)));
            let times = [first, last].map(|value| cut_time(&self.place, value));
            // Keys that are out of order are caught later; these would still make a request.
            if key(first)? == key(last)? && (times[0] > times[1] || times[0] == times[1] && !is_closed) {
                return Ok(None);
            }
        }
        let (mut start, mut end) = self.widened(start, end, rechecks)?;
        if self.place.part.reversed {
            (start, end) = (end, start);
        }
        // No key of these templates equals the text just past a separator, so it can be included.
        let separator = places().filter_map(Place::separator).max();
        let ends_a_key = places().any(|place| place.separator().is_none());
        let past = |key: String| past_prefix(&format!("{key}{}", separator?));
        let lower = match start {
            Bound::Unbounded => Some(self.prefix.clone()),
            Bound::Included(value) => Some(key(value)?),
            Bound::Excluded(value) if separator.is_some() => past(key(value)?),
            Bound::Excluded(value) => least_above(&key(value)?),
        };
        let upper = match end {
            Bound::Unbounded => past_prefix(&self.prefix).map_or(Bound::Unbounded, Bound::Included),
            Bound::Included(value) if separator.is_some() => {
                past(key(value)?).map_or(Bound::Unbounded, Bound::Included)
            }
            Bound::Excluded(value) if ends_a_key => Bound::Excluded(key(value)?),
            Bound::Included(value) | Bound::Excluded(value) => Bound::Included(key(value)?),
        };
        let ends_before_any_key = bound_value(upper.as_ref()).is_some_and(String::is_empty);
        Ok(lower.filter(|_| !ends_before_any_key).map(|lower| {
            let lower = if lower.is_empty() { Bound::Unbounded } else { Bound::Included(lower) };
            SortRange::between(lower.map(AttributeValue::S), upper.map(AttributeValue::S))
        }))
    }

    /// Takes in the whole of each bucket that a bound on a cut instant splits.
    fn widened<'a>(
        &self,
        start: Bound<&'a KeyValue>,
        end: Bound<&'a KeyValue>,
        rechecks: &mut Vec<Recheck>,
    ) -> Result<(Bound<&'a KeyValue>, Bound<&'a KeyValue>)> {
        let time = |value| cut_time(&self.place, value);
        // Only `start..` and `..end` can fall between two buckets.
        let split = |bound, can_fall_between: bool| {
            let is_edge = |time| can_fall_between && starts_a_bucket(time, self.place.time_pattern().0.len());
            bound_value(bound).filter(|value| time(*value).is_some_and(|time| !is_edge(time)))
        };
        let splits = [
            split(start, matches!(start, Bound::Included(_))),
            split(end, matches!(end, Bound::Excluded(_))),
        ];
        let buckets = splits.into_iter().flatten().map(|value| extended(&self.prefix, &self.place, value));
        let buckets = buckets.collect::<Result<Vec<_>>>()?;
        if !buckets.is_empty() {
            let exact =
                |bound: Bound<&'a KeyValue>| bound.map(|value| time(value).unwrap_or(UtcDateTime::MIN));
            rechecks.push(Recheck {
                position: self.place.position,
                range: (exact(start), exact(end)),
                buckets,
            });
        }
        Ok((splits[0].map_or(start, Bound::Included), splits[1].map_or(end, Bound::Included)))
    }
}

fn extended(prefix: &str, place: &Place, value: &KeyValue) -> Result<String> {
    let mut text = prefix.to_owned();
    write_part(place, value, &mut text)?;
    if text.len() > Side::Sort.max_bytes() {
        return Err(Error::invalid_field(
            place.part.name,
            "makes the sort key longer than DynamoDB's limit of 1024 bytes",
        ));
    }
    Ok(text)
}

/// The time in `value`, if the key keeps only its bucket.
fn cut_time(place: &Place, value: &KeyValue) -> Option<UtcDateTime> {
    value.as_time().filter(|_| !place.part.is_exact())
}
