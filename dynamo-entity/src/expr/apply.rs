//! Making an update's changes to an item in memory.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Action, Change, Step, equal};
use crate::item::{Item, Number, compare, into_set};

/// What keeps an item from taking a change. It reads on from the field's name.
type Obstacle = &'static str;

const NO_SUCH_PLACE: Obstacle = "has no such place: the struct or list element on its path is absent";
const OTHER_TYPE: Obstacle = "is stored as another type than the change needs";

impl Action {
    pub fn apply(&self, item: &mut Item) -> Result<(), Obstacle> {
        self.change.apply_to_entry(item, &self.path.attribute, &self.path.steps)
    }
}

impl Change {
    fn apply_to_entry(&self, entries: &mut Item, name: &str, steps: &[Step]) -> Result<(), Obstacle> {
        let changed = self.within(entries.remove(name), steps)?;
        entries.extend(changed.map(|value| (name.to_owned(), value)));
        Ok(())
    }

    /// `outer` with the change made at the end of `steps`.
    fn within(
        &self,
        mut outer: Option<AttributeValue>,
        steps: &[Step],
    ) -> Result<Option<AttributeValue>, Obstacle> {
        let Some((step, rest)) = steps.split_first() else { return self.result(outer) };
        match (&mut outer, step) {
            (Some(AttributeValue::M(entries)), Step::Name(name) | Step::Key(name)) => {
                self.apply_to_entry(entries, name, rest)?
            }
            (Some(AttributeValue::L(elements)), &Step::Index(index)) if index < elements.len() => {
                let changed = self.within(Some(elements.remove(index)), rest)?;
                elements.splice(index..index, changed);
            }
            _ if matches!(self, Self::Remove | Self::Discard(_)) => {}
            // A map that is `None`, or is skipped while empty, starts with its first entry.
            (None | Some(AttributeValue::Null(_)), Step::Key(_)) => {
                return self.within(Some(AttributeValue::M(Item::new())), steps);
            }
            _ => return Err(NO_SUCH_PLACE),
        }
        Ok(outer)
    }

    fn result(&self, old: Option<AttributeValue>) -> Result<Option<AttributeValue>, Obstacle> {
        if matches!(self, Self::Discard(_)) && old.as_ref().is_none_or(AttributeValue::is_null) {
            return Ok(old);
        }
        let old = old.filter(|old| !old.is_null());
        Ok(match self {
            Self::Set(value) => Some(value.clone()),
            Self::Remove => None,
            Self::SetIfAbsent(value) => old.or_else(|| Some(value.clone())),
            Self::Add { delta, limits } => Some(sum(old, Number::default(), *delta, *limits)?),
            Self::Bump { from } => {
                let number = |number: u64| Number::parse(&number.to_string()).unwrap_or_default();
                Some(sum(old, number(*from), number(1), None)?)
            }
            Self::Append(more) => match old.unwrap_or(AttributeValue::L(Vec::new())) {
                AttributeValue::L(elements) => Some(AttributeValue::L([elements, more.clone()].concat())),
                _ => return Err(OTHER_TYPE),
            },
            Self::Insert(AttributeValue::L(more)) => {
                let mut all = members(old)?;
                for member in more {
                    if !all.iter().any(|known| equal(known, member)) {
                        all.push(member.clone());
                    }
                }
                Some(AttributeValue::L(all))
            }
            Self::Discard(AttributeValue::L(unwanted)) => {
                let mut kept = members(old)?;
                kept.retain(|member| !unwanted.iter().any(|unwanted| equal(unwanted, member)));
                Some(AttributeValue::L(kept))
            }
            Self::Insert(more) => Some(into_set([members(old)?, members(Some(more.clone()))?].concat())),
            Self::Discard(unwanted) => {
                let (mut kept, mut unwanted) = (members(old)?, members(Some(unwanted.clone()))?);
                unwanted.sort_by(compare);
                kept.retain(|member| {
                    unwanted.binary_search_by(|unwanted| compare(unwanted, member)).is_err()
                });
                (!kept.is_empty()).then(|| into_set(kept))
            }
        })
    }
}

fn sum(
    old: Option<AttributeValue>,
    start: Number,
    delta: Number,
    limits: Option<(i128, u128)>,
) -> Result<AttributeValue, Obstacle> {
    let old = old.map_or(Some(start), |old| Number::parse(old.as_n().ok()?)).ok_or(OTHER_TYPE)?;
    let within = |sum: &Number| {
        limits.is_none_or(|(least, greatest)| {
            Number::parse(&least.to_string()).is_none_or(|least| least <= *sum)
                && Number::parse(&greatest.to_string()).is_none_or(|greatest| *sum <= greatest)
        })
    };
    let sum = old.checked_add(delta).filter(within).ok_or("would leave the range of its type")?;
    Ok(AttributeValue::N(sum.to_string()))
}

/// A list counts too: that is how `serde_dynamo` stores a set.
pub(super) fn members(set: Option<AttributeValue>) -> Result<Vec<AttributeValue>, Obstacle> {
    Ok(match set {
        None => Vec::new(),
        Some(AttributeValue::Ss(members)) => members.into_iter().map(AttributeValue::S).collect(),
        Some(AttributeValue::Ns(members)) => members.into_iter().map(AttributeValue::N).collect(),
        Some(AttributeValue::Bs(members)) => members.into_iter().map(AttributeValue::B).collect(),
        Some(AttributeValue::L(members)) => members,
        Some(_) => return Err(OTHER_TYPE),
    })
}
