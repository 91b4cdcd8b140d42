//! Ranges of integers, dates and instants in templates, against a sort in memory.

use std::{cmp::Reverse, ops::RangeBounds};

use dynamo_entity::prelude::*;
use fastrand::Rng;
use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, date},
};
use serde::{Deserialize, Serialize};

use super::{
    ranges::{Rows, bounds},
    sample::pick,
};
use crate::support::engine::table;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "SCORES", sk = "<a:desc>#<b>-<c:desc>")]
struct Score {
    a: i8,
    b: i8,
    c: i8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "EVENTS", sk = "E#<at:hour>#<n>")]
struct Event {
    at: Timestamp,
    n: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "TICKS", sk = "T#<at:hour,desc>")]
struct Tick {
    at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "DAYS", sk = "D#<day>#IN", collection(exits: Exit))]
struct Entry {
    day: Date,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "DAYS", sk = "D#<day>#OUT")]
struct Exit {
    day: Date,
}

#[derive(Debug, Schema)]
enum Values {
    Score(Score),
    Event(Event),
    Tick(Tick),
    Entry(Entry),
    Exit(Exit),
}

#[tokio::test]
async fn integers_ascending_and_reversed() {
    let rng = &mut Rng::with_seed(7);
    let number = |rng: &mut Rng| pick(rng, &[i8::MIN, -1, 0, 10, i8::MAX]);
    let scores = (0..80).map(|_| Score { a: number(rng), b: number(rng), c: number(rng) });
    let rows = Rows::<Values, _>::store(scores, |row| (Reverse(row.a), row.b, Reverse(row.c))).await;
    for _ in 0..25 {
        let (range, other, a, b) = (bounds(rng, number), bounds(rng, number), number(rng), number(rng));
        let both = |number| range.contains(&number) && other.contains(&number);
        rows.reads(Score::query().a_in(range), |row| range.contains(&row.a)).await;
        rows.reads(Score::query().a_in(range).a_in(other), |row| both(row.a)).await;
        rows.reads(Score::query().a_eq(a).b_in(range), |row| row.a == a && range.contains(&row.b)).await;
        let last = Score::query().a_eq(a).b_eq(b).c_in(other);
        rows.reads(last, |row| (row.a, row.b) == (a, b) && other.contains(&row.c)).await;
    }
    rows.sends_nothing(Score::query().a_in(0..0)).await;
}

fn minutes(count: i64) -> Timestamp {
    "2026-04-19T20:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(count)
}

/// On, beside and between the edges of eight hours.
fn moment(rng: &mut Rng) -> Timestamp {
    minutes(rng.i64(0..16) * 30) + SignedDuration::from_nanos(pick(rng, &[-1, 0, 0, 1]))
}

fn hour(at: Timestamp) -> i64 {
    at.as_second() / 3600
}

#[tokio::test]
async fn a_cut_instant_is_checked_again_on_its_field() {
    let rng = &mut Rng::with_seed(8);
    let events = (0..40).map(|n| Event { at: moment(rng), n });
    let rows = Rows::<Values, _>::store(events, |event| (hour(event.at), event.n)).await;
    for _ in 0..25 {
        let (range, other, at) = (bounds(rng, moment), bounds(rng, moment), moment(rng));
        rows.returns(Event::query().at_in(range), |event| range.contains(&event.at)).await;
        let both = Event::query().at_in(range).at_in(other);
        rows.returns(both, |event| range.contains(&event.at) && other.contains(&event.at)).await;
        rows.returns(Event::query().at_eq(at).n_in(5..), |event| event.at == at && event.n >= 5).await;
    }
    let (start, end) = (minutes(30), minutes(150));
    let count = Event::query().at_in(start..end).count().send(&rows.stored).await.unwrap();
    assert_eq!(count, Event::query().at_in(start..end).send(&rows.stored).await.unwrap().len());

    let whole_hours = minutes(60)..minutes(180);
    rows.reads(Event::query().at_in(whole_hours.clone()), |event| whole_hours.contains(&event.at)).await;
    rows.sends_nothing(Event::query().at_in(minutes(20)..minutes(20))).await;
    rows.sends_nothing(Event::query().at_in(minutes(20)..=minutes(10))).await;
}

#[tokio::test]
async fn a_cut_and_reversed_instant_that_ends_the_key() {
    let rng = &mut Rng::with_seed(9);
    let ticks = (0..30).map(|_| Tick { at: moment(rng) });
    let rows = Rows::<Values, _>::store(ticks, |tick| Reverse(hour(tick.at))).await;
    for _ in 0..60 {
        let range = bounds(rng, moment);
        assert!(rows.returns(Tick::query().at_in(range), |tick| range.contains(&tick.at)).await <= 2);
    }
}

#[tokio::test]
async fn members_that_start_with_a_date_are_ranged_together() {
    let table = table::<Values>().await;
    let days = [1, 2, 3].map(|day| date(2026, 4, day));
    for day in days {
        Entry { day }.put().send(&table).await.unwrap();
        Exit { day }.put().send(&table).await.unwrap();
    }
    let day = days[1];
    let expected = [EntryCollection::Entry(Entry { day }), EntryCollection::Exit(Exit { day })];
    assert_eq!(Entry::collection().day_in(day..=day).send(&table).await.unwrap(), expected);
    assert_eq!(Entry::collection().day_in(day..days[2]).send(&table).await.unwrap(), expected);
}
