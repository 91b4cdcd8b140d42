//! The `audit` command.

use std::path::PathBuf;

use super::{Exit, context::Context, scan_args::ScanArgs};
use crate::{Result, Schema, admin};

#[derive(clap::Args)]
pub(super) struct Audit {
    /// Also write the report to this file, as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    scan: ScanArgs,
}

impl Audit {
    pub async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        let report = admin::audit(&context.table().await?, self.scan.options()).await?;
        // First, so that a bad path does not lose what the scan was paid for.
        context.report(&report)?;
        if let Some(path) = &self.html {
            std::fs::write(path, report.to_html()?).map_err(admin::file_error("write", path))?;
        }
        Ok(Exit::clean_if(report.is_clean()))
    }
}
