//! A condition's answer for an item in memory, to tell which part of it DynamoDB rejected.

use std::{cmp::Ordering, mem::discriminant};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Path, Step, Test, apply::members};
use crate::item::{Item, compare};

impl Test {
    pub fn is_true_of(&self, item: Option<&Item>) -> bool {
        let at = |path: &Path| path.find(item?);
        match self {
            Self::Constant(value) => *value,
            Self::ItemExists => item.is_some(),
            Self::Exists(path) => at(path).is_some(),
            Self::Compare(path, "=", operand) => at(path).is_some_and(|value| equal(value, operand)),
            Self::Compare(path, operator, operand) => {
                at(path).and_then(|value| order(value, operand)).is_some_and(|order| match order {
                    Ordering::Less => operator.starts_with('<'),
                    Ordering::Equal => operator.ends_with('='),
                    Ordering::Greater => operator.starts_with('>'),
                })
            }
            Self::Between(path, bounds) => at(path).is_some_and(|value| {
                order(value, &bounds[0]).is_some_and(Ordering::is_ge)
                    && order(value, &bounds[1]).is_some_and(Ordering::is_le)
            }),
            Self::In(path, operands) => {
                at(path).is_some_and(|value| operands.iter().any(|operand| equal(value, operand)))
            }
            Self::Call(function, path, operand) => {
                at(path).is_some_and(|value| call(function, value, operand))
            }
            Self::Not(inner) => !inner.is_true_of(item),
            Self::All(tests) => tests.iter().all(|test| test.is_true_of(item)),
            Self::Any(tests) => tests.iter().any(|test| test.is_true_of(item)),
        }
    }
}

impl Path {
    fn find<'a>(&self, item: &'a Item) -> Option<&'a AttributeValue> {
        self.steps.iter().try_fold(item.get(&*self.attribute)?, |value, step| match step {
            Step::Name(name) | Step::Key(name) => value.as_m().ok()?.get(&**name),
            Step::Index(index) => value.as_l().ok()?.get(*index),
        })
    }
}

fn call(function: &str, value: &AttributeValue, operand: &AttributeValue) -> bool {
    match (function, value, operand) {
        ("attribute_type", _, AttributeValue::S(code)) => type_code(value) == code,
        ("begins_with", AttributeValue::S(text), AttributeValue::S(prefix)) => text.starts_with(prefix),
        ("contains", AttributeValue::S(text), AttributeValue::S(part)) => text.contains(part),
        ("contains", ..) => members(Some(value.clone()))
            .is_ok_and(|members| members.iter().any(|member| equal(member, operand))),
        _ => false,
    }
}

/// DynamoDB's name for the type of `value`.
pub(crate) fn type_code(value: &AttributeValue) -> &'static str {
    match value {
        AttributeValue::S(_) => "S",
        AttributeValue::N(_) => "N",
        AttributeValue::B(_) => "B",
        AttributeValue::Ss(_) => "SS",
        AttributeValue::Ns(_) => "NS",
        AttributeValue::Bs(_) => "BS",
        AttributeValue::L(_) => "L",
        AttributeValue::M(_) => "M",
        AttributeValue::Bool(_) => "BOOL",
        _ => "NULL",
    }
}

fn order(left: &AttributeValue, right: &AttributeValue) -> Option<Ordering> {
    (discriminant(left) == discriminant(right) && matches!(type_code(left), "S" | "N" | "B"))
        .then(|| compare(left, right))
}

/// Equality as DynamoDB sees it: numbers by value, and sets in any order.
pub(crate) fn equal(left: &AttributeValue, right: &AttributeValue) -> bool {
    let all_equal = |left: &[AttributeValue], right: &[AttributeValue]| {
        left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equal(left, right))
    };
    let sorted = |set: &AttributeValue| {
        let mut members = members(Some(set.clone())).unwrap_or_default();
        members.sort_by(compare);
        members
    };
    match (left, right) {
        _ if discriminant(left) != discriminant(right) => false,
        (AttributeValue::N(_), _) => compare(left, right).is_eq(),
        (AttributeValue::Ss(_) | AttributeValue::Ns(_) | AttributeValue::Bs(_), _) => {
            all_equal(&sorted(left), &sorted(right))
        }
        (AttributeValue::L(left), AttributeValue::L(right)) => all_equal(left, right),
        (AttributeValue::M(left), AttributeValue::M(right)) => {
            left.len() == right.len()
                && left.iter().all(|(name, value)| right.get(name).is_some_and(|other| equal(value, other)))
        }
        _ => left == right,
    }
}
