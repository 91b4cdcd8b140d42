//! Adds what the table needs to an entity's fields: keys, index keys, Type and constants.

use std::cmp::Reverse;

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Encoded, Item, Row, Value, size::check_size_by_field};
use crate::{
    Error, Result,
    key::{Input, Inputs, Keys, Repr, Strictness, fits, read_back, shard_of},
    schema::{Attribute, EntityLayout, InputRole, Layout, Part, PathLayout, Role},
};

/// The key attributes that an entity writes for one index; `None` where they must be absent.
pub(crate) type IndexKeys = Vec<(&'static str, Option<AttributeValue>)>;

enum Entry {
    Present(IndexKeys),
    Absent,
    Unknown,
}

impl Layout {
    pub(crate) fn row<'a>(&'a self, entity: &'a EntityLayout, item: Value<'a>) -> Row<'a> {
        Row { item, layout: self, entity, partial: false }
    }

    pub(crate) fn keys<'a>(&self, entity: &'a EntityLayout, inputs: &'a Inputs) -> Keys<'a> {
        Keys { entity: entity.desc, inputs, raw: self.schema.raw }
    }

    pub(crate) fn primary_key(&self, entity: &EntityLayout, inputs: &Inputs) -> Result<Item> {
        let (keys, primary) = (self.keys(entity, inputs), entity.primary());
        let shard = shard_of(keys, primary.desc.shards)?;
        let values = primary
            .keys
            .iter()
            .map(|(attribute, key)| Ok((attribute.name.to_owned(), keys.value(attribute, key, shard)?)));
        let key: Item = values.collect::<Result<_>>()?;
        let has_it = |rival: &&EntityLayout| {
            rival.primary().keys.iter().all(|(attribute, template)| {
                key[attribute.name]
                    .as_s()
                    .ok()
                    .is_none_or(|text| fits(template, text, self.schema.raw, Strictness::Exact))
            })
        };
        match entity.rivals.iter().map(|rival| &self.entities[*rival]).find(has_it) {
            Some(rival) => Err(Error::invalid_field(
                entity.field_that_reaches(rival),
                format_args!("is raw, and with this value the key would be that of a `{}`", rival.desc.name),
            )),
            None => Ok(key),
        }
    }

    /// The attributes that every item of `entity` has, whatever its fields.
    pub(crate) fn labels(
        &self,
        entity: &EntityLayout,
    ) -> impl Iterator<Item = (&'static str, AttributeValue)> + use<> {
        let desc = entity.desc;
        let tagged =
            self.schema.type_attribute.map(|name| (name, AttributeValue::S(desc.type_name.to_owned())));
        tagged.into_iter().chain(desc.constants.iter().map(|(name, constant)| (*name, constant.value())))
    }

    pub(crate) fn assemble(&self, entity: &EntityLayout, encoded: Encoded) -> Result<Item> {
        let Encoded { attributes: mut item, inputs } = encoded;
        if entity.desc.flattens {
            self.check_flattened(entity, &item)?;
        }
        for field in entity.desc.fields.iter().filter(|field| field.key_only) {
            item.remove(field.attribute);
            self.check_survives(entity, &inputs, field.position)?;
        }
        item.extend(self.primary_key(entity, &inputs)?);
        for index in 1..self.indexes.len() {
            let keys = self.index_keys(entity, index, &inputs, &|_| true)?.into_iter().flatten();
            item.extend(keys.filter_map(|(name, value)| Some((name.to_owned(), value?))));
        }
        item.extend(self.labels(entity).map(|(name, value)| (name.to_owned(), value)));
        check_size_by_field(&item, entity.desc.fields)?;
        Ok(item)
    }

    fn check_flattened(&self, entity: &EntityLayout, attributes: &Item) -> Result<()> {
        let is_reserved = |name: &&String| match entity.roles.get(name.as_str()) {
            Some(role) => matches!(role, Role::Reserved),
            None => self.expiry_attribute == Some(name),
        };
        match attributes.keys().find(is_reserved) {
            Some(name) => Err(Error::invalid_field(
                name,
                "is a flattened entry that would overwrite an attribute of the table",
            )),
            None => Ok(()),
        }
    }

    /// A key-only field that keys only fold or cut must lose nothing by it.
    pub(crate) fn check_survives(&self, entity: &EntityLayout, inputs: &Inputs, field: usize) -> Result<()> {
        let Some((input, value)) =
            entity.desc.input_of(field).and_then(|input| Some((input, inputs.value(input)?)))
        else {
            return Ok(());
        };
        let is_required = |other: usize| other == input || !entity.desc.inputs[other].optional;
        let always_written = entity.paths.iter().filter(|path| {
            path.desc.when.is_empty() && path.keys.iter().flat_map(|(_, key)| key.inputs()).all(is_required)
        });
        // The first of the most precise keys, which is the one that a read takes the value from.
        let best =
            always_written.flat_map(|path| &path.keys).min_by_key(|(_, key)| Reverse(key.precision(input)));
        let survives = best.is_some_and(|(_, key)| match entity.desc.inputs[input].role {
            InputRole::Field(restore) if !key.keeps_whole(input) => {
                read_back(key, self.schema.raw, input, value).and_then(restore) == restore(value.clone())
            }
            _ => true,
        });
        if survives {
            return Ok(());
        }
        Err(Error::invalid_field(
            entity.desc.fields[field].name,
            "is `key_only`, and its key would lose its case or precision",
        ))
    }

    /// `None` when that takes an input that is unknown, or a part that is not `at_hand`.
    pub(crate) fn index_keys(
        &self,
        entity: &EntityLayout,
        index: usize,
        inputs: &Inputs,
        at_hand: &dyn Fn(&Part) -> bool,
    ) -> Result<Option<IndexKeys>> {
        let (mut present, mut unknown) = (None, false);
        for path in entity.paths_on(index) {
            match self.entry(entity, path, inputs, at_hand)? {
                Entry::Present(_) if present.is_some() => {
                    return Err(Error::invalid(format_args!(
                        "the `when` of `{}` holds together with another on its index",
                        path.desc.name
                    )));
                }
                Entry::Present(keys) => present = Some(keys),
                Entry::Absent => {}
                Entry::Unknown => unknown = true,
            }
        }
        let templated = entity.paths_on(index).take(1).flat_map(PathLayout::templated);
        Ok(present
            .or_else(|| (!unknown).then(|| templated.map(|(attribute, _)| (attribute.name, None)).collect())))
    }

    fn entry(
        &self,
        entity: &EntityLayout,
        path: &PathLayout,
        inputs: &Inputs,
        at_hand: &dyn Fn(&Part) -> bool,
    ) -> Result<Entry> {
        let keys = self.keys(entity, inputs);
        let mut unknown = path.templated().flat_map(|(_, key)| key.parts()).any(|part| !at_hand(part));
        let mut absent = false;
        let has_templates = path.templated().next().is_some();
        for (attribute, key) in &path.keys {
            if let Some(Repr::Stored(value)) =
                key.own_input().and_then(|input| inputs.value(input)).map(|value| &value.0)
            {
                keys.check(attribute, key, value)?;
            }
            for input in key.inputs() {
                let matters = match key.attribute {
                    Attribute::Own { .. } => has_templates && entity.desc.inputs[input].optional,
                    _ => true,
                };
                absent |= *inputs.get(input) == Input::Absent;
                unknown |= *inputs.get(input) == Input::Unknown && matters;
            }
        }
        let conditions = || path.desc.when.iter().map(|input| inputs.get(*input));
        if absent || conditions().any(|input| *input == Input::Absent) {
            return Ok(Entry::Absent);
        }
        if unknown || conditions().any(|input| *input == Input::Unknown) {
            return Ok(Entry::Unknown);
        }
        let shard = shard_of(keys, path.desc.shards)?;
        let values = path
            .templated()
            .map(|(attribute, key)| Ok((attribute.name, Some(keys.value(attribute, key, shard)?))));
        values.collect::<Result<_>>().map(Entry::Present)
    }
}
