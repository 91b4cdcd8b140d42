//! Which entity an item is, and what happens when it does not fit.

use dynamo_entity::{ErrorKind, Schema};
use serde_json::{Value, json};

use super::read;
use crate::support::{
    engine::{item, table},
    shop::*,
};

fn untyped_order() -> Value {
    json!({
        "PK": {"S": "USER#7"}, "SK": {"S": "ORDER#2026-04-02#o$201"},
        "GSI1PK": {"S": "STATUS#paid#3"}, "GSI1SK": {"S": "2026-04-02#o$201"}, "cents": {"N": "200"},
    })
}

#[tokio::test]
async fn an_item_with_no_type_is_told_by_its_keys_which_supply_its_fields() {
    let table = table::<Shop>().await;
    table.put_raw(item(untyped_order())).await;
    let expected = [Order { status: Status::Paid, ..order("7", 2, "o 1") }];
    assert_eq!(read(&table, Order::query("7")).await, expected);
    assert_eq!(read(&table, Order::by_status(Status::Paid)).await, expected);
    let stranger = item(json!({"PK": {"S": "USER#7"}, "SK": {"S": "ORDER#2026-04-02#o1#NOTE#1"}}));
    assert_eq!(Shop::from_item(&stranger).unwrap(), None);
}

#[tokio::test]
async fn an_unknown_type_is_skipped_and_counted() {
    let stored = table::<Shop>().await;
    let mut newer = untyped_order();
    newer["Type"] = json!({"S": "GiftOrder"});
    stored.put_raw(item(newer)).await;
    stored.put_raw(Shop::to_item(&order("7", 1, "o1")).unwrap()).await;
    for table in [(*stored).clone(), (*stored).clone().with_typed_replies()] {
        let (table, meter) = table.metered();
        assert_eq!(Order::query("7").send(&table).await.unwrap(), [order("7", 1, "o1")]);
        assert_eq!((meter.usage().items_returned, meter.usage().items_skipped), (1, 1));
    }
}

#[tokio::test]
async fn a_decode_error_names_entity_and_attribute_and_holds_no_value() {
    let stored = table::<Shop>().await;
    for (attribute, value) in [
        ("cents", json!({"S": "private"})),
        ("cents", json!({"N": "-31337"})),
        ("cents", json!({"N": "31337.5"})),
        ("cents", json!({"NULL": true})),
        ("cents", Value::Null),
        ("status", json!({"S": "private"})),
        ("status", json!({"M": {"private": {"N": "31337"}}})),
        ("date", json!({"S": "private"})),
        ("oid", json!({"N": "31337"})),
        ("escalated_at", json!({"SS": ["private"]})),
    ] {
        let mut broken = untyped_order();
        (broken["PK"], broken[attribute]) = (json!({"S": "USER#private"}), value);
        broken.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        stored.put_raw(item(broken)).await;
        for table in [(*stored).clone(), (*stored).clone().with_typed_replies()] {
            let error = Order::query("private").send(&table).await.unwrap_err();
            assert_eq!((error.kind(), error.field()), (ErrorKind::Decode, Some(attribute)), "{error}");
            let shown = format!("{error} {error:?}");
            assert!(shown.contains("Order") && shown.contains(&format!("`{attribute}`")), "{shown}");
            assert!(!shown.contains("private") && !shown.contains("31337"), "{shown}");
            assert_eq!(error.key().unwrap()["PK"].as_s().unwrap(), "USER#private");
        }
    }
}
