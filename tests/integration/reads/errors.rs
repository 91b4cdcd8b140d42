//! What a failed read says, and what it keeps to itself.

use std::error::Error as _;

use aws_sdk_dynamodb::{error::SdkError, operation::put_item::PutItemError};
use dynamo_entity::{Error, ErrorKind, Result, batch_get, prelude::*, transact_get};
use serde_json::json;

use super::helpers::{failure, shop};
use crate::support::{
    engine::{Engine, item},
    faults::Fault,
    shop::{Order, Shop, User, order, user},
};

const SECRET: &str = "hunter2";

#[track_caller]
fn assert_discreet(error: &Error) {
    let shown = format!("{error} {error:?} {error:#?}");
    assert!(!shown.contains(SECRET), "{shown}");
}

#[tokio::test]
async fn a_missing_table_is_named_with_the_operation_code_message_and_request() {
    let engine = Engine::start().await;
    let table = engine.table::<Shop>(engine.config());

    let error = user(SECRET).put().send(&table).await.unwrap_err();
    let source: &SdkError<PutItemError> = error.source().unwrap().downcast_ref().unwrap();
    let said = source.as_service_error().unwrap().meta();
    let id = aws_sdk_dynamodb::operation::RequestId::request_id(source).unwrap();
    let wanted = format!(
        "PutItem on table `{}`: ResourceNotFoundException: {} (request id {id})",
        table.name(),
        said.message().unwrap()
    );
    assert!(error.to_string().ends_with(&wanted), "{error}");
    assert_eq!((error.kind(), error.code()), (ErrorKind::Service, Some("ResourceNotFoundException")));
    assert_discreet(&error);
    let words = format!("Query on table `{}`: ResourceNotFoundException", table.name());
    assert_discreet(&failure(Order::query(SECRET).send(&table).await, ErrorKind::Service, &words));
}

#[tokio::test]
async fn a_read_is_retried_through_passing_faults() -> Result<()> {
    let (table, orders) = shop(2).await;
    for typed in [false, true] {
        let mut faults = vec![Fault::throttle(), Fault::LoseReply, Fault::FailAfterApplying];
        let (mut flaky, log) = table.faulty(move |_| faults.pop().unwrap_or(Fault::None));
        flaky = if typed { flaky.with_typed_replies() } else { flaky };
        assert_eq!(Order::query("42").send(&flaky).await?, orders);
        assert_eq!(log.take().len(), 4);
    }
    Ok(())
}

#[tokio::test]
async fn lasting_faults_each_have_their_kind() {
    let (table, _) = shop(0).await;
    type Case = (fn() -> Fault, ErrorKind, &'static str);
    let cases: [Case; 7] = [
        (Fault::throttle, ErrorKind::Throttled, "ProvisionedThroughputExceededException: injected"),
        (|| Fault::error(400, "ThrottlingException", json!({})), ErrorKind::Throttled, "ThrottlingException"),
        (
            || Fault::error(400, "RequestLimitExceeded", json!({})),
            ErrorKind::Throttled,
            "RequestLimitExceeded",
        ),
        (|| Fault::Answer(429, String::new()), ErrorKind::Throttled, "429"),
        (|| Fault::error(500, "InternalServerError", json!({})), ErrorKind::Service, "injected-request"),
        (|| Fault::Answer(502, "<html>Bad Gateway</html>".into()), ErrorKind::Service, "502"),
        (|| Fault::LoseRequest, ErrorKind::Transport, "connection reset"),
    ];
    for (fault, kind, words) in cases {
        let (broken, _) = table.faulty(move |_| fault());
        let error = failure(Order::query("42").send(&broken).await, kind, words);
        assert!(error.source().is_some() && !error.to_string().contains("shard"), "{error}");
    }
}

#[tokio::test]
async fn a_hot_partition_points_to_sharding() {
    let (table, _) = shop(0).await;
    let codes = [
        ("ProvisionedThroughputExceededException", "ThrottlingReasons"),
        ("ThrottlingException", "throttlingReasons"),
    ];
    for (code, member) in codes {
        for (reason, is_hot) in
            [("IndexReadKeyRangeThroughputExceeded", true), ("TableReadAccountLimitExceeded", false)]
        {
            let reasons = json!({member: [{"reason": reason, "resource": "table/App/index/GSI1"}]});
            let (hot, _) = table.faulty(move |_| Fault::error(400, code, reasons.clone()));
            let words = format!("{reason} on table/App/index/GSI1");
            let error = failure(Order::query("42").send(&hot).await, ErrorKind::Throttled, &words);
            assert_eq!(error.to_string().contains("`<shard>`"), is_hot, "{error}");
        }
    }
}

#[tokio::test]
async fn a_truncated_or_absurdly_nested_reply_is_an_error_on_both_paths() {
    let (table, _) = shop(2).await;
    let nested = |open: &str, close: &str| {
        let item = format!(r#"{{"{SECRET}":{}{{"S":"x"}}{}}}"#, open.repeat(20_000), close.repeat(20_000));
        Some(format!(r#"{{"Items":[{item}],"Item":{item},"Responses":{{"T":[{item}]}}}}"#))
    };
    let unknown_member = format!(r#"{{"Later":{}"#, "[".repeat(20_000));
    let replies = [
        None,
        nested(r#"{"L":["#, "]}"),
        nested(r#"{"M":{"a":"#, "}}"),
        Some(unknown_member),
        Some(format!("{SECRET}?")),
    ];
    for reply in replies {
        let (direct, _) =
            table.faulty(move |_| reply.clone().map_or(Fault::CutReply, |reply| Fault::Answer(200, reply)));
        for table in [direct.clone(), direct.with_typed_replies()] {
            let outcomes = [
                Order::query("42").send(&table).await.map(drop),
                table.scan().segments(1).send().await.map(drop),
                User::key("42").get().send(&table).await.map(drop),
                batch_get([User::key("42")]).send(&table).await.map(drop),
            ];
            for outcome in outcomes {
                assert_discreet(&failure(outcome, ErrorKind::Decode, "cut short, nested too deep"));
            }
        }
    }
}

#[tokio::test]
async fn values_that_the_service_quotes_stay_out_of_the_message() {
    let (table, _) = shop(0).await;
    let cases = [
        (
            "One or more parameter values were invalid: Input collection [hunter2, hunter2] contains duplicates.",
            "Input collection …",
        ),
        (
            "Invalid KeyConditionExpression: lower bound operand: AttributeValue: {S:hunter2}",
            "lower bound operand",
        ),
        ("The parameter cannot be converted to a numeric value: hunter2", "converted to a numeric"),
        (
            "1 validation error detected: Value 'x' at 'hunter2' at 'key' failed to satisfy constraint: Too long",
            "Value … at 'key' failed to satisfy constraint: Too long",
        ),
        (
            "2 validation errors detected: Value 'hunter2' at 'a' failed to satisfy constraint: A; Value 'hunter2' at 'b' failed to satisfy constraint: B",
            "at 'b' failed",
        ),
        ("The provided key element does not match the schema", "does not match the schema"),
    ];
    for (message, words) in cases {
        let body = json!({"__type": "com.amazon.coral.validate#ValidationException", "message": message});
        let (refusing, _) = table.faulty(move |_| Fault::Answer(400, body.to_string()));
        let error = failure(Order::query("42").send(&refusing).await, ErrorKind::Service, words);
        assert_discreet(&error);
        assert_eq!(error.detail(), Some(message));
    }
}

#[tokio::test]
async fn an_item_that_does_not_decode_is_named_by_entity_and_attribute_alone() -> Result<()> {
    let (table, _) = shop(0).await;
    let mut stored = Shop::to_item(&order(SECRET, 1, SECRET))?;
    stored.extend(item(json!({"status": {"S": SECRET}})));
    table.put_raw(stored.clone()).await;

    for table in [(*table).clone(), (*table).clone().with_typed_replies()] {
        for outcome in [Order::query(SECRET).send(&table).await, table.scan().only::<Order>().send().await] {
            let error = failure(outcome, ErrorKind::Decode, "Order");
            assert_discreet(&error);
            assert_eq!(
                (error.field(), error.key().map(|key| &key["SK"])),
                (Some("status"), stored.get("SK"))
            );
        }
    }
    let oversized = Order::query(SECRET.repeat(400)).send(&table).await;
    assert_discreet(&failure(oversized, ErrorKind::InvalidInput, "`id`"));
    Ok(())
}

#[tokio::test]
async fn operations_show_no_values_in_debug() -> Result<()> {
    let (table, _) = shop(0).await;
    fill!(table, [order(SECRET, 1, SECRET), order(SECRET, 2, SECRET)]);
    let filter = || Order::OID.eq(SECRET);
    let query = Order::query(SECRET).filter(filter()).page(1);
    let shown = [
        format!("{:#?}", query.clone().send(&table).await?.cursor.unwrap()),
        format!("{query:#?} {:#?}", filter()),
        format!("{:#?}", User::key(SECRET).get()),
        format!("{:#?}", batch_get([User::key(SECRET)])),
        format!("{:#?}", transact_get((User::key(SECRET),))),
        format!("{:#?}", table.scan().only::<Order>().filter(filter())),
        format!("{:#?}", user(SECRET).put()),
        format!("{:#?}", User::key(SECRET).update().set(User::NAME, SECRET)),
    ];
    assert!(shown.iter().all(|text| !text.contains(SECRET)), "{shown:?}");
    Ok(())
}
