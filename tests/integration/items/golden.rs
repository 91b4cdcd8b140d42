//! The bytes of items in stored format 1. A change here orphans users' items.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, SystemTime},
};

use dynamo_entity::prelude::*;
use jiff::{Timestamp, civil};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json_of;
use crate::support::{
    engine::table,
    shop::{Order, Shop, Status, order},
};

const MANUAL: &str = include_str!("../../../docs/keys.md");

/// The manual's JSON example at `position`.
fn documented(position: usize) -> Value {
    let block = MANUAL.split("```json").nth(position + 1).unwrap();
    serde_json::from_str(block.split("```").next().unwrap()).unwrap()
}

#[test]
fn an_order() {
    let shipped = Order { status: Status::Shipped, ..order("42", 19, "o123") };
    let expected = json!({
        "PK": {"S": "USER#42"}, "SK": {"S": "ORDER#2026-04-19#o123"}, "Type": {"S": "Order"},
        "GSI1PK": {"S": "STATUS#shipped#4"}, "GSI1SK": {"S": "2026-04-19#o123"},
        "id": {"S": "42"}, "date": {"S": "2026-04-19"}, "oid": {"S": "o123"},
        "status": {"S": "shipped"}, "cents": {"N": "1900"},
    });
    assert_eq!(json_of(Shop::to_item(&shipped).unwrap()), expected);
    assert_eq!(documented(0), expected);
}

#[test]
fn each_kind_of_field() {
    #[derive(Serialize, Deserialize)]
    enum Shape {
        Circle(u8),
    }
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "ALL", type = "every")]
    struct Every {
        float: f64,
        flag: bool,
        decimal: Decimal,
        instant: Timestamp,
        civil: civil::DateTime,
        date: civil::Date,
        texts: BTreeSet<String>,
        numbers: BTreeSet<i8>,
        flags: BTreeSet<bool>,
        list: Vec<Option<u8>>,
        map: BTreeMap<u8, Timestamp>,
        shape: Shape,
        none: Option<u8>,
        empty: BTreeSet<String>,
    }
    #[derive(Schema)]
    enum All {
        Every(Every),
    }
    let instant: Timestamp = "2026-04-19T12:00:00.25Z".parse().unwrap();
    let every = Every {
        float: 0.1,
        flag: true,
        decimal: "9.50".parse().unwrap(),
        instant,
        civil: civil::date(2026, 4, 19).at(12, 0, 0, 0),
        date: civil::date(2026, 4, 19),
        texts: ["a".into(), "b".into()].into(),
        numbers: [-1, 2].into(),
        flags: [true].into(),
        list: vec![Some(1), None],
        map: [(1, instant)].into(),
        shape: Shape::Circle(2),
        none: None,
        empty: BTreeSet::new(),
    };
    let fields = json!({
        "float": {"N": "0.1"}, "flag": {"BOOL": true}, "decimal": {"N": "9.5"},
        "instant": {"S": "2026-04-19T12:00:00.250000000Z"}, "civil": {"S": "2026-04-19T12:00:00.000000000"},
        "date": {"S": "2026-04-19"}, "texts": {"SS": ["a", "b"]}, "numbers": {"NS": ["-1", "2"]},
        "flags": {"L": [{"BOOL": true}]}, "list": {"L": [{"N": "1"}, {"NULL": true}]},
        "map": {"M": {"1": {"S": "2026-04-19T12:00:00.25Z"}}}, "shape": {"M": {"Circle": {"N": "2"}}},
    });
    for stored in fields.as_object().unwrap().values() {
        assert!(MANUAL.contains(&format!("| `{stored}` |")), "docs/keys.md lacks {stored}");
    }
    let mut expected = fields;
    (expected["PK"], expected["Type"]) = (json!({"S": "ALL"}), json!({"S": "every"}));
    assert_eq!(json_of(All::to_item(&every).unwrap()), expected);
}

#[derive(Debug, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<id>", sk = "MEMBER", unique(with_email, key = "EMAIL#<email:lower>"))]
struct Member {
    id: u32,
    email: String,
    #[entity(version)]
    version: u64,
    #[entity(created)]
    created: Timestamp,
    #[entity(updated)]
    updated: Option<Timestamp>,
    #[entity(expires)]
    expires: Option<Timestamp>,
}

#[derive(Debug, Schema)]
enum Club {
    Member(Member),
}

#[tokio::test]
async fn a_guarded_item_and_its_marker() {
    let stored = table::<Club>().await;
    let at = |nanoseconds| {
        (*stored)
            .clone()
            .with_clock(move || SystemTime::UNIX_EPOCH + Duration::new(1_776_600_000, nanoseconds))
    };
    let member = Member {
        id: 7,
        email: "Fe@Example.com".into(),
        version: 0,
        created: Timestamp::UNIX_EPOCH,
        updated: None,
        expires: Some("2100-01-01T00:00:00.9Z".parse().unwrap()),
    };
    member.create().send(&at(250_999_999)).await.unwrap();
    let loaded = Member::key(7).get().send(&stored).await.unwrap().unwrap();
    assert!((1..=1 << 52).contains(&loaded.version));
    loaded.put().send(&at(500_000_000)).await.unwrap();

    let mut items: Vec<Value> = stored.raw_items().await.into_iter().map(json_of).collect();
    items.sort_by_key(|item| item["SK"].to_string());
    assert_eq!(items[0]["version"], json!({"N": (loaded.version + 1).to_string()}));
    items[0]["version"] = documented(1)["version"].clone();
    let expected = [
        json!({
            "PK": {"S": "MEMBER#7"}, "SK": {"S": "MEMBER"}, "Type": {"S": "Member"},
            "id": {"N": "7"}, "email": {"S": "Fe@Example.com"}, "version": items[0]["version"],
            "created": {"S": "2026-04-19T12:00:00.250000000Z"},
            "updated": {"S": "2026-04-19T12:00:00.500000000Z"}, "expires": {"N": "4102444800"},
        }),
        json!({
            "PK": {"S": "EMAIL#fe@example.com"}, "SK": {"S": "UNIQUE"}, "Type": {"S": "_Unique"},
            "OwnerPK": {"S": "MEMBER#7"}, "OwnerSK": {"S": "MEMBER"}, "expires": {"N": "4102444800"},
        }),
    ];
    assert_eq!(items, expected);
    assert_eq!([documented(1), documented(2)], expected);
}
