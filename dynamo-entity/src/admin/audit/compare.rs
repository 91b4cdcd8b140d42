//! One stored item against what the schema would write for it. No I/O.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::AttributeValue;
use time::UtcDateTime;

use super::finding::{Fault, Finding, FindingKind as Kind, StoredText};
use crate::{
    ErrorKind, Item, Result,
    expr::{Test, equal},
    item::{Encoded, Tape, Value, check_size},
    key::{Strictness, fits},
    plan::write::{Marker, Planner},
    schema::{EntityLayout, FieldDesc, Form, Layout, Role, UniqueDesc},
};

/// Top-level attributes with their new values; `None` removes one.
pub(crate) type Writes = BTreeMap<&'static str, Option<AttributeValue>>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Entity,
    Marker,
    Expired,
    Unknown,
}

/// All that one item tells by itself.
pub(crate) struct Comparison {
    pub layout: &'static Layout,
    pub now: UtcDateTime,
    pub stored: Item,
    pub class: Class,
    /// For a marker, the first entity that declares it.
    pub entity: Option<&'static EntityLayout>,
    /// `None` unless it is a live entity that decodes.
    pub fields: Option<Encoded>,
    /// The markers that it must have. `None` where that cannot be told.
    pub claims: Option<Vec<Marker>>,
    pub faults: Vec<Fault>,
    /// What mends those of its `faults` that can be mended.
    pub writes: Writes,
}

impl Comparison {
    pub fn of_item(layout: &'static Layout, now: UtcDateTime, stored: &Item) -> Self {
        Self::of(layout, now, Tape::of_item(stored).root())
    }

    pub fn of(layout: &'static Layout, now: UtcDateTime, item: Value<'_>) -> Self {
        let seconds = now.unix_timestamp();
        let marked = layout.marker(item).map(|(entity, _)| entity);
        let (class, entity) = match marked.map_or_else(|| layout.identify(item, 0), |_| None) {
            Some(entity) if layout.hides(entity, item, Some(seconds)) => (Class::Expired, Some(entity)),
            Some(entity) => (Class::Entity, Some(entity)),
            None if layout.has_expired(item, seconds) => (Class::Expired, None),
            None if marked.is_some() => (Class::Marker, marked),
            None => (Class::Unknown, None),
        };
        let mut this = Self {
            layout,
            now,
            stored: item.to_item(),
            class,
            entity,
            fields: None,
            claims: None,
            faults: Vec::new(),
            writes: Writes::new(),
        };
        match (class, entity) {
            (Class::Entity, Some(entity)) => match (entity.desc.reencode)(&layout.row(entity, item)) {
                Ok(fields) => {
                    if let Err(error) = this.compare(entity, &fields) {
                        this.writes.clear();
                        this.faults = vec![Fault::because(Kind::Unwritable, error)];
                    }
                    this.fields = Some(fields);
                }
                Err(error) if error.kind() == ErrorKind::Decode => {
                    this.faults.push(Fault::because(Kind::Undecodable, error));
                }
                Err(error) => this.faults.push(Fault::because(Kind::Unwritable, error)),
            },
            (Class::Unknown, _) => this.faults.push(this.unknown(item)),
            _ => {}
        }
        this
    }

    fn unknown(&self, item: Value<'_>) -> Fault {
        match self.layout.schema.type_attribute.zip(self.layout.type_of(item)) {
            Some((name, _)) => Fault::because(Kind::UnknownType, "no entity or marker of the schema fits it")
                .at(name, self.stored.get(name), None),
            None => {
                Fault::because(Kind::UnknownType, "it has no Type, and its keys fit no entity's templates")
            }
        }
    }

    fn compare(&mut self, entity: &'static EntityLayout, fields: &Encoded) -> Result<()> {
        let layout = self.layout;
        self.claims = Some(Marker::claims(layout, entity, &self.stored, fields)?);
        for (name, expected) in &layout.primary_key(entity, &fields.inputs)? {
            if !same(self.stored.get(name), Some(expected)) {
                let fault = Fault::new(Kind::WrongPrimaryKey).at(name, self.stored.get(name), Some(expected));
                fault.add_to(&mut self.faults);
            }
        }
        if !self.faults.is_empty() {
            return Ok(());
        }
        let expected = layout.assemble(entity, fields.clone())?;
        let reserved = entity.roles.iter().filter(|(_, role)| matches!(role, Role::Reserved));
        for name in reserved.map(|(name, _)| *name).chain(self.own_index_keys(entity, &expected)) {
            if !same(self.stored.get(name), expected.get(name)) {
                self.writes.insert(name, expected.get(name).cloned());
            }
        }
        if self.writes.is_empty() {
            return Ok(());
        }
        for (name, expected) in &self.writes {
            let stored = self.stored.get(*name);
            let kind = match stored {
                _ if layout.schema.type_attribute == Some(name) => Kind::MissingType,
                _ if entity.desc.constants.iter().any(|(constant, _)| constant == name) => {
                    Kind::WrongConstant
                }
                None => Kind::MissingIndexKey,
                Some(_) => Kind::StaleIndexKey,
            };
            Fault::new(kind).at(name, stored, expected.as_ref()).add_to(&mut self.faults);
        }
        if let Some(fault) = self.keep_fields(entity, fields)? {
            self.writes.clear();
            self.faults = vec![fault];
        }
        Ok(())
    }

    /// Fields that are index keys themselves, and that a default, an alias or another key stands in
    /// for. A stored one is the user's data, and stays, unless it is an instant that would sort wrongly.
    fn own_index_keys(&self, entity: &'static EntityLayout, expected: &Item) -> Vec<&'static str> {
        let entries = entity.paths[1..].iter().map(|path| &path.keys);
        let entered = entries.filter(|keys| keys.iter().all(|(key, _)| expected.contains_key(key.name)));
        let inputs = entered.flatten().filter_map(|(_, key)| key.own_input());
        let fields = inputs.map(|input| &entity.desc.fields[entity.desc.inputs[input].field]);
        fields
            .filter(|field| !self.stored.contains_key(field.attribute) || field.form == Form::Instant)
            .map(|field| field.attribute)
            .filter(|name| !self.layout.table().has_key(name))
            .collect()
    }

    /// Widens the writes so that the item reads afterwards as it does now, or says why it cannot.
    fn keep_fields(&mut self, entity: &'static EntityLayout, fields: &Encoded) -> Result<Option<Fault>> {
        let desc = entity.desc;
        for field in desc.fields {
            if self.writes.get(field.attribute).is_some_and(Option::is_some) {
                self.writes.extend(field.aliases.iter().map(|alias| (*alias, None)));
            }
        }
        let reread = (desc.reencode)(&self.layout.row(entity, Tape::of_item(&self.repaired()).root()))?;
        for field in desc.fields.iter().filter(|field| desc.input_of(field.position).is_some()) {
            let value = fields.attributes.get(field.attribute);
            let changes = !same(value, reread.attributes.get(field.attribute));
            if changes && !field.key_only {
                // It was read from an index key, as only an item with no Type is.
                self.writes.insert(field.attribute, value.cloned());
            } else if let Some(home) = self.endangered_home(entity, field, changes, value.is_none()) {
                let cause =
                    format_args!("it may hold the only copy of `{}`, which would be lost", field.name);
                return Ok(Some(Fault::because(Kind::IrreplaceableKey, cause).at(
                    home,
                    self.stored.get(home),
                    None,
                )));
            }
        }
        check_size(&self.repaired()).map(|()| None)
    }

    /// An index key that the writes would replace, though `field` would change by it, or has no
    /// value perhaps only because that key was written from an older template.
    fn endangered_home(
        &self,
        entity: &'static EntityLayout,
        field: &FieldDesc,
        changes: bool,
        is_none: bool,
    ) -> Option<&'static str> {
        let (layout, desc) = (self.layout, entity.desc);
        let homes: Vec<_> = self.planner(entity).homes(&self.stored, field.position).collect();
        let is_in_primary_key =
            desc.input_of(field.position).is_some_and(|input| desc.primary().holds(input, false));
        let is_lacking =
            is_none || !is_in_primary_key && homes.iter().all(|home| !self.stored.contains_key(*home));
        let is_untyped = layout.schema.type_attribute.is_none_or(|name| self.writes.contains_key(name));
        let is_unreadable = |name: &str| {
            let mut templates = entity.paths.iter().flat_map(|path| path.templated());
            self.stored.get(name).and_then(|value| value.as_s().ok()).is_some_and(|text| {
                !templates.any(|(attribute, key)| {
                    attribute.name == name && fits(key, text, layout.schema.raw, Strictness::Exact)
                })
            })
        };
        let replaced = self.writes.keys().copied();
        replaced.filter(|name| layout.indexes.iter().any(|index| index.has_key(name))).find(|name| {
            // A key-only field may have lived in any index.
            let may_hold_it = field.key_only || is_untyped && homes.contains(name);
            changes && homes.contains(name) || is_lacking && may_hold_it && is_unreadable(name)
        })
    }

    fn repaired(&self) -> Item {
        let mut item = self.stored.clone();
        for (name, value) in &self.writes {
            match value {
                Some(value) => item.insert((*name).to_owned(), value.clone()),
                None => item.remove(*name),
            };
        }
        item
    }

    pub fn planner(&self, entity: &'static EntityLayout) -> Planner {
        Planner { layout: self.layout, entity, now: self.now }
    }

    pub fn key(&self) -> Item {
        self.layout.table().key_of(&self.stored)
    }

    /// It is still there, and all that this comparison went by is as it was.
    pub fn still_holds(&self) -> Test {
        let layout = self.layout;
        let mut names: Vec<&str> = self.writes.keys().copied().collect();
        names.extend(layout.schema.type_attribute.into_iter().chain(layout.expiry_attribute));
        match self.entity.filter(|_| self.class == Class::Entity) {
            Some(entity) => {
                let inputs = entity.desc.inputs.iter();
                names.extend(inputs.flat_map(|input| self.planner(entity).homes(&self.stored, input.field)));
            }
            None => names.extend(UniqueDesc::OWNER_ATTRIBUTES),
        }
        names.retain(|name| !layout.table().has_key(name));
        Test::ItemExists.and(Planner::unchanged(&self.stored, names))
    }

    pub fn finding(&self, fault: Fault) -> Finding {
        let key = StoredText::key_of(self.layout, &self.stored);
        fault.into_finding(self.entity.map(|entity| entity.desc.name), key)
    }
}

pub(crate) fn same(left: Option<&AttributeValue>, right: Option<&AttributeValue>) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => equal(left, right),
        (left, right) => left.is_none() && right.is_none(),
    }
}
