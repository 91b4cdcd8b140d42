//! What the examples' programs share: choosing the table, and printing steps with their cost.

mod layout;
mod report;

use std::{env, error::Error, process::ExitCode};

use dynamo_entity::{Schema, Table};
pub use report::Report;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Runs a program, and reports its error in words.
#[tokio::main]
pub async fn run(program: impl Future<Output = Outcome>) -> ExitCode {
    match program.await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The DynamoDB table that the command line names, created if need be; with no name, an embedded one.
pub async fn chosen_table<S: Schema>() -> Outcome<Table<S>> {
    match &env::args_os().skip(1).map(|argument| argument.into_string()).collect::<Vec<_>>()[..] {
        [] => embedded_table().await,
        [Ok(name)] if !name.starts_with('-') => {
            println!("On the DynamoDB table {name}, which is created if it is missing and kept afterwards.");
            let table = Table::from_env(name).await;
            table.create().await?;
            Ok(table)
        }
        _ => Err("give no argument for an embedded table, or the name of one DynamoDB table".into()),
    }
}

/// An empty table in this process, for a program that is not written to meet other data.
pub async fn embedded_table<S: Schema>() -> Outcome<Table<S>> {
    if env::args_os().len() > 1 {
        return Err("this example runs only on an embedded table, and takes no argument".into());
    }
    println!("On an embedded table, in memory.");
    Ok(Table::local().await?)
}

pub fn dollars(cents: impl Into<u64>) -> String {
    let cents = cents.into();
    format!("${}.{:02}", cents / 100, cents % 100)
}
