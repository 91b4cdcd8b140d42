//! How a job reads a whole table.

use std::{fmt, sync::Arc};

use crate::plan::read::ScanSpec;

/// How a job scans the table: in 4 segments, all of it, and as fast as it can, unless set.
#[derive(Clone, Default)]
#[must_use]
pub struct ScanOptions {
    pub(crate) spec: ScanSpec,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl ScanOptions {
    /// How many segments this machine reads at once.
    pub fn segments(mut self, segments: u32) -> Self {
        self.spec.segments = segments;
        self
    }

    /// Reads only the share of `machine`, counted from zero, among `machines` that each have the same number of segments.
    pub fn share(mut self, machine: u32, machines: u32) -> Self {
        self.spec.share = (machine, machines);
        self
    }

    /// Keeps this machine to an average of `units` capacity units a second.
    pub fn units_per_second(mut self, units: f64) -> Self {
        self.spec.read_units_per_second = Some(units);
        self
    }

    /// Reads at most `items` items in one request, in place of 1 MB.
    pub fn page_size(mut self, items: usize) -> Self {
        self.spec.page_size = Some(items);
        self
    }

    /// Calls `progress` as the job goes, with the number of items dealt with since the last call.
    pub fn on_progress(mut self, progress: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(progress));
        self
    }

    pub(crate) fn advance(&self, items: usize) {
        if let Some(progress) = &self.progress {
            progress(items as u64);
        }
    }
}

impl fmt::Debug for ScanOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScanOptions").field(&self.spec).finish()
    }
}
