//! Requests and read units, against the embedded engine.

use std::sync::atomic::Ordering;

use dynamo_entity::{EntityExt, batch_write};

use crate::{
    Result,
    contenders::{Db, sdk},
    measure::check,
    model::{ORDERS_A_DAY, Order, SHARDS, Sample, Status, USER, User, day_of},
    report::{Report, Target},
    servers,
};

const TRIALS: u32 = 100;
/// Orders before the first trial's, so that every shard has a hundred to give.
const OLDER: u32 = 1500;

pub async fn run(report: &mut Report) -> Result {
    report.group("Requests and read units", &["dynamo-entity", "compared with"]);
    let name = "parent and 10 latest children: requests, and those of a get with a query";
    if report.wants(name) {
        with_parent(report, name).await?;
    }
    let name = "`latest(100)` over 10 shards";
    if report.wants(name) {
        shards(report, name).await?;
    }
    Ok(())
}

async fn with_parent(report: &mut Report, name: &str) -> Result {
    let (engine, db) = servers::engine().await?;
    let orders = Order::samples(50);
    batch_write(orders.iter().map(Order::put)).and_all([User::sample(0).put()]).send(&db.table).await?;
    let expected = (Some(User::sample(0)), orders.into_iter().rev().take(10).collect());

    let (relay, requests) = servers::delaying(engine.endpoint())?;
    let db = Db::at(&relay.endpoint);
    let found = User::collection(USER).orders().latest(10).with_parent().send(&db.table).await?;
    check(name, 0, &found, &expected)?;
    let ours = requests.swap(0, Ordering::Relaxed);
    check(name, 1, &sdk::parent_and_latest(&db, 10).await?, &expected)?;
    let theirs = requests.load(Ordering::Relaxed);
    report.row(
        name,
        &[ours.to_string(), theirs.to_string()],
        ours as f64 / theirs as f64,
        Target::AtMost(0.5),
    );
    Ok(())
}

/// Each trial reads the orders of another day, which fall among the shards in another way.
async fn shards(report: &mut Report, name: &str) -> Result {
    let (_engine, db) = servers::engine().await?;
    let orders = Order::samples(OLDER + TRIALS * ORDERS_A_DAY);
    batch_write(orders.iter().map(Order::put)).send(&db.table).await?;

    let (mut our_units, mut their_units, mut single_trips) = (0.0, 0.0, 0);
    for trial in 0..TRIALS {
        let (day, (table, meter)) = (day_of(OLDER + trial * ORDERS_A_DAY), db.table.metered());
        let found = Order::by_status(Status::Active).date_in(..=day).latest(100).send(&table).await?;
        let (expected, units) = sdk::latest_of_shards(&db, day, 100).await?;
        check(name, 0, &(found.len(), found), &(100, expected))?;
        our_units += meter.usage().read_units;
        their_units += units;
        // The first round asks each shard once.
        single_trips += u32::from(meter.usage().requests == SHARDS);
    }
    report.row(
        &format!("{name}: read units, and those of asking each for 100"),
        &[our_units, their_units].map(|units| format!("{:.1}", units / f64::from(TRIALS))),
        our_units / their_units,
        Target::AtMost(0.25),
    );
    report.row(
        &format!("{name}: reads in one round trip, and all reads"),
        &[single_trips, TRIALS].map(|count| count.to_string()),
        f64::from(single_trips) / f64::from(TRIALS),
        Target::AtLeast(0.95),
    );
    Ok(())
}
