use super::{Context, Exit};
use crate::{Result, Schema, admin};

#[derive(clap::Args)]
pub(super) struct Inspect {
    /// The partition key as it is stored, such as 'USER#42'; one value for each of its attributes
    #[arg(required = true, allow_negative_numbers = true)]
    key: Vec<String>,
    /// Read this index, and not the table
    #[arg(long, value_name = "NAME")]
    index: Option<String>,
    /// Show at most this many items
    #[arg(long, default_value_t = 100, value_name = "N")]
    limit: usize,
}

impl Inspect {
    pub async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        let partition =
            admin::inspect(&context.table().await?, self.index.as_deref(), &self.key, self.limit).await?;
        context.report(&partition)?;
        Ok(Exit::clean_if(partition.is_clean()))
    }
}
