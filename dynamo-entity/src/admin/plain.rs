//! A stored item as its entity's plain fields, straight from the tape.

use aws_sdk_dynamodb::types::AttributeValue;

use crate::{
    Error, ErrorKind, Result, Schema,
    item::{Row, Tag, Tape, Value},
    schema::{EntityLayout, FieldDesc, Form, Layout, Role, UniqueDesc},
};

/// What a stored item is to a schema.
pub(super) enum Identity {
    Entity(&'static EntityLayout),
    Marker(&'static UniqueDesc),
    /// With the cause.
    Unknown(&'static str),
}

/// A schema without its type.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub layout: &'static Layout,
    decodes: fn(&Row<'_>) -> Result<()>,
}

impl Reader {
    pub fn of<S: Schema>() -> Self {
        Self { layout: S::layout(), decodes: |row| S::decode(row).map(drop) }
    }

    pub fn identify(self, item: Value<'_>) -> Identity {
        let layout = self.layout;
        match (layout.marker(item), layout.identify(item, 0)) {
            (Some((_, unique)), _) => Identity::Marker(unique),
            (None, Some(entity)) => Identity::Entity(entity),
            _ if layout.type_of(item).is_some() => Identity::Unknown("its Type is not in the schema"),
            _ => Identity::Unknown("it has no Type, and its keys fit no entity"),
        }
    }

    /// Visits the fields in their declared order, then any attributes that the schema does not name.
    /// It fails if the item does not decode.
    pub fn fields(
        self,
        entity: &EntityLayout,
        item: Value<'_>,
        mut visit: impl FnMut(&str, Value<'_>) -> Result<()>,
    ) -> Result<()> {
        let row = self.layout.row(entity, item);
        (self.decodes)(&row)?;
        let (mut stored, mut others) = (vec![None; entity.desc.fields.len()], Vec::new());
        for value in item.children() {
            match entity.roles.get(value.name()) {
                Some(&Role::Field(position)) => {
                    let field = &entity.desc.fields[position];
                    if value.tag != Tag::Null || !(field.optional || field.form == Form::Set) {
                        stored[position] = Some(value);
                    }
                }
                Some(_) => {}
                None => others.push(value),
            }
        }
        for (field, value) in entity.desc.fields.iter().zip(stored) {
            if let Some(value) = value {
                visit(field.attribute, value)?;
            } else if let Some(value) = supply(&row, field)? {
                visit(field.attribute, Tape::of_value(&value).root())?;
            }
        }
        others.into_iter().try_for_each(|value| visit(value.name(), value))
    }
}

/// What a field that is not stored reads as, unless serde would not write that either.
fn supply(row: &Row<'_>, field: &FieldDesc) -> Result<Option<AttributeValue>> {
    let none_is_absent = field.optional && !field.key_only && row.layout.type_of(row.item).is_some();
    if !none_is_absent && let Ok(Some(recovered)) = row.recover(field) {
        return Ok(Some(recovered));
    }
    Ok(match field.form {
        _ if field.optional => Some(AttributeValue::Null(true)),
        Form::Set if field.defaulted || !row.entity.desc.with_default.contains(&field.position) => {
            Some(AttributeValue::L(Vec::new()))
        }
        form => {
            let default = (row.entity.desc.reencode)(row)?.attributes.remove(field.attribute);
            default.or((form == Form::Set).then(|| AttributeValue::L(Vec::new())))
        }
    })
}

/// For an attribute that the entity does not read, and that is no value of DynamoDB's.
pub(super) fn unreadable(attribute: &str) -> Error {
    Error::new(ErrorKind::Decode, "an attribute holds a malformed number or an unknown type")
        .with_field(attribute)
}

/// Why an item does not decode, with what its field's own `Deserialize` said.
pub(super) fn cause(error: &Error) -> String {
    error.detail().map_or_else(|| error.to_string(), |detail| format!("{error} ({detail})"))
}
