use std::path::PathBuf;

use super::{
    Context, Exit,
    scan_args::{ScanArgs, item_counter},
};
use crate::{Result, Schema, admin};

#[derive(clap::Args)]
pub(super) struct Export {
    /// A new or empty folder to write to
    folder: PathBuf,
    /// Read a downloaded DynamoDB export to S3, and not the table
    #[arg(long, value_name = "PATH", conflicts_with_all = ["segments", "share", "rate"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    scan: ScanArgs,
}

impl Export {
    pub async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        let report = match self.from {
            Some(source) => admin::export_files::<S>(source, self.folder, item_counter())?,
            None => admin::export(&context.table().await?, self.folder, self.scan.options()).await?,
        };
        context.report(&report)?;
        Ok(Exit::clean_if(report.is_clean()))
    }
}
