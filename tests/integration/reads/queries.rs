//! What a query can return, and what it costs.

use dynamo_entity::{Error, Query, Result, batch_get, prelude::*};
use futures_util::{StreamExt, TryStreamExt};
use jiff::civil::date;
use serde::{Deserialize, Serialize};

use super::helpers::{limits, paged, reversed, shop};
use crate::support::{
    engine::table,
    shop::{Order, Shop, Status, User},
};

#[tokio::test]
async fn each_way_of_limiting_reads_just_enough() -> Result<()> {
    let (table, orders) = shop(9).await;
    let (logged, log) = table.logged();
    let query = || Order::query("42");

    assert_eq!(query().latest(3).send(&logged).await?, reversed(&orders[6..]));
    assert_eq!(query().descending().earliest(2).send(&logged).await?, orders[..2]);
    assert_eq!(query().descending().limit(4).send(&logged).await?, reversed(&orders[5..]));
    assert_eq!(query().first().send(&logged).await?.as_ref(), orders.first());
    assert_eq!(query().latest(5).first().send(&logged).await?.as_ref(), orders.last());
    assert_eq!(query().latest(20).send(&logged).await?, reversed(&orders));
    assert_eq!(limits(&log), [3, 2, 4, 1, 1, 20]);
    assert_eq!(query().latest(0).send(&logged).await?, []);
    assert_eq!(log.take().len(), 0);
    assert_eq!(query().limit(usize::MAX).send(&table).await?, orders);
    assert_eq!(Order::query("nobody").first().send(&table).await?, None);
    Ok(())
}

#[tokio::test]
async fn limits_and_counts_are_of_matching_items() -> Result<()> {
    let (table, orders) = shop(20).await;
    let cheap = || Order::query("42").filter(Order::CENTS.le(500));

    assert_eq!(cheap().latest(3).send(&table).await?, reversed(&orders[2..5]));
    assert_eq!(cheap().descending().first().send(&table).await?.as_ref(), orders.get(4));
    assert_eq!(cheap().count().send(&table).await?, 5);
    assert_eq!(cheap().limit(2).count().send(&table).await?, 2);
    assert_eq!(User::collection("42").count().send(&table).await?, 21);
    assert_eq!(Order::by_status(Status::Active).count().send(&table).await?, 20);
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BOARD", sk = "<points:desc>#<name>")]
struct Score {
    points: i32,
    name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BLOBS", sk = "<id>")]
struct Blob {
    id: u8,
    text: String,
}

#[derive(Debug, Schema)]
enum Other {
    Score(Score),
    Blob(Blob),
}

#[tokio::test]
async fn on_a_reversed_key_latest_is_still_the_greatest_value() -> Result<()> {
    let table = table::<Other>().await;
    let ranked = [(700, "a"), (80, "a"), (80, "b"), (-5, "a")]
        .map(|(points, name)| Score { points, name: name.into() });
    fill!(table, ranked);

    assert_eq!(Score::query().send(&table).await?, ranked);
    assert_eq!(Score::query().latest(3).send(&table).await?, ranked[..3]);
    assert_eq!(Score::query().earliest(1).send(&table).await?, ranked[3..]);
    assert_eq!(Score::query().points_in(..700).latest(1).send(&table).await?, ranked[1..2]);
    assert_eq!(Score::query().points_eq(80).latest(1).send(&table).await?, ranked[2..3]);
    assert_eq!(paged(Score::query().descending(), 1, &table).await, reversed(&ranked));
    Ok(())
}

#[tokio::test]
async fn replies_of_a_megabyte_are_followed_and_a_stream_reads_them_lazily() -> Result<()> {
    let table = table::<Other>().await;
    let blobs: Vec<_> = (0..5).map(|id| Blob { id, text: "x".repeat(300_000) }).collect();
    fill!(table, blobs);
    let (metered, meter) = table.metered();

    let mut stream = Blob::query().stream(&metered);
    assert_eq!(meter.usage().requests, 0);
    assert!(stream.try_next().await?.as_ref() == blobs.first());
    assert_eq!((meter.usage().requests, meter.usage().items_returned), (1, 1));
    assert!(stream.by_ref().try_collect::<Vec<_>>().await? == blobs[1..]);
    assert!(stream.next().await.is_none());
    assert_eq!(meter.usage().requests, 2);
    assert_eq!(Blob::query().limit(5).count().send(&table).await?, 5);
    Ok(())
}

#[tokio::test]
async fn only_a_consistent_read_asks_to_be_one() -> Result<()> {
    let (table, _) = shop(1).await;
    let (logged, log) = table.logged();
    Order::query("42").send(&logged).await?;
    Order::query("42").consistent().send(&logged).await?;
    User::key("42").get().consistent().send(&logged).await?;
    User::collection("42").orders().earliest(1).consistent().with_parent().send(&logged).await?;

    let asked: Vec<_> = log.take().iter().map(|request| request.body["ConsistentRead"] == true).collect();
    assert_eq!(asked, [false, true, true, true, true]);
    Ok(())
}

#[tokio::test]
async fn a_meter_counts_its_own_handle() -> Result<()> {
    let (table, _) = shop(4).await;
    let (outer_table, outer) = table.metered();
    let (inner_table, inner) = outer_table.metered();
    Order::query("42").send(&table).await?;
    User::key("42").get().send(&outer_table).await?;
    Order::query("42").filter(Order::CENTS.gt(100)).send(&inner_table).await?;

    let counts = |usage: dynamo_entity::Usage| (usage.requests, usage.items_read, usage.items_returned);
    assert_eq!(counts(inner.take()), (1, 4, 3));
    assert_eq!(counts(inner.usage()), (0, 0, 0));
    assert_eq!(counts(outer.usage()), (2, 5, 4));
    Ok(())
}

#[tokio::test]
async fn a_meter_adds_up_capacity_units() -> Result<()> {
    let (table, orders) = shop(4).await;
    let (metered, meter) = table.metered();
    Order::query("42").send(&metered).await?;
    Order::query("42").consistent().send(&metered.clone().with_typed_replies()).await?;
    orders[0].put().send(&metered).await?;
    assert_eq!(meter.usage().read_units, 1.5);
    assert!(meter.usage().write_units >= 1.0);
    Ok(())
}

#[tokio::test]
async fn explain_shows_the_first_requests_and_sends_none() -> Result<()> {
    let (table, log) = table::<Shop>().await.logged();
    let april = date(2026, 4, 1)..=date(2026, 4, 30);

    assert_eq!(
        Order::query("42")
            .date_in(april)
            .filter(Order::CENTS.gt(5))
            .consistent()
            .latest(3)
            .explain(&table)?,
        r#"Query where PK = "USER#42" AND SK BETWEEN "ORDER#2026-04-01" AND "ORDER#2026-04-30$" filter cents > 5 descending limit 3 consistent"#
    );
    assert_eq!(
        Order::query("42").count().explain(&table)?,
        r#"Query where PK = "USER#42" AND begins_with(SK, "ORDER#") select PK, SK, Type"#
    );
    assert_eq!(User::key("42").get().explain(&table)?, r#"GetItem {PK: "USER#42", SK: "PROFILE"}"#);
    let shards = Order::by_status(Status::Paid).latest(100).explain(&table)?;
    let line = |shard| format!(r#"Query GSI1 where GSI1PK = "STATUS#paid#{shard}" descending limit 20"#);
    assert_eq!(shards.lines().collect::<Vec<_>>(), (0..10).map(line).collect::<Vec<_>>());
    assert_eq!(log.take().len(), 0);
    Ok(())
}

fn orders_of(user: Option<&str>, since: Option<i8>) -> Query<Order> {
    let Some(user) = user else { return Order::by_status(Status::Active).into() };
    let mut query = User::collection(user).orders();
    if let Some(day) = since {
        query = query.date_in(date(2026, 4, day)..);
    }
    query.into()
}

#[tokio::test]
async fn a_query_can_be_named_in_a_signature() -> Result<()> {
    let (table, orders) = shop(4).await;
    assert_eq!(orders_of(Some("42"), Some(3)).send(&table).await?, orders[2..]);
    assert_eq!(orders_of(None, None).latest(1).send(&table).await?, orders[3..]);
    Ok(())
}

#[tokio::test]
async fn futures_and_streams_are_send_and_small() {
    fn size(value: impl Send) -> usize {
        size_of_val(&value)
    }
    let (table, orders) = (table::<Shop>().await, || User::collection("42").orders());
    let sizes = [
        size(orders().send(&table)),
        size(orders().first().send(&table)),
        size(orders().page(1).send(&table)),
        size(orders().count().send(&table)),
        size(orders().with_parent().send(&table)),
        size(orders().stream(&table)),
        size(User::key("42").get().send(&table)),
        size(batch_get([User::key("42")]).send(&table)),
        size(table.scan().send()),
        size(table.scan().stream()),
        size(table.create()),
    ];
    assert!(sizes.iter().all(|size| *size <= 512), "{sizes:?}");
    assert_eq!(size_of::<Error>(), size_of::<usize>());
    assert_eq!(size_of::<Result<()>>(), size_of::<usize>());
}

#[tokio::test]
async fn a_stream_outlives_the_handle_that_made_it() -> Result<()> {
    let (table, orders) = shop(3).await;
    let stream = Order::query("42").latest(2).stream(&(*table).clone());
    assert_eq!(tokio::spawn(stream.try_collect::<Vec<_>>()).await.unwrap()?, reversed(&orders[1..]));
    Ok(())
}
