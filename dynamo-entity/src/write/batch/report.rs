//! What became of the writes of a failed batch.

use std::collections::BTreeMap;

use crate::Error;

/// What became of one write of a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteOutcome {
    /// It was applied, or a later write to its key was.
    Done,
    /// It was not applied.
    NotDone,
    /// It was sent and no answer came. Sending it again is safe.
    Unknown,
}

/// The state in which a batch stopped. Writes are counted from zero, in the order of their source.
#[derive(Debug, Clone, Default)]
pub struct BatchReport {
    pub(super) taken: usize,
    pub(super) unfinished: BTreeMap<usize, WriteOutcome>,
}

impl BatchReport {
    /// How many writes were taken from the source. The rest are untouched.
    pub fn taken(&self) -> usize {
        self.taken
    }

    /// What became of the write at `position`.
    pub fn outcome(&self, position: usize) -> WriteOutcome {
        let otherwise = if position < self.taken { WriteOutcome::Done } else { WriteOutcome::NotDone };
        self.unfinished.get(&position).copied().unwrap_or(otherwise)
    }

    /// The writes that were taken and are not known to be done, in order.
    pub fn unfinished(&self) -> impl Iterator<Item = (usize, WriteOutcome)> {
        self.unfinished.iter().map(|(position, outcome)| (*position, *outcome))
    }
}

impl Error {
    /// What became of each write, when a batch write has failed.
    pub fn batch(&self) -> Option<&BatchReport> {
        self.attachment()
    }
}
