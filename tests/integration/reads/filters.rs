//! Typed filters, each against the same test in Rust.

use std::collections::{BTreeMap, BTreeSet};

use dynamo_entity::{Condition, ErrorKind, Result, prelude::*};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::helpers::{failure, kept};
use crate::support::engine::{TestTable, item, table};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Fields)]
struct Dims {
    w: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "PARTS", sk = "<id>")]
struct Part {
    id: u8,
    // Both are reserved words.
    size: i32,
    #[serde(rename = "name")]
    label: String,
    note: Option<String>,
    at: Timestamp,
    tags: BTreeSet<String>,
    steps: Vec<u8>,
    dims: Dims,
    stock: BTreeMap<String, u8>,
}

#[derive(Debug, Schema)]
enum Parts {
    Part(Part),
}

fn at(quarters: u8) -> Timestamp {
    Timestamp::from_millisecond(1_776_000_000_000 + 250 * i64::from(quarters)).unwrap()
}

async fn parts() -> (TestTable<Parts>, Vec<Part>) {
    let table = table::<Parts>().await;
    let part = |id: u8| Part {
        id,
        size: [-5, 9, 10, 80, 100, 700][usize::from(id)],
        label: format!("{}-{id}", ["bolt", "nut"][usize::from(id % 2)]),
        note: (id < 2).then(|| format!("note {id}")),
        at: at(id),
        tags: (0..id % 3).map(|tag| format!("t{tag}")).collect(),
        steps: (0..id).collect(),
        dims: Dims { w: id * 2 },
        stock: [("a.b".to_owned(), id)].into_iter().filter(|_| id > 2).collect(),
    };
    let parts: Vec<_> = (0..6).map(part).collect();
    fill!(table, parts);
    // Another program stores `None` as NULL.
    let mut foreign = Parts::to_item(&parts[2]).unwrap();
    foreign.extend(item(json!({"note": {"NULL": true}})));
    table.put_raw(foreign).await;
    (table, parts)
}

/// DynamoDB refuses doubled parentheses, long `IN` lists and placeholders that are not used.
fn assert_valid(body: &Value) {
    let text = format!("{} {}", body["KeyConditionExpression"], body["FilterExpression"]);
    let words: BTreeSet<&str> = text.split([' ', ',', '(', ')', '.', '[', '"']).collect();
    for placeholders in [&body["ExpressionAttributeNames"], &body["ExpressionAttributeValues"]] {
        assert!(placeholders.as_object().unwrap().keys().all(|name| words.contains(&**name)), "{body}");
    }
    assert!(!text.contains("(("), "{text}");
    assert!(text.split(')').all(|list| list.matches(',').count() < 100), "{text}");
}

#[tokio::test]
async fn every_condition_keeps_what_rust_would() -> Result<()> {
    let (table, parts) = parts().await;
    let (logged, log) = table.logged();
    let (small, nut) = (|| Part::SIZE.lt(10), || Part::LABEL.starts_with("nut"));
    type Case = (Condition<Part>, fn(&Part) -> bool);
    let cases: Vec<Case> = vec![
        (Part::SIZE.eq(10), |part| part.size == 10),
        (Part::SIZE.ne(10), |part| part.size != 10),
        (Part::SIZE.lt(10), |part| part.size < 10),
        (Part::SIZE.le(10), |part| part.size <= 10),
        (Part::SIZE.gt(80), |part| part.size > 80),
        (Part::SIZE.ge(80), |part| part.size >= 80),
        (Part::SIZE.between(9, 80), |part| (9..=80).contains(&part.size)),
        (Part::SIZE.is_in([9, 700]), |part| [9, 700].contains(&part.size)),
        (Part::SIZE.is_in(-49..101), |part| part.size < 101),
        (!Part::SIZE.is_in(-49..101), |part| part.size >= 101),
        (Part::SIZE.is_in(0..101).and(nut()), |part| [9, 80].contains(&part.size)),
        (nut(), |part| part.label.starts_with("nut")),
        (Part::LABEL.contains("t-3"), |part| part.label.contains("t-3")),
        (Part::NOTE.is_none(), |part| part.note.is_none()),
        (Part::NOTE.is_some(), |part| part.note.is_some()),
        (Part::NOTE.eq("note 1".to_owned()), |part| part.id == 1),
        (Part::NOTE.ne("note 1".to_owned()), |part| part.id != 1),
        (Part::NOTE.eq(None::<String>), |part| part.note.is_none()),
        (Part::AT.gt(at(0)).and(Part::AT.lt(at(4))), |part| (1..4).contains(&part.id)),
        (Part::TAGS.contains("t1"), |part| part.tags.contains("t1")),
        (Part::TAGS.eq(BTreeSet::new()), |part| part.tags.is_empty()),
        (Part::STEPS.contains(3), |part| part.steps.contains(&3)),
        (Part::STEPS.at(1).is_some(), |part| part.steps.len() > 1),
        (Part::DIMS.field(Dims::W).ge(6), |part| part.dims.w >= 6),
        (Part::STOCK.key("a.b").gt(3), |part| part.stock.get("a.b") > Some(&3)),
        (small().or(nut()).and(Part::ID.gt(0)), |part| part.id % 2 == 1),
        (small().or(nut().and(Part::ID.gt(3))), |part| [0, 1, 5].contains(&part.id)),
        (!(small().or(nut())), |part| [2, 4].contains(&part.id)),
        (!!small(), |part| part.size < 10),
        (!Part::SIZE.is_in([0; 0]), |_| true),
        (small().or(Part::SIZE.is_in([0; 0])), |part| part.size < 10),
        (Condition::exists(), |_| true),
        (small().or(!Condition::exists()), |part| part.size < 10),
    ];
    for (number, (condition, test)) in cases.into_iter().enumerate() {
        assert_eq!(Part::query().filter(condition).send(&logged).await?, kept(&parts, test), "case {number}");
        log.take().iter().for_each(|request| assert_valid(&request.body));
    }
    Ok(())
}

#[tokio::test]
async fn a_filter_that_nothing_can_pass_sends_nothing() -> Result<()> {
    let (table, _) = parts().await;
    let (logged, log) = table.logged();
    for never in [Part::SIZE.is_in([0; 0]), Part::SIZE.between(80, 9)] {
        assert_eq!(Part::query().filter(never.clone()).send(&logged).await?, []);
        assert_eq!(Part::query().filter(never.clone()).page(1).send(&logged).await?.cursor, None);
        assert_eq!(logged.scan().only::<Part>().filter(never).send().await?, []);
    }
    assert_eq!(log.take().len(), 0);
    Ok(())
}

#[tokio::test]
async fn several_filters_join_with_no_needless_parentheses() -> Result<()> {
    let (table, parts) = parts().await;
    let query = Part::query().filter(Part::SIZE.gt(0)).filter(Part::ID.eq(1).or(Part::ID.eq(0)));
    let explained = query.explain(&table)?;
    assert_eq!(explained, r#"Query where PK = "PARTS" filter size > 0 AND (id = 1 OR id = 0)"#);
    assert_eq!(query.send(&table).await?, parts[1..2]);
    Ok(())
}

#[tokio::test]
async fn a_filter_too_long_for_dynamodb_is_refused() {
    let table = table::<Parts>().await;
    let outcome = Part::query().filter(Part::SIZE.is_in(0..2000)).send(&table).await;
    failure(outcome, ErrorKind::InvalidInput, "4 KB");
}
