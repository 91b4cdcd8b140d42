//! A stretch of sort keys.

use std::{cmp::Ordering, ops::Bound};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{greatest_below, least_above, successor::past_prefix};
use crate::item::compare;

/// A stretch of sort keys. With several sort attributes, the bounds are on the one after `equal`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SortRange {
    pub equal: Vec<AttributeValue>,
    pub lower: Bound<AttributeValue>,
    pub upper: Bound<AttributeValue>,
    /// Set while the stretch is simply the keys that start with this text.
    pub prefix: Option<String>,
}

pub(super) fn bound_value<T>(bound: Bound<T>) -> Option<T> {
    match bound {
        Bound::Included(value) | Bound::Excluded(value) => Some(value),
        Bound::Unbounded => None,
    }
}

impl SortRange {
    pub const ALL: Self = Self::between(Bound::Unbounded, Bound::Unbounded);

    pub const fn between(lower: Bound<AttributeValue>, upper: Bound<AttributeValue>) -> Self {
        Self { equal: Vec::new(), lower, upper, prefix: None }
    }

    pub fn only(key: AttributeValue) -> Self {
        Self::between(Bound::Included(key.clone()), Bound::Included(key))
    }

    /// `end` says how to take the first key past the prefix. Where that key can only be another
    /// entity's, including it spares a request the 1 KB of a [`greatest_below`].
    pub fn starting_with(prefix: String, end: fn(AttributeValue) -> Bound<AttributeValue>) -> Self {
        if prefix.is_empty() {
            return Self::ALL;
        }
        let upper = past_prefix(&prefix).map_or(Bound::Unbounded, |past| end(AttributeValue::S(past)));
        Self {
            prefix: Some(prefix.clone()),
            ..Self::between(Bound::Included(AttributeValue::S(prefix)), upper)
        }
    }

    pub fn is_point(&self) -> bool {
        matches!((&self.lower, &self.upper), (Bound::Included(lower), Bound::Included(upper)) if lower == upper)
    }

    pub fn is_empty(&self) -> bool {
        self.inclusive().is_none() || apart(&self.upper, &self.lower)
    }

    /// Whether `key` is before (`Less`), in or after this range.
    pub fn locate(&self, key: &AttributeValue) -> Ordering {
        let point = Bound::Included(key);
        if apart_ref(point, self.lower.as_ref()) {
            Ordering::Less
        } else if apart_ref(self.upper.as_ref(), point) {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    /// Whether every key of this range is below every key of `other`.
    pub fn precedes(&self, other: &Self) -> bool {
        apart(&self.upper, &other.lower)
    }

    /// The same for the values of all of an item's sort attributes.
    pub fn locate_all(&self, keys: &[AttributeValue]) -> Ordering {
        let leading = keys.iter().zip(&self.equal).map(|(key, wanted)| compare(key, wanted));
        leading
            .chain(keys.get(self.equal.len()).map(|key| self.locate(key)))
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }

    /// The keys in both, if there are any. `narrower` fixes at least the attributes that this does.
    pub fn intersect(self, narrower: Self) -> Option<Self> {
        if narrower.equal.len() > self.equal.len() {
            return self.locate_all(&narrower.equal).is_eq().then_some(narrower);
        }
        let inner = |mine: Bound<AttributeValue>, theirs: Bound<AttributeValue>, inward| match bound_value(
            mine.as_ref(),
        )
        .zip(bound_value(theirs.as_ref()))
        .map(|(mine, theirs)| compare(mine, theirs))
        {
            Some(Ordering::Equal) if matches!(mine, Bound::Excluded(_)) => mine,
            Some(order) if order == inward => mine,
            None if theirs == Bound::Unbounded => mine,
            _ => theirs,
        };
        let (lower, upper) = (
            inner(self.lower, narrower.lower, Ordering::Greater),
            inner(self.upper, narrower.upper, Ordering::Less),
        );
        Some(Self { equal: self.equal, ..Self::between(lower, upper) }).filter(|range| !range.is_empty())
    }

    /// The least range that holds both.
    pub fn hull(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let outer = |mine: Bound<AttributeValue>, theirs: Bound<AttributeValue>, outward| match (
            bound_value(mine),
            bound_value(theirs),
        ) {
            (Some(mine), Some(theirs)) => {
                Bound::Included(if compare(&mine, &theirs) == outward { mine } else { theirs })
            }
            _ => Bound::Unbounded,
        };
        Self::between(
            outer(self.lower, other.lower, Ordering::Less),
            outer(self.upper, other.upper, Ordering::Greater),
        )
    }

    /// The bounds as `BETWEEN` takes them, or `None` if no text lies within. An excluded number or
    /// binary stays, for the plan to close.
    pub fn inclusive(&self) -> Option<[Option<AttributeValue>; 2]> {
        let close = |bound: &Bound<AttributeValue>, neighbour: fn(&str) -> Option<String>| match bound {
            Bound::Excluded(AttributeValue::S(text)) => {
                neighbour(text).map(|text| Some(AttributeValue::S(text)))
            }
            _ => Some(bound_value(bound.clone())),
        };
        match [close(&self.lower, least_above)?, close(&self.upper, greatest_below)?] {
            [Some(lower), Some(upper)] if compare(&lower, &upper).is_gt() => None,
            bounds => Some(bounds),
        }
    }
}

fn apart(upper: &Bound<AttributeValue>, lower: &Bound<AttributeValue>) -> bool {
    apart_ref(upper.as_ref(), lower.as_ref())
}

/// Whether no key is both within `upper` and within `lower`.
fn apart_ref(upper: Bound<&AttributeValue>, lower: Bound<&AttributeValue>) -> bool {
    match (upper, lower) {
        (Bound::Included(upper), Bound::Included(lower)) => compare(upper, lower).is_lt(),
        _ => bound_value(upper)
            .zip(bound_value(lower))
            .is_some_and(|(upper, lower)| compare(upper, lower).is_le()),
    }
}
