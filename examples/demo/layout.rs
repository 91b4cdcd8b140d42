//! A picture of a table's keys, read through the plain SDK.

use std::collections::{BTreeMap, HashMap};

use dynamo_entity::{Item, Schema, Table, aws_sdk_dynamodb::types::KeySchemaElement};

use super::Outcome;

/// Keeps the picture cheap on a table that holds other data too.
const MAX_SCANNED: i32 = 200;

/// The first `per_type` items of each Type in key order, each with its entries in the indexes.
pub async fn layout<S: Schema>(table: &Table<S>, per_type: usize) -> Outcome<String> {
    let described = table.client().describe_table().table_name(table.name()).send().await?;
    let described = described.table().ok_or("DynamoDB did not describe the table")?;
    let indexes: BTreeMap<_, _> = (described.global_secondary_indexes().iter())
        .map(|index| (index.index_name().unwrap_or_default(), index.key_schema()))
        .collect();
    let scanned = table.client().scan().table_name(table.name()).limit(MAX_SCANNED).send().await?;
    let mut items: Vec<_> = (scanned.items().iter())
        .filter_map(|item| Some((key(item, described.key_schema())?, item)))
        .collect();
    items.sort_by(|(left, _), (right, _)| left.cmp(right));

    let mut rows = vec![("Type".to_owned(), ["partition key", "sort key"])];
    let (mut seen, mut shown) = (HashMap::<_, usize>::new(), 0);
    for (primary, item) in &items {
        let kind = text(item, "Type").unwrap_or("?");
        let count = seen.entry(kind).or_default();
        *count += 1;
        if *count <= per_type {
            shown += 1;
            rows.push((kind.to_owned(), *primary));
            rows.extend(
                indexes.iter().filter_map(|(name, keys)| Some((format!("  in {name}"), key(item, keys)?))),
            );
        }
    }

    let kinds = rows.iter().map(|(kind, _)| kind.len()).max().unwrap_or(0);
    let keys = rows.iter().map(|(_, [partition, _])| partition.len()).max().unwrap_or(0);
    let mut picture = String::new();
    for (kind, [partition, sort]) in rows {
        picture += format!("\n    {kind:kinds$}   {partition:keys$}   {sort}").trim_end();
    }
    Ok(format!("{picture}\n\n    {shown} of the {} items read, up to {per_type} of each Type", items.len()))
}

/// The partition and sort key, unless the item is left out of that index.
fn key<'a>(item: &'a Item, schema: &[KeySchemaElement]) -> Option<[&'a str; 2]> {
    let part = |position| {
        schema.get(position).map_or(Some(""), |key: &KeySchemaElement| text(item, key.attribute_name()))
    };
    Some([part(0)?, part(1)?])
}

fn text<'a>(item: &'a Item, attribute: &str) -> Option<&'a str> {
    item.get(attribute)?.as_s().ok().map(String::as_str)
}
