//! A stored item whose entity is known, and what its absent fields read as.

use std::sync::LazyLock;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::DeserializeOwned;

use super::fields::Fields;
use crate::{
    Result,
    item::{Fault, Tape, Value},
    key::parse_input,
    schema::{EntityLayout, FieldDesc, Form, InputRole, Layout, ProjectedField},
};

/// A stored item whose entity is known.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) item: Value<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) entity: &'a EntityLayout,
    /// It came from an index that leaves attributes out.
    pub(crate) partial: bool,
}

impl Row<'_> {
    /// The position of its entity among the schema's variants.
    pub fn variant(&self) -> usize {
        self.entity.position
    }

    pub fn is(&self, entity: &crate::schema::EntityDesc) -> bool {
        self.entity.desc.type_name == entity.type_name
    }

    /// Reads the entity itself, or with `projection` a struct of some of its fields.
    pub fn decode<T: DeserializeOwned>(&self, projection: Option<&'static [ProjectedField]>) -> Result<T> {
        T::deserialize(&mut Fields::new(self, projection)).map_err(|fault| self.blame(fault))
    }

    #[cold]
    fn blame(&self, fault: Fault) -> crate::Error {
        fault.in_entity(self.entity.desc.name).with_key(self.layout.key_in(self.item))
    }

    /// The attribute that `field` would have, taken from the keys that hold it.
    pub(crate) fn recover(&self, field: &FieldDesc) -> Result<Option<AttributeValue>, Fault> {
        let desc = self.entity.desc;
        let Some((input, InputRole::Field(restore))) =
            desc.input_of(field.position).map(|input| (input, desc.inputs[input].role))
        else {
            return Ok(None);
        };
        let (mut best, mut unreadable) = (None, None);
        for (attribute, key) in self.entity.paths.iter().flat_map(|path| &path.keys) {
            let precision = key.precision(input);
            if precision <= best.as_ref().and_then(|(precision, _)| *precision) {
                continue;
            }
            let Some(text) = self.item.get(attribute.name).and_then(Value::as_text) else { continue };
            match parse_input(key, text, self.layout.schema.raw, input).and_then(restore) {
                Some(value) if key.keeps_whole(input) => return Ok(Some(value)),
                Some(value) => best = Some((precision, value)),
                None => unreadable = Some((attribute.name, key.source)),
            }
        }
        match unreadable {
            Some((name, template)) if best.is_none() && !field.optional => {
                let problem = format_args!(
                    "is not stored, and `{name}` is not written as `{template}` writes it (is the key `raw`?)"
                );
                Err(Fault::new(problem).at(field.attribute))
            }
            _ => Ok(best.map(|(_, value)| value)),
        }
    }

    /// What an absent field reads as; `None` leaves that to serde.
    pub(crate) fn supply(&self, field: &FieldDesc, defaulted: bool) -> Result<Option<Supplied>, Fault> {
        let desc = self.entity.desc;
        // Where the item is whole and ours, an absent `Option` is `None`, whatever a stale key says.
        let may_be_in_keys = desc.input_of(field.position).is_some()
            && (!field.optional
                || field.key_only
                || self.partial
                || self.layout.type_of(self.item).is_none());
        if may_be_in_keys && let Some(recovered) = self.recover(field)? {
            return Ok(Some(Supplied::FromKeys(recovered)));
        }
        let blank = if defaulted {
            None
        } else if field.optional {
            Some(&NULL)
        } else if field.form == Form::Set {
            Some(&EMPTY)
        } else {
            (desc.version == Some(field.position)).then_some(&ZERO)
        };
        Ok(blank.map(|blank| Supplied::Blank(blank.root())))
    }
}

pub(crate) enum Supplied {
    FromKeys(AttributeValue),
    Blank(Value<'static>),
}

static NULL: LazyLock<Tape> = LazyLock::new(|| Tape::of_value(&AttributeValue::Null(true)));
static EMPTY: LazyLock<Tape> = LazyLock::new(|| Tape::of_value(&AttributeValue::L(Vec::new())));
static ZERO: LazyLock<Tape> = LazyLock::new(|| Tape::of_value(&AttributeValue::N("0".to_owned())));
