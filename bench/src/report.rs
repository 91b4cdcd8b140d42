//! The Markdown tables, printed row by row.

use std::fmt;

use crate::Result;

/// A bound on a row's ratio.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    /// The peer's cost is at least ours, within 5%.
    pub const LEVEL: Self = Self::AtLeast(0.95);

    fn verdict(self, ratio: f64) -> &'static str {
        match self {
            Self::None => "",
            Self::AtLeast(least) if ratio >= least => "yes",
            Self::AtMost(most) if ratio <= most => "yes",
            _ => "**no**",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::AtLeast(least) => write!(f, "≥ {least}"),
            Self::AtMost(most) => write!(f, "≤ {most}"),
        }
    }
}

#[derive(Default)]
pub struct Report {
    filter: String,
    /// Only this crate's side of each row is run.
    pub profile: bool,
    group: &'static str,
    /// The current group's columns, until its first row is printed.
    unprinted: Option<&'static [&'static str]>,
    rows: usize,
}

impl Report {
    pub fn new(filter: &str, profile: bool) -> Self {
        Self { filter: filter.to_lowercase(), profile, ..Self::default() }
    }

    pub fn group(&mut self, title: &'static str, columns: &'static [&'static str]) {
        (self.group, self.unprinted) = (title, Some(columns));
    }

    pub fn wants(&self, name: &str) -> bool {
        format!("{}: {name}", self.group).to_lowercase().contains(&self.filter)
    }

    pub fn row(&mut self, name: &str, figures: &[String], ratio: f64, target: Target) {
        if let Some(columns) = self.unprinted.take() {
            println!("\n### {}\n", self.group);
            println!("| work | {} | ratio | target | met |", columns.join(" | "));
            println!("|---|{}---|", "---:|".repeat(columns.len() + 2));
        }
        println!("| {name} | {} | {ratio:.2} | {target} | {} |", figures.join(" | "), target.verdict(ratio));
        self.rows += 1;
    }

    pub fn finish(self) -> Result {
        if self.rows == 0 && !self.profile {
            return Err(format!("no group or row has `{}` in its name", self.filter).into());
        }
        Ok(())
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        0.1.. => format!("{:.0} ms", seconds * 1e3),
        0.001.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.0} µs", seconds * 1e6),
    }
}
