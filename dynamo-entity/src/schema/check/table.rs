//! Rules between the entities of one table.

use super::{Verdict, collection::registered, entity::template, overlap, refuse, require};
use crate::schema::{
    Attribute, EntityDesc, PathDesc, Projected, Scalar, SchemaDesc, Side, each, same, same_option,
};

/// Checks one entity against the table's layout and against the entities before it.
pub const fn variant(schema: &SchemaDesc, position: usize, members: &[&EntityDesc]) -> Verdict {
    let entity = schema.entities[position];
    require!(registered(schema, entity, members));
    each!(path in entity.paths => {
        require!(fits_declaration(schema, entity, path));
        require!(agrees_on_index(schema, entity, path));
        require!(is_readable(schema, entity, path));
    });
    require!(spares_reserved_attributes(schema, entity));
    require!(markers_are_apart(schema, entity));
    if entity.shares_key && schema.type_attribute.is_none() {
        refuse!(
            "`",
            entity.name,
            "` has `shares_key`, which needs a Type attribute: remove `untyped` from `#[table]`"
        );
    }
    each!(other in schema.entities.split_at(position).0 => {
        require!(is_apart_from(schema, entity, other));
    });
    Ok(())
}

pub const fn declared_index(schema: &SchemaDesc, position: usize) -> Verdict {
    let name = schema.indexes[position].name;
    each!(entity in schema.entities => {
        if entity.path_on(Some(name)).is_some() {
            return Ok(());
        }
    });
    refuse!("no entity has an `index(.., on = \"", name, "\")`: correct the name, or remove this index");
}

const fn index_name(path: &PathDesc) -> &'static str {
    match path.index {
        Some(name) => name,
        None => "the table",
    }
}

const fn fits_declaration(schema: &SchemaDesc, entity: &EntityDesc, path: &PathDesc) -> Verdict {
    each!((side, keys) in &[(Side::Partition, path.partition), (Side::Sort, path.sort)] => {
        let declared = schema.declared_key(path.index, *side);
        if let (Some(declared), []) = (declared, keys) {
            refuse!("`#[table]` names the sort key `", declared, "` for ", index_name(path), ", but `", entity.name, "` gives it no `sk`");
        }
        each!(key in *keys => {
            let name = schema.key_name(entity, path, *side, key);
            if let Some(declared) = declared && !same(declared, name) {
                refuse!("`#[table]` names the key `", declared, "` for ", index_name(path), ", but `", entity.name, "` uses `", name, "`: rename one of them");
            }
            if matches!(key.attribute, Attribute::Templated(_))
                && path.index.is_some()
                && schema.is_key_of(entity, entity.primary(), name)
            {
                refuse!("`", entity.name, "::", path.name, "` would overwrite the table's key `", name, "`: write `table_pk` or `table_sk` in place of its template");
            }
            if schema.raw {
                require!(template(key, true));
            }
        });
    });
    Ok(())
}

/// The first entity on an index gives it its shape, and no other index writes its attributes.
const fn agrees_on_index(schema: &SchemaDesc, entity: &EntityDesc, path: &PathDesc) -> Verdict {
    each!(other in entity.paths => {
        if let Some(name) = shared_template(schema, entity, path, other) {
            refuse!("`", entity.name, "::", path.name, "` and `", other.name, "` both write the attribute `", name, "`: rename one index's keys in `#[table]`");
        }
    });
    each!(first in schema.entities => {
        let Some(shape) = first.path_on(path.index) else { continue };
        if shape.sort.is_empty() != path.sort.is_empty() {
            refuse!("of `", first.name, "` and `", entity.name, "`, only one gives ", index_name(path), " a sort key: give both an `sk` (a constant will do), or neither");
        }
        if shape.local != path.local || !same_keys(schema, (first, shape), (entity, path)) {
            refuse!("`", first.name, "` and `", entity.name, "` give ", index_name(path), " different key attributes or types: make them alike, and name the attributes in `#[table]` if one is a field");
        }
        break;
    });
    Ok(())
}

const fn shared_template(
    schema: &SchemaDesc,
    entity: &EntityDesc,
    path: &PathDesc,
    other: &PathDesc,
) -> Option<&'static str> {
    if schema.indexes.is_empty() || path.index.is_none() || same_option(path.index, other.index) {
        return None;
    }
    each!((side, keys) in &[(Side::Partition, path.partition), (Side::Sort, path.sort)] => {
        if let [key] = keys && matches!(key.attribute, Attribute::Templated(_)) {
            let name = schema.key_name(entity, path, *side, key);
            if schema.is_key_of(entity, other, name) {
                return Some(name);
            }
        }
    });
    None
}

const fn same_keys(schema: &SchemaDesc, a: (&EntityDesc, &PathDesc), b: (&EntityDesc, &PathDesc)) -> bool {
    let sides = [(Side::Partition, a.1.partition, b.1.partition), (Side::Sort, a.1.sort, b.1.sort)];
    each!((side, mine, theirs) in &sides => {
        if mine.len() != theirs.len() {
            return false;
        }
        each!(key, position in *mine => {
            let other = &theirs[position];
            if key.scalar() as u8 != other.scalar() as u8
                || !same(schema.key_name(a.0, a.1, *side, key), schema.key_name(b.0, b.1, *side, other))
            {
                return false;
            }
        });
    });
    true
}

/// What the path's queries return is in its index.
const fn is_readable(schema: &SchemaDesc, entity: &EntityDesc, path: &PathDesc) -> Verdict {
    let index = index_name(path);
    match (schema.declared_projection(path.index), path.projection) {
        (None, Some(_)) => {
            refuse!(
                "`",
                entity.name,
                "::",
                path.name,
                "` returns a projection, so say what its index holds: add `#[table(index(\"",
                index,
                "\", keys_only))]`, or `include(\"attribute\", ..)` or `all` in place of `keys_only`"
            );
        }
        (Some(Projected::Only(_)), Some(fields)) => each!(projected in fields => {
            if !schema.yields(entity, path, projected.field) {
                let field = &entity.fields[projected.field];
                refuse!("the projection of `", entity.name, "::", path.name, "` has `", field.name, "`, which ", index, " does not hold: remove the field, or add `include(\"", field.attribute, "\")` to the index in `#[table]`");
            }
        }),
        (Some(Projected::Only(_)), None) => each!(field in entity.fields => {
            if entity.flattens || !schema.yields(entity, path, field.position) {
                refuse!(index, " does not hold the whole of `", entity.name, "`: add `projection = SomeStruct` to its index `", path.name, "`, and `derive(Projection)` on that struct");
            }
        }),
        _ => {}
    }
    Ok(())
}

const fn spares_reserved_attributes(schema: &SchemaDesc, entity: &EntityDesc) -> Verdict {
    // One entity stands for each index, as all agree on its attributes.
    let mut seen: [Option<&str>; 26] = [None; 26];
    let mut count = 0;
    each!(other in schema.entities => {
        each!(path in other.paths => {
            let mut known = count == seen.len();
            each!(index in seen.split_at(count).0 => { known = known || same_option(*index, path.index); });
            if known {
                continue;
            }
            seen[count] = path.index;
            count += 1;
            each!((side, keys) in &[(Side::Partition, path.partition), (Side::Sort, path.sort)] => {
                if let [key] = keys && matches!(key.attribute, Attribute::Templated(_)) {
                    require!(spares(entity, schema.key_name(other, path, *side, key)));
                }
            });
        });
    });
    match schema.type_attribute {
        Some(name) => spares(entity, name),
        None => Ok(()),
    }
}

const fn spares(entity: &EntityDesc, reserved: &'static str) -> Verdict {
    each!(field, position in entity.fields => {
        if same(field.attribute, reserved) && !is_own_key(entity, position, reserved) {
            refuse!("`", entity.name, "::", field.name, "` would overwrite the table's attribute `", reserved, "`: rename the field's attribute with `#[serde(rename)]`, or the table's in `#[table]`");
        }
    });
    each!((name, _) in entity.constants => {
        if same(name, reserved) {
            refuse!("a constant of `", entity.name, "` would overwrite the table's attribute `", reserved, "`: remove it");
        }
    });
    Ok(())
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

const fn markers_are_apart(schema: &SchemaDesc, entity: &EntityDesc) -> Verdict {
    each!(unique in entity.uniques => {
        each!(other in schema.entities => {
            let primary = other.primary();
            let text_keys = matches!(primary.partition[0].scalar(), Scalar::Text)
                && !matches!(primary.sort, [key] if !matches!(key.scalar(), Scalar::Text));
            if !text_keys {
                refuse!("`unique(", unique.name, ")` stores a marker under a text key, and this table's keys are not text");
            }
            if same(other.type_name, unique.type_name) {
                refuse!("`", other.name, "` has the Type of `unique(", unique.name, ")`'s markers: give one of them another `type`");
            }
            let same_sort = match primary.sort {
                [key] => overlap::can_write(key, unique.sort, schema.raw),
                _ => true,
            };
            if same_sort && overlap::can_meet(&unique.key, &primary.partition[0], schema.raw) {
                refuse!("a marker of `unique(", unique.name, ")` can have the primary key of a `", other.name, "`: start its `key` with other text, or give it another `sk`");
            }
        });
    });
    Ok(())
}

const fn is_apart_from(schema: &SchemaDesc, entity: &EntityDesc, other: &EntityDesc) -> Verdict {
    if same(entity.type_name, other.type_name) {
        refuse!(
            "`",
            other.name,
            "` and `",
            entity.name,
            "` both have the Type `",
            entity.type_name,
            "`: give one another with `#[entity(type = \"..\")]`"
        );
    }
    if let (Some(mine), Some(theirs)) = (entity.expiry_attribute(), other.expiry_attribute())
        && !same(mine, theirs)
    {
        refuse!(
            "a table has one expiry attribute, but `",
            other.name,
            "` uses `",
            theirs,
            "` and `",
            entity.name,
            "` uses `",
            mine,
            "`: rename one with `#[serde(rename)]`"
        );
    }
    require!(keeps_no_false_expiry(entity, other));
    require!(keeps_no_false_expiry(other, entity));
    let (mine, theirs) = (entity.primary(), other.primary());
    let can_collide = overlap::may_start_alike(&mine.partition[0], &theirs.partition[0])
        && match (mine.sort, theirs.sort) {
            ([mine], [theirs]) => overlap::can_meet(mine, theirs, schema.raw),
            _ => true,
        }
        && overlap::can_meet(&mine.partition[0], &theirs.partition[0], schema.raw);
    if can_collide && !(entity.shares_key && other.shares_key) {
        refuse!(
            "`",
            other.name,
            "` and `",
            entity.name,
            "` can have the same primary key, so one would overwrite the other: start their sort keys with different text, or put `shares_key` on both"
        );
    }
    Ok(())
}

/// DynamoDB deletes any item whose expiry attribute is past, whatever its entity.
const fn keeps_no_false_expiry(entity: &EntityDesc, expiring: &EntityDesc) -> Verdict {
    if let (None, Some(attribute)) = (entity.expires, expiring.expiry_attribute()) {
        each!(field in entity.fields => {
            if same(field.attribute, attribute) {
                refuse!("DynamoDB would delete a `", entity.name, "` by its field `", field.name, "`, which has the name of `", expiring.name, "`'s expiry: rename it, or mark it `#[entity(expires)]`");
            }
        });
    }
    Ok(())
}
