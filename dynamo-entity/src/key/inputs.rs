//! What is known of the values that an entity's keys are made from.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{KeyValue, Repr};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Input {
    #[default]
    Unknown,
    /// A `None`, or a `when` that does not hold.
    Absent,
    Present(KeyValue),
}

/// By position in the entity's `inputs`.
#[derive(Debug, Clone, Default)]
pub struct Inputs(Vec<Input>);

impl Inputs {
    pub fn when(&mut self, input: usize, holds: bool) {
        self.set(input, holds.then(|| KeyValue::text("")));
    }

    pub(crate) fn stored(&mut self, input: usize, value: Option<AttributeValue>) {
        self.set(input, value.map(|value| KeyValue(Repr::Stored(value))));
    }

    pub(crate) fn set(&mut self, input: usize, value: Option<KeyValue>) {
        *self.slot(input) = value.map_or(Input::Absent, Input::Present);
    }

    pub(crate) fn forget(&mut self, input: usize) {
        *self.slot(input) = Input::Unknown;
    }

    pub(crate) fn get(&self, input: usize) -> &Input {
        self.0.get(input).unwrap_or(&Input::Unknown)
    }

    pub(crate) fn value(&self, input: usize) -> Option<&KeyValue> {
        match self.get(input) {
            Input::Present(value) => Some(value),
            _ => None,
        }
    }

    /// Takes over whatever `newer` knows.
    pub(crate) fn overlay(&mut self, newer: &Self) {
        for (position, input) in newer.0.iter().enumerate() {
            if *input != Input::Unknown {
                *self.slot(position) = input.clone();
            }
        }
    }

    fn slot(&mut self, input: usize) -> &mut Input {
        if self.0.len() <= input {
            self.0.resize(input + 1, Input::Unknown);
        }
        &mut self.0[input]
    }
}
