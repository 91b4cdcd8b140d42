//! Trees to expression text. Every name and value goes through a placeholder.

use std::{collections::HashMap, fmt::Write};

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
            (!all.is_empty())
                .then(|| all.into_iter().enumerate().map(|(at, each)| (token(prefix, at), each)).collect())
        }
        (numbered("#n", self.names), numbered(":v", self.values))
    }

    pub fn projection(&mut self, attributes: &[&str]) -> String {
        let mut writer = Writer::new(self, "");
        writer.separated(attributes, ", ", |writer, attribute| writer.name(attribute));
        writer.text
    }

    /// `None` when the test always holds. `witness` is an attribute that every item has.
    pub fn condition(&mut self, test: Test, witness: &str) -> Result<Option<String>> {
        if test == Test::TRUE {
            return Ok(None);
        }
        let mut writer = Writer::new(self, witness);
        writer.test(test, Within::Or);
        within_limit(writer.text, "condition").map(Some)
    }

    /// `None` when there is nothing to change.
    pub fn update(&mut self, mut actions: Vec<Action>) -> Result<Option<String>> {
        actions.sort_by_key(clause);
        let (mut writer, mut current) = (Writer::new(self, ""), None);
        for action in actions {
            let keyword = clause(&action).1;
            match current.replace(keyword) {
                Some(same) if same == keyword => writer.word(", "),
                Some(_) => writer.word(" ").word(keyword),
                None => writer.word(keyword),
            };
            writer.action(action);
        }
        current.map(|_| within_limit(writer.text, "update")).transpose()
    }
}

/// The place and the keyword of the clause that `action` goes in.
fn clause(action: &Action) -> (u8, &'static str) {
    match action.change {
        Change::Remove => (1, "REMOVE "),
        Change::Insert(_) => (2, "ADD "),
        // `ADD` is documented for top-level attributes only.
        Change::Add { .. } if action.path.steps.is_empty() => (2, "ADD "),
        Change::Discard(_) => (3, "DELETE "),
        _ => (0, "SET "),
    }
}

/// Writes one expression.
struct Writer<'a> {
    text: String,
    placeholders: &'a mut Placeholders,
    witness: &'a str,
}

impl<'a> Writer<'a> {
    fn new(placeholders: &'a mut Placeholders, witness: &'a str) -> Self {
        Self { text: String::with_capacity(128), placeholders, witness }
    }

    fn word(&mut self, word: &str) -> &mut Self {
        self.text.push_str(word);
        self
    }

    fn number(&mut self, number: usize) -> &mut Self {
        push_number(&mut self.text, number);
        self
    }

    fn name(&mut self, name: &str) -> &mut Self {
        let names = &mut self.placeholders.names;
        let position = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        });
        self.word("#n").number(position)
    }

    fn value(&mut self, value: AttributeValue) -> &mut Self {
        let position = self.placeholders.values.len();
        self.placeholders.values.push(value);
        self.word(":v").number(position)
    }

    fn amount(&mut self, amount: impl ToString) -> &mut Self {
        self.value(AttributeValue::N(amount.to_string()))
    }

    fn path(&mut self, path: &Path) -> &mut Self {
        path.steps.iter().fold(self.name(&path.attribute), |writer, step| match step {
            Step::Name(name) | Step::Key(name) => writer.word(".").name(name),
            Step::Index(index) => writer.word("[").number(*index).word("]"),
        })
    }

    fn separated<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        separator: &str,
        write: impl Fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, each) in all.into_iter().enumerate() {
            write(self.word(if position == 0 { "" } else { separator }), each);
        }
        self
    }

    fn test(&mut self, test: Test, within: Within) -> &mut Self {
        let binds = match test {
            Test::Any(_) => Within::Or,
            Test::All(_) | Test::Compare(..) | Test::Between(..) | Test::In(..) => Within::And,
            _ => Within::Not,
        };
        if binds < within {
            return self.word("(").test(test, Within::Or).word(")");
        }
        let witness = self.witness;
        match test {
            Test::Constant(value) => {
                let both = vec![Test::ItemExists, Test::ItemExists.negated()];
                self.test(if value { Test::Any(both) } else { Test::All(both) }, within)
            }
            Test::ItemExists => self.word("attribute_exists(").name(witness).word(")"),
            Test::Exists(path) => self.word("attribute_exists(").path(&path).word(")"),
            Test::Call(function, path, value) => {
                self.word(function).word("(").path(&path).word(", ").value(value).word(")")
            }
            Test::Not(inner) => match *inner {
                Test::ItemExists => self.word("attribute_not_exists(").name(witness).word(")"),
                Test::Exists(path) => self.word("attribute_not_exists(").path(&path).word(")"),
                inner => self.word("NOT ").test(inner, Within::Not),
            },
            Test::Compare(path, operator, value) => {
                self.path(&path).word(" ").word(operator).word(" ").value(value)
            }
            Test::Between(path, bounds) => {
                self.path(&path).word(" BETWEEN ").separated(*bounds, " AND ", Self::value)
            }
            Test::In(path, values) => {
                self.path(&path).word(" IN (").separated(values, ", ", Self::value).word(")")
            }
            Test::All(tests) => self.separated(tests, " AND ", |writer, test| writer.test(test, Within::And)),
            Test::Any(tests) => self.separated(tests, " OR ", |writer, test| writer.test(test, Within::Or)),
        }
    }

    fn action(&mut self, Action { path, change }: Action) -> &mut Self {
        self.path(&path);
        match change {
            Change::Set(value) => self.word(" = ").value(value),
            Change::SetIfAbsent(value) => self.word(" = ").or_else(&path, value),
            Change::Bump { from } => {
                self.word(" = ").or_else(&path, AttributeValue::N(from.to_string())).word(" + ").amount(1)
            }
            Change::Append(elements) => {
                self.word(" = list_append(").or_else(&path, AttributeValue::L(Vec::new()));
                self.word(", ").value(AttributeValue::L(elements)).word(")")
            }
            Change::Add { delta, .. } if path.steps.is_empty() => self.word(" ").amount(delta),
            Change::Add { delta, .. } => {
                self.word(" = ").or_else(&path, AttributeValue::N("0".to_owned())).word(" + ").amount(delta)
            }
            Change::Remove => self,
            Change::Insert(members) | Change::Discard(members) => self.word(" ").value(members),
        }
    }

    fn or_else(&mut self, path: &Path, otherwise: AttributeValue) -> &mut Self {
        self.word("if_not_exists(").path(path).word(", ").value(otherwise).word(")")
    }
}

fn token(prefix: &str, position: usize) -> String {
    let mut token = String::with_capacity(8) + prefix;
    push_number(&mut token, position);
    token
}

/// Most are one digit, which needs no formatter.
fn push_number(text: &mut String, number: usize) {
    match u8::try_from(number) {
        Ok(digit @ ..10) => text.push((b'0' + digit).into()),
        _ => _ = write!(text, "{number}"),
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
