//! Key templates.

mod golden;
mod laws;
mod mutation;
mod own_ranges;
mod parsing;
mod pitfalls;
mod ranges;
mod refusals;
pub mod sample;
mod text_ranges;
mod value_ranges;

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::Item;

fn keyed(partition: &str, sort: &str) -> Item {
    [("PK", partition), ("SK", sort)].map(|(name, key)| (name.into(), AttributeValue::S(key.into()))).into()
}

fn text<'a>(item: &'a Item, attribute: &str) -> &'a str {
    item[attribute].as_s().unwrap()
}
