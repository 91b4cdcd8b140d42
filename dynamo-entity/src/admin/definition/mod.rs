//! The table that a schema needs, in the languages of other tools.

mod cloudformation;
mod terraform;
mod workbench;

pub use cloudformation::cloudformation;
use serde_json::{Value, json};
pub use terraform::terraform;
pub use workbench::workbench;

use super::shape::IndexShape;

/// As both CloudFormation and NoSQL Workbench write it.
fn projection(index: &IndexShape) -> Value {
    let mut projection = json!({ "ProjectionType": index.projection_type() });
    if let Some(names) = index.included() {
        projection["NonKeyAttributes"] = json!(names);
    }
    projection
}

/// The schema's name in the letters that every tool takes in an identifier.
fn identifier(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .skip_while(char::is_ascii_digit)
        .chain("Table".chars())
        .collect()
}
