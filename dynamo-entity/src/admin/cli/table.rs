use super::{
    Context, Exit,
    context::{print, spinner},
};
use crate::{Result, Schema, admin};

#[derive(clap::Args)]
pub(super) struct Provision {
    /// Print the table's definition for another tool, and change nothing
    #[arg(long, value_name = "FORMAT")]
    print: Option<Format>,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    Cloudformation,
    Terraform,
    Workbench,
}

impl Provision {
    pub async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        let Some(format) = self.print else {
            let table = context.table().await?;
            let waiting = spinner("{spinner} waiting for DynamoDB, {elapsed}");
            let report = admin::provision(&table).await?;
            drop(waiting);
            context.report(&report)?;
            return Ok(Exit::clean_if(report.is_clean()));
        };
        let named = context.connection.table.as_deref();
        let name = named.unwrap_or(S::layout().schema.name);
        let text = match format {
            Format::Cloudformation => admin::cloudformation::<S>(named),
            Format::Terraform if context.json => {
                serde_json::json!({ "terraform": admin::terraform::<S>(name) }).to_string()
            }
            Format::Terraform => admin::terraform::<S>(name),
            Format::Workbench => admin::workbench::<S>(name)?,
        };
        print(context.output, text).map(|()| Exit::Clean)
    }
}
