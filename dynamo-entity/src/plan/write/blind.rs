//! An update as one request, made without reading the item.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{
    Address, Changes, Edit, Planner, Ready,
    planner::{Plan, Planned},
    stamp::next_version,
};
use crate::{
    Error, Item, Result,
    expr::{Action, Change, Path, Test},
    item::{Encoded, MAX_ITEM_BYTES, value_size},
    key::Inputs,
    schema::{FieldDesc, InputRole, Part, Role},
};

impl Planner {
    /// The edits that `changes` stands for, in order.
    pub(super) fn edits(&self, changes: &Changes) -> Result<Vec<Edit>> {
        let saved = changes.initial.as_ref().filter(|_| changes.saves);
        let mut edits = saved.map_or(Ok(Vec::new()), |saved| self.saving_edits(saved))?;
        edits.extend(changes.edits.iter().cloned());
        if let Some(stamp) = self.entity.desc.updated {
            edits.push(Edit::assign(self.stamped(stamp)?));
        }
        Ok(edits)
    }

    fn saving_edits(&self, saved: &Encoded) -> Result<Vec<Edit>> {
        let desc = self.entity.desc;
        self.layout.assemble(self.entity, saved.clone())?;
        let unset_created = self.unset_created(saved);
        let stamped = [unset_created, desc.updated].map(|stamp| Some(desc.inputs[stamp?.input].field));
        let is_ours_to_set = |field: usize| stamped.contains(&Some(field)) || desc.version == Some(field);
        let mut edits = Vec::new();
        for field in desc
            .fields
            .iter()
            .filter(|field| !is_ours_to_set(field.position) && !self.layout.table().has_key(field.attribute))
        {
            let mut inputs = Inputs::default();
            for input in (0..desc.inputs.len()).filter(|input| desc.inputs[*input].field == field.position) {
                inputs.set(input, saved.inputs.value(input).cloned());
            }
            let action =
                Action::assign(Path::to(field.attribute), saved.attributes.get(field.attribute).cloned());
            edits.push(Edit { action, field: Some(*field), inputs, optional: true });
        }
        if let Some(stamp) = unset_created {
            let now = self.stamped(stamp)?;
            let action = now
                .value
                .map(Change::SetIfAbsent)
                .map(|change| Action { path: Path::to(now.field.attribute), change });
            edits.extend(action.map(|action| Edit { field: Some(now.field), ..Edit::of_attribute(action) }));
        }
        let flattened = saved
            .attributes
            .iter()
            .filter(|(name, _)| !matches!(self.entity.roles.get(name.as_str()), Some(Role::Field(_))));
        let labels = self.layout.labels(self.entity).map(|(name, value)| (name.to_owned(), value));
        let others = flattened.map(|(name, value)| (name.clone(), value.clone())).chain(labels);
        edits.extend(
            others.map(|(name, value)| Edit::of_attribute(Action::assign(Path::to(name), Some(value)))),
        );
        Ok(edits)
    }

    /// The indexes whose keys depend on a field that `is_changed`, or `all` of the entity's.
    pub(super) fn touched_indexes(&self, all: bool, is_changed: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let mut touched: Vec<usize> = (self.entity.paths[1..].iter())
            .filter(|path| all || self.index_fields(path.index).any(is_changed))
            .map(|path| path.index)
            .collect();
        touched.sort_unstable();
        touched.dedup();
        touched
    }

    pub(super) fn index_fields(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let entity = self.entity;
        let inputs = entity.paths_on(index).flat_map(|path| {
            path.desc.keys().flat_map(|key| key.inputs()).chain(path.desc.when.iter().copied())
        });
        inputs.map(|input| entity.desc.inputs[input].field)
    }

    /// The fields whose values may leave the keys of `index` when these become `keys`. An item that
    /// another program wrote may hold them nowhere else.
    pub(super) fn dropped_fields(
        &self,
        index: usize,
        keys: &[(&'static str, Option<AttributeValue>)],
    ) -> impl Iterator<Item = &'static FieldDesc> {
        let (entity, is_removed) = (self.entity, keys.iter().any(|(_, value)| value.is_none()));
        let is_shared = entity.paths_on(index).nth(1).is_some();
        let is_held = move |input| {
            entity.paths_on(index).flat_map(|path| path.templated()).any(|(_, key)| key.holds(input, false))
        };
        entity.desc.fields.iter().filter(move |field| {
            (if is_shared { !field.optional } else { is_removed })
                && !field.key_only
                && entity.desc.input_of(field.position).is_some_and(is_held)
                && !self.is_in_primary_key(field.position)
        })
    }

    pub(super) fn blind_update(&self, operation: &Ready, key: &Item, changes: &Changes) -> Result<Planned> {
        let (desc, edits) = (self.entity.desc, self.edits(changes)?);
        edits.iter().try_for_each(check_size)?;
        let is_changed =
            |field: usize| edits.iter().any(|edit| edit.field.is_some_and(|edited| edited.position == field));
        let clash = |(position, edit): (usize, &Edit)| {
            edits[..position].iter().any(|earlier| earlier.action.interferes_with(&edit.action))
        };
        let needs_item = changes.modify.is_some()
            || changes.saves && desc.flattens
            || self.marker_fields().any(is_changed)
            || edits.iter().any(|edit| edit.action.needs_item())
            || edits.iter().enumerate().any(clash);
        let (false, Address::Values(key_inputs)) = (needs_item, &operation.address) else {
            return Ok(Planned::Read);
        };

        let inputs = self.inputs_after(key_inputs, &edits);
        let at_hand = |part: &Part| {
            is_changed(desc.inputs[part.input].field)
                || self.is_in_primary_key(desc.inputs[part.input].field)
                || desc.primary().keys().flat_map(|key| key.parts()).any(|given| given.determines(part))
        };
        let mut actions = Vec::with_capacity(edits.len() + 2);
        let mut guard = self.live().and(self.at_version(operation.version));
        for index in self.touched_indexes(changes.saves, &is_changed) {
            let Some(keys) = self.layout.index_keys(self.entity, index, &inputs, &at_hand)? else {
                return Ok(Planned::Read);
            };
            let dropped = self.dropped_fields(index, &keys).filter(|field| !is_changed(field.position));
            let are_stored =
                dropped.fold(Test::TRUE, |test, field| test.and(Test::Exists(Path::to(field.attribute))));
            if let Some((name, _)) = keys.first() {
                guard = guard.and(are_stored.or(Test::absent(Path::to(*name))));
            }
            actions.extend(keys.into_iter().map(|(name, value)| Action::assign(Path::to(name), value)));
        }

        for edit in edits {
            if let Some(field) = edit.field.filter(|field| field.key_only) {
                if !edit.action.is_absolute() {
                    return Ok(Planned::Read);
                }
                self.layout.check_survives(self.entity, &inputs, field.position)?;
                continue;
            }
            let aliases = edit.field.map_or(&[][..], |field| field.aliases);
            guard = aliases.iter().fold(guard, |guard, alias| guard.and(Test::absent(Path::to(*alias))));
            guard = guard.and(edit.action.precondition(edit.optional));
            actions.push(edit.action);
        }
        let mut version = None;
        if let Some(attribute) = desc.version_attribute() {
            version = operation.version.map(|loaded| next_version(Some(loaded)));
            let change = version.map_or_else(
                || Change::Bump { from: next_version(None) },
                |next| Change::Set(AttributeValue::N(next.to_string())),
            );
            actions.push(Action { path: Path::to(attribute), change });
        }
        if actions.is_empty() {
            return Ok(Planned::Read);
        }
        let repeatable = operation.is_unconditional() && actions.iter().all(Action::is_repeatable);
        let mut main = self.update_request(key, actions, guard.and(operation.condition.clone()))?;
        main.repeatable = repeatable;
        Ok(Plan { version, ..Plan::of(main) }.into())
    }

    /// Whether the primary key gives the whole value of `field`.
    fn is_in_primary_key(&self, field: usize) -> bool {
        let desc = self.entity.desc;
        desc.input_of(field).is_some_and(|input| desc.primary().holds(input, true))
            || desc
                .primary()
                .keys()
                .filter_map(|key| key.own_input())
                .any(|input| desc.inputs[input].field == field)
    }

    /// What the primary key and the edits alone say of the inputs.
    fn inputs_after(&self, key_inputs: &Inputs, edits: &[Edit]) -> Inputs {
        let (desc, mut inputs) = (self.entity.desc, key_inputs.clone());
        for (position, input) in desc.inputs.iter().enumerate() {
            // A loaded entity gives every input, but only those of its key are sure to be current.
            let is_in_key = matches!(input.role, InputRole::Field(_) | InputRole::Nested)
                && desc.primary().holds(position, false);
            if !is_in_key && !self.is_in_primary_key(input.field) {
                inputs.forget(position);
            }
        }
        edits.iter().for_each(|edit| inputs.overlay(&edit.inputs));
        inputs
    }
}

fn check_size(edit: &Edit) -> Result<()> {
    let size = match &edit.action.change {
        Change::Set(value) | Change::SetIfAbsent(value) | Change::Insert(value) => value_size(value),
        Change::Append(elements) => elements.iter().map(value_size).sum(),
        _ => 0,
    };
    if size <= MAX_ITEM_BYTES {
        return Ok(());
    }
    let name = edit.field.map_or("(flattened)", |field| field.name);
    Err(Error::invalid_field(
        name,
        format_args!("is {size} bytes, over DynamoDB's limit of 400 KB for an item"),
    ))
}
