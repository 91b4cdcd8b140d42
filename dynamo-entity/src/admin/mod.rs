//! Jobs on a whole table, each as a function, and a command line over them.
//!
//! [`main`] mounts the command line on a schema. The manual's pages on [operating](crate::docs::operating)
//! and [auditing](crate::docs::auditing) describe the jobs.

mod audit;
mod backfill;
mod cli;
mod definition;
mod describe;
mod diff;
mod export;
mod inspect;
mod plain;
mod provision;
mod scan_options;
mod shape;

pub use audit::{
    AuditReport, Bucket, Difference, EntityStats, Example, Finding, FindingKind, PartitionStats, Portion,
    SampleRow, Sizes, StoredText, Units, audit,
};
pub use backfill::{Backfill, BackfillReport, backfill};
pub use cli::{Exit, main, run};
pub use definition::{cloudformation, terraform, workbench};
pub use describe::{AccessPattern, ChartRow, Description, HotKey, describe};
pub use diff::{Change, DiffReport, Effect, Snapshot, assert_snapshot, diff, diff_table};
pub use export::{ExportReport, ExportedEntity, export, export_files};
pub use inspect::{InspectedItem, Partition, inspect};
pub use provision::{ProvisionReport, provision};
pub use scan_options::ScanOptions;

use crate::{Error, ErrorKind};

/// A failure to `act` on the file or folder at `path`, for `map_err`.
pub(crate) fn file_error(act: &'static str, path: &std::path::Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| {
        Error::new(ErrorKind::Io, format_args!("cannot {act} `{}`: {cause}", path.display()))
            .with_source(cause)
    }
}
