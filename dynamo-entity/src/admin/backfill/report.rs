//! What a backfill did, or would do.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Usage,
    admin::audit::{
        Finding, FindingKind,
        compare::Comparison,
        finding::{Fault, tally},
    },
};

/// The result of [`Backfill::run`](super::Backfill::run), with that of the runs that it resumed.
///
/// Its `Display` and JSON hold keys of items; its `Debug` does not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BackfillReport {
    /// `false` after a dry run.
    pub applied: bool,
    /// Every item that the scan met.
    pub items: u64,
    /// The faults that it mended, or in a dry run would.
    pub repairs: Vec<Finding>,
    /// The faults that it cannot mend.
    pub unresolved: Vec<Finding>,
    /// As DynamoDB reported them.
    pub read_units: f64,
    /// As DynamoDB reported them, which is not for rejected writes.
    pub write_units: f64,
}

impl BackfillReport {
    /// Whether it left no fault behind.
    pub fn is_clean(&self) -> bool {
        self.unresolved.is_empty() && (self.applied || self.repairs.is_empty())
    }

    /// How many items had this fault, mended or not.
    pub fn count(&self, kind: FindingKind) -> u64 {
        let findings = self.repairs.iter().chain(&self.unresolved);
        findings.filter(|finding| finding.kind == kind).map(|finding| finding.count).sum()
    }

    pub(super) fn new(applied: bool) -> Self {
        Self { applied, ..Self::default() }
    }

    pub(super) fn record(&mut self, item: &Comparison, faults: impl IntoIterator<Item = Fault>) {
        for fault in faults {
            let findings = if fault.kind.is_repairable() { &mut self.repairs } else { &mut self.unresolved };
            tally(findings, [item.finding(fault)]);
        }
    }

    /// Takes on the units in `usage` that are not yet `counted`.
    pub(super) fn spent(&mut self, usage: Usage, counted: &mut Usage) {
        self.read_units += usage.read_units - counted.read_units;
        self.write_units += usage.write_units - counted.write_units;
        *counted = usage;
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.items += other.items;
        self.read_units += other.read_units;
        self.write_units += other.write_units;
        tally(&mut self.repairs, other.repairs);
        tally(&mut self.unresolved, other.unresolved);
    }
}

impl fmt::Display for BackfillReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { applied, items, read_units, write_units, .. } = self;
        writeln!(f, "{items} items, for {read_units} read units and {write_units} write units")?;
        let repairs = if *applied { "Repaired" } else { "To repair (a dry run: nothing was written)" };
        for (heading, findings) in [(repairs, &self.repairs), ("Not repairable", &self.unresolved)] {
            if !findings.is_empty() {
                writeln!(f, "\n{heading}:")?;
            }
            findings.iter().try_for_each(|finding| writeln!(f, "\n{finding}"))?;
        }
        if self.repairs.is_empty() && self.unresolved.is_empty() {
            writeln!(f, "\nNothing to repair.")?;
        }
        Ok(())
    }
}
