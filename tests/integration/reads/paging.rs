//! Pages give every item once, however the replies fall.

use dynamo_entity::{ErrorKind, Result, prelude::*};
use jiff::civil::date;
use serde_json::json;

use super::helpers::{failure, kept, limits, paged, pages, shop};
use crate::support::{
    faults::Fault,
    shop::{Order, order},
};

#[tokio::test]
async fn a_page_that_ends_inside_a_reply_resumes_after_its_last_item() -> Result<()> {
    let (table, orders) = shop(14).await;
    let (logged, log) = table.logged();
    let query = || Order::query("42").filter(!Order::CENTS.is_in([200, 400])).page(5);
    let matching = kept(&orders, |order| ![200, 400].contains(&order.cents));

    let first = query().send(&logged).await?;
    assert_eq!((&first.items[..], limits(&log)), (&matching[..5], vec![5, 10]));
    assert_eq!(query().after(first.cursor).send(&table).await?.items, matching[5..10]);
    Ok(())
}

#[tokio::test]
async fn items_with_one_index_key_each_come_once() {
    let (table, _) = shop(0).await;
    let escalated_at = Some("2026-05-01T00:00:00Z".parse().unwrap());
    let tied = ["a", "b", "c", "d"].map(|oid| Order { escalated_at, ..order("42", 1, oid) });
    fill!(table, tied);

    for query in [Order::escalated("42"), Order::escalated("42").descending()] {
        let mut found = paged(query, 1, &table).await;
        found.sort_by(|left, right| left.oid.cmp(&right.oid));
        assert_eq!(found, tied);
    }
}

#[tokio::test]
async fn only_the_last_page_is_short() {
    let (table, _) = shop(7).await;
    let sizes: Vec<_> =
        pages(Order::query("42"), 3, &table).await.iter().map(|page| page.items.len()).collect();
    assert_eq!(sizes, [3, 3, 1]);
}

#[tokio::test]
async fn reading_goes_on_after_an_empty_reply_with_a_last_key() -> Result<()> {
    let (table, orders) = shop(3).await;
    let empty =
        json!({"Items": [], "LastEvaluatedKey": {"PK": {"S": "USER#42"}, "SK": {"S": "ORDER#2026-01"}}});
    let (gappy, log) = table.faulty(move |request| match request.body.get("ExclusiveStartKey") {
        None => Fault::Answer(200, empty.to_string()),
        Some(_) => Fault::None,
    });

    for table in [gappy.clone(), gappy.with_typed_replies()] {
        assert_eq!(Order::query("42").send(&table).await?, orders);
        assert_eq!(Order::query("42").page(2).send(&table).await?.items, orders[..2]);
        assert_eq!(log.take().len(), 4);
    }
    Ok(())
}

#[tokio::test]
async fn an_empty_last_key_is_the_end() -> Result<()> {
    let (table, _) = shop(0).await;
    let (ending, log) = table.faulty(|_| Fault::Answer(200, r#"{"Items":[],"LastEvaluatedKey":{}}"#.into()));
    assert_eq!(Order::query("42").page(2).send(&ending).await?.cursor, None);
    assert_eq!(ending.scan().segments(1).send().await?, []);
    assert_eq!(log.take().len(), 2);
    Ok(())
}

#[tokio::test]
async fn a_last_key_that_never_moves_or_is_incomplete_is_an_error() {
    let (table, _) = shop(0).await;
    let cases = [
        (json!({"PK": {"S": "USER#42"}, "SK": {"S": "ORDER#1"}}), "never finish"),
        (json!({"id": {"S": "42"}}), "lacks a key attribute"),
    ];
    for (key, words) in cases {
        let reply = json!({"Items": [], "LastEvaluatedKey": key}).to_string();
        let (stuck, _) = table.faulty(move |_| Fault::Answer(200, reply.clone()));
        failure(Order::query("42").send(&stuck).await, ErrorKind::Decode, words);
        failure(stuck.scan().send().await, ErrorKind::Decode, words);
    }
}

#[tokio::test]
async fn a_cursor_outlives_its_item_and_sees_later_writes() -> Result<()> {
    let (table, orders) = shop(4).await;
    let cursor = Order::query("42").page(2).send(&table).await?.cursor;
    Order::key("42", date(2026, 4, 2), "o2").delete().send(&table).await?;
    let (earlier, later) = (order("42", 2, "a"), order("42", 2, "z"));
    fill!(table, [earlier, later.clone()]);

    assert_eq!(
        Order::query("42").page(2).after(cursor).send(&table).await?.items,
        [later, orders[2].clone()]
    );
    Ok(())
}

#[tokio::test]
async fn a_page_of_nothing_is_refused() {
    let (table, _) = shop(0).await;
    failure(Order::query("42").page(0).send(&table).await, ErrorKind::InvalidInput, "at least one item");
}
