//! A schema's entities and access patterns, for people to read.

mod markdown;

use serde::Serialize;

use crate::{
    KeyKind, Schema,
    schema::{EntityDesc, EntityLayout, Form, KeyDesc, Layout, PathDesc, PathLayout, Piece, Side},
};

/// A schema's design. `Display` gives it as Markdown.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The schema enum's name.
    pub schema: &'static str,
    /// The entity chart: each entity's keys in the table, then in each index.
    pub chart: Vec<ChartRow>,
    /// Every read that needs no scan.
    pub patterns: Vec<AccessPattern>,
    /// Partition keys with so few values that they can run hot.
    pub hot_keys: Vec<HotKey>,
}

/// One entity's keys in the table or in one index.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChartRow {
    /// The struct's name.
    pub entity: &'static str,
    /// Its stored Type.
    #[serde(rename = "type")]
    pub type_name: &'static str,
    /// `None` for the table.
    pub index: Option<&'static str>,
    /// Each partition-key attribute with its template.
    pub partition: Vec<(&'static str, String)>,
    /// Each sort-key attribute with its template.
    pub sort: Vec<(&'static str, String)>,
    /// One if it is not sharded.
    pub shards: u32,
    /// What must hold for an item to be in the index.
    pub only_if: Vec<String>,
}

/// One way to read.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AccessPattern {
    /// The function that starts it, such as `Order::by_status(status)`.
    pub call: String,
    /// The entities that it returns.
    pub returns: Vec<&'static str>,
    /// The requests that it takes, such as `Query × 10`.
    pub requests: String,
    /// `None` for the table.
    pub index: Option<&'static str>,
    /// Its key condition, before any range narrows it.
    pub key_condition: String,
}

/// A partition key that all the writes of a moment can share.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HotKey {
    /// The struct's name.
    pub entity: &'static str,
    /// `None` for the table.
    pub index: Option<&'static str>,
    /// The partition key's template.
    pub template: String,
    /// Why it can run hot.
    pub reason: &'static str,
}

/// The entity chart and the access patterns of `S`, and the partition keys that can run hot.
pub fn describe<S: Schema>() -> Description {
    let layout = S::layout();
    let paths = || {
        (0..layout.indexes.len()).flat_map(|index| {
            layout
                .entities
                .iter()
                .flat_map(move |entity| entity.paths_on(index).map(move |path| (entity.desc, path)))
        })
    };
    Description {
        schema: layout.schema.name,
        chart: paths().map(|(entity, path)| chart_row(entity, path)).collect(),
        patterns: layout.entities.iter().flat_map(|entity| patterns(layout, entity)).collect(),
        hot_keys: paths().filter_map(|(entity, path)| hot_key(entity, path.desc)).collect(),
    }
}

/// The `when`s of `path`, in a fixed order.
pub(super) fn conditions(entity: &EntityDesc, path: &PathDesc) -> Vec<String> {
    let pairs = path.when.iter().zip(path.when_values);
    let mut conditions: Vec<_> =
        pairs.map(|(input, value)| format!("{} = {value}", entity.inputs[*input].name)).collect();
    conditions.sort();
    conditions
}

fn chart_row(entity: &'static EntityDesc, path: &PathLayout) -> ChartRow {
    let side = |side| {
        let keys = path.keys.iter().filter(|(attribute, _)| attribute.side == side);
        keys.map(|(attribute, key)| (attribute.name, template(entity, key))).collect()
    };
    let optional =
        inputs(path.desc.keys()).into_iter().map(|input| entity.inputs[input]).filter(|input| input.optional);
    ChartRow {
        entity: entity.name,
        type_name: entity.type_name,
        index: path.desc.index,
        partition: side(Side::Partition),
        sort: side(Side::Sort),
        shards: path.desc.shards,
        only_if: optional
            .map(|input| format!("{} is set", input.name))
            .chain(conditions(entity, path.desc))
            .collect(),
    }
}

fn template(entity: &EntityDesc, key: &KeyDesc) -> String {
    key.own_input().map_or_else(|| key.source.to_owned(), |input| format!("<{}>", entity.inputs[input].name))
}

/// The inputs of `keys`, each once.
fn inputs<'a>(keys: impl IntoIterator<Item = &'a KeyDesc>) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    keys.into_iter().flat_map(KeyDesc::inputs).filter(|input| seen.insert(*input)).collect()
}

fn patterns(layout: &Layout, entity: &EntityLayout) -> Vec<AccessPattern> {
    let desc = entity.desc;
    let pattern = |name: &str, inputs: Vec<usize>, requests: String, index, tests: Vec<String>| {
        let arguments: Vec<_> = inputs.into_iter().map(|input| desc.inputs[input].name).collect();
        let call = format!("{}::{name}({})", desc.name, arguments.join(", "));
        AccessPattern { call, returns: vec![desc.name], requests, index, key_condition: tests.join(" AND ") }
    };
    let equalities = |path: &PathLayout, count| -> Vec<String> {
        path.keys
            .iter()
            .take(count)
            .map(|(attribute, key)| format!("{} = \"{}\"", attribute.name, template(desc, key)))
            .collect()
    };
    let query = |name, path: &PathLayout, sort_test: Option<String>| {
        let requests =
            if path.desc.shards > 1 { format!("Query × {}", path.desc.shards) } else { "Query".to_owned() };
        let mut tests = equalities(path, path.desc.partition.len());
        tests.extend(sort_test);
        pattern(name, inputs(path.desc.partition), requests, path.desc.index, tests)
    };
    let primary = entity.primary();
    let mut patterns =
        vec![pattern("key", inputs(primary.desc.keys()), "GetItem".to_owned(), None, equalities(primary, 2))];
    // A query of the table that can only find the one item adds nothing to its get.
    let finds_more = inputs(primary.desc.keys()).len() > inputs(primary.desc.partition).len();
    patterns.extend(
        entity
            .paths
            .iter()
            .skip((!finds_more).into())
            .map(|path| query(path.desc.name, path, sort_test(path))),
    );
    for collection in desc.collections {
        let Some(path) = entity.paths.iter().find(|path| path.desc.index == collection.index) else {
            continue;
        };
        let mut pattern = query(collection.name, path, None);
        pattern.returns.extend(
            collection.members.iter().map(|(_, member)| *member).filter(|member| *member != desc.name),
        );
        patterns.push(pattern);
    }
    for unique in desc.uniques.iter().filter(|unique| unique.owned) {
        let keys = layout.table().keys().zip([unique.key.source, unique.sort]);
        let tests = keys.map(|(attribute, value)| format!("{} = \"{value}\"", attribute.name)).collect();
        patterns.push(pattern(unique.name, inputs([&unique.key]), "GetItem × 2".to_owned(), None, tests));
    }
    patterns
}

/// The part of the first sort key that the partition's arguments settle.
fn sort_test(path: &PathLayout) -> Option<String> {
    let (attribute, key) = path.keys.get(path.desc.partition.len())?;
    let settled = key.pieces.iter().map_while(|piece| match piece {
        Piece::Literal(text) => Some((*text).to_owned()),
        Piece::Part(part) if part.bound => Some(format!("<{}>", part.name)),
        _ => None,
    });
    match Vec::from_iter(settled) {
        prefix if prefix.is_empty() => None,
        whole if whole.len() == key.pieces.len() => Some(format!("{} = \"{}\"", attribute.name, key.source)),
        prefix => Some(format!("begins_with({}, \"{}\")", attribute.name, prefix.concat())),
    }
}

fn hot_key(entity: &'static EntityDesc, path: &PathDesc) -> Option<HotKey> {
    // A local index has the table's partitions.
    if path.local
        || path.partition.iter().flat_map(|key| key.pieces).any(|piece| matches!(piece, Piece::Shard))
    {
        return None;
    }
    let (mut has_label, mut has_time) = (false, false);
    for key in path.partition {
        for part in key.parts() {
            match part.kind {
                KeyKind::Label(_) => has_label = true,
                KeyKind::Date | KeyKind::Instant | KeyKind::CivilInstant => has_time = true,
                _ => return None,
            }
        }
        match key.own_input().map(|input| entity.fields[entity.inputs[input].field].form) {
            Some(Form::Date | Form::Instant) => has_time = true,
            Some(_) => return None,
            None => {}
        }
    }
    let reason = match (has_label, has_time) {
        (false, false) => "it is constant",
        (true, false) => "it varies only by an enum or a bool",
        (false, true) => "it varies only by time",
        (true, true) => "it varies only by time and an enum or a bool",
    };
    let templates: Vec<_> = path.partition.iter().map(|key| template(entity, key)).collect();
    Some(HotKey { entity: entity.name, index: path.index, template: templates.join(", "), reason })
}
