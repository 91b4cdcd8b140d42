//! How a schema differs from an earlier one, or from the live table.

mod entity;
mod key;
mod snapshot;
mod table;

use std::{fmt, path::Path};

use aws_sdk_dynamodb::types::IndexStatus;
use serde::Serialize;
pub use snapshot::Snapshot;

use super::shape::TableShape;
use crate::{Result, Schema, Table};

const UPDATE_VARIABLE: &str = "DYNAMO_ENTITY_UPDATE_SNAPSHOT";

/// What differs, those changes first that hide data.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DiffReport {
    /// Empty if nothing differs.
    pub changes: Vec<Change>,
}

/// One difference.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The entity's name, or `None` for the table.
    pub entity: Option<String>,
    /// What changed, in words.
    pub description: String,
    /// Empty if it is harmless.
    pub effects: Vec<Effect>,
}

/// What a change does to a table that already has items.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Reads can miss stored items or values, or fail on them.
    HidesData,
    /// Stored items need their Type, index keys or markers rewritten.
    NeedsBackfill,
    /// The table's keys, indexes or expiry must change.
    NeedsTableChange,
}

impl DiffReport {
    /// Whether every change is harmless.
    pub fn is_clean(&self) -> bool {
        self.changes.iter().all(|change| change.effects.is_empty())
    }

    fn add(&mut self, entity: Option<&str>, effects: &[Effect], description: impl fmt::Display) {
        let change = Change {
            entity: entity.map(str::to_owned),
            description: description.to_string(),
            effects: effects.to_vec(),
        };
        let place = self.changes.partition_point(|listed| listed.rank() <= change.rank());
        self.changes.insert(place, change);
    }
}

impl Change {
    fn rank(&self) -> u8 {
        self.effects.first().map_or(u8::MAX, |effect| *effect as u8)
    }
}

impl fmt::Display for DiffReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            return writeln!(f, "No changes.");
        }
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.effects.iter().map(|effect| match effect {
            Effect::HidesData => "hides data",
            Effect::NeedsBackfill => "needs a backfill",
            Effect::NeedsTableChange => "needs a table change",
        });
        let effects =
            if self.effects.is_empty() { "harmless".to_owned() } else { Vec::from_iter(words).join(", ") };
        write!(f, "[{effects}] {}: {}", self.entity.as_deref().unwrap_or("table"), self.description)
    }
}

/// The changes from the schema that `old` was taken of to `S`.
pub fn diff<S: Schema>(old: &Snapshot) -> DiffReport {
    let (new, mut report) = (Snapshot::of::<S>(), DiffReport::default());
    table::compare(&old.table, &new.table, &mut report);
    entity::compare_all(old, &new, &mut report);
    report
}

/// The changes from the live table's keys, indexes and expiry to the schema's. It reads no items.
pub async fn diff_table<S: Schema>(table: &Table<S>) -> Result<DiffReport> {
    let (transport, mut report) = (&table.core.transport, DiffReport::default());
    let Some(found) = transport.describe_table().await? else {
        report.add(None, &[Effect::NeedsTableChange], format_args!("`{}` does not exist", table.name()));
        return Ok(report);
    };
    let wanted = TableShape::of(table.core.layout);
    table::compare(&TableShape::of_live(&found, transport.expiry_attribute().await?), &wanted, &mut report);
    for index in found.global_secondary_indexes() {
        if let Some(status @ (IndexStatus::Creating | IndexStatus::Deleting)) = index.index_status()
            && let Some(name) = index.index_name().filter(|name| wanted.index(name).is_some())
        {
            report.add(
                None,
                &[Effect::NeedsTableChange],
                format_args!("the index `{name}` is {status}, and cannot be read"),
            );
        }
    }
    Ok(report)
}

/// For a test: checks that `S` is still the schema that the snapshot at `path` was taken of.
///
/// With `DYNAMO_ENTITY_UPDATE_SNAPSHOT=1` in the environment, it saves the snapshot instead.
///
/// # Panics
///
/// With the list of changes, if there is any. A harmless one fails too: a snapshot that lacks an entity
/// could not guard it.
#[track_caller]
pub fn assert_snapshot<S: Schema>(path: impl AsRef<Path>) {
    let path = path.as_ref();
    let outcome = match std::env::var_os(UPDATE_VARIABLE) {
        Some(value) if value == "1" => Snapshot::of::<S>().save(path).map(|()| DiffReport::default()),
        _ => Snapshot::load(path).map(|old| diff::<S>(&old)),
    };
    let problem = match outcome {
        Ok(report) if report.changes.is_empty() => return,
        Ok(report) => format!("the schema differs from `{}`:\n{report}", path.display()),
        Err(error) => format!("{error}\n"),
    };
    panic!("{problem}To accept the schema as it is now, run this test with {UPDATE_VARIABLE}=1.");
}

/// `` `text` ``, or `none`.
fn quoted(text: Option<&str>) -> String {
    text.map_or("none".to_owned(), |text| format!("`{text}`"))
}
