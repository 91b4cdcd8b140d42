//! The command line: a thin layer over the jobs' functions.

mod audit;
mod backfill;
mod connection;
mod context;
mod diff;
mod exit;
mod export;
mod inspect;
mod scan_args;
mod table;

use std::{ffi::OsString, io::Write};

use clap::{Parser, Subcommand};
pub use exit::Exit;

use self::{connection::Connection, context::Context};
use crate::{Error, ErrorKind, Result, Schema, Table};

/// Describes, checks, changes and exports a DynamoDB table by its schema.
#[derive(Parser)]
#[command(after_help = "Exit status: 0 if all is well, 1 if a fault is found, 2 if the command fails.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the report as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// Print the entity chart and the access patterns as Markdown
    Describe,
    /// Create the table, or add the indexes and expiry that it lacks
    Table(table::Provision),
    /// Compare the schema with the live table or with a snapshot
    Diff(diff::Diff),
    /// Show one partition, decoded
    Inspect(inspect::Inspect),
    /// Check every item against the schema, and measure sizes and partitions
    Audit(audit::Audit),
    /// Bring Types, index keys and markers up to the schema; a dry run without --apply
    Backfill(backfill::Backfill),
    /// Write a JSON Lines file for each entity
    Export(export::Export),
}

impl Command {
    async fn run<S: Schema>(self, context: &mut Context<'_, S>) -> Result<Exit> {
        match self {
            Self::Describe => context.report(&super::describe::<S>()).map(|()| Exit::Clean),
            Self::Table(command) => command.run(context).await,
            Self::Diff(command) => command.run(context).await,
            Self::Inspect(command) => command.run(context).await,
            Self::Audit(command) => command.run(context).await,
            Self::Backfill(command) => command.run(context).await,
            Self::Export(command) => command.run(context).await,
        }
    }
}

/// Runs the command line on the schema `S`, with the process's arguments and a runtime of its own.
///
/// It is the whole of a binary: `fn main() -> admin::Exit { admin::main::<Shop>() }`.
///
/// # Panics
///
/// If it is called inside a Tokio runtime. Use [`run`] there.
pub fn main<S: Schema>() -> Exit {
    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => {
            runtime.block_on(execute::<S>(std::env::args_os().collect(), None, &mut std::io::stdout()))
        }
        Err(cause) => {
            Exit::Failed(Error::new(ErrorKind::Io, format_args!("cannot start a runtime: {cause}")))
        }
    }
}

/// Runs the command line with these `arguments`, of which the first is the program's name.
///
/// It works on `table` unless `--table` names another, and prints reports and help to `output`.
pub async fn run<S: Schema>(
    arguments: impl IntoIterator<Item: Into<OsString>>,
    table: &Table<S>,
    output: &mut (dyn Write + Send),
) -> Exit {
    Box::pin(execute(arguments.into_iter().map(Into::into).collect(), Some(table), output)).await
}

async fn execute<S: Schema>(
    arguments: Vec<OsString>,
    ready: Option<&Table<S>>,
    output: &mut (dyn Write + Send),
) -> Exit {
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command, json, connection }) => {
            command.run(&mut Context { connection, ready, json, output }).await
        }
        Err(refusal) if refusal.use_stderr() => {
            Err(Error::invalid(refusal.to_string().trim_start_matches("error: ").trim_end()))
        }
        Err(help) => context::print(output, help).map(|()| Exit::Clean),
    };
    outcome.unwrap_or_else(Exit::Failed)
}
