//! Planning of queries and scans, and the bookkeeping of reads that take several requests.

mod cursor;
mod merge;
mod neighbour;
mod parent;
mod query;
mod scan;
mod source;
#[expect(missing_docs, reason = "public only for the derives' output")]
mod spec;
mod token;
mod view;

pub use cursor::Cursor;
pub(crate) use merge::Merge;
pub(crate) use query::QueryPlan;
pub use scan::Checkpoint;
pub(crate) use scan::{ScanPlan, ScanSpec};
pub use spec::{Budget, Spec};
pub(crate) use spec::{Direction, Selection, Settings};
pub(crate) use view::{Hit, Needs, View};
