//! The types that have a stored form of their own.

use std::collections::{BTreeSet, HashSet};

use dynamo_entity::prelude::*;
use fastrand::Rng;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{json_of, read};
use crate::{
    keys::sample::any,
    support::engine::{item, table},
};

type Money = Decimal;

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, Entity)]
#[entity(pk = "LEDGER", sk = "LINE#<id>")]
struct Line {
    id: u8,
    amount: Money,
    fee: Option<Decimal>,
    rates: BTreeSet<Decimal>,
    tags: HashSet<String>,
    codes: BTreeSet<i64>,
    words: Vec<String>,
    big: u128,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, KeyPart)]
struct Deadline(Timestamp);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CLOCKS", sk = "CLOCKS")]
struct Clocks {
    jiff: Timestamp,
    chrono: chrono::DateTime<chrono::Utc>,
    offset: time::OffsetDateTime,
    utc: Option<time::UtcDateTime>,
    newtype: Deadline,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CALENDARS", sk = "CALENDARS")]
struct Calendars {
    jiff: jiff::civil::DateTime,
    chrono: chrono::NaiveDateTime,
    time: time::PrimitiveDateTime,
    jiff_date: jiff::civil::Date,
    chrono_date: chrono::NaiveDate,
    time_date: time::Date,
}

#[derive(Debug, PartialEq, Schema)]
enum Books {
    Line(Line),
    Clocks(Clocks),
    Calendars(Calendars),
}

fn decimal(text: &str) -> Decimal {
    text.parse().unwrap()
}

#[tokio::test]
async fn numbers_sets_and_empty_text_read_back_exactly() {
    let table = table::<Books>().await;
    let exact = decimal("98765432109876.54321098765");
    let full = Line {
        id: 1,
        amount: exact,
        fee: Some(Decimal::new(-1, 28)),
        rates: [exact, Decimal::MAX].into(),
        tags: ["".into(), "é".into()].into(),
        codes: [i64::MIN, 0].into(),
        words: ["a", "", "c"].map(String::from).into(),
        big: 10u128.pow(38) - 1,
    };
    let stored = json_of(Books::to_item(&full).unwrap());
    assert_eq!(stored["amount"], json!({"N": "98765432109876.54321098765"}));
    assert_eq!(stored["rates"], json!({"NS": ["98765432109876.54321098765", Decimal::MAX.to_string()]}));
    assert_eq!(stored["tags"], json!({"SS": ["", "é"]}));
    for line in [&full, &Line::default()] {
        line.put().send(&table).await.unwrap();
    }
    assert_eq!(read(&table, Line::query()).await, [Line::default(), full.clone()]);
    assert_eq!(Line::key(1).get().send(&table).await.unwrap(), Some(full));
}

#[tokio::test]
async fn a_decimal_is_compared_as_a_number() {
    let table = table::<Books>().await;
    let lines = [9, 10, 100].map(|id| Line { id, amount: id.into(), ..Line::default() });
    for line in &lines {
        line.put().send(&table).await.unwrap();
    }
    assert_eq!(read(&table, Line::query().filter(Line::AMOUNT.gt(decimal("9.5")))).await, lines[1..]);
}

#[test]
fn none_and_empty_sets_are_absent_and_null_reads_the_same() {
    let mut stored = Books::to_item(&Line::default()).unwrap();
    for name in ["fee", "rates", "tags", "codes"] {
        assert!(!stored.contains_key(name), "{name}");
        stored.extend(item(json!({name: {"NULL": true}})));
    }
    assert_eq!(Books::from_item(&stored).unwrap(), Some(Books::Line(Line::default())));
}

#[test]
fn every_time_crate_stores_the_same_text() {
    for seed in 0..300 {
        // One seed gives one time, whatever its type.
        let rng = || Rng::with_seed(seed);
        let at: Timestamp = any(&mut rng());
        let clocks = Clocks {
            jiff: at,
            chrono: any(&mut rng()),
            offset: any(&mut rng()),
            utc: Some(any(&mut rng())),
            newtype: Deadline(at),
        };
        let calendars = Calendars {
            jiff: any(&mut rng()),
            chrono: any(&mut rng()),
            time: any(&mut rng()),
            jiff_date: any(&mut rng()),
            chrono_date: any(&mut rng()),
            time_date: any(&mut rng()),
        };
        let (zoned, civil) = (Books::to_item(&clocks).unwrap(), Books::to_item(&calendars).unwrap());
        let text = format!("{at:.9}");
        for (item, names, length) in [
            (&zoned, &["jiff", "chrono", "offset", "utc", "newtype"][..], 30),
            (&civil, &["jiff", "chrono", "time"], 29),
            (&civil, &["jiff_date", "chrono_date", "time_date"], 10),
        ] {
            names.iter().for_each(|name| assert_eq!(item[*name].as_s().unwrap(), &text[..length], "{name}"));
        }
        assert_eq!(Books::from_item(&zoned).unwrap(), Some(Books::Clocks(clocks)));
        assert_eq!(Books::from_item(&civil).unwrap(), Some(Books::Calendars(calendars)));
    }
}

#[test]
fn any_rfc_3339_text_reads_as_an_instant() {
    for text in [
        "2026-04-19T12:00:00.25Z",
        "2026-04-19t12:00:00.250z",
        "2026-04-19 12:00:00.25Z",
        "2026-04-19T14:30:00.250000+02:30",
        "2026-04-19T12:00:00.25-00:00",
        "2026-04-19T12:00:00.250000000009Z",
    ] {
        let mut stored = item(json!({"Type": {"S": "Clocks"}}));
        for name in ["jiff", "chrono", "offset", "utc", "newtype"] {
            stored.extend(item(json!({name: {"S": text}})));
        }
        let Some(Books::Clocks(clocks)) = Books::from_item(&stored).expect(text) else { panic!("{text}") };
        let rewritten = Books::to_item(&clocks).unwrap();
        for name in stored.keys().filter(|name| *name != "Type") {
            assert_eq!(rewritten[name].as_s().unwrap(), "2026-04-19T12:00:00.250000000Z", "{name}: {text}");
        }
    }
}
