//! Creates a table, or adds to it what its schema needs.

use std::fmt;

use serde::Serialize;

use super::{DiffReport, diff_table, shape::TableShape};
use crate::{Result, Schema, Table};

/// What [`provision`] did, and what it could not.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProvisionReport {
    /// There was no table, and now there is.
    pub created: bool,
    /// The global indexes added to a table that was there.
    pub added_indexes: Vec<String>,
    /// The attribute that such a table now expires items by, if it did not before.
    pub enabled_expiry: Option<String>,
    /// How the table still differs from the schema.
    pub remaining: DiffReport,
}

impl ProvisionReport {
    /// Whether the table now serves the schema.
    pub fn is_clean(&self) -> bool {
        self.remaining.is_clean()
    }
}

impl fmt::Display for ProvisionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.created {
            writeln!(f, "Created the table.")?;
        }
        for index in &self.added_indexes {
            writeln!(f, "Added the index `{index}`. Run `backfill` to give stored items its keys.")?;
        }
        if let Some(attribute) = &self.enabled_expiry {
            writeln!(f, "Enabled expiry by `{attribute}`.")?;
        }
        if !self.remaining.changes.is_empty() {
            write!(f, "Left as it is:\n{}", self.remaining)?;
        }
        if self.is_clean() {
            writeln!(f, "The table has all that the schema needs.")?;
        }
        Ok(())
    }
}

/// Creates the table, or adds the global indexes and the expiry that it lacks. It never deletes or replaces.
///
/// It adds one index at a time and waits until each is built, which on a large table can take hours. It can
/// be stopped and run again. A table with another primary key is taken to be the wrong one, and left alone.
pub async fn provision<S: Schema>(table: &Table<S>) -> Result<ProvisionReport> {
    let (transport, layout) = (&table.core.transport, table.core.layout);
    let (wanted, mut report) = (TableShape::of(layout), ProvisionReport::default());
    match transport.describe_table().await? {
        None => {
            table.create().await?;
            report.created = true;
        }
        Some(found) if TableShape::of_live(&found, None).keys != wanted.keys => {}
        Some(_) => {
            let mut found = transport.settled_table(None).await?;
            let live = TableShape::of_live(&found, transport.expiry_attribute().await?);
            for index in wanted.indexes.iter().filter(|index| live.can_take(index)) {
                found = transport.add_index(layout, &index.name, &found).await?;
                report.added_indexes.push(index.name.clone());
            }
            if let (None, Some(attribute)) = (live.expiry_attribute, wanted.expiry_attribute) {
                transport.enable_expiry(&attribute).await?;
                report.enabled_expiry = Some(attribute);
            }
        }
    }
    report.remaining = diff_table(table).await?;
    Ok(report)
}
