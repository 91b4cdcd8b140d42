//! Where in an item a value is.

use std::borrow::Cow;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Step {
    /// A field of a struct.
    Name(Cow<'static, str>),
    /// An entry of a map.
    Key(Cow<'static, str>),
    Index(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Path {
    pub(crate) attribute: Cow<'static, str>,
    pub(crate) steps: Vec<Step>,
}

impl Path {
    pub(crate) fn to(attribute: impl Into<Cow<'static, str>>) -> Self {
        Self { attribute: attribute.into(), steps: Vec::new() }
    }

    /// The map or list that holds this place, unless that is the item.
    pub(crate) fn parent(&self) -> Option<Self> {
        let (_, steps) = self.steps.split_last()?;
        Some(Self { attribute: self.attribute.clone(), steps: steps.to_vec() })
    }

    /// Whether `other` is this place or lies inside it.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.attribute == other.attribute && other.steps.starts_with(&self.steps)
    }
}
