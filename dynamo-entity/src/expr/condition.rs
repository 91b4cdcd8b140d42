//! Typed conditions, for filters and for `only_if`.

use std::{fmt, marker::PhantomData, ops::Not};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Arg, Contains, Field, Ordered, Test, role::Testable};
use crate::{Error, KeyValue, Result, item::compare, key::Repr, schema::Form};

/// DynamoDB's limit on the operands of one `IN`.
const MAX_IN_VALUES: usize = 100;

/// A test of a stored `E`, made by the methods of its [`Field`]s. `!` negates it.
#[must_use]
pub struct Condition<E> {
    pub(crate) test: Result<Test>,
    entity: PhantomData<fn() -> E>,
}

impl<E> Condition<E> {
    fn new(test: Result<Test>) -> Self {
        Self { test, entity: PhantomData }
    }

    /// The item exists, and has not expired.
    pub fn exists() -> Self {
        Self::new(Ok(Test::ItemExists))
    }

    /// Both hold.
    pub fn and(self, other: Self) -> Self {
        Self::new(self.test.and_then(|test| Ok(test.and(other.test?))))
    }

    /// At least one holds.
    pub fn or(self, other: Self) -> Self {
        Self::new(self.test.and_then(|test| Ok(test.or(other.test?))))
    }
}

impl<E> Not for Condition<E> {
    type Output = Self;

    fn not(self) -> Self {
        Self::new(self.test.map(Test::negated))
    }
}

impl<E> Clone for Condition<E> {
    fn clone(&self) -> Self {
        Self::new(self.test.clone())
    }
}

impl<E> fmt::Debug for Condition<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Condition(..)")
    }
}

impl<E, T, R> Field<E, T, R> {
    /// The field equals `value`. `None` and an empty set match an absent attribute.
    pub fn eq(self, value: impl Arg<T>) -> Condition<E>
    where
        R: Testable,
    {
        self.is_in([value])
    }

    /// The field differs from `value`, or is absent.
    pub fn ne(self, value: impl Arg<T>) -> Condition<E>
    where
        R: Testable,
    {
        !self.eq(value)
    }

    /// The field equals one of `values`, of which there may be none, or hundreds.
    pub fn is_in(self, values: impl IntoIterator<Item = impl Arg<T>>) -> Condition<E>
    where
        R: Testable,
    {
        Condition::new(self.path().and_then(|path| {
            let (mut operands, mut matches_none) = (Vec::new(), false);
            for value in values {
                let value = value.into_value();
                let stored = self.codec.attribute(&value)?;
                matches_none |= matches!(stored, None | Some(AttributeValue::Null(_)));
                match stored.map_or_else(|| self.codec.operand(&value), Ok)? {
                    AttributeValue::Null(_) => {}
                    AttributeValue::Ss(members) if members.is_empty() => {}
                    operand => operands.push(operand),
                }
            }
            let none = if matches_none { Test::is_none(path.clone()) } else { Test::FALSE };
            Ok(operands.chunks(MAX_IN_VALUES).fold(none, |test, chunk| match chunk {
                [only] => test.or(Test::Compare(path.clone(), "=", only.clone())),
                _ => test.or(Test::In(path.clone(), chunk.to_vec())),
            }))
        }))
    }

    /// The field is less than `value`.
    pub fn lt(self, value: impl Arg<T>) -> Condition<E>
    where
        T: Ordered,
        R: Testable,
    {
        self.compared("<", &value.into_value())
    }

    /// The field is at most `value`.
    pub fn le(self, value: impl Arg<T>) -> Condition<E>
    where
        T: Ordered,
        R: Testable,
    {
        self.compared("<=", &value.into_value())
    }

    /// The field is greater than `value`.
    pub fn gt(self, value: impl Arg<T>) -> Condition<E>
    where
        T: Ordered,
        R: Testable,
    {
        self.compared(">", &value.into_value())
    }

    /// The field is at least `value`.
    pub fn ge(self, value: impl Arg<T>) -> Condition<E>
    where
        T: Ordered,
        R: Testable,
    {
        self.compared(">=", &value.into_value())
    }

    /// The field is at least `low` and at most `high`.
    pub fn between(self, low: impl Arg<T>, high: impl Arg<T>) -> Condition<E>
    where
        T: Ordered,
        R: Testable,
    {
        Condition::new(self.path().and_then(|path| {
            let bounds = [self.comparable(&low.into_value())?, self.comparable(&high.into_value())?];
            Ok(if compare(&bounds[0], &bounds[1]).is_gt() {
                Test::FALSE
            } else {
                Test::Between(path, Box::new(bounds))
            })
        }))
    }

    /// The text starts with `prefix`.
    pub fn starts_with(self, prefix: impl Arg<String>) -> Condition<E>
    where
        T: Contains<Element = String> + Ordered,
        R: Testable,
    {
        self.call("begins_with", prefix.into_value())
    }

    /// The text has `element` in it, or the list or set has it as a member.
    pub fn contains(self, element: impl Arg<T::Element>) -> Condition<E>
    where
        T: Contains,
        R: Testable,
    {
        self.call("contains", element.into_value())
    }

    fn call(&self, function: &'static str, element: T::Element) -> Condition<E>
    where
        T: Contains,
        R: Testable,
    {
        Condition::new(self.path().and_then(|path| {
            let operand = match self.codec.operand(&T::of(vec![element]))? {
                AttributeValue::S(text) if self.codec.desc.form == Form::Text || !self.codec.desc.custom => {
                    Some(AttributeValue::S(text))
                }
                AttributeValue::Ss(mut members) => members.pop().map(AttributeValue::S),
                AttributeValue::Ns(mut members) => members.pop().map(AttributeValue::N),
                AttributeValue::Bs(mut members) => members.pop().map(AttributeValue::B),
                AttributeValue::L(mut elements) => elements.pop(),
                _ => None,
            };
            let unsuited =
                || Error::invalid_field(self.codec.desc.name, "is not stored as text, a list or a set");
            Ok(Test::Call(function, path, operand.ok_or_else(unsuited)?))
        }))
    }

    fn compared(&self, operator: &'static str, value: &T) -> Condition<E>
    where
        T: Ordered,
        R: Testable,
    {
        Condition::new(
            self.path().and_then(|path| Ok(Test::Compare(path, operator, self.comparable(value)?))),
        )
    }

    /// One end of a range of a field that is a sort key itself.
    #[doc(hidden)]
    pub fn sort_bound(&self, value: &T) -> Result<KeyValue>
    where
        T: Ordered,
    {
        Ok(KeyValue(Repr::Stored(self.comparable(value)?)))
    }

    fn comparable(&self, value: &T) -> Result<AttributeValue>
    where
        T: Ordered,
    {
        let (desc, operand) = (&self.codec.desc, self.codec.operand(value)?);
        let in_order = match operand {
            AttributeValue::N(_) | AttributeValue::B(_) => true,
            AttributeValue::S(_) if desc.custom => desc.form == Form::Text,
            AttributeValue::S(_) => T::SORTS_AS_TEXT || desc.form == Form::Instant && !self.codec.nested,
            _ => false,
        };
        let problem = "cannot be compared: the value is `None`, or the field is stored in a form that does not sort as it does";
        if in_order { Ok(operand) } else { Err(Error::invalid_field(desc.name, problem)) }
    }
}

impl<E, T, R: Testable> Field<E, Option<T>, R> {
    /// The field is absent or NULL.
    pub fn is_none(self) -> Condition<E> {
        Condition::new(self.path().map(Test::is_none))
    }

    /// The field has a value.
    pub fn is_some(self) -> Condition<E> {
        !self.is_none()
    }
}
