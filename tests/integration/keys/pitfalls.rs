//! Faults with keys that are easy to make by hand.

use std::ops::Bound;

use dynamo_entity::prelude::*;
use jiff::{
    Timestamp,
    civil::{Date, date},
};
use serde::{Deserialize, Serialize};

use super::{keyed, ranges::Rows};
use crate::support::engine::table;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "<shelf>#<bin>", sk = "<shelf>#<bin>")]
struct Slot {
    shelf: String,
    bin: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "DESK", sk = "NOTE#<n>")]
#[entity(index(by_time, on = "GSI1", pk = "NOTES", sk = "<at>"))]
#[entity(index(by_day, on = "GSI2", pk = "NOTES", sk = "DAY#<day>#<n>", projection = NoteNumber))]
struct Note {
    n: i32,
    at: Timestamp,
    day: Date,
}

#[derive(Debug, PartialEq, Deserialize, Projection)]
#[projection(of = Note)]
struct NoteNumber {
    n: i32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "LOTS", sk = "LOT#<lot>#CRATE#<number>", index(by_tag, on = "GSI1", pk = "<tag>", sk = "LOT"))]
struct Crate {
    #[entity(key_only)]
    lot: String,
    #[entity(key_only)]
    number: u16,
    tag: Option<String>,
}

#[derive(Debug, Schema)]
#[table(index("GSI2", keys_only))]
enum Store {
    Slot(Slot),
    Note(Note),
    Crate(Crate),
}

fn note(n: i32, day: i8, time: &str) -> Note {
    Note { n, at: format!("2026-04-19T{time}").parse().unwrap(), day: date(2026, 4, day) }
}

/// In the order of each of their keys.
async fn notes() -> Rows<Store, Note> {
    let notes = [note(-5, 1, "10:00:00Z"), note(80, 2, "10:00:00.25Z"), note(700, 2, "10:00:01Z")];
    Rows::store(notes, |note| note.n).await
}

#[tokio::test]
async fn separators_and_case_in_values_keep_items_apart() {
    let table = table::<Store>().await;
    let slots = [("x#y", "z"), ("x", "y#z"), ("x$23y", "z"), ("aB3x", "1"), ("Ab3X", "1")];
    let slots = slots.map(|(shelf, bin)| Slot { shelf: shelf.into(), bin: bin.into() });
    for slot in &slots {
        slot.create().send(&table).await.unwrap();
    }
    for slot in slots {
        assert_eq!(Slot::key(&slot.shelf, &slot.bin).get().send(&table).await.unwrap(), Some(slot));
    }
}

#[tokio::test]
async fn numbers_and_fractions_of_seconds_are_in_order() {
    let rows = notes().await;
    rows.reads(Note::query(), |_| true).await;
    rows.reads(Note::by_time(), |_| true).await;
    let (whole, quarter) = (note(0, 1, "10:00:00Z").at, note(0, 1, "10:00:00.250Z").at);
    rows.returns(Note::query().filter(Note::AT.gt(whole)), |note| note.n > 0).await;
    rows.returns(Note::query().filter(Note::AT.lt(quarter)), |note| note.n < 0).await;
}

#[tokio::test]
async fn a_day_is_wholly_in_or_out_even_on_an_index_without_type() {
    let (rows, day) = (notes().await, date(2026, 4, 2));
    let through = Note::by_day().day_in(..=day).send(&rows.table).await.unwrap();
    assert_eq!(through, [-5, 80, 700].map(|n| NoteNumber { n }));
    let after = Note::by_day().day_in((Bound::Excluded(day), Bound::Unbounded));
    assert_eq!(after.send(&rows.table).await.unwrap(), []);
}

#[tokio::test]
async fn an_open_range_reads_no_other_entity() {
    let rows = Rows::<Store, _>::store([0, 1, 10].map(|n| note(n, 1, "10:00:00Z")), |note| note.n).await;
    for other in ["LIST#1", "NOTEBOOK#1", "PROFILE", "TASK#1"] {
        rows.stored.put_raw(keyed("DESK", other)).await;
    }
    rows.reads(Note::query().n_in(1..), |note| note.n >= 1).await;
    rows.reads(Note::query().n_in(..10), |note| note.n < 10).await;
}

#[tokio::test]
async fn fields_that_are_not_stored_come_back_from_the_key() {
    let stored = Crate { lot: "a #1".into(), number: 7, tag: None };
    let rows = Rows::<Store, _>::store([stored], |_| ()).await;
    let mut names: Vec<String> = rows.stored.raw_items().await.remove(0).into_keys().collect();
    names.sort();
    assert_eq!(names, ["PK", "SK", "Type"]);
    rows.reads(Crate::query(), |_| true).await;
}

#[tokio::test]
async fn an_empty_index_key_is_refused_by_its_field() {
    let (table, log) = table::<Store>().await.logged();
    let tagged = Crate { lot: "a".into(), number: 7, tag: Some(String::new()) };
    assert_eq!(tagged.put().send(&table).await.unwrap_err().field(), Some("tag"));
    assert!(log.take().is_empty());
}

#[tokio::test]
async fn a_with_that_loses_precision_gives_a_reloaded_entity_the_same_key() {
    #[derive(Debug, PartialEq, Deserialize, Entity)]
    #[entity(pk = "LOG", sk = "AT#<at>")]
    struct Entry {
        #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
        at: Timestamp,
    }
    #[derive(Schema)]
    enum Log {
        Entry(Entry),
    }
    let table = table::<Log>().await;
    let at: Timestamp = "2026-04-19T12:00:00.123456789Z".parse().unwrap();
    Entry { at }.put().send(&table).await.unwrap();

    let reloaded = Entry::key(at).get().send(&table).await.unwrap().unwrap();
    reloaded.put().send(&table).await.unwrap();

    let keys: Vec<_> =
        table.raw_items().await.iter().map(|item| item["SK"].as_s().unwrap().clone()).collect();
    assert_eq!(keys, ["AT#2026-04-19T12:00:00.123000000Z"]);
}
