//! The command line, on the shop: `cargo run --example admin -- --help`.
//!
//! It works on a filled embedded table unless `--table` names another. A binary of your own needs only
//! `fn main() -> admin::Exit { admin::main::<Shop>() }`.

use dynamo_entity::{Result, Table, admin};
use dynamo_entity_examples::shop::{Shop, fill};

#[tokio::main]
async fn main() -> admin::Exit {
    match sample_table().await {
        Ok(table) => admin::run(std::env::args_os(), &table, &mut std::io::stdout()).await,
        Err(error) => admin::Exit::Failed(error),
    }
}

async fn sample_table() -> Result<Table<Shop>> {
    let table = Table::local().await?;
    fill(&table).await?;
    Ok(table)
}
