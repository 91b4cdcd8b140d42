//! Reading a whole table or index.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use dynamo_entity::{Checkpoint, ErrorKind, Result, prelude::*};
use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;
use tokio::time::Instant;

use super::helpers::{failure, in_step, kept};
use crate::support::{
    engine::{TestTable, item, table},
    faults::Fault,
    shop::{Order, Shop, User, order, user},
};

/// Twenty users with one order each, of which every fourth is escalated.
async fn shop() -> (TestTable<Shop>, Vec<Order>) {
    let table = table::<Shop>().await;
    let placed = |day: i8| Order {
        escalated_at: (day % 4 == 0).then_some(jiff::Timestamp::UNIX_EPOCH),
        ..order(&day.to_string(), day, "o")
    };
    let orders: Vec<_> = (1..=20).map(placed).collect();
    fill!(table, orders, orders.iter().map(|order| user(&order.id)).collect::<Vec<_>>());
    (table, orders)
}

fn sorted(mut orders: Vec<Order>) -> Vec<Order> {
    orders.sort_by_key(|order| order.date);
    orders
}

#[tokio::test]
async fn a_scan_gives_every_known_item_as_the_schemas_enum() -> Result<()> {
    let (table, orders) = shop().await;
    table.put_raw(item(json!({"PK": {"S": "X"}, "SK": {"S": "X"}, "Type": {"S": "Newer"}}))).await;
    let (metered, meter) = table.metered();
    let found: Vec<Shop> = metered.scan().page_size(7).stream().try_collect().await?;

    assert_eq!(found.len(), 40);
    for order in orders {
        assert!(found.contains(&Shop::User(user(&order.id))) && found.contains(&Shop::Order(order)));
    }
    let usage = meter.usage();
    assert_eq!((usage.items_read, usage.items_returned, usage.items_skipped), (41, 40, 1));
    Ok(())
}

#[tokio::test]
async fn a_scan_can_keep_to_one_entity_an_index_and_a_filter() -> Result<()> {
    let (table, orders) = shop().await;
    let escalated = kept(&orders, |order| order.escalated_at.is_some());

    assert_eq!(sorted(table.scan().only::<Order>().consistent().send().await?), orders);
    assert_eq!(sorted(table.scan().index("GSI2").only::<Order>().page_size(1).send().await?), escalated);
    assert_eq!(table.scan().index("GSI1").only::<User>().send().await?.len(), 20);
    let dear = table.scan().only::<Order>().filter(Order::CENTS.gt(1700)).filter(Order::ID.ne("20"));
    assert_eq!(sorted(dear.send().await?), orders[17..19]);
    Ok(())
}

#[tokio::test]
async fn the_segments_are_read_at_once() -> Result<()> {
    let (table, orders) = shop().await;
    let waiting = in_step(&table, 6);
    assert_eq!(sorted(waiting.scan().segments(6).only::<Order>().send().await?), orders);
    Ok(())
}

#[tokio::test]
async fn an_interrupted_scan_resumes_from_its_checkpoint() -> Result<()> {
    let (table, orders) = shop().await;
    let mut requests = 0;
    let (flaky, _) = table.faulty(move |_| {
        requests += 1;
        if requests % 6 == 0 { Fault::error(400, "AccessDeniedException", json!({})) } else { Fault::None }
    });
    let scan = || flaky.scan().segments(3).page_size(3).only::<Order>();
    let (mut found, mut saved, mut interruptions) = (Vec::new(), None::<String>, 0);
    loop {
        let checkpoint: Option<Checkpoint> = saved.as_deref().map(str::parse).transpose()?;
        if checkpoint.as_ref().is_some_and(Checkpoint::is_finished) {
            assert_eq!(scan().resume(checkpoint).send().await?, []);
            break;
        }
        let mut pages = scan().resume(checkpoint).pages();
        while let Some(page) = pages.next().await {
            let Ok(page) = page.inspect_err(|_| interruptions += 1) else { continue };
            found.extend(page.items);
            saved = Some(page.checkpoint.to_string());
        }
    }
    assert_eq!(sorted(found), orders);
    assert!(interruptions >= 2);
    Ok(())
}

#[tokio::test]
async fn the_shares_of_several_machines_cover_everything_once() -> Result<()> {
    let (table, orders) = shop().await;
    let mut shares = Vec::new();
    for machine in 0..3 {
        shares.push(table.scan().segments(2).share(machine, 3).only::<Order>().send().await?);
    }
    assert!(shares.iter().all(|share| share.len() < orders.len()));
    assert_eq!(sorted(shares.concat()), orders);
    assert_eq!(table.scan().segments(2).share(1, 3).explain()?, "Scan segment 2 of 6\nScan segment 3 of 6");
    Ok(())
}

#[tokio::test]
async fn bad_settings_and_foreign_checkpoints_are_refused_unsent() -> Result<()> {
    let (table, _) = shop().await;
    let checkpoint = table.scan().page_size(1).pages().next().await.unwrap()?.checkpoint;
    let (logged, log) = table.logged();
    let scan = || logged.scan();

    for foreign in
        [scan().index("GSI1"), scan().segments(5), scan().share(0, 2), scan().segments(2).share(0, 2)]
    {
        failure(foreign.resume(checkpoint.clone()).send().await, ErrorKind::InvalidCursor, "another index");
    }
    failure(checkpoint.to_string()[1..].parse::<Checkpoint>(), ErrorKind::InvalidCursor, "garbled");
    let cases = [
        (scan().segments(0), "segments"),
        (scan().segments(u32::MAX), "segments"),
        (scan().share(3, 3), "count from zero"),
        (scan().share(0, u32::MAX), "1,000,000"),
        (scan().page_size(0), "page size"),
        (scan().read_units_per_second(0.0), "rate"),
        (scan().read_units_per_second(f64::NAN), "rate"),
        (scan().index("GSI9"), r#"["GSI1", "GSI2"]"#),
        (scan().index("GSI1").consistent(), "consistently"),
    ];
    for (scan, words) in cases {
        failure(scan.send().await, ErrorKind::InvalidInput, words);
    }
    assert_eq!(log.take().len(), 0);
    Ok(())
}

/// Scans 400 items of 1 KB in each of four made-up segments on a paused clock. Gives when each request
/// began, and its units.
async fn paced(rate: f64) -> Vec<(Duration, f64)> {
    let table = table::<Shop>().await;
    tokio::time::pause();
    let (start, spent) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
    let spending = spent.clone();
    let (made_up, _) = table.faulty(move |request| {
        assert_eq!(request.body["ReturnConsumedCapacity"], "TOTAL");
        let done =
            request.body["ExclusiveStartKey"]["SK"]["S"].as_str().map_or(0, |done| done.parse().unwrap());
        let read = request.body["Limit"].as_u64().unwrap().min(400 - done);
        let units = read.div_ceil(4) as f64 / 2.0;
        spending.lock().unwrap().push((start.elapsed(), units));
        let mut reply =
            json!({"Items": [], "ScannedCount": read, "ConsumedCapacity": {"CapacityUnits": units}});
        if done + read < 400 {
            reply["LastEvaluatedKey"] = json!({"PK": {"S": "X"}, "SK": {"S": (done + read).to_string()}});
        }
        Fault::Answer(200, reply.to_string())
    });
    made_up.scan().read_units_per_second(rate).send().await.unwrap();
    spent.lock().unwrap().clone()
}

#[tokio::test]
async fn a_cap_on_read_units_spaces_the_requests_out() {
    let requests = paced(20.0).await;
    let mut total = 0.0;
    for (began, units) in &requests {
        // One request of each segment, a second's worth in all, can run ahead of the rate.
        assert!(total <= 20.0 * (began.as_secs_f64() + 1.0), "{total} units by {began:?}");
        total += units;
    }
    let took = requests.last().unwrap().0.as_secs_f64();
    assert!((total / 20.0 - took).abs() <= 1.5, "{total} units in {took} s");
}

#[tokio::test]
async fn a_low_cap_does_not_pay_for_a_whole_block_for_each_item() {
    let total: f64 = paced(1.0).await.iter().map(|(_, units)| units).sum();
    assert!((200.0..210.0).contains(&total), "{total}");
}
