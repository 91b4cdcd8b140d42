//! No field or constant takes the place of an attribute that the table needs.

use super::{
    Verdict, refuse, require,
    survey::{Table, initial},
    table::index_name,
};
use crate::schema::{Attribute, EntityDesc, FieldDesc, KeyDesc, SchemaDesc, each, same, same_option};

pub(super) const fn spares_reserved_attributes(table: &Table, entity: &EntityDesc) -> Verdict {
    each!(field in entity.fields => {
        if initial(field.attribute) & table.initials != 0 {
            require!(field_spares(table, entity, field));
        }
    });
    each!((name, _) in entity.constants => {
        if same_option(table.schema.type_attribute, Some(name))
            || matches!(table.key_named(name), Some((_, key)) if key.own_input().is_none())
        {
            refuse!("a constant of `", entity.name, "` would overwrite the table's attribute `", name, "`: remove it");
        }
    });
    Ok(())
}

const fn field_spares(table: &Table, entity: &EntityDesc, field: &FieldDesc) -> Verdict {
    let (name, key) = (field.attribute, table.key_named(field.attribute));
    let is_key = matches!(key, Some((_, key)) if key.own_input().is_none())
        && !is_own_key(entity, field.position, name)
        || writes_template(table.schema, entity, name);
    if is_key || same_option(table.schema.type_attribute, Some(name)) {
        refuse!(
            "`",
            entity.name,
            "::",
            field.name,
            "` would overwrite the table's attribute `",
            name,
            "`: rename the field's attribute with `#[serde(rename)]`, or the table's in `#[table]`"
        );
    }
    if let (Some((path, key)), Some(scalar)) = (key, field.scalar())
        && scalar as u8 != key.scalar() as u8
        && !field.key_only
        && !is_own_key(entity, field.position, name)
    {
        refuse!(
            "`",
            entity.name,
            "::",
            field.name,
            "` has the name of a key of ",
            index_name(path),
            " and another type, so DynamoDB would refuse the item: rename its attribute with `#[serde(rename)]`"
        );
    }
    Ok(())
}

const fn writes_template(schema: &SchemaDesc, entity: &EntityDesc, attribute: &str) -> bool {
    each!(path in entity.paths => {
        if matches!(schema.key_named(entity, path, attribute), Some(KeyDesc { attribute: Attribute::Templated(_), .. })) {
            return true;
        }
    });
    false
}

const fn is_own_key(entity: &EntityDesc, field: usize, attribute: &str) -> bool {
    each!(path in entity.paths => {
        each!(keys in &[path.partition, path.sort] => {
            each!(key in *keys => {
                if let Attribute::Own { name, input, .. } = key.attribute
                    && entity.inputs[input].field == field
                    && same(name, attribute)
                {
                    return true;
                }
            });
        });
    });
    false
}
