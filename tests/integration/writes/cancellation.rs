//! Dropping a write's future midway.

use std::sync::Arc;

use dynamo_entity::{Result, Transaction, batch_write, prelude::*};
use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::Notify;

use super::{fixtures::*, model::check_table};
use crate::support::{engine::table, faults::Fault};

type Start = fn(&Table<Office>) -> BoxFuture<'_, Result<()>>;

fn started<'a, T>(write: impl Future<Output = Result<T>> + Send + 'a) -> BoxFuture<'a, Result<()>> {
    write.map(|result| result.map(drop)).boxed()
}

#[tokio::test]
async fn a_write_dropped_at_any_request_leaves_a_sound_table_and_nothing_running() -> Result<()> {
    let writes: [Start; 6] = [
        |table| {
            started(Member::key(1, 1).update().set(Member::EMAIL, "c@x").add(Member::SCORE, 1).send(table))
        },
        |table| started(Member::key(1, 1).update().modify(|member| member.team = 2).send(table)),
        |table| started(member(3, "c@x").upsert().add(Member::VISITS, 1).send(table)),
        |table| {
            let set = |id, email| Member::key(1, id).update().set(Member::EMAIL, email);
            started(Transaction::new().and(set(1, "b@x")).and(set(2, "a@x")).send(table))
        },
        |table| started(Member::query(1).delete_all().send(table)),
        |table| started(batch_write((0..60).map(|id| note(id).put())).concurrency(2).send(table)),
    ];
    for write in writes {
        let table = table::<Office>().await;
        for fatal in 1.. {
            Member::by_rank(0).delete_all().send(&table).await?;
            Transaction::new()
                .and(member(1, "a@x").create())
                .and(member(2, "b@x").create())
                .send(&table)
                .await?;
            // The layer, and each request that it holds, keeps a share of this until it is dropped.
            let (reached, mut requests) = (Arc::new(Notify::new()), 0);
            let share = reached.clone();
            let (stalling, log) = table.faulty(move |_| {
                requests += 1;
                let reached = share.clone();
                let stall = async move {
                    reached.notify_one();
                    std::future::pending().await
                };
                if requests < fatal { Fault::None } else { Fault::After(stall.boxed()) }
            });
            let ended = tokio::select! {
                result = write(&stalling) => Some(result),
                () = reached.notified() => None,
            };
            drop(stalling);
            assert_eq!(Arc::strong_count(&reached), 1, "something still holds the client");
            let sent = log.take().len();
            // Requests that were already on their way may still be applied, each as a whole.
            while table.raw_items().await != table.raw_items().await {}
            check_table(&table, &Clock::new()).await;
            assert!(log.take().is_empty());
            if let Some(result) = ended {
                assert!(sent == fatal - 1 && sent > 1);
                result?;
                break;
            }
        }
    }
    Ok(())
}
