//! Which items a read wants, and which of their attributes it must ask for.

use std::sync::Arc;

use aws_sdk_dynamodb::types::AttributeValue;

use crate::{
    Error, Result,
    expr::{Placeholders, Test},
    item::{Reply, Row, Value},
    schema::{EntityLayout, IndexLayout, KeyAttribute, Layout, Projected, ProjectedField},
};

/// What the caller will look at.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Needs {
    Whole,
    Fields(&'static [ProjectedField]),
}

impl Needs {
    /// Only that the item is there, and its key.
    pub const NOTHING: Self = Self::Fields(&[]);

    pub fn of(projection: Option<&'static [ProjectedField]>) -> Self {
        projection.map_or(Self::Whole, Self::Fields)
    }
}

/// A wanted item in a reply, not yet decoded.
#[derive(Clone)]
pub(crate) struct Hit {
    pub reply: Arc<Reply>,
    pub item: u32,
    pub entity: &'static EntityLayout,
}

impl Hit {
    pub fn value(&self) -> Value<'_> {
        self.reply.tape.at(self.item)
    }

    pub fn values(&self, attributes: &[KeyAttribute]) -> Vec<AttributeValue> {
        attributes
            .iter()
            .filter_map(|attribute| self.value().get(attribute.name))
            .map(Value::to_attribute)
            .collect()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct View {
    pub layout: &'static Layout,
    /// A position in the layout's `indexes`.
    pub index: usize,
    pub wanted: Vec<&'static EntityLayout>,
    /// Epoch seconds; `None` shows expired items too.
    pub now: Option<i64>,
    /// The index lacks something, so that each item is then read from the table.
    pub fetches: bool,
    /// `None` asks for every attribute.
    attributes: Option<Vec<&'static str>>,
}

impl View {
    pub fn new(
        layout: &'static Layout,
        index: usize,
        wanted: Vec<&'static EntityLayout>,
        needs: Needs,
        now: Option<i64>,
    ) -> Self {
        let mut view = Self { layout, index, wanted, now, fetches: false, attributes: None };
        match needs {
            _ if view.index_layout().projected != Projected::All => {
                view.fetches = !view.wanted.iter().all(|entity| view.suffices(entity, needs))
            }
            Needs::Fields(fields) => view.attributes = Some(view.attributes_for(fields)),
            Needs::Whole => {}
        }
        view
    }

    pub fn index_layout(&self) -> &'static IndexLayout {
        &self.layout.indexes[self.index]
    }

    fn suffices(&self, entity: &EntityLayout, needs: Needs) -> bool {
        let (layout, desc) = (self.layout, entity.desc);
        let has = |attribute: Option<&str>| {
            attribute.is_none_or(|attribute| layout.projects(self.index_layout(), attribute))
        };
        let yields = |field| {
            let mut paths = entity.paths_on(self.index).peekable();
            paths.peek().is_some() && paths.all(|path| layout.schema.yields(desc, path.desc, field))
        };
        let has_fields = match needs {
            Needs::Whole => !desc.flattens && (0..desc.fields.len()).all(yields),
            Needs::Fields(fields) => fields.iter().all(|projected| yields(projected.field)),
        };
        has_fields
            && has(self.now.and(desc.expiry_attribute()))
            && has(layout.schema.type_attribute.filter(|_| desc.shares_key))
    }

    fn attributes_for(&self, fields: &[ProjectedField]) -> Vec<&'static str> {
        let layout = self.layout;
        let keys = layout.table().keys().chain(self.index_layout().keys()).map(|key| key.name);
        let mut attributes: Vec<&str> = keys.chain(layout.schema.type_attribute).collect();
        for entity in &self.wanted {
            attributes.extend(entity.desc.expiry_attribute());
            for field in fields.iter().map(|projected| &entity.desc.fields[projected.field]) {
                attributes.extend(field.aliases.iter().chain([&field.attribute]));
                let holders = entity.paths.iter().flat_map(|path| &path.keys);
                let input = entity.desc.input_of(field.position);
                attributes.extend(
                    holders
                        .filter(|(_, key)| input.is_some_and(|input| key.holds(input, false)))
                        .map(|(key, _)| key.name),
                );
            }
        }
        attributes.sort_unstable();
        attributes.dedup();
        attributes
    }

    pub fn projection(&self, placeholders: &mut Placeholders) -> Option<String> {
        self.attributes.as_ref().map(|attributes| placeholders.projection(attributes))
    }

    /// The key attributes that place an item in the index, beyond those in `known`.
    pub fn position_attributes(&self, known: &[KeyAttribute]) -> Vec<KeyAttribute> {
        let mut attributes: Vec<KeyAttribute> = Vec::new();
        for key in self.index_layout().keys().chain(self.layout.table().keys()) {
            if !known.iter().chain(&attributes).any(|listed| listed.name == key.name) {
                attributes.push(*key);
            }
        }
        attributes
    }

    /// DynamoDB would take an attribute that the index lacks as absent, and answer wrongly.
    pub fn check_filter(&self, filter: &Test) -> Result<()> {
        match filter.find_attribute(&|attribute| !self.layout.projects(self.index_layout(), attribute)) {
            Some(attribute) => {
                Err(Error::invalid_field(attribute, "cannot be filtered on, as this index does not hold it"))
            }
            None => Ok(()),
        }
    }

    /// The entity of `item`, if it is wanted and has not expired.
    pub fn admit(&self, item: Value<'_>) -> Option<&'static EntityLayout> {
        let entity = match (self.layout.type_of(item).and_then(Value::as_text), &self.wanted[..]) {
            (Some(tagged), [only]) => Some(*only).filter(|only| only.desc.type_name == tagged),
            _ => self
                .layout
                .identify(item, self.index)
                .filter(|entity| self.wanted.iter().any(|wanted| wanted.position == entity.position)),
        };
        entity.filter(|entity| !self.layout.hides(entity, item, self.now))
    }

    /// Whether an index's item is worth fetching from the table.
    pub fn may_admit(&self, item: Value<'_>) -> bool {
        self.admit(item).is_some()
            || self.layout.type_of(item).is_none() && self.wanted.iter().any(|entity| entity.desc.shares_key)
    }

    /// An index lags behind its table, so an item fetched from there may no longer pass the filter.
    pub fn refilter(&self, filter: &Test, hits: &mut Vec<Hit>) {
        if self.fetches && *filter != Test::TRUE {
            hits.retain(|hit| filter.is_true_of(Some(&hit.value().to_item())));
        }
    }

    /// What `explain` says after the requests that a read begins with.
    pub fn explained(&self, mut lines: Vec<String>) -> Vec<String> {
        lines.extend(
            (self.fetches && !lines.is_empty()).then(|| "BatchGetItem of the items found".to_owned()),
        );
        lines
    }

    pub fn hits(&self, reply: &Arc<Reply>) -> Vec<Hit> {
        let mut hits = Vec::with_capacity(reply.items.len());
        hits.extend(reply.items.iter().filter_map(|&item| {
            Some(Hit { entity: self.admit(reply.tape.at(item))?, reply: reply.clone(), item })
        }));
        hits
    }

    pub fn row<'a>(&self, hit: &'a Hit) -> Row<'a> {
        let partial = !self.fetches && self.index_layout().projected != Projected::All;
        Row { partial, ..self.layout.row(hit.entity, hit.value()) }
    }
}
