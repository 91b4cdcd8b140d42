use std::path::PathBuf;

use super::{Context, Exit};
use crate::{
    Result, Schema,
    admin::{self, DiffReport, Snapshot},
};

#[derive(clap::Args)]
pub(super) struct Diff {
    /// Compare with this snapshot, and not with the live table
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Accept the changes: write the snapshot, or write it again
    #[arg(long, requires = "snapshot")]
    update: bool,
}

impl Diff {
    pub async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        let report = match &self.snapshot {
            None => admin::diff_table(&context.table().await?).await?,
            Some(path) if self.update && !path.exists() => DiffReport::default(),
            // Loaded even for an update, so that a file which is no snapshot is never overwritten.
            Some(path) => admin::diff::<S>(&Snapshot::load(path)?),
        };
        if let Some(path) = self.snapshot.filter(|_| self.update) {
            Snapshot::of::<S>().save(path)?;
        }
        context.report(&report)?;
        Ok(Exit::clean_if(self.update || report.is_clean()))
    }
}
