//! An item as serde sees it: its entity's fields in their declared order, then any other attributes.
//!
//! The table's own attributes are hidden. The fixed order makes serde's branches predictable.

use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::{Row, map_key::MapKey, row::Supplied};
use crate::{
    item::{Fault, Tag, Tape, Value, tape::Children},
    schema::{FieldDesc, Form, ProjectedField, Role},
};

/// How many fields an entity can have before reading it allocates for them.
const INLINE: usize = 32;

/// Where each field's attribute is in the tape; zero, which no attribute can be at, if it has none.
#[derive(Default)]
struct Places {
    inline: [u32; INLINE],
    further: Vec<u32>,
}

impl Places {
    #[inline]
    fn of(&mut self, field: usize) -> &mut u32 {
        match field.checked_sub(INLINE) {
            None => &mut self.inline[field],
            Some(further) => &mut self.further[further],
        }
    }
}

pub(super) struct Fields<'a> {
    row: &'a Row<'a>,
    projection: Option<&'static [ProjectedField]>,
    places: Places,
    /// How many of the wanted fields have been considered.
    considered: usize,
    /// The attributes still to search for those that the schema does not name, if there are any.
    unknown: Option<Children<'a>>,
    /// The attribute whose name was just given out; `None` before the first.
    pending: Option<Pending<'a>>,
    /// Holds a pending value that is not in the item as serde needs it.
    scratch: Tape,
}

#[derive(Clone, Copy)]
struct Pending<'a> {
    field: Option<&'static FieldDesc>,
    /// `None` for the root of the scratch tape.
    value: Option<Value<'a>>,
}

impl<'a> Fields<'a> {
    #[inline]
    pub fn new(row: &'a Row<'a>, projection: Option<&'static [ProjectedField]>) -> Self {
        let (places, scratch) = Default::default();
        let mut fields =
            Self { row, projection, places, considered: 0, unknown: None, pending: None, scratch };
        fields.place_attributes();
        fields
    }

    fn place_attributes(&mut self) {
        let Row { item, entity, .. } = *self.row;
        self.places.further.resize(entity.desc.fields.len().saturating_sub(INLINE), 0);
        for attribute in item.children() {
            match entity.roles.of(attribute) {
                Some(&Role::Field(field)) => {
                    let place = self.places.of(field);
                    // Beside an alias, the field's own attribute is the newer one.
                    if *place == 0 || attribute.name() == entity.desc.fields[field].attribute {
                        *place = attribute.position;
                    }
                }
                Some(Role::Reserved) => {}
                None => self.unknown = self.projection.is_none().then(|| item.children()),
            }
        }
    }

    /// A field, the name by which serde wants it, and whether serde has its own answer for its absence.
    #[inline]
    fn next_wanted(&mut self) -> Option<(&'static FieldDesc, &'static str, bool)> {
        let fields = self.row.entity.desc.fields;
        let wanted = match self.projection {
            None => fields.get(self.considered).map(|field| (field, field.attribute, field.defaulted)),
            Some(projection) => (projection.get(self.considered))
                .map(|projected| (&fields[projected.field], projected.serde_name, projected.defaulted)),
        };
        self.considered += 1;
        wanted
    }

    fn next_name(&mut self) -> Result<Option<&'a str>, Fault> {
        while let Some((field, name, defaulted)) = self.next_wanted() {
            let place = *self.places.of(field.position);
            let stored = self.row.item.tape.at(place);
            let is_absent =
                place == 0 || stored.tag == Tag::Null && (field.optional || field.form == Form::Set);
            let value = if is_absent {
                match self.row.supply(field, defaulted)? {
                    None => continue,
                    Some(Supplied::Blank(value)) => Some(value),
                    Some(Supplied::FromKeys(value)) => {
                        self.scratch.replace_with(value);
                        None
                    }
                }
            } else {
                Some(stored)
            };
            self.pending = Some(Pending { field: Some(field), value });
            return Ok(Some(name));
        }
        let roles = &self.row.entity.roles;
        let unknown = self.unknown.as_mut().and_then(|rest| rest.find(|value| roles.of(*value).is_none()));
        self.pending = unknown.map(|value| Pending { field: None, value: Some(value) });
        Ok(unknown.map(Value::name))
    }
}

/// Reads one attribute as the field that `field` describes.
pub(crate) fn decode_value<T: DeserializeOwned>(
    field: &FieldDesc,
    value: &AttributeValue,
) -> Result<T, Fault> {
    let mut tape = Tape::of_value(value);
    T::deserialize(as_field(field, None, &mut tape)).map_err(|fault| fault.at(field.attribute))
}

/// `value`, or else the root of `scratch`, in the form that the `Deserialize` of `field` reads.
#[inline]
fn as_field<'a>(field: &FieldDesc, mut value: Option<Value<'a>>, scratch: &'a mut Tape) -> Value<'a> {
    if let Some(respell) = field.respell
        && let Some(respelled) = respell(value.unwrap_or_else(|| scratch.root()))
    {
        scratch.replace_with(respelled);
        value = None;
    }
    let mut value = value.unwrap_or_else(|| scratch.root());
    if field.form == Form::Decimal && value.tag == Tag::Number && !field.custom {
        // As text, so that it does not pass through `f64`.
        value.tag = Tag::Text;
    }
    value
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        self.next_name()?.map(|name| seed.deserialize(MapKey(name))).transpose()
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        match self.pending {
            Some(Pending { field: Some(field), value }) => seed
                .deserialize(as_field(field, value, &mut self.scratch))
                .map_err(|fault| fault.at(field.attribute)),
            Some(Pending { value: Some(value), .. }) => seed.deserialize(value),
            _ => Err(Fault::new("was asked for before its name")),
        }
    }
}

impl<'de> de::Deserializer<'de> for &mut Fields<'_> {
    type Error = Fault;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
