//! The JSON that the replay server answers with.

use dynamo_entity::{Entity, Holds, Item, Schema};
use serde_json::Value;

use crate::{Result, model::Shop};

/// Where an item's Type is among its attributes, which are otherwise shuffled anew for each item.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeAt {
    Anywhere,
    First,
    Last,
    Absent,
}

pub fn items<E: Entity>(entities: &[E]) -> Result<Vec<Item>>
where
    Shop: Holds<E>,
{
    entities.iter().map(|entity| Ok(Shop::to_item(entity)?)).collect()
}

/// Each item as DynamoDB's JSON.
pub fn wire(items: Vec<Item>, type_at: TypeAt) -> Result<Vec<String>> {
    let random = &mut fastrand::Rng::with_seed(7);
    let write = |item| Ok(shuffled(&serde_json::to_value(serde_dynamo::Item::from(item))?, type_at, random));
    items.into_iter().map(write).collect()
}

fn shuffled(value: &Value, type_at: TypeAt, random: &mut fastrand::Rng) -> String {
    match value {
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(name, _)| *name);
            random.shuffle(&mut members);
            match type_at {
                TypeAt::Anywhere => {}
                TypeAt::First => members.sort_by_key(|(name, _)| *name != "Type"),
                TypeAt::Last => members.sort_by_key(|(name, _)| *name == "Type"),
                TypeAt::Absent => members.retain(|(name, _)| *name != "Type"),
            }
            let member = |(name, value)| format!("\"{name}\":{}", shuffled(value, type_at, random));
            format!("{{{}}}", members.into_iter().map(member).collect::<Vec<_>>().join(","))
        }
        Value::Array(elements) => {
            let elements: Vec<_> =
                elements.iter().map(|element| shuffled(element, type_at, random)).collect();
            format!("[{}]", elements.join(","))
        }
        scalar => scalar.to_string(),
    }
}

/// The reply to a Query or a Scan. With `next`, it says that the page of that number follows.
pub fn page(items: &[String], next: Option<usize>) -> String {
    let last_key = next.map_or_else(String::new, |next| {
        let user = crate::model::USER;
        format!(r#""LastEvaluatedKey":{{"PK":{{"S":"USER#{user}"}},"SK":{{"S":"ORDER#{next:06}"}}}},"#)
    });
    format!(r#"{{"Count":{0},"Items":[{1}],{last_key}"ScannedCount":{0}}}"#, items.len(), items.join(","))
}

/// The number of the [`page`] that a request asks for.
pub fn page_asked(request: &Value) -> usize {
    let start = request["ExclusiveStartKey"]["SK"]["S"].as_str();
    start.and_then(|start| start.strip_prefix("ORDER#")?.parse().ok()).unwrap_or(0)
}

/// The reply to a BatchGetItem, which DynamoDB gives in no order.
pub fn batch(items: &[String]) -> String {
    let mut items = items.to_vec();
    fastrand::Rng::with_seed(3).shuffle(&mut items);
    let table = crate::contenders::TABLE;
    format!(r#"{{"Responses":{{"{table}":[{}]}},"UnprocessedKeys":{{}}}}"#, items.join(","))
}
