//! Reads that may spend only so much.

use dynamo_entity::{Budget, ErrorKind, Result};
use futures_util::StreamExt;

use super::helpers::{failure, pages, shop};
use crate::support::shop::{Order, Status};

#[tokio::test]
async fn a_page_that_runs_out_is_short_and_its_cursor_advances() {
    let (table, orders) = shop(30).await;
    let (logged, log) = table.logged();
    let rare = Order::query("42").filter(Order::CENTS.eq(2900)).budget(Budget::requests(2));
    let pages = pages(rare, 4, &logged).await;

    assert_eq!(pages.iter().map(|page| &page.items[..]).collect::<Vec<_>>(), [&[], &[], &orders[28..29]]);
    assert_ne!(pages[0].cursor, pages[1].cursor);
    assert_eq!(log.take().len(), 6);
}

#[tokio::test]
async fn a_read_that_must_be_complete_fails_instead() -> Result<()> {
    let (table, orders) = shop(30).await;
    let rare = |requests| Order::query("42").filter(Order::CENTS.le(100)).budget(Budget::requests(requests));

    failure(rare(2).latest(1).send(&table).await, ErrorKind::BudgetExhausted, "ran out");
    failure(rare(2).descending().first().send(&table).await, ErrorKind::BudgetExhausted, "ran out");
    failure(rare(2).latest(1).count().send(&table).await, ErrorKind::BudgetExhausted, "ran out");
    let streamed: Vec<_> =
        rare(1).limit(2).stream(&table).map(|item| item.map_err(|error| error.kind())).collect().await;
    assert_eq!(streamed, [Ok(orders[0].clone()), Err(ErrorKind::BudgetExhausted)]);
    assert_eq!(rare(5).latest(1).send(&table).await?, orders[..1]);
    assert_eq!(rare(1).send(&table).await?, orders[..1]);
    Ok(())
}

#[tokio::test]
async fn no_request_follows_once_the_read_units_are_spent() -> Result<()> {
    let (table, _) = shop(30).await;
    let (logged, log) = table.logged();
    for (units, requests) in [(2.0, 2), (0.1, 1), (-1.0, 1), (f64::NAN, 1)] {
        let never = Order::query("42").filter(Order::CENTS.eq(1)).consistent();
        let page = never.budget(Budget::read_units(units)).page(1).send(&logged).await?;
        assert_eq!(
            (page.items.len(), page.cursor.is_some(), log.take().len()),
            (0, true, requests),
            "{units}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_budget_too_small_to_begin_sends_nothing() {
    let (table, _) = shop(0).await;
    let (logged, log) = table.logged();
    let sharded = Order::by_status(Status::Active).budget(Budget::requests(9)).page(5);
    failure(sharded.send(&logged).await, ErrorKind::BudgetExhausted, "needs 10 to begin");
    assert_eq!(log.take().len(), 0);
}
