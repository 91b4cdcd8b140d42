//! What a merge asks for, how it fails, and the public `merge` and `chain`.

use std::sync::Arc;

use dynamo_entity::{Budget, ErrorKind, Query, Result, chain, merge, prelude::*};
use futures_util::{StreamExt, future::pending};
use jiff::civil::date;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;

use super::helpers::{failure, in_step, limits, paged, reversed, shop};
use crate::support::{
    engine::table,
    faults::Fault,
    shop::{Order, Status, order},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "FEED#<shard>", sk = "<at>", shards = 10)]
struct Event {
    at: u32,
    text: String,
}

#[derive(Debug, Schema)]
enum Feed {
    Event(Event),
}

/// About 490 bytes as stored.
fn event(at: u32) -> Event {
    Event { at, text: "x".repeat(450) }
}

#[tokio::test]
async fn the_latest_100_of_ten_shards_cost_a_quarter_of_asking_each_for_100() -> Result<()> {
    let table = table::<Feed>().await;
    let events: Vec<_> = (0..1300).map(event).collect();
    fill!(table, events);
    let (logged, log) = table.logged();
    let (metered, meter) = logged.metered();

    assert!(Event::query().latest(100).send(&metered).await? == reversed(&events[1200..]));
    assert_eq!(limits(&log), [20; 10]);
    let mut naive = 0.0;
    for shard in 0..10 {
        let query = (table.client().query().table_name(table.name()).key_condition_expression("PK = :shard"))
            .set_expression_attribute_values(Some(crate::support::engine::item(
                json!({":shard": {"S": format!("FEED#{shard}")}}),
            )))
            .scan_index_forward(false)
            .limit(100)
            .return_consumed_capacity("TOTAL".into());
        naive += query.send().await.unwrap().consumed_capacity.unwrap().capacity_units.unwrap();
    }
    assert_eq!((meter.usage().read_units, naive), (15.0, 60.0));
    let mut second_rounds = 0;
    for end in (100..1300).step_by(60) {
        let found = Event::query().at_in(..end).latest(100).send(&logged).await?;
        assert!(found.iter().map(|event| event.at).eq((end - 100..end).rev()));
        second_rounds += usize::from(log.take().len() > 10);
    }
    assert!(second_rounds <= 1, "{second_rounds} of 20");
    Ok(())
}

#[tokio::test]
async fn the_first_ask_is_a_share_and_three_deviations() -> Result<()> {
    let table = table::<Feed>().await;
    for (wanted, asked) in [(1, 1), (3, 3), (10, 5), (100, 20), (1000, 130)] {
        let explained = Event::query().latest(wanted).explain(&table)?;
        assert_eq!(explained.lines().filter(|line| line.ends_with(&format!(" limit {asked}"))).count(), 10);
    }
    Ok(())
}

#[tokio::test]
async fn when_one_source_holds_everything_only_it_is_asked_again() -> Result<()> {
    let (table, _) = shop(0).await;
    let of =
        |user: u8, day, count| (0..count).map(move |oid| order(&user.to_string(), day, &format!("{oid:02}")));
    let newest: Vec<_> = of(0, 9, 50).collect();
    fill!(table, newest, (1..10).flat_map(|user| of(user, 1, 13)).collect::<Vec<_>>());
    let (logged, log) = table.logged();

    let users = (0..10).map(|user| Order::query(user.to_string()));
    assert_eq!(merge(users).latest(40).send(&logged).await?, reversed(&newest[10..]));
    assert_eq!(limits(&log), [[11; 10].as_slice(), &[29]].concat());
    Ok(())
}

#[tokio::test]
async fn an_item_of_a_sharded_table_key_is_one_request_away() -> Result<()> {
    let table = table::<Feed>().await;
    fill!(table, [event(1), event(2)]);
    let (logged, log) = table.logged();
    assert_eq!(Event::key(2).get().send(&logged).await?, Some(event(2)));
    assert_eq!(log.operations(), ["GetItem"]);
    Ok(())
}

#[tokio::test]
async fn the_shards_are_asked_at_once() -> Result<()> {
    let (table, orders) = shop(5).await;
    let waiting = in_step(&table, 10);
    assert_eq!(Order::by_status(Status::Active).send(&waiting).await?, orders);
    Ok(())
}

#[tokio::test]
async fn one_failed_shard_fails_the_query() {
    let (table, _) = shop(20).await;
    let (broken, _) = table.faulty(|request| match request.body.to_string().contains("STATUS#active#7") {
        true => Fault::error(400, "AccessDeniedException", json!({})),
        false => Fault::None,
    });
    let query = || Order::by_status(Status::Active);

    failure(query().latest(1).send(&broken).await, ErrorKind::Service, "AccessDenied");
    failure(query().page(5).send(&broken).await, ErrorKind::Service, "AccessDenied");
    let streamed: Vec<_> = query().stream(&broken).map(|item| item.is_ok()).collect().await;
    assert_eq!(streamed, [false]);
}

#[tokio::test]
async fn dropping_a_read_drops_its_requests() {
    let (table, _) = shop(0).await;
    let (started, mut starts) = mpsc::unbounded_channel();
    let (silent, _) = table.faulty(move |_| {
        let alive = Arc::new(());
        started.send(Arc::downgrade(&alive)).unwrap();
        Fault::After(Box::pin(async move {
            let _alive = alive;
            pending().await
        }))
    });

    let mut reads = Box::pin(async {
        tokio::join!(Order::by_status(Status::Active).send(&silent), silent.scan().send())
    });
    let mut requests = Vec::new();
    while requests.len() < 14 {
        tokio::select! {
            _ = &mut reads => panic!("nothing has been answered"),
            request = starts.recv() => requests.extend(request),
        }
    }
    assert!(requests.iter().all(|request| request.strong_count() == 1));
    drop(reads);
    assert!(requests.iter().all(|request| request.strong_count() == 0));
}

#[tokio::test]
async fn a_merge_reads_several_statuses_as_one() -> Result<()> {
    let (table, mut orders) = shop(9).await;
    for (order, status) in
        orders.iter_mut().zip([Status::Active, Status::Paid, Status::Shipped].iter().cycle())
    {
        order.status = *status;
    }
    fill!(table, orders);
    orders.retain(|order| order.status != Status::Shipped);
    let unshipped = || merge([Status::Active, Status::Paid].map(Order::by_status));

    assert_eq!(unshipped().latest(4).send(&table).await?, reversed(&orders[2..]));
    assert_eq!(paged(unshipped(), 4, &table).await, orders);
    let own_filters =
        [Order::query("42").filter(Order::CENTS.eq(800)), Order::query("42").date_in(..date(2026, 4, 2))];
    assert_eq!(merge(own_filters).send(&table).await?, [orders[0].clone(), orders[5].clone()]);
    assert_eq!(merge(Vec::<Query<Order>>::new()).latest(1).send(&table).await?, []);
    Ok(())
}

#[tokio::test]
async fn a_chain_reads_in_order_and_stops_when_full() -> Result<()> {
    let (table, _) = shop(0).await;
    let orders =
        [order("c", 5, "1"), order("c", 6, "2"), order("a", 1, "3"), order("a", 2, "4"), order("d", 3, "5")];
    fill!(table, orders);
    let (logged, log) = table.logged();
    let users = |users: &str| chain(users.chars().map(|user| Order::query(user.to_string())));

    assert_eq!(users("cbad").limit(3).send(&logged).await?, orders[..3]);
    assert_eq!(limits(&log), [3, 1, 1]);
    assert_eq!(users("dabc").latest(9).send(&table).await?, reversed(&orders));
    for size in 1..=3 {
        assert_eq!(paged(users("cbad"), size, &table).await, orders);
        assert_eq!(paged(users("cbad").budget(Budget::requests(1)), size, &table).await, orders);
    }
    assert_eq!(paged(users("aa"), 1, &table).await, [&orders[2..4], &orders[2..4]].concat());
    // A window of day buckets moves on between pages.
    let cursor = users("cba").page(3).send(&table).await?.cursor;
    assert_eq!(users("bad").page(3).after(cursor.clone()).send(&table).await?.items, orders[3..]);
    failure(users("d").page(3).after(cursor).send(&table).await, ErrorKind::InvalidCursor, "partition");
    Ok(())
}

#[tokio::test]
async fn queries_that_cannot_be_combined_are_refused() {
    let (table, _) = shop(0).await;
    let plain = || Query::<Order>::from(Order::query("42"));
    let cases = [
        (merge([plain(), Order::escalated("42").into()]), "one index"),
        (merge([plain(), plain().latest(1)]), "a limit of its own"),
        (chain([plain(), plain().descending()]), "differ in direction"),
        (merge([chain([plain(), plain()])]), "chain the merges"),
        (chain(std::iter::repeat_with(plain)), "10,000"),
        (merge([plain(), Order::query("x".repeat(3000)).into()]), "`id`"),
    ];
    for (query, words) in cases {
        failure(query.send(&table).await, ErrorKind::InvalidInput, words);
    }
}
