//! An audit as one HTML page. The template engine escapes every value.

use minijinja::{Environment, Value, context, value::Serde};
use serde::Serialize;

use super::{AuditReport, EntityStats, sizes::bucket_of};
use crate::{
    Error, Result,
    schema::{Attribute, EntityLayout, IndexLayout, KeyDesc, Layout, PathLayout, Piece},
};

const SMALLEST_BAR: usize = 40;
const WIDEST_STEP: usize = 8192;

impl AuditReport {
    /// One self-contained page with the model, the faults, sample partitions and size histograms.
    /// It has no script and loads nothing. It shows keys of items, but no other attributes.
    pub fn to_html(&self) -> Result<String> {
        let layout = (self.layout)();
        let indexes: Vec<_> = (0..layout.indexes.len()).map(|index| self.lane(layout, index)).collect();
        let largest = self.entities.iter().map(|entity| entity.bytes.max).fold(0, usize::max);
        let charts: Vec<_> = self.entities.iter().map(|entity| Chart::of(entity, largest)).collect();
        let kinds: Vec<_> = self
            .findings
            .iter()
            .map(|finding| (finding.kind.to_string(), finding.kind.is_repairable()))
            .collect();
        let names: Vec<_> = self.entities.iter().map(|entity| entity.name).collect();

        let mut engine = Environment::new();
        engine.add_filter("count", grouped);
        engine.add_filter("bytes", size_text);
        engine.add_filter("colour", move |name: &str| colour(names.iter().position(|other| *other == name)));
        let values = context! {
            report => Value::from(Serde(self)),
            schema => layout.schema.name,
            indexes => Value::from(Serde(&indexes)),
            charts => Value::from(Serde(&charts)),
            kinds => Value::from(Serde(&kinds)),
            style => Value::from_safe_string(include_str!("page.css").to_owned()),
        };
        // The name's ending turns escaping on.
        engine.render_named_str("page.html", include_str!("page.html"), values).map_err(|cause| {
            Error::invalid(format_args!("the audit's page cannot be drawn: {}", cause.kind()))
                .with_source(cause)
        })
    }

    fn lane(&self, layout: &'static Layout, position: usize) -> Lane {
        let index: &IndexLayout = &layout.indexes[position];
        let mut groups: Vec<Group> = Vec::new();
        for entity in &layout.entities {
            for path in entity.paths_on(position) {
                let (partition, member) = (key_text(entity, path, true), self.member(entity, path));
                match groups.iter_mut().find(|group| is_alike(&group.partition, &partition)) {
                    Some(group) => group.members.push(member),
                    None => groups.push(Group { partition, shards: path.desc.shards, members: vec![member] }),
                }
            }
        }
        let held = |entity: &EntityStats| {
            index.name.map_or(Some(entity.items), |name| entity.indexed.get(name).copied())
        };
        Lane {
            name: index.name,
            attributes: index.keys().map(|key| key.name).collect(),
            items: self.entities.iter().filter_map(held).sum(),
            groups,
        }
    }

    fn member(&self, entity: &EntityLayout, path: &PathLayout) -> Member {
        let pattern = path.desc.index.map(|_| path.desc.name);
        Member { entity: entity.desc.name, pattern, sort: key_text(entity, path, false) }
    }
}

/// The table or one index, as drawn.
#[derive(Serialize)]
struct Lane {
    name: Option<&'static str>,
    attributes: Vec<&'static str>,
    items: u64,
    groups: Vec<Group>,
}

/// The entities that share partitions.
#[derive(Serialize)]
struct Group {
    partition: KeyText,
    shards: u32,
    members: Vec<Member>,
}

#[derive(Serialize)]
struct Member {
    entity: &'static str,
    pattern: Option<&'static str>,
    sort: KeyText,
}

/// Each piece of a key, with whether it is a field's name.
type KeyText = Vec<(&'static str, bool)>;

fn key_text(entity: &EntityLayout, path: &PathLayout, of_partition: bool) -> KeyText {
    let pieces = |key: &KeyDesc| -> KeyText {
        let piece = |piece: &Piece| match piece {
            Piece::Literal(text) => (*text, false),
            Piece::Part(part) => (part.name, true),
            Piece::Shard => ("shard", true),
        };
        match key.attribute {
            Attribute::Own { input, .. } => vec![(entity.desc.inputs[input].name, true)],
            _ => key.pieces.iter().map(piece).collect(),
        }
    };
    let keys = if of_partition { path.desc.partition } else { path.desc.sort };
    keys.iter().map(pieces).collect::<Vec<_>>().join(&(", ", false))
}

/// Entities name the same value differently, so only literals tell partitions apart.
fn is_alike(left: &KeyText, right: &KeyText) -> bool {
    left.len() == right.len()
        && left.iter().zip(right).all(|(left, right)| left == right || left.1 && right.1)
}

/// A histogram on an axis that all entities share.
#[derive(Serialize)]
struct Chart {
    bars: Vec<Bar>,
    tallest: u64,
    over_write_step: u64,
    over_read_step: u64,
}

#[derive(Serialize)]
struct Bar {
    up_to: usize,
    items: u64,
    is_labelled: bool,
    /// The kind of unit of which one more is due beyond this bar.
    step: Option<&'static str>,
}

impl Chart {
    fn of(entity: &EntityStats, largest: usize) -> Self {
        let count = |above: usize, up_to: usize| {
            let buckets =
                entity.histogram.iter().filter(|bucket| above < bucket.up_to && bucket.up_to <= up_to);
            buckets.map(|bucket| bucket.items).sum()
        };
        let (mut bars, mut above, mut up_to) = (Vec::new(), 0, SMALLEST_BAR);
        while above <= largest.max(WIDEST_STEP) {
            let step = [(4096, "read"), (1024, "write")].into_iter().find(|(step, _)| up_to % step == 0);
            bars.push(Bar {
                up_to,
                items: count(above, up_to),
                is_labelled: up_to.is_power_of_two() && up_to.ilog2() % 2 == 0,
                step: step.filter(|_| up_to <= WIDEST_STEP).map(|(_, kind)| kind),
            });
            (above, up_to) = (up_to, bucket_of(up_to + 1));
        }
        Self {
            tallest: bars.iter().map(|bar| bar.items).fold(1, u64::max),
            bars,
            over_write_step: count(1024, usize::MAX),
            over_read_step: count(4096, usize::MAX),
        }
    }
}

/// Steps of the golden ratio keep any number of hues apart. Red is left for faults, and grey for what is no entity.
fn colour(entity: Option<usize>) -> String {
    entity.map_or("oklch(62% 0.02 260)".to_owned(), |position| {
        format!("oklch(62% 0.15 {})", 55 + (200 + position * 111) % 290)
    })
}

fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// In DynamoDB's KB of 1,024 bytes.
fn size_text(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(4);
    let amount = (bytes as f64 / 1024f64.powi(power as i32) * 10.0).round() / 10.0;
    format!("{amount} {}", ["B", "KB", "MB", "GB", "TB"][power as usize])
}
