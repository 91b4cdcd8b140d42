//! What an audit found, and its form as text.

use std::fmt;

use serde::Serialize;

use super::{EntityStats, Finding, FindingKind, PartitionStats};
use crate::schema::Layout;

/// The result of [`audit`](super::audit). Its `Display` and JSON hold keys of items; its `Debug` does not.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// The table's name.
    pub table: String,
    /// Every item that the scan met.
    pub items: u64,
    /// Their size, without index entries.
    pub bytes: u64,
    /// The live markers among them.
    pub markers: u64,
    /// The markers that name no owner, or one that cannot be read, and so may be orphans.
    pub unverified_markers: u64,
    /// The items and markers that have expired, and that DynamoDB has yet to delete.
    pub expired: u64,
    /// How many partition keys they have.
    pub partitions: u64,
    /// The faults, by kind and entity.
    pub findings: Vec<Finding>,
    /// Each entity of the schema, in its order.
    pub entities: Vec<EntityStats>,
    /// The ten with the most bytes, largest first.
    pub largest_partitions: Vec<PartitionStats>,
    /// Up to eight, each with another mix of entities.
    pub sample_partitions: Vec<PartitionStats>,
    /// What the audit itself cost.
    pub read_units: f64,
    #[serde(skip)]
    pub(super) layout: fn() -> &'static Layout,
}

impl AuditReport {
    /// Whether it found no fault.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    /// How many items have this fault.
    pub fn count(&self, kind: FindingKind) -> u64 {
        self.findings.iter().filter(|finding| finding.kind == kind).map(|finding| finding.count).sum()
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            table, items, bytes, partitions, markers, unverified_markers, expired, read_units, ..
        } = self;
        writeln!(
            f,
            "{table}: {items} items of {bytes} bytes in {partitions} partitions, read for {read_units} units"
        )?;
        writeln!(f, "{markers} markers ({unverified_markers} with no owner to check), {expired} expired\n")?;

        let width = self.entities.iter().map(|entity| entity.name.len()).fold("entity".len(), usize::max);
        writeln!(
            f,
            "{:width$}      items  bytes p50     p90     p99     max   write units    read units",
            "entity"
        )?;
        for EntityStats { name, items, bytes, write_units, read_units, .. } in &self.entities {
            let [write, read] =
                [write_units, read_units].map(|units| format!("{:.1} ≤ {}", units.mean, units.max));
            writeln!(
                f,
                "{name:width$} {items:>10} {:>10} {:>7} {:>7} {:>7} {write:>13} {read:>13}",
                bytes.p50, bytes.p90, bytes.p99, bytes.max
            )?;
        }
        if !self.largest_partitions.is_empty() {
            writeln!(f, "\n       bytes      items  largest partitions")?;
        }
        for PartitionStats { key, items, bytes, .. } in &self.largest_partitions {
            writeln!(f, "{bytes:>12} {items:>10}  {key}")?;
        }
        if self.is_clean() {
            return writeln!(f, "\nNo faults.");
        }
        self.findings.iter().try_for_each(|finding| writeln!(f, "\n{finding}"))
    }
}
