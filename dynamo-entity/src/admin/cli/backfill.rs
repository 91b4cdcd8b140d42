//! The `backfill` command.

use std::path::PathBuf;

use super::{Exit, context::Context, scan_args::ScanArgs};
use crate::{Result, Schema, admin};

#[derive(clap::Args)]
pub(super) struct Backfill {
    /// Write the repairs, in place of only reporting them
    #[arg(long)]
    apply: bool,
    /// Keep progress in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    scan: ScanArgs,
}

impl Backfill {
    pub async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        let backfill = admin::backfill(&context.table().await?, self.scan.options());
        let backfill = if self.apply { backfill.apply() } else { backfill };
        let report = self.checkpoint.into_iter().fold(backfill, admin::Backfill::checkpoint).run().await?;
        context.report(&report)?;
        Ok(Exit::clean_if(report.is_clean()))
    }
}
