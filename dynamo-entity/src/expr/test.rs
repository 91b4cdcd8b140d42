//! A condition, without its entity's type.

use aws_sdk_dynamodb::types::AttributeValue;

use super::Path;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    Constant(bool),
    ItemExists,
    Exists(Path),
    /// `path <operator> value`
    Compare(Path, &'static str, AttributeValue),
    /// `function(path, value)`
    Call(&'static str, Path, AttributeValue),
    Between(Path, Box<[AttributeValue; 2]>),
    In(Path, Vec<AttributeValue>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Test {
    pub const TRUE: Self = Self::Constant(true);
    pub const FALSE: Self = Self::Constant(false);

    pub fn absent(path: Path) -> Self {
        Self::Exists(path).negated()
    }

    /// `code` is DynamoDB's name for a type, such as `N`.
    pub fn has_type(path: Path, code: &str) -> Self {
        Self::Call("attribute_type", path, AttributeValue::S(code.to_owned()))
    }

    /// The place holds just `value`; with `None`, nothing.
    pub fn holds(path: Path, value: Option<AttributeValue>) -> Self {
        match value {
            Some(AttributeValue::Null(_)) => Self::has_type(path, "NULL"),
            Some(value) => Self::Compare(path, "=", value),
            None => Self::absent(path),
        }
    }

    pub fn is_none(path: Path) -> Self {
        Self::absent(path.clone()).or(Self::has_type(path, "NULL"))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(false), _) | (_, Self::Constant(false)) => Self::FALSE,
            (Self::Constant(true), only) | (only, Self::Constant(true)) => only,
            (Self::All(mut tests), other) => {
                tests.push(other);
                Self::All(tests)
            }
            (first, second) => Self::All(vec![first, second]),
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(true), _) | (_, Self::Constant(true)) => Self::TRUE,
            (Self::Constant(false), only) | (only, Self::Constant(false)) => only,
            (Self::Any(mut tests), other) => {
                tests.push(other);
                Self::Any(tests)
            }
            (first, second) => Self::Any(vec![first, second]),
        }
    }

    /// The first top-level attribute that it mentions and `predicate` accepts.
    pub fn find_attribute(&self, predicate: &dyn Fn(&str) -> bool) -> Option<&str> {
        match self {
            Self::Constant(_) | Self::ItemExists => None,
            Self::Not(inner) => inner.find_attribute(predicate),
            Self::All(tests) | Self::Any(tests) => {
                tests.iter().find_map(|test| test.find_attribute(predicate))
            }
            Self::Exists(path)
            | Self::Compare(path, ..)
            | Self::Call(_, path, _)
            | Self::Between(path, _)
            | Self::In(path, _) => Some(&*path.attribute).filter(|attribute| predicate(attribute)),
        }
    }
}
