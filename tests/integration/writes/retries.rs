//! What a single write does and says when the network or the service fails.

use std::time::Duration;

use aws_sdk_dynamodb::config::{retry::RetryConfig, timeout::TimeoutConfig};
use dynamo_entity::{ErrorKind, Result, Update, prelude::*};
use serde_json::json;

use super::fixtures::*;
use crate::support::{
    engine::{Engine, table},
    faults::Fault,
};

const APPLIED_UNHEARD: [fn() -> Fault; 3] =
    [|| Fault::LoseReply, || Fault::FailAfterApplying, || Fault::CutReply];

fn add_five() -> Update<Tally> {
    Tally::key(1).update().add(Tally::HITS, 5)
}

#[tokio::test]
async fn a_change_that_counts_is_never_sent_twice() -> Result<()> {
    let table = table::<Office>().await;
    let (before, update) = (Tally { log: vec![1, 2, 3], ..tally(1) }, || Tally::key(1).update());
    let cases = [
        (add_five(), Tally { hits: 5, ..before.clone() }),
        (update().add(Tally::TOTAL, 5), Tally { total: 5, ..before.clone() }),
        (update().append(Tally::LOG, [4]), Tally { log: vec![1, 2, 3, 4], ..tally(1) }),
        (update().remove(Tally::LOG.at(0)), Tally { log: vec![2, 3], ..tally(1) }),
        (update().modify(|tally| tally.hits += 5), Tally { hits: 5, ..before.clone() }),
    ];
    for (update, after) in cases {
        for fault in APPLIED_UNHEARD {
            before.put().send(&table).await?;
            let result = update.clone().send(&table.scripted("UpdateItem", [fault()]).0).await;
            assert_eq!(kind(result), ErrorKind::OutcomeUnknown);
            assert_eq!(reload(&table, &before).await.as_ref(), Some(&after));
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_conditional_write_that_went_unheard_is_never_said_to_have_failed() -> Result<()> {
    let table = table::<Office>().await;
    for fault in APPLIED_UNHEARD {
        let (faulty, log) = table.faulty(move |_| fault());
        assert_eq!(kind(note(1).create().send(&faulty).await), ErrorKind::OutcomeUnknown);
        assert_eq!(reload(&table, &note(1)).await, Some(note(1)));
        let delete = note(1).delete().only_if(Note::TEXT.eq("note 1"));
        assert_eq!(kind(delete.send(&faulty).await), ErrorKind::OutcomeUnknown);
        assert_eq!(log.operations(), ["PutItem", "DeleteItem"]);
    }
    Ok(())
}

#[tokio::test]
async fn plain_puts_sets_and_deletes_are_sent_again() -> Result<()> {
    let table = table::<Office>().await;
    let faulty = |operation| {
        table.scripted(operation, [Fault::LoseRequest, Fault::LoseReply, Fault::FailAfterApplying]).0
    };
    note(1).put().send(&faulty("PutItem")).await?;
    assert_eq!(note(1).update().set(Note::PIN, 2).send(&faulty("UpdateItem")).await?.pin, Some(2));
    note(1).delete().send(&faulty("DeleteItem")).await?;
    assert_eq!(table.raw_items().await, []);
    Ok(())
}

#[tokio::test]
async fn after_an_unheard_attempt_every_rejection_is_unknown() -> Result<()> {
    let table = table::<Office>().await;
    let faults = [Fault::LoseReply, Fault::throttle(), Fault::throttle(), Fault::throttle()];
    assert_eq!(
        kind(note(1).put().send(&table.scripted("PutItem", faults).0).await),
        ErrorKind::OutcomeUnknown
    );

    let other = table.clone();
    let faults = [Fault::LoseReply, overtaken(async move { note(1).delete().send(&other).await })];
    let set = note(1).update().set(Note::PIN, 2);
    assert_eq!(kind(set.send(&table.scripted("UpdateItem", faults).0).await), ErrorKind::OutcomeUnknown);

    let faults = [Fault::LoseReply, Fault::cancel(&["ConditionalCheckFailed", "ConditionalCheckFailed"])];
    let (faulty, log) = table.scripted("TransactWriteItems", faults);
    assert_eq!(kind(guest(1, "a@x").create().send(&faulty).await), ErrorKind::OutcomeUnknown);
    assert_eq!(log.take().len(), 2);
    Ok(())
}

#[tokio::test]
async fn a_definite_rejection_is_retried() -> Result<()> {
    let table = table::<Office>().await;
    let faults = || {
        let conflicts = (0..5).map(|_| Fault::error(400, "TransactionConflictException", json!({})));
        conflicts.chain([Fault::throttle(), Fault::throttle()])
    };
    tally(1).put().send(&table.scripted("PutItem", faults()).0).await?;
    assert_eq!(add_five().send(&table.scripted("UpdateItem", faults()).0).await?.hits, 5);

    let error = add_five().send(&table.faulty(|_| Fault::throttle()).0).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.code()),
        (ErrorKind::Throttled, Some("ProvisionedThroughputExceededException"))
    );
    Ok(())
}

#[tokio::test]
async fn a_write_that_times_out_is_unknown() {
    let table = table::<Office>().await;
    let (hanging, log) = table.faulty(|_| Fault::Hang(Duration::from_secs(60)));
    tokio::time::pause();
    let (limits, second) = (TimeoutConfig::builder, Duration::from_secs(1));
    for limit in [limits().operation_attempt_timeout(second), limits().operation_timeout(second)] {
        let limited = table
            .engine
            .table::<Office>(hanging.client().config().to_builder().timeout_config(limit.build()));
        assert_eq!(kind(add_five().send(&limited).await), ErrorKind::OutcomeUnknown);
        assert_eq!(log.take().len(), 1);
    }
}

#[tokio::test]
async fn a_failed_read_or_connection_leaves_no_doubt() {
    let table = table::<Office>().await;
    let (faulty, _) = table.faulty(|_| Fault::LoseRequest);
    assert_eq!(kind(Tally::key(1).update().add(Tally::TOTAL, 1).send(&faulty).await), ErrorKind::Transport);

    // Bound and not listening: the port is this test's, and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let config = table.engine.config().endpoint_url(format!("http://{}", socket.local_addr().unwrap()));
    let unreachable = table.engine.table::<Office>(config.retry_config(RetryConfig::disabled()));
    assert_eq!(kind(add_five().send(&unreachable).await), ErrorKind::Transport);
}

#[tokio::test]
async fn a_put_to_a_missing_table_says_all_that_is_known() {
    let engine = Engine::start().await;
    let error = note(1).put().send(&engine.table::<Office>(engine.config())).await.unwrap_err();
    assert_eq!((error.kind(), error.code()), (ErrorKind::Service, Some("ResourceNotFoundException")));
    for part in ["PutItem", &engine.table_name, "ResourceNotFoundException", "not found", "request id"] {
        assert!(error.to_string().contains(part), "no {part} in: {error}");
    }
}

#[tokio::test]
async fn an_applied_update_of_an_unreadable_item_says_that_it_was_applied() -> Result<()> {
    let table = table::<Office>().await;
    let mut broken = Office::to_item(&tally(1))?;
    broken.remove("log");
    table.put_raw(broken).await;
    let error = add_five().send(&table).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Decode);
    assert!(error.to_string().starts_with("the update was applied"), "{error}");
    Ok(())
}
