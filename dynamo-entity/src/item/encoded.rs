//! A whole entity, encoded field by field.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Assignment, Codec, Fault, Item};
use crate::{Error, Result, key::Inputs, schema::FieldDesc};

/// An entity's fields as attributes, key-only ones included, before the table adds its own.
#[derive(Debug, Clone, Default)]
pub struct Encoded {
    pub(crate) attributes: Item,
    pub(crate) inputs: Inputs,
}

/// Builds an [`Encoded`], keeping the first error.
pub struct ItemEncoder(Result<Encoded>);

impl ItemEncoder {
    /// Leaves room for the keys and the Type.
    pub fn new(fields: usize) -> Self {
        Self(Ok(Encoded { attributes: Item::with_capacity(fields + 7), inputs: Inputs::default() }))
    }

    pub fn field<T>(&mut self, codec: &Codec<T>, value: &T) {
        self.then(|encoded| {
            codec
                .write(value, &mut encoded.inputs)
                .map(|attribute| encoded.put(codec.desc.attribute, attribute))
        });
    }

    /// Comes after every named field, which no flattened entry may replace.
    pub fn flatten(&mut self, name: &str, named: &[FieldDesc], value: Result<AttributeValue, Fault>) {
        self.then(|encoded| encoded.flatten(name, named, value));
    }

    pub fn finish(self) -> Result<Encoded> {
        self.0
    }

    fn then(&mut self, step: impl FnOnce(&mut Encoded) -> Result<()>) {
        if let Ok(encoded) = &mut self.0
            && let Err(error) = step(encoded)
        {
            self.0 = Err(error);
        }
    }
}

impl Encoded {
    fn flatten(
        &mut self,
        name: &str,
        named: &[FieldDesc],
        value: Result<AttributeValue, Fault>,
    ) -> Result<()> {
        let entries = match value.map_err(|fault| fault.in_field(name))? {
            AttributeValue::M(entries) => entries,
            AttributeValue::Null(_) => return Ok(()),
            _ => {
                return Err(Error::invalid_field(
                    name,
                    "is flattened, but is not a struct, a map or a variant with content",
                ));
            }
        };
        for (attribute, value) in entries {
            let is_named = named
                .iter()
                .any(|field| field.attribute == attribute || field.aliases.contains(&&*attribute));
            if is_named || self.attributes.insert(attribute, value).is_some() {
                return Err(Error::invalid_field(
                    name,
                    "is flattened, and has an entry with the name of another field",
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn assign(&mut self, assignment: Assignment) {
        self.attributes.remove(assignment.field.attribute);
        self.put(assignment.field.attribute, assignment.value);
        self.inputs.overlay(&assignment.inputs);
    }

    fn put(&mut self, attribute: &str, value: Option<AttributeValue>) {
        if let Some(value) = value {
            self.attributes.insert(attribute.to_owned(), value);
        }
    }
}
