//! A whole item as its entity: the table's attributes hidden, and absent fields supplied.

use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::map_key::MapKey;
use crate::{
    Result,
    item::{Fault, Tag, Tape, Value, tape::Children},
    key::parse_input,
    schema::{EntityLayout, FieldDesc, Form, InputRole, Layout, ProjectedField, Role},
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
        let fields = Fields {
            row: self,
            projection,
            stored: self.item.children(),
            seen: 0,
            supplied: 0,
            pending: Pending::None,
        };
        T::deserialize(fields).map_err(|fault| self.blame(fault))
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
        let mut unreadable = None;
        for exactly in [true, false] {
            let keys = self
                .entity
                .paths
                .iter()
                .flat_map(|path| &path.keys)
                .filter(|(_, key)| key.holds(input, exactly));
            for (attribute, key) in keys {
                let Some(text) = self.item.get(attribute.name).and_then(Value::as_text) else { continue };
                match parse_input(key, text, self.layout.schema.raw, input).and_then(restore) {
                    Some(value) => return Ok(Some(value)),
                    None => unreadable = Some((attribute.name, key.source)),
                }
            }
        }
        match unreadable {
            Some((name, template)) if !field.optional => {
                let problem = format_args!(
                    "is not stored, and `{name}` is not written as `{template}` writes it (is the key `raw`?)"
                );
                Err(Fault::new(problem).at(field.attribute))
            }
            _ => Ok(None),
        }
    }
}

/// Reads one attribute as the field that `field` describes.
pub(crate) fn decode_value<T: DeserializeOwned>(
    field: &FieldDesc,
    value: &AttributeValue,
) -> Result<T, Fault> {
    read_field(field, Tape::of_value(value).root(), std::marker::PhantomData)
}

#[inline]
fn read_field<'de, S: DeserializeSeed<'de>>(
    field: &FieldDesc,
    mut value: Value<'_>,
    seed: S,
) -> Result<S::Value, Fault> {
    let respelled = field.respell.and_then(|respell| respell(value)).map(|value| Tape::of_value(&value));
    if field.form == Form::Decimal && value.tag == Tag::Number && !field.custom {
        // As text, so that it does not pass through `f64`.
        value.tag = Tag::Text;
    }
    seed.deserialize(respelled.as_ref().map_or(value, Tape::root)).map_err(|fault| fault.at(field.attribute))
}

struct Fields<'a> {
    row: &'a Row<'a>,
    projection: Option<&'static [ProjectedField]>,
    stored: Children<'a>,
    /// Bit n: field n is among the stored attributes.
    seen: u128,
    /// How many of the entity's suppliable fields have been considered.
    supplied: usize,
    pending: Pending<'a>,
}

/// The value whose key was just given out.
enum Pending<'a> {
    None,
    Stored(&'static FieldDesc, Value<'a>),
    Supplied(&'static FieldDesc, Box<Tape>),
    Unknown(Value<'a>),
}

impl<'a> Fields<'a> {
    /// The name by which serde wants `field`, and whether serde has its own answer for `None`.
    #[inline]
    fn wanted(&self, field: &FieldDesc) -> Option<(&'static str, bool)> {
        let (name, defaulted) = match self.projection {
            None => (field.attribute, field.defaulted),
            Some(fields) => {
                let projected = fields.iter().find(|projected| projected.field == field.position)?;
                (projected.serde_name, projected.defaulted)
            }
        };
        Some((name, defaulted))
    }

    fn next_name(&mut self) -> Result<Option<&'a str>, Fault> {
        let entity = self.row.entity;
        while let Some(value) = self.stored.next() {
            match entity.roles.get(value.name()) {
                Some(&Role::Field(position)) => {
                    let field = &entity.desc.fields[position];
                    let null_is_absent = field.optional || field.form == Form::Set;
                    if let Some((name, _)) = self.wanted(field)
                        && !(null_is_absent && value.tag == Tag::Null)
                    {
                        self.seen |= 1u128.unbounded_shl(position as u32);
                        self.pending = Pending::Stored(field, value);
                        return Ok(Some(name));
                    }
                }
                None if self.projection.is_none() => {
                    self.pending = Pending::Unknown(value);
                    return Ok(Some(value.name()));
                }
                _ => {}
            }
        }
        while let Some(&position) = entity.suppliable.get(self.supplied) {
            self.supplied += 1;
            let field = &entity.desc.fields[position];
            if !self.was_seen(field)
                && let Some((name, defaulted)) = self.wanted(field)
                && let Some(value) = self.supply(field, defaulted)?
            {
                self.pending = Pending::Supplied(field, Box::new(Tape::of_value(&value)));
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn was_seen(&self, field: &FieldDesc) -> bool {
        match 1u128.checked_shl(field.position as u32) {
            Some(bit) => self.seen & bit != 0,
            None => (field.aliases.iter().chain([&field.attribute]))
                .any(|name| self.row.item.get(name).is_some_and(|value| value.tag != Tag::Null)),
        }
    }

    /// What an absent field reads as; `None` leaves that to serde.
    fn supply(&self, field: &FieldDesc, defaulted: bool) -> Result<Option<AttributeValue>, Fault> {
        let row = self.row;
        // Where the item is whole and ours, an absent `Option` is `None`, whatever a stale key says.
        let may_be_in_keys =
            !field.optional || field.key_only || row.partial || row.layout.type_of(row.item).is_none();
        if may_be_in_keys && let Some(recovered) = row.recover(field)? {
            return Ok(Some(recovered));
        }
        Ok(if defaulted {
            None
        } else if field.optional {
            Some(AttributeValue::Null(true))
        } else if field.form == Form::Set {
            Some(AttributeValue::L(Vec::new()))
        } else {
            (row.entity.desc.version == Some(field.position)).then(|| AttributeValue::N("0".to_owned()))
        })
    }
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        self.next_name()?.map(|name| seed.deserialize(MapKey(name))).transpose()
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let (field, value) = match &self.pending {
            Pending::Stored(field, value) => (field, *value),
            Pending::Supplied(field, tape) => (field, tape.root()),
            Pending::Unknown(value) => return seed.deserialize(*value),
            Pending::None => return Err(Fault::new("was asked for before its name")),
        };
        read_field(field, value, seed)
    }
}

impl<'de> de::Deserializer<'de> for Fields<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
