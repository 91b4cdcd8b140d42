//! Trees to expression text. Every name and value goes through a placeholder.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Action, Change, Path, Step, Test};
use crate::{Error, Item, Result};

const MAX_EXPRESSION_BYTES: usize = 4096;

/// The names and values of one request's expressions.
#[derive(Debug, Clone, Default)]
pub(crate) struct Placeholders {
    pub names: Vec<String>,
    pub values: Vec<AttributeValue>,
}

/// How tightly the surrounding operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Within {
    Or,
    And,
    Not,
}

impl Placeholders {
    /// DynamoDB refuses an empty map, so each is `None` when there is nothing in it.
    pub fn into_maps(self) -> (Option<HashMap<String, String>>, Option<Item>) {
        fn numbered<T>(prefix: &str, all: Vec<T>) -> Option<HashMap<String, T>> {
            (!all.is_empty()).then(|| {
                all.into_iter().enumerate().map(|(at, each)| (format!("{prefix}{at}"), each)).collect()
            })
        }
        (numbered("#n", self.names), numbered(":v", self.values))
    }

    fn name(&mut self, name: &str) -> String {
        let position = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        format!("#n{position}")
    }

    fn value(&mut self, value: AttributeValue) -> String {
        self.values.push(value);
        format!(":v{}", self.values.len() - 1)
    }

    fn path(&mut self, path: &Path) -> String {
        path.steps.iter().fold(self.name(&path.attribute), |text, step| match step {
            Step::Name(name) => format!("{text}.{}", self.name(name)),
            Step::Index(index) => format!("{text}[{index}]"),
        })
    }

    pub fn projection(&mut self, attributes: &[&str]) -> String {
        attributes.iter().map(|attribute| self.name(attribute)).collect::<Vec<_>>().join(", ")
    }

    /// `None` when the test always holds. `witness` is an attribute that every item has.
    pub fn condition(&mut self, test: Test, witness: &str) -> Result<Option<String>> {
        match test {
            Test::Constant(true) => Ok(None),
            test => within_limit(self.test(test, witness, Within::Or), "condition").map(Some),
        }
    }

    fn test(&mut self, test: Test, witness: &str, within: Within) -> String {
        let (text, binds) = match test {
            Test::Constant(value) => {
                let both = vec![Test::ItemExists, Test::ItemExists.negated()];
                return self.test(if value { Test::Any(both) } else { Test::All(both) }, witness, within);
            }
            Test::ItemExists => return format!("attribute_exists({})", self.name(witness)),
            Test::Exists(path) => return format!("attribute_exists({})", self.path(&path)),
            Test::Call(function, path, value) => {
                return format!("{function}({}, {})", self.path(&path), self.value(value));
            }
            Test::Not(inner) => {
                return match *inner {
                    Test::ItemExists => format!("attribute_not_exists({})", self.name(witness)),
                    Test::Exists(path) => format!("attribute_not_exists({})", self.path(&path)),
                    inner => format!("NOT {}", self.test(inner, witness, Within::Not)),
                };
            }
            Test::Compare(path, operator, value) => {
                (format!("{} {operator} {}", self.path(&path), self.value(value)), Within::And)
            }
            Test::Between(path, bounds) => {
                let [low, high] = *bounds;
                (
                    format!("{} BETWEEN {} AND {}", self.path(&path), self.value(low), self.value(high)),
                    Within::And,
                )
            }
            Test::In(path, values) => {
                let values: Vec<String> = values.into_iter().map(|value| self.value(value)).collect();
                (format!("{} IN ({})", self.path(&path), values.join(", ")), Within::And)
            }
            Test::All(tests) => (self.joined(tests, witness, Within::And).join(" AND "), Within::And),
            Test::Any(tests) => (self.joined(tests, witness, Within::Or).join(" OR "), Within::Or),
        };
        if binds < within { format!("({text})") } else { text }
    }

    fn joined(&mut self, tests: Vec<Test>, witness: &str, within: Within) -> Vec<String> {
        tests.into_iter().map(|test| self.test(test, witness, within)).collect()
    }

    /// `None` when there is nothing to change.
    pub fn update(&mut self, actions: Vec<Action>) -> Result<Option<String>> {
        let mut clauses =
            [("SET", Vec::new()), ("REMOVE", Vec::new()), ("ADD", Vec::new()), ("DELETE", Vec::new())];
        for Action { path, change } in actions {
            let path = self.path(&path);
            let (clause, text) = match change {
                Change::Set(value) => (0, format!("{path} = {}", self.value(value))),
                Change::SetIfAbsent(value) => {
                    (0, format!("{path} = if_not_exists({path}, {})", self.value(value)))
                }
                Change::Bump { from } => {
                    let (from, one) = (
                        self.value(AttributeValue::N(from.to_string())),
                        self.value(AttributeValue::N("1".to_owned())),
                    );
                    (0, format!("{path} = if_not_exists({path}, {from}) + {one}"))
                }
                Change::Append(elements) => {
                    let (empty, elements) =
                        (self.value(AttributeValue::L(Vec::new())), self.value(AttributeValue::L(elements)));
                    (0, format!("{path} = list_append(if_not_exists({path}, {empty}), {elements})"))
                }
                // Not `ADD`, which is documented for top-level attributes only.
                Change::Add { delta, .. } => {
                    let (zero, delta) = (
                        self.value(AttributeValue::N("0".to_owned())),
                        self.value(AttributeValue::N(delta.to_string())),
                    );
                    (0, format!("{path} = if_not_exists({path}, {zero}) + {delta}"))
                }
                Change::Remove => (1, path),
                Change::Insert(members) => (2, format!("{path} {}", self.value(members))),
                Change::Discard(members) => (3, format!("{path} {}", self.value(members))),
            };
            clauses[clause].1.push(text);
        }
        let used = clauses.iter().filter(|(_, parts)| !parts.is_empty());
        let text = used
            .map(|(keyword, parts)| format!("{keyword} {}", parts.join(", ")))
            .collect::<Vec<_>>()
            .join(" ");
        Ok(Some(within_limit(text, "update")?).filter(|text| !text.is_empty()))
    }
}

fn within_limit(text: String, what: &str) -> Result<String> {
    match text.len() {
        ..=MAX_EXPRESSION_BYTES => Ok(text),
        length => Err(Error::invalid(format_args!(
            "the {what} is {length} bytes as an expression, over DynamoDB's limit of 4 KB"
        ))),
    }
}
