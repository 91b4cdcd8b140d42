//! A picture of a table's keys, read through the plain SDK.

use std::collections::{BTreeMap, HashMap};

use dynamo_entity::{Item, Schema, Table, aws_sdk_dynamodb::types::KeySchemaElement};

use super::Outcome;

/// Keeps the picture cheap on a table that holds other data too.
const MAX_SCANNED: i32 = 200;

/// How many to show of the items that have one Type and are in the same indexes.
const PER_SHAPE: usize = 2;

/// The lines that show a few items of each shape in key order, each with its entries in the indexes.
pub async fn layout<S: Schema>(table: &Table<S>) -> Outcome<Vec<String>> {
    let described = table.client().describe_table().table_name(table.name()).send().await?;
    let described = described.table().ok_or("DynamoDB did not describe the table")?;
    let indexes: BTreeMap<_, _> = (described.global_secondary_indexes().iter())
        .map(|index| (index.index_name().unwrap_or_default(), index.key_schema()))
        .collect();
    let scanned = table.client().scan().table_name(table.name()).limit(MAX_SCANNED).send().await?;
    let mut items: Vec<_> = (scanned.items().iter())
        .filter_map(|item| {
            Some((text(item, "Type").unwrap_or("?"), key(item, described.key_schema())?, item))
        })
        .collect();
    // The markers of unique values go last.
    items.sort_by_key(|(kind, primary, _)| (kind.starts_with('_'), *primary));

    let mut rows = vec![("Type".to_owned(), ["partition key", "sort key"])];
    let (mut seen, mut shown) = (HashMap::<_, usize>::new(), 0);
    for &(kind, primary, item) in &items {
        let (names, entries): (Vec<_>, Vec<_>) = indexes
            .iter()
            .filter_map(|(name, keys)| Some((format!("  in {name}"), key(item, keys)?)))
            .unzip();
        if *seen.entry((kind, names.clone())).and_modify(|count| *count += 1).or_insert(1) <= PER_SHAPE {
            shown += 1;
            rows.push((kind.to_owned(), primary));
            rows.extend(names.into_iter().zip(entries));
        }
    }

    let kinds = rows.iter().map(|(kind, _)| kind.len()).max().unwrap_or(0);
    let keys = rows.iter().map(|(_, [partition, _])| partition.len()).max().unwrap_or(0);
    let rows =
        rows.iter().map(|(kind, [partition, sort])| format!("{kind:kinds$}   {partition:keys$}   {sort}"));
    Ok(rows.chain([String::new(), format!("({shown} of the {} items read)", items.len())]).collect())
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
