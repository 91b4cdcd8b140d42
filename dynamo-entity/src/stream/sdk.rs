//! Records as `GetRecords` returns them.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::AttributeValue;
use aws_sdk_dynamodbstreams::types::{AttributeValue as StreamValue, Record};

use super::{Change, RawChange, raw::malformed};
use crate::{Error, Item, Result, Schema};

impl<S: Schema> TryFrom<&Record> for Change<S> {
    type Error = Error;

    fn try_from(record: &Record) -> Result<Self> {
        let change = record.dynamodb().ok_or_else(|| malformed("has no keys"))?;
        let [keys, old, new] = [&change.keys, &change.old_image, &change.new_image]
            .map(|image| image.as_ref().map_or(Ok(Item::new()), item));
        let name = record.event_name().map_or("", |name| name.as_str());
        let principal = record.user_identity().and_then(|identity| identity.principal_id());
        Self::from_raw(RawChange::new(name, principal, [keys?, old?, new?])?)
    }
}

fn item(image: &HashMap<String, StreamValue>) -> Result<Item> {
    image.iter().map(|(name, stored)| Ok((name.clone(), value(stored)?))).collect()
}

// Not `serde_dynamo`'s conversion, which panics on a type that it does not know.
fn value(stored: &StreamValue) -> Result<AttributeValue> {
    Ok(match stored {
        StreamValue::S(text) => AttributeValue::S(text.clone()),
        StreamValue::N(digits) => AttributeValue::N(digits.clone()),
        StreamValue::B(blob) => AttributeValue::B(blob.clone()),
        StreamValue::Bool(flag) => AttributeValue::Bool(*flag),
        StreamValue::Null(flag) => AttributeValue::Null(*flag),
        StreamValue::Ss(members) => AttributeValue::Ss(members.clone()),
        StreamValue::Ns(members) => AttributeValue::Ns(members.clone()),
        StreamValue::Bs(members) => AttributeValue::Bs(members.clone()),
        StreamValue::L(elements) => AttributeValue::L(elements.iter().map(value).collect::<Result<_>>()?),
        StreamValue::M(entries) => AttributeValue::M(item(entries)?),
        _ => return Err(malformed("holds a value of a type that the SDK does not know")),
    })
}
