//! Values that DynamoDB cannot store.

use std::{collections::BTreeMap, ffi::CString};

use dynamo_entity::{ErrorKind, prelude::*};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer, ser::SerializeSeq};
use serde_json::{Value, json};

use crate::support::engine::table;

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, Entity)]
#[entity(pk = "BAG")]
struct Bag {
    float: f64,
    floats: Vec<f32>,
    wide: i128,
    #[serde(rename = "b")]
    body: String,
    tree: Value,
    by_bytes: BTreeMap<CString, u8>,
    by_pair: BTreeMap<(u8, u8), u8>,
    by_text: BTreeMap<String, u8>,
    at: Timestamp,
    #[serde(serialize_with = "moody")]
    moods: Vec<String>,
}

/// Claims an impossible length, and refuses any element by quoting it.
fn moody<S: Serializer>(moods: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    match moods.first() {
        Some(mood) => Err(serde::ser::Error::custom(mood)),
        None => serializer.serialize_seq(Some(usize::MAX))?.end(),
    }
}

#[derive(Debug, Schema)]
enum Bags {
    Bag(Bag),
}

fn nested(levels: usize) -> Value {
    (0..levels)
        .fold(json!(1), |inner, level| if level % 2 == 0 { json!([inner]) } else { json!({"a": inner}) })
}

#[tokio::test]
async fn a_bad_value_is_refused_by_its_field_and_nothing_is_sent() {
    let (table, log) = table::<Bags>().await.logged();
    let bag = Bag::default;
    let cases = [
        ("float", Bag { float: f64::NAN, ..bag() }),
        ("float", Bag { float: f64::NEG_INFINITY, ..bag() }),
        ("float", Bag { float: 1e126, ..bag() }),
        ("float", Bag { float: 9e-131, ..bag() }),
        ("floats", Bag { floats: vec![1.0, f32::INFINITY], ..bag() }),
        ("wide", Bag { wide: 10i128.pow(38) + 1, ..bag() }),
        ("wide", Bag { wide: i128::MIN, ..bag() }),
        ("body", Bag { body: "private".repeat(60_000), ..bag() }),
        ("tree", Bag { tree: nested(32), ..bag() }),
        ("tree", Bag { tree: nested(300), ..bag() }),
        ("by_bytes", Bag { by_bytes: [(c"private".into(), 1)].into(), ..bag() }),
        ("by_pair", Bag { by_pair: [((1, 2), 3)].into(), ..bag() }),
        ("by_text", Bag { by_text: [(String::new(), 3)].into(), ..bag() }),
        ("at", Bag { at: Timestamp::MIN, ..bag() }),
        ("moods", Bag { moods: vec!["private".into()], ..bag() }),
    ];
    let mut errors = Vec::new();
    for (field, bag) in cases {
        errors.push((field, bag.put().send(&table).await.unwrap_err()));
    }
    errors.push(("float", Bag::key().update().set(Bag::FLOAT, f64::NAN).send(&table).await.unwrap_err()));
    errors.push(("float", Bag::query().filter(Bag::FLOAT.lt(f64::INFINITY)).send(&table).await.unwrap_err()));
    for (field, error) in errors {
        assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some(field)), "{error}");
        assert!(error.to_string().contains(&format!("`{field}`")), "{error}");
        assert!(!format!("{error} {error:?}").contains("private"), "{error:?}");
    }
    assert!(log.take().is_empty());
}

#[tokio::test]
async fn values_just_within_the_limits_are_stored() {
    let table = table::<Bags>().await;
    let bags = [
        Bag { float: 9.9e125, wide: 1 - 10i128.pow(38), ..Bag::default() },
        Bag { float: -1e-130, wide: 10i128.pow(38), ..Bag::default() },
        Bag { tree: nested(31), ..Bag::default() },
    ];
    for bag in bags {
        bag.put().send(&table).await.unwrap();
        assert_eq!(Bag::key().get().send(&table).await.unwrap(), Some(bag));
    }
}

#[tokio::test]
async fn the_limits_of_size_and_depth_are_the_engines() {
    let table = table::<Bags>().await;
    let sized = |length| Bag { body: "x".repeat(length), ..Bag::default() };
    let lengths: Vec<usize> = (409_400..409_600).collect();
    let longest = lengths[lengths.partition_point(|length| Bags::to_item(&sized(*length)).is_ok()) - 1];
    let deepest =
        (0..40).rfind(|levels| Bags::to_item(&Bag { tree: nested(*levels), ..Bag::default() }).is_ok());
    let deepest = Bag { tree: nested(deepest.unwrap()), ..Bag::default() };

    sized(longest).put().send(&table).await.unwrap();
    deepest.put().send(&table).await.unwrap();

    let mut too_long = Bags::to_item(&sized(longest)).unwrap();
    too_long.extend(crate::support::engine::item(json!({"b": {"S": "x".repeat(longest + 8)}})));
    assert!(
        table.client().put_item().table_name(table.name()).set_item(Some(too_long)).send().await.is_err()
    );
}
