//! Hand-written SDK calls, with serde_dynamo.

use std::collections::HashMap;

use aws_sdk_dynamodb::{
    operation::query::builders::QueryFluentBuilder,
    types::{
        AttributeValue::{N, S},
        KeysAndAttributes, Put, PutRequest, ReturnConsumedCapacity, ReturnValue, TransactWriteItem, Update,
        WriteRequest,
    },
};
use dynamo_entity::Item;
use futures_util::{StreamExt, TryStreamExt, future::try_join_all, stream};
use jiff::civil::Date;
use serde::Serialize;
use serde_dynamo::{from_item, to_item};

use super::{
    Db, NEW_NOTE, SEGMENTS, Shape, TABLE, Totals,
    shape::{partition_key, status_keys, status_partition},
};
use crate::{
    Result,
    model::{Like, Order, SHARDS, Status, USER, User, UserCollection},
};

fn key(id: &str, sort: String) -> Item {
    Item::from([("PK".to_owned(), S(partition_key(id))), ("SK".to_owned(), S(sort))])
}

fn text<'a>(item: &'a Item, name: &str) -> Option<&'a str> {
    Some(item.get(name)?.as_s().ok()?)
}

fn decode<T: Shape>(item: Item) -> Result<T> {
    T::restore(from_item(item)?)
}

fn decode_all<T: Shape>(items: Option<Vec<Item>>) -> Result<Vec<T>> {
    items.unwrap_or_default().into_iter().map(decode).collect()
}

fn encode<T: Shape + Serialize>(entity: &T, partition: String, sort: String) -> Result<Item> {
    let mut item: Item = to_item(entity)?;
    let layout = [("PK", partition), ("SK", sort), ("Type", T::TYPE.to_owned())];
    item.extend(layout.map(|(name, text)| (name.to_owned(), S(text))));
    Ok(item)
}

fn encode_order(order: &Order) -> Result<Item> {
    let (partition, sort) = (partition_key(&order.id), order.sort_key());
    let (index_partition, index_sort) = status_keys(order, &partition, &sort);
    let mut item = encode(order, partition, sort)?;
    item.extend([("GSI1PK".to_owned(), S(index_partition)), ("GSI1SK".to_owned(), S(index_sort))]);
    Ok(item)
}

fn in_partition(db: &Db, condition: &str) -> QueryFluentBuilder {
    (db.client.query().table_name(TABLE).key_condition_expression(condition))
        .expression_attribute_values(":pk", S(partition_key(USER)))
}

fn with_prefix<T: Shape>(db: &Db) -> QueryFluentBuilder {
    in_partition(db, "PK = :pk AND begins_with(SK, :sk)")
        .expression_attribute_values(":sk", S(T::PREFIX.to_owned()))
}

pub async fn query<T: Shape>(db: &Db) -> Result<Vec<T>> {
    decode_all(with_prefix::<T>(db).send().await?.items)
}

pub async fn latest(db: &Db, count: usize) -> Result<Vec<Order>> {
    decode_all(
        with_prefix::<Order>(db).scan_index_forward(false).limit(count.try_into()?).send().await?.items,
    )
}

pub async fn collection(db: &Db) -> Result<Vec<UserCollection>> {
    let items = in_partition(db, "PK = :pk").send().await?.items.unwrap_or_default();
    let mut members = Vec::with_capacity(items.len());
    for item in items {
        members.push(match text(&item, "Type") {
            Some("User") => UserCollection::User(from_item(item)?),
            Some("Order") => UserCollection::Order(from_item(item)?),
            Some("Like") => UserCollection::Like(from_item(item)?),
            _ => continue,
        });
    }
    Ok(members)
}

pub async fn get(db: &Db, order: &Order) -> Result<Option<Order>> {
    let request = db.client.get_item().table_name(TABLE).set_key(Some(key(&order.id, order.sort_key())));
    request.send().await?.item.map(decode).transpose()
}

/// A get and a query, at once.
pub async fn parent_and_latest(db: &Db, count: usize) -> Result<(Option<User>, Vec<Order>)> {
    let parent = db.client.get_item().table_name(TABLE).set_key(Some(key(USER, "PROFILE".to_owned())));
    let (parent, children) = tokio::join!(parent.send(), latest(db, count));
    Ok((parent?.item.map(from_item).transpose()?, children?))
}

/// The items of a batch's reply in the order of `sort_keys`, as it comes in none.
pub(super) fn in_order<T>(
    sort_keys: &[String],
    responses: Option<HashMap<String, Vec<Item>>>,
    decode: impl Fn(Item) -> Result<T>,
) -> Result<Vec<Option<T>>> {
    let places: HashMap<&str, usize> = sort_keys.iter().map(String::as_str).zip(0..).collect();
    let mut found: Vec<Option<T>> = sort_keys.iter().map(|_| None).collect();
    for item in responses.into_iter().flat_map(HashMap::into_values).flatten() {
        let place =
            *text(&item, "SK").and_then(|sort| places.get(sort)).ok_or("an item that was not asked for")?;
        found[place] = Some(decode(item)?);
    }
    Ok(found)
}

/// Neither server leaves keys or writes unprocessed, and the checks would show it if one did.
pub async fn batch_get<T: Shape>(db: &Db, wanted: &[T], concurrency: usize) -> Result<Vec<Option<T>>> {
    let read = async |chunk: &[T]| {
        let sort_keys: Vec<String> = chunk.iter().map(T::sort_key).collect();
        let keys = sort_keys.iter().map(|sort| key(USER, sort.clone())).collect();
        let keys = KeysAndAttributes::builder().set_keys(Some(keys)).build()?;
        let output = db.client.batch_get_item().request_items(TABLE, keys).send().await?;
        in_order(&sort_keys, output.responses, decode)
    };
    stream::iter(wanted.chunks(100)).map(read).buffered(concurrency).try_concat().await
}

pub async fn batch_write(db: &Db, likes: &[Like], concurrency: usize) -> Result {
    let put = |like: &Like| -> Result<WriteRequest> {
        let item = encode(like, partition_key(&like.id), like.sort_key())?;
        Ok(WriteRequest::builder().put_request(PutRequest::builder().set_item(Some(item)).build()?).build())
    };
    let write = async |chunk: &[Like]| {
        let puts = chunk.iter().map(put).collect::<Result<_>>()?;
        db.client.batch_write_item().request_items(TABLE, puts).send().await?;
        Ok(())
    };
    stream::iter(likes.chunks(25)).map(write).buffer_unordered(concurrency).try_collect().await
}

pub async fn scan(db: &Db) -> Result<Totals> {
    let segment = async |segment: u32| -> Result<Totals> {
        let scan = db.client.scan().table_name(TABLE).segment(segment as i32).total_segments(SEGMENTS as i32);
        let (mut items, mut totals) = (scan.into_paginator().items().send(), Totals::default());
        while let Some(item) = items.try_next().await? {
            if text(&item, "Type") == Some(Order::TYPE) {
                totals = totals.with(&decode(item)?);
            }
        }
        Ok(totals)
    };
    Ok(Totals::of_segments(try_join_all((0..SEGMENTS).map(segment)).await?))
}

/// Asks every shard for `count` orders up to the end of `day`, and gives the read units too.
pub async fn latest_of_shards(db: &Db, day: Date, count: usize) -> Result<(Vec<Order>, f64)> {
    let limit = count.try_into()?;
    let ask = |shard| {
        (db.client.query().table_name(TABLE).index_name("GSI1"))
            .key_condition_expression("GSI1PK = :pk AND GSI1SK < :end")
            .expression_attribute_values(":pk", S(status_partition(Status::Active, shard)))
            .expression_attribute_values(":end", S(format!("{day}$")))
            .scan_index_forward(false)
            .limit(limit)
            .return_consumed_capacity(ReturnConsumedCapacity::Total)
            .send()
    };
    let (mut orders, mut units) = (Vec::<Order>::new(), 0.0);
    for output in try_join_all((0..SHARDS).map(ask)).await? {
        units +=
            output.consumed_capacity.and_then(|used| used.capacity_units).ok_or("no capacity in a reply")?;
        orders.extend(decode_all(output.items)?);
    }
    orders.sort_by(|left, right| (right.date, &right.oid).cmp(&(left.date, &left.oid)));
    orders.truncate(count);
    Ok((orders, units))
}

pub async fn put(db: &Db, order: &Order) -> Result {
    db.client.put_item().table_name(TABLE).set_item(Some(encode_order(order)?)).send().await?;
    Ok(())
}

pub async fn update(db: &Db, order: &Order) -> Result<Order> {
    let request = (db.client.update_item().table_name(TABLE))
        .set_key(Some(key(&order.id, order.sort_key())))
        .update_expression("SET note = :note ADD cents :cents")
        .condition_expression("attribute_exists(PK)")
        .expression_attribute_values(":note", S(NEW_NOTE.to_owned()))
        .expression_attribute_values(":cents", N(500.to_string()))
        .return_values(ReturnValue::AllNew);
    decode(request.send().await?.attributes.ok_or("no item in the reply")?)
}

pub async fn transaction(db: &Db, order: &Order) -> Result {
    let create = (Put::builder().table_name(TABLE).set_item(Some(encode_order(order)?)))
        .condition_expression("attribute_not_exists(PK)");
    let count = (Update::builder().table_name(TABLE).set_key(Some(key(&order.id, "PROFILE".to_owned()))))
        .update_expression("ADD order_count :one")
        .condition_expression("attribute_exists(PK)")
        .expression_attribute_values(":one", N(1.to_string()));
    (db.client.transact_write_items())
        .transact_items(TransactWriteItem::builder().put(create.build()?).build())
        .transact_items(TransactWriteItem::builder().update(count.build()?).build())
        .send()
        .await?;
    Ok(())
}
