//! Every entity gives an index the same shape, and one that the table declares.

use super::{
    Verdict,
    apart::{agrees_on_expiry, markers_are_apart},
    collection::registered,
    entity::template,
    refuse, require,
    reserved::spares_reserved_attributes,
    survey::{Index, Table},
};
use crate::schema::{
    Attribute, EntityDesc, KeyDesc, PathDesc, Projected, SchemaDesc, Side, each, same, same_option,
};

/// DynamoDB's limit, which cannot be raised.
const MAX_LOCAL_INDEXES: usize = 5;

pub(super) const fn layout(table: &Table) -> Verdict {
    let (schema, mut local_indexes) = (table.schema, 0);
    each!(index in table.indexes() => {
        let Some((entity, path)) = *index else { break };
        if let ([partition], [sort]) = (path.partition, path.sort)
            && let name = schema.key_name(entity, path, Side::Partition, partition)
            && same(name, schema.key_name(entity, path, Side::Sort, sort))
        {
            refuse!("both keys of ", index_name(path), " are the attribute `", name, "`: rename one in `#[table]`");
        }
        local_indexes += path.local as usize;
    });
    if local_indexes > MAX_LOCAL_INDEXES {
        refuse!("DynamoDB gives a table at most five `local` indexes: make the others global");
    }
    Ok(())
}

pub(super) const fn entity(table: &Table, entity: &EntityDesc, members: &[&EntityDesc]) -> Verdict {
    let schema = table.schema;
    require!(registered(schema, entity, members));
    each!(path in entity.paths => {
        let Some(first) = table.index(path.index) else {
            refuse!("`", schema.name, "` has over 63 indexes: let several entities share one, with the same `on`");
        };
        if !(table.names_are_sound && is_templated(path) && is_templated(first.1)) {
            require!(fits_declaration(schema, entity, path));
        }
        require!(agrees_on_index(schema, first, entity, path));
        if !matches!((schema.indexes, path.projection), ([], None)) {
            require!(is_readable(schema, entity, path));
        }
    });
    require!(spares_reserved_attributes(table, entity));
    require!(markers_are_apart(schema, entity));
    if let Some(expiring) = table.expiring {
        require!(agrees_on_expiry(entity, expiring));
    }
    if entity.shares_key && schema.type_attribute.is_none() {
        refuse!(
            "`",
            entity.name,
            "` has `shares_key`, which needs a Type attribute: remove `untyped` from `#[table]`"
        );
    }
    Ok(())
}

const fn is_templated(path: &PathDesc) -> bool {
    matches!(
        (path.partition, path.sort),
        (
            [KeyDesc { attribute: Attribute::Templated(_), .. }],
            [] | [KeyDesc { attribute: Attribute::Templated(_), .. }]
        )
    )
}

/// Whether the first entity on each index fits the declaration, and no other key is in the attribute
/// of a template. Then any entity that agrees with those fits too.
pub(super) const fn names_are_sound(table: &Table) -> bool {
    let schema = table.schema;
    each!(index, position in table.indexes() => {
        let Some((entity, path)) = *index else { break };
        if fits_declaration(schema, entity, path).is_err() {
            return false;
        }
        each!((side, keys) in &[(Side::Partition, path.partition), (Side::Sort, path.sort)] => {
            let [key @ KeyDesc { attribute: Attribute::Templated(_), .. }] = keys else { continue };
            let name = schema.key_name(entity, path, *side, key);
            each!(other, other_position in table.indexes() => {
                let Some((other, other_path)) = *other else { break };
                if other_position != position && schema.is_key_of(other, other_path, name) {
                    return false;
                }
            });
        });
    });
    !schema.raw
}

pub(super) const fn declared_index(schema: &SchemaDesc, position: usize) -> Verdict {
    let name = schema.indexes[position].name;
    each!(entity in schema.entities => {
        if entity.is_guessed || entity.path_on(Some(name)).is_some() {
            return Ok(());
        }
    });
    refuse!("no entity has an `index(.., on = \"", name, "\")`: correct the name, or remove this index");
}

pub(super) const fn index_name(path: &PathDesc) -> &'static str {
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
            if let (Attribute::TableType, None) = (key.attribute, schema.type_attribute) {
                refuse!("`", entity.name, "::", path.name, "` is keyed by `table_type`, which needs a Type attribute: remove `untyped` from `#[table]`");
            }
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
            if matches!(key.attribute, Attribute::Templated(_)) && same_option(schema.type_attribute, Some(name)) {
                refuse!("a key of `", entity.name, "` would overwrite the Type attribute `", name, "`: rename one of them in `#[table]`, or key an index by the Type with `table_type`");
            }
            if schema.raw {
                require!(template(key, true));
            }
        });
    });
    each!(other in entity.paths => {
        if let Some(name) = shared_template(schema, entity, path, other) {
            refuse!("`", entity.name, "::", path.name, "` and `", other.name, "` both write the attribute `", name, "`: rename one index's keys in `#[table]`");
        }
    });
    Ok(())
}

const fn agrees_on_index(
    schema: &SchemaDesc,
    (first, shape): Index,
    entity: &EntityDesc,
    path: &PathDesc,
) -> Verdict {
    if let ([], [_, ..]) | ([_, ..], []) = (shape.sort, path.sort) {
        refuse!(
            "of `",
            first.name,
            "` and `",
            entity.name,
            "`, only one gives ",
            index_name(path),
            " a sort key: give both an `sk` (a constant will do), or neither"
        );
    }
    if shape.local != path.local {
        refuse!(
            "of `",
            first.name,
            "` and `",
            entity.name,
            "`, only one makes ",
            index_name(path),
            " `local`: write it on both, or on neither"
        );
    }
    if !same_keys(schema, Side::Partition, (first, shape, shape.partition), (entity, path, path.partition))
        || !same_keys(schema, Side::Sort, (first, shape, shape.sort), (entity, path, path.sort))
    {
        refuse!(
            "`",
            first.name,
            "` and `",
            entity.name,
            "` give ",
            index_name(path),
            " different key attributes or types: make them alike, and name the attributes in `#[table]` if one is a field"
        );
    }
    Ok(())
}

const fn shared_template(
    schema: &SchemaDesc,
    entity: &EntityDesc,
    path: &PathDesc,
    other: &PathDesc,
) -> Option<&'static str> {
    if path.index.is_none() || same_option(path.index, other.index) {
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

type Keys<'a> = (&'a EntityDesc, &'a PathDesc, &'a [KeyDesc]);

const fn same_keys(schema: &SchemaDesc, side: Side, mine: Keys<'_>, theirs: Keys<'_>) -> bool {
    if let ([one], [other]) = (mine.2, theirs.2)
        && let (Attribute::Templated(_), Attribute::Templated(_)) = (&one.attribute, &other.attribute)
    {
        return true;
    }
    if mine.2.len() != theirs.2.len() {
        return false;
    }
    each!(key, position in mine.2 => {
        let other = &theirs.2[position];
        if key.scalar() as u8 != other.scalar() as u8
            || !same(schema.key_name(mine.0, mine.1, side, key), schema.key_name(theirs.0, theirs.1, side, other))
        {
            return false;
        }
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
