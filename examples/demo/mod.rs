//! What the examples' programs share: choosing the table, and printing steps with their cost.

mod layout;

use std::{env, error::Error, fmt::Display, process::ExitCode};

use dynamo_entity::{Meter, Schema, Table};
pub use layout::show_layout;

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

/// Prints each step's results, and what was spent since the step before.
pub struct Report(Meter);

impl Report {
    /// The handle to send the steps to, and their report.
    pub fn on<S: Schema>(table: &Table<S>) -> (Table<S>, Self) {
        let (table, meter) = table.metered();
        (table, Self(meter))
    }

    pub fn step(&self, title: &str, results: impl IntoIterator<Item: Display>) {
        let usage = self.0.take();
        let spent = [
            (usage.requests as f64, "request"),
            (usage.read_units, "read unit"),
            (usage.write_units, "write unit"),
        ];
        let spent: Vec<String> = (spent.into_iter().filter(|(amount, _)| *amount > 0.0))
            .map(|(amount, unit)| format!("{amount} {unit}{}", if amount == 1.0 { "" } else { "s" }))
            .collect();
        println!("\n{title}  [{}]", spent.join(", "));
        results.into_iter().for_each(|result| println!("    {result}"));
    }

    /// A step that is meant to fail.
    pub fn refusal<T>(&self, title: &str, result: dynamo_entity::Result<T>) -> Outcome {
        let error = result.err().ok_or_else(|| format!("this should have been refused: {title}"))?;
        self.step(title, [format!("{:?}: {error}", error.kind())]);
        Ok(())
    }
}

pub fn heading(text: &str) {
    println!("\n== {text} {}", "=".repeat(76usize.saturating_sub(text.len())));
}

pub fn dollars(cents: impl Into<u64>) -> String {
    let cents = cents.into();
    format!("${}.{:02}", cents / 100, cents % 100)
}
