//! An update worked out from the stored item, and written on condition that this has not changed.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Changes, Edit, Planner, Ready, marker::Marker, planner::Plan, stamp::next_version};
use crate::{
    Error, ErrorKind, Item, Result,
    expr::{Action, Change, Path, equal},
    item::{Encoded, Tape, check_size},
    plan::WriteAction,
};

/// Top-level attributes with their new values; `None` removes one.
type Writes = BTreeMap<String, Option<AttributeValue>>;

impl Planner {
    pub(super) fn informed_update(
        &self,
        operation: &Ready,
        key: &Item,
        changes: &Changes,
        live: Option<&Item>,
    ) -> Result<Plan> {
        let Some(stored) = live else { return self.first_version(operation, key, changes) };
        let (desc, edits) = (self.entity.desc, self.edits(changes)?);
        let old = self.fields_of(stored)?;
        let modified = changes
            .modify
            .as_ref()
            .map(|modify| modify(&self.layout.row(self.entity, Tape::of_item(stored).root())))
            .transpose()?;
        if let Some(modified) = modified.as_ref().filter(|_| desc.flattens) {
            // It refuses an entry that would overwrite an attribute of the table.
            self.layout.assemble(self.entity, modified.clone())?;
        }

        let mut writes = match modified.as_ref().or(changes.initial.as_ref().filter(|_| changes.saves)) {
            Some(whole) => self.differences(&old, whole, changes.saves),
            None => Writes::new(),
        };
        let mut fields = overwritten(old.attributes.clone(), &writes);
        for name in
            edits.iter().map(|edit| &*edit.action.path.attribute).filter(|name| !writes.contains_key(*name))
        {
            // What is stored may hold more than the struct knows, and the struct's default may stand for nothing.
            fields.extend(
                stored
                    .get(name)
                    .filter(|value| !value.is_null())
                    .map(|value| (name.to_owned(), value.clone())),
            );
        }
        self.apply(&edits, &mut fields, live)?;
        writes.extend(
            edits
                .iter()
                .map(|edit| &*edit.action.path.attribute)
                .map(|name| (name.to_owned(), fields.get(name).cloned())),
        );
        let new = self
            .fields_of(&fields)
            .map_err(|error| error.with_kind(ErrorKind::OutOfRange).within("after this update"))?;

        let changed: Vec<usize> = desc
            .fields
            .iter()
            .filter(|field| writes.contains_key(field.attribute))
            .map(|field| field.position)
            .collect();
        for field in changed.iter().map(|field| &desc.fields[*field]) {
            writes.extend(field.aliases.iter().map(|alias| ((*alias).to_owned(), None)));
            if field.key_only {
                self.layout.check_survives(self.entity, &new.inputs, field.position)?;
                writes.remove(field.attribute);
            }
        }
        let new_key = match modified {
            Some(_)
                if self.layout.primary_key(self.entity, &new.inputs)?
                    != self.layout.primary_key(self.entity, &old.inputs)? =>
            {
                Some(self.layout.primary_key(self.entity, &new.inputs)?)
            }
            _ => None,
        };
        let indexes =
            self.touched_indexes(changes.saves || new_key.is_some(), &|field| changed.contains(&field));
        for index in &indexes {
            let keys =
                self.layout.index_keys(self.entity, *index, &new.inputs, &|_| true)?.unwrap_or_default();
            for field in self.dropped_fields(*index, &keys) {
                if !field.aliases.iter().chain([&field.attribute]).any(|name| stored.contains_key(*name)) {
                    writes.insert(field.attribute.to_owned(), new.attributes.get(field.attribute).cloned());
                }
            }
            writes.extend(keys.into_iter().map(|(name, value)| (name.to_owned(), value)));
        }
        let version = desc.version_attribute().map(|attribute| {
            let next =
                next_version(stored.get(attribute).and_then(|version| version.as_n().ok()?.parse().ok()));
            writes.insert(attribute.to_owned(), Some(AttributeValue::N(next.to_string())));
            next
        });
        writes.retain(|name, _| !self.layout.table().has_key(name));
        let mut result = overwritten(stored.clone(), &writes);
        result.extend(new_key.clone().into_iter().flatten());
        check_size(&result)?;

        let touches_markers = new_key.is_some() || self.marker_fields().any(|field| changed.contains(&field));
        let claims = |key, fields| {
            if touches_markers {
                Marker::claims(self.layout, self.entity, key, fields)
            } else {
                Ok(Vec::new())
            }
        };
        let markers = Marker::changes(claims(key, &old)?, claims(new_key.as_ref().unwrap_or(key), &new)?);

        // A transaction returns no item, so the one worked out here must be exact.
        let relied_on: Vec<&str> = if modified.is_some() || !markers.is_empty() {
            let fields = (0..desc.fields.len()).flat_map(|field| self.homes(stored, field));
            fields
                .map(|name| name as &str)
                .chain(stored.keys().map(String::as_str))
                .filter(|name| !self.layout.table().has_key(name))
                .collect()
        } else {
            let read_first =
                edits.iter().filter(|edit| !edit.action.is_absolute() || !edit.action.path.steps.is_empty());
            let read_first = read_first.filter_map(|edit| edit.field).map(|field| field.position);
            let inputs = indexes
                .iter()
                .flat_map(|index| self.index_fields(*index))
                .chain(self.marker_fields().filter(|_| touches_markers));
            read_first.chain(inputs).chain(desc.version).flat_map(|field| self.homes(stored, field)).collect()
        };
        let guard = self.live().and(Self::unchanged(stored, relied_on)).and(operation.condition.clone());

        let (main, destination) = match &new_key {
            Some(new_key) => (
                self.request(key, WriteAction::Delete, guard)?,
                Some(self.request(new_key, WriteAction::Put(result.clone().into()), self.vacant())?),
            ),
            None => {
                let actions = writes.into_iter().map(|(name, value)| Action::assign(Path::to(name), value));
                (self.update_request(key, actions.collect(), guard)?, None)
            }
        };
        Ok(Plan { main, destination, markers, result: Some(result), version })
    }

    /// The create that an upsert or a save turns into where there is no item.
    fn first_version(&self, operation: &Ready, key: &Item, changes: &Changes) -> Result<Plan> {
        let mut encoded = changes
            .initial
            .clone()
            .ok_or_else(|| Error::new(ErrorKind::NotFound, "there is no such item"))?;
        if !changes.edits.is_empty() {
            self.apply(&changes.edits, &mut encoded.attributes, None)?;
            encoded = self.fields_of(&encoded.attributes)?;
        }
        let whole = self.whole(encoded, None)?;
        Ok(Plan { result: Some(Item::clone(&whole.item)), ..self.create(operation, key, &whole)? })
    }

    fn apply(&self, edits: &[Edit], fields: &mut Item, live: Option<&Item>) -> Result<()> {
        edits.iter().try_for_each(|edit| {
            let applied = if self.starts_from_hidden_default(edit, fields) {
                Err("is skipped at a default that is not zero or empty: change it with `set` or `modify`")
            } else {
                edit.action.apply(fields)
            };
            applied.map_err(|obstacle| {
                let name = edit.field.map_or("(flattened)", |field| field.name);
                self.rejection(ErrorKind::OutOfRange, &format!("field `{name}` {obstacle}"), live)
                    .with_field(name)
            })
        })
    }

    /// A field that `skip_serializing_if` leaves out counts as zero only if zero is what it leaves out.
    fn starts_from_hidden_default(&self, edit: &Edit, fields: &Item) -> bool {
        let Action { path, change } = &edit.action;
        if edit.optional || !path.steps.is_empty() || fields.contains_key(&*path.attribute) {
            return false;
        }
        let zero = match change {
            Change::Add { .. } => AttributeValue::N("0".to_owned()),
            Change::Append(_) => AttributeValue::L(Vec::new()),
            _ => return false,
        };
        let mut with_zero = fields.clone();
        with_zero.insert(path.attribute.to_string(), zero);
        self.fields_of(&with_zero).is_ok_and(|encoded| encoded.attributes.contains_key(&*path.attribute))
    }

    /// What turns `old` into `new`. A save sets every attribute anyway, and needs only the removals.
    fn differences(&self, old: &Encoded, new: &Encoded, removals_only: bool) -> Writes {
        let desc = self.entity.desc;
        let is_ours_to_set = |name: &str| {
            desc.version_attribute() == Some(name)
                || removals_only
                    && desc
                        .created
                        .is_some_and(|stamp| desc.fields[desc.inputs[stamp.input].field].attribute == name)
        };
        let removed = old
            .attributes
            .keys()
            .filter(|name| !new.attributes.contains_key(*name))
            .map(|name| (name.clone(), None));
        let differs = |(name, value): &(&String, &AttributeValue)| {
            !removals_only && !old.attributes.get(*name).is_some_and(|old| equal(old, value))
        };
        let set =
            new.attributes.iter().filter(differs).map(|(name, value)| (name.clone(), Some(value.clone())));
        removed.chain(set).filter(|(name, _)| !is_ours_to_set(name)).collect()
    }
}

fn overwritten(mut item: Item, writes: &Writes) -> Item {
    for (name, value) in writes {
        match value {
            Some(value) => item.insert(name.clone(), value.clone()),
            None => item.remove(name),
        };
    }
    item
}
