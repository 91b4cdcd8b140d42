//! The printed account of a tour.

use std::{fmt::Display, io::Write};

use dynamo_entity::{Meter, Schema, Table};

use super::{Outcome, layout::layout};

const WIDTH: usize = 80;

/// Prints each step's results, and what was spent since the step before.
pub struct Report<'a> {
    meter: Meter,
    out: &'a mut dyn Write,
}

impl<'a> Report<'a> {
    /// Shows how the items lie in `table`, and gives the handle to send the steps to.
    pub async fn begin<S: Schema>(table: &Table<S>, out: &'a mut dyn Write) -> Outcome<(Table<S>, Self)> {
        let (table, meter) = table.metered();
        let mut report = Self { meter, out };
        report.heading("How the items lie in the table");
        report.print("");
        report.indented(layout(&table).await?);
        Ok((table, report))
    }

    pub fn heading(&mut self, text: &str) {
        self.print(format_args!("\n{:=<WIDTH$}", format!("== {text} ")));
    }

    pub fn step(&mut self, title: &str, results: impl IntoIterator<Item: Display>) {
        let usage = self.meter.take();
        let spent = [
            (usage.requests as f64, "request"),
            (usage.read_units, "read unit"),
            (usage.write_units, "write unit"),
        ];
        let spent: Vec<String> = (spent.into_iter().filter(|(amount, _)| *amount > 0.0))
            .map(|(amount, unit)| format!("{amount} {unit}{}", if amount == 1.0 { "" } else { "s" }))
            .collect();
        self.print(format_args!("\n{title}  [{}]", spent.join(", ")));
        self.indented(results);
    }

    /// A step that is meant to fail.
    pub fn refusal<T>(&mut self, title: &str, result: dynamo_entity::Result<T>) -> Outcome {
        let error = result.err().ok_or_else(|| format!("this should have been refused: {title}"))?;
        self.step(title, [format!("{:?}: {error}", error.kind())]);
        Ok(())
    }

    fn indented(&mut self, lines: impl IntoIterator<Item: Display>) {
        lines.into_iter().for_each(|line| self.print(format!("    {line}").trim_end()));
    }

    fn print(&mut self, text: impl Display) {
        // A closed pipe must not stop a tour before it has cleaned up.
        _ = writeln!(self.out, "{text}");
    }
}
