//! A stored item as its entity's plain fields, straight from the tape.

use crate::{
    Error, ErrorKind, Result, Schema,
    item::{Row, Supplied, Tag, Tape, Value},
    schema::{EntityLayout, Form, Layout, Role, UniqueDesc},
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
        let tagged = layout.type_of(item);
        if let Some(entity) = tagged.and_then(|tagged| layout.typed(tagged.as_text()?)) {
            return Identity::Entity(entity);
        }
        match (layout.marker(item), layout.identify(item, 0)) {
            (Some((_, unique)), _) => Identity::Marker(unique),
            (None, Some(entity)) => Identity::Entity(entity),
            _ if tagged.is_some() => Identity::Unknown("its Type is not in the schema"),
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
        let fields = entity.desc.fields;
        let (mut stored, mut others) = (vec![None; fields.len()], Vec::new());
        for value in item.children() {
            match entity.roles.of(value) {
                // Beside an alias, the field's own attribute is the newer one.
                Some(&Role::Field(at)) if stored[at].is_none() || value.name() == fields[at].attribute => {
                    stored[at] = Some(value);
                }
                Some(_) => {}
                None => others.push(value),
            }
        }
        for (field, value) in fields.iter().zip(stored) {
            let has_blank = field.optional || field.form == Form::Set;
            if let Some(value) = value.filter(|value| !(has_blank && value.tag == Tag::Null)) {
                // The stored name is known to need no escapes, where the declared one would be scanned.
                visit(if field.aliases.is_empty() { value.name() } else { field.attribute }, value)?;
                continue;
            }
            // The default of an `Option` or a set is its blank, which saves encoding the entity.
            let supplied = row.supply(field, field.defaulted && !has_blank);
            let computed = match supplied.map_err(|fault| fault.in_entity(entity.desc.name))? {
                Some(Supplied::Blank(blank)) => {
                    visit(field.attribute, blank)?;
                    continue;
                }
                Some(Supplied::FromKeys(value)) => Some(value),
                None => (entity.desc.reencode)(&row)?.attributes.remove(field.attribute),
            };
            computed.map_or(Ok(()), |value| visit(field.attribute, Tape::of_value(&value).root()))?;
        }
        others.into_iter().try_for_each(|value| visit(value.name(), value))
    }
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
