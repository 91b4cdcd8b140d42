//! One partition, decoded.

use std::fmt;

use aws_sdk_dynamodb::{primitives::Blob, types::AttributeValue};
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::plain::{Identity, Reader, cause};
use crate::{
    Error, Result, Schema, Table,
    expr::{Path, Placeholders, Test},
    item::{Number, Tag, Value},
    plan::ReadRequest,
    schema::{IndexLayout, KeyAttribute, Projected, Scalar},
    transport::Transport,
};

/// The items of one partition, in the order of their sort keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Partition {
    /// Expired ones too.
    pub items: Vec<InspectedItem>,
    /// The partition goes on past the limit.
    pub truncated: bool,
}

/// One stored item. A number that fits neither a 64-bit integer nor an `f64` is given as text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InspectedItem {
    /// Its entity, unless it is a marker or unknown.
    pub entity: Option<&'static str>,
    /// The `unique` constraint that it is a marker of.
    pub marker: Option<&'static str>,
    /// Why it is unknown or does not decode.
    pub fault: Option<String>,
    /// It has expired, so that reads hide it.
    pub expired: bool,
    /// Its keys in the index that was read, then in the table.
    #[serde(serialize_with = "as_object")]
    pub keys: Vec<(String, Json)>,
    /// An entity's fields. Of any other item, the attributes as they are stored.
    #[serde(serialize_with = "as_object")]
    pub fields: Vec<(String, Json)>,
}

fn as_object<S: Serializer>(members: &[(String, Json)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(members.iter().map(|(name, value)| (name, value)))
}

impl Partition {
    /// Whether no item is unknown or broken.
    pub fn is_clean(&self) -> bool {
        self.items.iter().all(|item| item.fault.is_none())
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for item in &self.items {
            let title = match (item.entity, item.marker) {
                (Some(entity), _) => entity.to_owned(),
                (_, Some(unique)) => format!("marker of unique({unique})"),
                _ => "unknown item".to_owned(),
            };
            let keys: String = item.keys.iter().map(|(name, value)| format!("  {name}={value}")).collect();
            line(f, format!("{title}{}{keys}", if item.expired { " (expired)" } else { "" }))?;
            item.fault.iter().try_for_each(|fault| line(f, format!("  ! {fault}")))?;
            item.fields.iter().try_for_each(|(name, value)| line(f, format!("    {name}: {value}")))?;
        }
        let more = if self.truncated { ", and the partition has more" } else { "" };
        writeln!(f, "{} item{}{more}", self.items.len(), if self.items.len() == 1 { "" } else { "s" })
    }
}

/// Stored text must not steer the terminal.
fn line(f: &mut fmt::Formatter<'_>, text: String) -> fmt::Result {
    for letter in text.chars() {
        if letter.is_control() { write!(f, "{}", letter.escape_default())? } else { write!(f, "{letter}")? }
    }
    writeln!(f)
}

/// Reads up to `limit` items of one partition of the table, or of `index`.
///
/// `key` is the partition key as it is stored, such as `["USER#42"]`: one value for each of its attributes,
/// a number in decimal and binary in base64.
pub async fn inspect<S: Schema>(
    table: &Table<S>,
    index: Option<&str>,
    key: &[impl AsRef<str>],
    limit: usize,
) -> Result<Partition> {
    let (core, reader) = (&table.core, Reader::of::<S>());
    let index = core.layout.indexes.iter().find(|listed| listed.name == index).ok_or_else(|| {
        let names: Vec<_> = core.layout.indexes.iter().filter_map(|index| index.name).collect();
        Error::invalid(format_args!("the index to inspect is not in the schema, which has {names:?}"))
    })?;
    let mut request = request(index, key)?;
    let (mut items, now) = (Vec::new(), core.epoch_seconds());
    // One more than the limit tells whether there are more.
    while items.len() <= limit {
        request.limit = Some((limit - items.len()).saturating_add(1).min(Transport::MAX_BATCH_KEYS));
        let reply = core.transport.query(request.clone(), false).await?;
        let entries = reply.items.iter().map(|item| reply.tape.at(*item));
        if index.projected == Projected::All {
            items.extend(entries.map(|item| inspected(reader, index, item, now)));
        } else if !reply.items.is_empty() {
            let fetched =
                core.fetch(entries.map(|entry| core.layout.key_in(entry)).collect(), true, false).await?;
            items.extend(
                fetched
                    .items
                    .iter()
                    .flatten()
                    .map(|(reply, item)| inspected(reader, index, reply.tape.at(*item), now)),
            );
        }
        request.start = reply.last_key.filter(|key| !key.is_empty());
        if request.start.is_none() {
            break;
        }
    }
    let truncated = items.len() > limit;
    items.truncate(limit);
    Ok(Partition { items, truncated })
}

fn request(index: &IndexLayout, key: &[impl AsRef<str>]) -> Result<ReadRequest> {
    if key.len() != index.partition.len() {
        let names: Vec<_> = index.partition.iter().map(|attribute| attribute.name).collect();
        return Err(Error::invalid(format_args!(
            "give one value for each attribute of the partition key: {names:?}"
        )));
    }
    let (mut test, mut placeholders) = (Test::TRUE, Placeholders::default());
    for (attribute, text) in index.partition.iter().zip(key) {
        test = test.and(Test::holds(Path::to(attribute.name), Some(key_value(attribute, text.as_ref())?)));
    }
    let key_condition = placeholders.condition(test, index.partition[0].name)?;
    let consistent = index.name.is_none() || index.local;
    Ok(ReadRequest { index: index.name, key_condition, placeholders, consistent, ..ReadRequest::default() })
}

fn key_value(attribute: &KeyAttribute, text: &str) -> Result<AttributeValue> {
    let (value, expected) = match attribute.scalar {
        Scalar::Text => (Some(AttributeValue::S(text.to_owned())), "text that is not empty"),
        Scalar::Number => {
            (Number::parse(text).map(|number| AttributeValue::N(number.to_string())), "a number")
        }
        Scalar::Binary => (
            base64_simd::STANDARD.decode_to_vec(text).ok().map(|bytes| AttributeValue::B(Blob::new(bytes))),
            "base64",
        ),
    };
    value
        .filter(|_| !text.is_empty())
        .ok_or_else(|| Error::invalid(format_args!("the key `{}` takes {expected}", attribute.name)))
}

fn inspected(reader: Reader, index: &IndexLayout, item: Value<'_>, now: i64) -> InspectedItem {
    let layout = reader.layout;
    let names: Vec<_> = index
        .keys()
        .chain(layout.table().keys().filter(|key| !index.has_key(key.name)))
        .map(|key| key.name)
        .collect();
    let member = |value: Value<'_>| (value.name().to_owned(), json(value));
    let keys = names.iter().filter_map(|name| item.get(name)).map(member).collect();
    let mut shown = InspectedItem {
        entity: None,
        marker: None,
        fault: None,
        expired: layout.has_expired(item, now),
        keys,
        fields: Vec::new(),
    };
    match reader.identify(item) {
        Identity::Entity(entity) => {
            (shown.entity, shown.expired) = (Some(entity.desc.name), layout.hides(entity, item, Some(now)));
            let read = reader.fields(entity, item, |name, value| {
                shown.fields.push((name.to_owned(), json(value)));
                Ok(())
            });
            let Err(error) = read else { return shown };
            shown.fault = Some(cause(&error));
        }
        Identity::Marker(unique) => shown.marker = Some(unique.name),
        Identity::Unknown(cause) => shown.fault = Some(cause.to_owned()),
    }
    shown.fields = item.children().filter(|value| !names.contains(&value.name())).map(member).collect();
    shown.fields.sort_by(|left, right| left.0.cmp(&right.0));
    shown
}

fn json(value: Value<'_>) -> Json {
    match value.tag {
        Tag::Text => value.text().into(),
        Tag::Number => {
            let is_exact = |number: &serde_json::Number| {
                Number::parse(&number.to_string()) == Number::parse(value.text())
            };
            value.text().parse().ok().filter(is_exact).map_or_else(|| value.text().into(), Json::Number)
        }
        Tag::Binary => base64_simd::STANDARD.encode_to_string(value.bytes()).into(),
        Tag::True | Tag::False => (value.tag == Tag::True).into(),
        Tag::Null | Tag::Unknown => Json::Null,
        Tag::Map => value.children().map(|child| (child.name(), json(child))).collect(),
        Tag::List | Tag::TextSet | Tag::NumberSet | Tag::BinarySet => value.children().map(json).collect(),
    }
}
