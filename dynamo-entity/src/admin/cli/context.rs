//! What every command is given: the table, and somewhere to print.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::Connection;
use crate::{Error, ErrorKind, Result, Schema, Table};

pub(super) struct Context<'a, S> {
    pub connection: Connection,
    pub ready: Option<&'a Table<S>>,
    pub json: bool,
    pub output: &'a mut (dyn Write + Send),
}

impl<S: Schema> Context<'_, S> {
    /// Only a command that calls this needs AWS's settings.
    pub async fn table(&mut self) -> Result<Table<S>> {
        self.connection.open(self.ready).await
    }

    /// Prints `report` as JSON under `--json`, and otherwise as text.
    pub fn report(&mut self, report: &(impl Serialize + Display)) -> Result<()> {
        if !self.json {
            return print(self.output, report);
        }
        print(self.output, serde_json::to_string_pretty(report).map_err(|cause| unprinted(cause.into()))?)
    }
}

/// Prints `text`, ending in one newline.
pub(super) fn print(output: &mut dyn Write, text: impl Display) -> Result<()> {
    match writeln!(output, "{}", text.to_string().trim_end_matches('\n')).and_then(|()| output.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unprinted(cause)),
        _ => Ok(()),
    }
}

fn unprinted(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("cannot print the report: {cause}")).with_source(cause)
}

/// A line on standard error while it is held, if that is a terminal.
pub(super) fn spinner(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}
