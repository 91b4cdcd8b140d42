//! How long large batches take when each request is delayed.

use axum::body::Bytes;
use serde_json::Value;

use super::{reads::wire, writes::check_stored};
use crate::{
    Result,
    contenders::{CONCURRENCY, Db, TABLE, ours, sdk},
    measure::{Clock, Contenders, check_all, time},
    model::{Like, Sample},
    replies::{self, TypeAt},
    report::{Report, Target, duration},
    servers::{self, Server},
};

const ITEMS: u32 = 10_000;

pub async fn run(report: &mut Report) -> Result {
    report.group("Waiting, behind 5 ms of delay", &["dynamo-entity", "SDK + serde_dynamo"]);
    let likes = Like::samples(ITEMS);
    let writes: Contenders<'_, _> = &[
        &async |db: &Db| ours::batch_write(db, &likes).await,
        &async |db: &Db| sdk::batch_write(db, &likes, 1).await,
        &async |db: &Db| sdk::batch_write(db, &likes, CONCURRENCY).await,
    ];
    let name = "write 10,000, engine";
    if report.wants(name) {
        check_stored(name, writes).await?;
        rows(report, name, servers::engine().await?.0.endpoint(), writes).await?;
    }
    let name = "write 10,000, replayed";
    if report.wants(name) {
        let server = servers::replaying(r#"{"UnprocessedItems":{}}"#.to_owned())?;
        rows(report, name, &server.endpoint, writes).await?;
    }

    let gets: Contenders<'_, _> = &[
        &async |db: &Db| ours::batch_get(db, &likes).await,
        &async |db: &Db| sdk::batch_get(db, &likes, 1).await,
        &async |db: &Db| sdk::batch_get(db, &likes, CONCURRENCY).await,
    ];
    let expected = likes.iter().cloned().map(Some).collect();
    let name = "get 10,000, engine";
    if report.wants(name) {
        let (engine, db) = servers::engine().await?;
        ours::batch_write(&db, &likes).await?;
        check_all(name, &db, gets, &expected).await?;
        rows(report, name, engine.endpoint(), gets).await?;
    }
    let name = "get 10,000, replayed";
    if report.wants(name) {
        let server = replaying_batches(&likes)?;
        check_all(name, &Db::at(&server.endpoint), gets, &expected).await?;
        rows(report, name, &server.endpoint, gets).await?;
    }
    Ok(())
}

async fn rows<T>(report: &mut Report, name: &str, endpoint: &str, all: Contenders<'_, T>) -> Result {
    let (relay, _) = servers::delaying(endpoint)?;
    let timings = time(Clock::Wall, &Db::at(&relay.endpoint), all).await?;
    for (peer, how, target) in
        [(1, "one batch at a time", Target::AtLeast(8.0)), (2, "16 at once", Target::LEVEL)]
    {
        let figures = [0, peer].map(|contender| duration(timings.seconds(contender)));
        report.row(&format!("{name}; the SDK sends {how}"), &figures, timings.ratio(peer), target);
    }
    Ok(())
}

/// Answers a request with the hundred likes that its first key is among.
fn replaying_batches(likes: &[Like]) -> Result<Server> {
    let items = wire(likes, TypeAt::Anywhere)?;
    let batches: Vec<Bytes> = items.chunks(100).map(|chunk| replies::batch(chunk).into()).collect();
    servers::answering(move |body| {
        let request: Value = serde_json::from_slice(body).unwrap_or_default();
        let first = request["RequestItems"][TABLE]["Keys"][0]["SK"]["S"].as_str();
        let post = first.and_then(|sort| sort.strip_prefix("LIKE#")?.parse::<usize>().ok());
        post.map(|post| batches[post / 100].clone()).unwrap_or_default()
    })
}
