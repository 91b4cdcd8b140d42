//! Requests as text for `explain`, with names and values in place of their placeholders.

use std::fmt::{self, Display, Formatter};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{GetRequest, ReadRequest, WriteAction, WriteRequest};
use crate::{Item, expr::Placeholders};

impl Display for ReadRequest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.key_condition.is_some() { "Query" } else { "Scan" })?;
        self.index.map_or(Ok(()), |index| write!(f, " {index}"))?;
        clause(f, "where", &self.key_condition, &self.placeholders)?;
        clause(f, "filter", &self.filter, &self.placeholders)?;
        clause(f, "select", &self.projection, &self.placeholders)?;
        self.start.as_ref().map_or(Ok(()), |start| write!(f, " after {}", item(start)))?;
        self.segment.map_or(Ok(()), |(segment, of)| write!(f, " segment {segment} of {of}"))?;
        f.write_str(if self.descending { " descending" } else { "" })?;
        self.limit.map_or(Ok(()), |limit| write!(f, " limit {limit}"))?;
        f.write_str(if self.consistent { " consistent" } else { "" })
    }
}

impl Display for GetRequest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "GetItem {}", item(&self.key))?;
        clause(f, "select", &self.projection, &self.placeholders)?;
        f.write_str(if self.consistent { " consistent" } else { "" })
    }
}

impl Display for WriteRequest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.action {
            WriteAction::Put(stored) => write!(f, "PutItem {}", item(stored)),
            WriteAction::Update(update) => {
                write!(f, "UpdateItem {} {}", item(&self.key), filled(update, &self.placeholders))
            }
            WriteAction::Delete => write!(f, "DeleteItem {}", item(&self.key)),
            WriteAction::Check => write!(f, "ConditionCheck {}", item(&self.key)),
        }?;
        clause(f, "if", &self.condition, &self.placeholders)
    }
}

fn clause(
    f: &mut Formatter<'_>,
    word: &str,
    expression: &Option<String>,
    placeholders: &Placeholders,
) -> fmt::Result {
    expression.as_ref().map_or(Ok(()), |expression| write!(f, " {word} {}", filled(expression, placeholders)))
}

fn filled(expression: &str, placeholders: &Placeholders) -> String {
    let mut pieces = expression.split(['#', ':']);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (kind, numbered) = piece.split_at(1);
        let rest = numbered.trim_start_matches(|character: char| character.is_ascii_digit());
        let position: usize = numbered[..numbered.len() - rest.len()].parse().unwrap_or_default();
        match kind {
            "n" => text.extend(placeholders.names[position].escape_debug()),
            _ => text.push_str(&value(&placeholders.values[position])),
        }
        text.push_str(rest);
    }
    text
}

fn item(item: &Item) -> String {
    let mut entries: Vec<String> =
        item.iter().map(|(name, stored)| format!("{}: {}", name.escape_debug(), value(stored))).collect();
    entries.sort();
    format!("{{{}}}", entries.join(", "))
}

fn value(stored: &AttributeValue) -> String {
    match stored {
        // The filling of a "greatest key below" would take a screen.
        AttributeValue::S(text) => match text.split_once(char::MAX) {
            Some((start, _)) => format!("{start:?}…"),
            None => format!("{text:?}"),
        },
        AttributeValue::N(digits) => digits.clone(),
        AttributeValue::Bool(flag) => flag.to_string(),
        AttributeValue::Null(_) => "NULL".to_owned(),
        AttributeValue::M(entries) => item(entries),
        AttributeValue::L(elements) => {
            format!("[{}]", elements.iter().map(value).collect::<Vec<_>>().join(", "))
        }
        other => format!("{other:?}"),
    }
}
