//! Cursors as they come back from a URL.

use dynamo_entity::{Cursor, ErrorKind, Query, Result, prelude::*};
use futures_util::StreamExt;
use jiff::civil::date;

use super::helpers::{failure, shop};
use crate::support::shop::{Order, Status, order};

#[tokio::test]
async fn a_cursor_is_short_url_safe_text_that_does_not_grow_with_the_shards() -> Result<()> {
    let (table, _) = shop(9).await;
    let queries: [(Query<Order>, _); 2] =
        [(Order::query("42").into(), 42), (Order::by_status(Status::Active).into(), 72)];
    for (query, most) in queries {
        let page = query.page(2).send(&table).await?;
        let cursor = page.cursor.clone().unwrap();
        let text = cursor.to_string();
        assert!(text.len() <= most, "{text}");
        assert!(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)), "{text}");
        let json = serde_json::to_value(&page).unwrap();
        assert_eq!(json["cursor"], text);
        assert_eq!(serde_json::from_value::<Cursor>(json["cursor"].clone()).unwrap(), cursor);
    }
    Ok(())
}

#[tokio::test]
async fn a_garbled_or_huge_cursor_is_refused() -> Result<()> {
    let (table, _) = shop(3).await;
    let text = Order::query("42").page(1).send(&table).await?.cursor.unwrap().to_string();
    let changed = (0..text.len()).map(|at| {
        let other = if text.as_bytes()[at] == b'Q' { 'A' } else { 'Q' };
        format!("{}{other}{}", &text[..at], &text[at + 1..])
    });
    let cut = (0..text.len()).map(|length| text[..length].to_owned());
    let checkpoint = table.scan().pages().next().await.unwrap()?.checkpoint.to_string();
    for garbled in
        changed.chain(cut).chain([format!("{text}AAAA"), format!(" {text}"), "é✓".into(), checkpoint])
    {
        failure(garbled.parse::<Cursor>(), ErrorKind::InvalidCursor, "garbled");
    }
    failure("A".repeat(1 << 20).parse::<Cursor>(), ErrorKind::InvalidCursor, "longer than");
    Ok(())
}

#[tokio::test]
async fn a_cursor_of_another_index_partition_or_direction_is_refused_unsent() -> Result<()> {
    let (table, orders) = shop(3).await;
    let escalated_at = Some("2026-05-01T00:00:00Z".parse().unwrap());
    fill!(table, [order("43", 1, "a"), order("43", 2, "b"), Order { escalated_at, ..orders[0].clone() }]);
    fill!(table, [Order { escalated_at, ..orders[1].clone() }]);
    let (logged, log) = table.logged();
    let queries: [Query<Order>; 5] = [
        Order::query("42").into(),
        Order::query("42").descending().into(),
        Order::query("43").into(),
        Order::escalated("42").into(),
        Order::by_status(Status::Active).into(),
    ];
    for (maker, query) in queries.iter().enumerate() {
        let cursor = query.clone().page(1).send(&table).await?.cursor.unwrap();
        for (_, other) in queries.iter().enumerate().filter(|(taker, _)| *taker != maker) {
            let outcome = other.clone().page(1).after(cursor.clone()).send(&logged).await;
            failure(outcome, ErrorKind::InvalidCursor, "another index, partition or direction");
        }
    }
    assert_eq!(log.take().len(), 0);
    Ok(())
}

#[tokio::test]
async fn page_two_of_a_moving_range_works() -> Result<()> {
    let (table, orders) = shop(9).await;
    let (logged, log) = table.logged();
    let days = |first, last| date(2026, 4, first)..=date(2026, 4, last);
    let on_table = |days| Query::from(Order::query("42").date_in(days));
    let sharded = |days| Query::from(Order::by_status(Status::Active).date_in(days));
    let makers: [&dyn Fn(_) -> Query<Order>; 2] = [&on_table, &sharded];

    for query in makers {
        let cursor = query(days(2, 9)).page(3).send(&table).await?.cursor;
        let next = |days| query(days).page(2).after(cursor.clone()).send(&logged);
        assert_eq!(next(days(3, 9)).await?.items, orders[4..6]);
        log.take();
        // The range has moved past the cursor, which DynamoDB would refuse as a start key.
        assert_eq!(next(days(7, 9)).await?.items, orders[6..8]);
        assert!(
            log.take().iter().all(|request| !request.body["ExclusiveStartKey"].to_string().contains("04-04"))
        );
        let ended = next(days(1, 3)).await?;
        assert_eq!((ended.items, ended.cursor, log.take().len()), (vec![], None, 0));
    }
    Ok(())
}

#[tokio::test]
async fn a_cursor_on_the_final_bound_ends_the_query_without_a_request() -> Result<()> {
    let (table, _) = shop(0).await;
    let orders = ["a", "b", "c"].map(|oid| order("42", 1, oid));
    fill!(table, orders);
    let (logged, log) = table.logged();
    let day = || Order::query("42").date_eq(date(2026, 4, 1));

    assert_eq!(day().oid_in(..="b").page(2).send(&table).await?.cursor, None);
    let cursor = day().page(2).send(&table).await?.cursor;
    let up = day().oid_in(..="b").page(2).after(cursor).send(&logged).await?;
    let cursor = day().descending().page(2).send(&table).await?.cursor;
    let down = day().oid_in("b"..).descending().page(2).after(cursor).send(&logged).await?;
    assert_eq!([(up.items, up.cursor), (down.items, down.cursor)], [(vec![], None), (vec![], None)]);
    assert_eq!(log.take().len(), 0);
    Ok(())
}
