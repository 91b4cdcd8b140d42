//! The jobs of the `admin` feature other than `audit` and `backfill`, and the estimate.

mod cli;
mod definition;
mod describe;
mod diff;
mod estimate;
mod export;
mod export_files;
mod inspect;
mod model;
mod provision;

use std::{fs, path::Path, process::Command};

use dynamo_entity::{Schema, Table, admin};
use serde_json::Value;

/// The exit status of a command line, and what it printed or its error.
async fn run<S: Schema>(table: &Table<S>, arguments: &[&str]) -> (u8, String) {
    let mut output = Vec::new();
    match admin::run(["admin"].iter().chain(arguments), table, &mut output).await {
        admin::Exit::Failed(error) => (2, error.to_string()),
        exit => (exit.code(), String::from_utf8(output).unwrap()),
    }
}

fn json_lines(path: impl AsRef<Path>) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn file_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Runs the test `name` again, in a process that has only these variables.
fn run_in_child(name: &str, variables: &[(&str, &str)]) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args(["--exact", name]).env_clear().envs(variables.iter().copied()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
}
