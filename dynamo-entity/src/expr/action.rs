//! One change of an update, and when DynamoDB can be left to make it.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Path, Step, Test, evaluate::type_code};
use crate::item::Number;

#[derive(Debug, Clone)]
pub(crate) struct Action {
    pub path: Path,
    pub change: Change,
}

#[derive(Debug, Clone)]
pub(crate) enum Change {
    Set(AttributeValue),
    Remove,
    SetIfAbsent(AttributeValue),
    Add {
        delta: Number,
        limits: Option<(i128, u128)>,
    },
    /// Adds one to a version, which is `from` if it is absent.
    Bump {
        from: u64,
    },
    Append(Vec<AttributeValue>),
    Insert(AttributeValue),
    Discard(AttributeValue),
}

impl Action {
    pub fn assign(path: Path, value: Option<AttributeValue>) -> Self {
        Self { path, change: value.map_or(Change::Remove, Change::Set) }
    }

    /// Whether the result is the same whatever the place held.
    pub fn is_absolute(&self) -> bool {
        matches!(self.change, Change::Set(_) | Change::Remove)
    }

    /// Whether DynamoDB has no way to make it: a set inside a field is stored as a list.
    pub fn needs_item(&self) -> bool {
        matches!(&self.change, Change::Insert(members) | Change::Discard(members) if members.is_l())
    }

    /// Whether making it twice leaves what making it once does.
    pub fn is_repeatable(&self) -> bool {
        !matches!(self.change, Change::Add { .. } | Change::Bump { .. } | Change::Append(_))
            && !self.shifts_list()
    }

    fn shifts_list(&self) -> bool {
        matches!((&self.change, self.path.steps.last()), (Change::Remove, Some(Step::Index(_))))
    }

    /// Whether one expression cannot hold both, or would not make them in order.
    pub fn interferes_with(&self, other: &Self) -> bool {
        let reach = |action: &Self| action.path.parent().filter(|_| action.shifts_list());
        let (mine, theirs) = (reach(self), reach(other));
        let (mine, theirs) = (mine.as_ref().unwrap_or(&self.path), theirs.as_ref().unwrap_or(&other.path));
        mine.contains(theirs) || theirs.contains(mine)
    }

    /// What must hold of the stored item for DynamoDB to do what [`apply`](Self::apply) does.
    /// `optional` says that an absent value counts as zero or empty, and not as serde's default.
    pub fn precondition(&self, optional: bool) -> Test {
        let here = || self.path.clone();
        let or_absent = |test: Test, allowed| if allowed { test.or(Test::absent(here())) } else { test };
        let reachable = match (self.path.steps.last(), self.path.parent()) {
            (Some(Step::Name(_) | Step::Key(_)), Some(parent)) => Test::has_type(parent, "M"),
            (Some(Step::Index(_)), _) => Test::Exists(here()),
            _ => Test::TRUE,
        };
        reachable.and(match &self.change {
            Change::Set(_) | Change::Remove | Change::Bump { .. } => Test::TRUE,
            Change::SetIfAbsent(_) => Test::has_type(here(), "NULL").negated(),
            Change::Append(_) => or_absent(Test::has_type(here(), "L"), optional),
            Change::Insert(members) | Change::Discard(members) => {
                or_absent(Test::has_type(here(), type_code(members)), true)
            }
            Change::Add { delta, limits } => {
                let limit =
                    limits.map(
                        |(least, greatest)| {
                            if delta.is_negative() { least.to_string() } else { greatest.to_string() }
                        },
                    );
                let room = limit.and_then(|limit| Number::parse(&limit)?.checked_add(delta.negated()));
                let zero_fits = room.is_none_or(|room| {
                    room == Number::default() || room.is_negative() == delta.is_negative()
                });
                let operator = if delta.is_negative() { ">=" } else { "<=" };
                let fits =
                    room.map(|room| Test::Compare(here(), operator, AttributeValue::N(room.to_string())));
                or_absent(fits.unwrap_or_else(|| Test::has_type(here(), "N")), optional && zero_fits)
            }
        })
    }
}
