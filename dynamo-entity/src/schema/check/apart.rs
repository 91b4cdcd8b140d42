//! No entity or marker can be taken for another, overwrite it or expire as it does.

use super::{
    Verdict,
    overlap::{self, Reading},
    refuse,
};
use crate::schema::{EntityDesc, Scalar, SchemaDesc, each, same};

pub(super) const fn markers_are_apart(schema: &SchemaDesc, entity: &EntityDesc) -> Verdict {
    each!(unique in entity.uniques => {
        each!(other in schema.entities => {
            if other.is_guessed {
                continue;
            }
            let primary = other.primary();
            let text_keys = matches!(primary.partition[0].scalar(), Scalar::Text)
                && !matches!(primary.sort, [key] if !matches!(key.scalar(), Scalar::Text));
            if !text_keys {
                refuse!("`unique(", unique.name, ")` stores a marker under a text key, and this table's keys are not text");
            }
            if same(other.type_name, unique.type_name) {
                refuse!("`", other.name, "` has the Type of `unique(", unique.name, ")`'s markers: give one of them another `type`");
            }
            if !overlap::may_start_alike(&unique.key, &primary.partition[0]) {
                continue;
            }
            let same_sort = match primary.sort {
                [key] => overlap::can_write(key, unique.sort, schema.raw),
                _ => true,
            };
            if same_sort && overlap::can_meet(&unique.key, &primary.partition[0], schema.raw, Reading::Wide) {
                refuse!("a marker of `unique(", unique.name, ")` can have the primary key of a `", other.name, "`: start its `key` with other text, or give it another `sk`");
            }
        });
    });
    Ok(())
}

pub(super) const fn is_apart_from(schema: &SchemaDesc, entity: &EntityDesc, other: &EntityDesc) -> Verdict {
    if other.is_guessed {
        return Ok(());
    }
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
    if overlap::can_collide(schema, entity, other, Reading::Narrow) {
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
pub(super) const fn agrees_on_expiry(entity: &EntityDesc, expiring: &EntityDesc) -> Verdict {
    let Some(attribute) = expiring.expiry_attribute() else { return Ok(()) };
    if let Some(mine) = entity.expiry_attribute() {
        if !same(mine, attribute) {
            refuse!(
                "a table has one expiry attribute, but `",
                expiring.name,
                "` uses `",
                attribute,
                "` and `",
                entity.name,
                "` uses `",
                mine,
                "`: rename one with `#[serde(rename)]`"
            );
        }
        return Ok(());
    }
    each!(field in entity.fields => {
        if same(field.attribute, attribute) {
            refuse!("DynamoDB would delete a `", entity.name, "` by its field `", field.name, "`, which has the name of `", expiring.name, "`'s expiry: rename it, or mark it `#[entity(expires)]`");
        }
    });
    each!((name, _) in entity.constants => {
        if same(name, attribute) {
            refuse!("DynamoDB would delete a `", entity.name, "` by its constant `", name, "`, which has the name of `", expiring.name, "`'s expiry: rename it");
        }
    });
    Ok(())
}
