//! Counts of what a table's operations cost.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The running count of a handle from [`Table::metered`](crate::Table::metered).
#[derive(Debug, Clone, Default)]
pub struct Meter(Arc<Mutex<Usage>>);

/// What a [`Meter`] has counted.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// Calls to the SDK. Its own retries are not counted.
    pub requests: u64,
    /// Read capacity units, as DynamoDB reported them.
    pub read_units: f64,
    /// Write capacity units, indexes included. DynamoDB reports none for a rejected write.
    pub write_units: f64,
    /// Items that DynamoDB read, before any filter.
    pub items_read: u64,
    /// Items given to the caller.
    pub items_returned: u64,
    /// Items that came back and were dropped: of another entity, of an unknown Type, or expired.
    pub items_skipped: u64,
}

impl Meter {
    /// The count so far.
    pub fn usage(&self) -> Usage {
        *self.lock()
    }

    /// The count so far, which then starts again from zero.
    pub fn take(&self) -> Usage {
        std::mem::take(&mut self.lock())
    }

    pub(super) fn record(&self, count: impl Fn(&mut Usage)) {
        count(&mut self.lock());
    }

    fn lock(&self) -> MutexGuard<'_, Usage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
