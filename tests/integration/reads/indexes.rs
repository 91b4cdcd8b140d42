//! Sparse and overloaded indexes.

use dynamo_entity::{Result, prelude::*};
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

use super::helpers::{kept, paged, reversed};
use crate::support::engine::table;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
enum State {
    Open,
    Held,
    Done,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "TEAM#<team>", sk = "TASK#<id>")]
#[entity(index(by_due, on = "GSI1", pk = "AGENDA#<team>", sk = "<due>#<id>"))]
#[entity(index(open, on = "GSI2", pk = "QUEUE#<team>", sk = "<id>", when(state = State::Open)))]
#[entity(index(held, on = "GSI2", pk = "QUEUE#<team>", sk = "<id>", when(state = State::Held)))]
#[entity(index(done, on = "GSI2", pk = "DONE#<team>", sk = "<id>", when(state = State::Done)))]
struct Task {
    team: String,
    id: u8,
    state: State,
    due: Option<Date>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEETING#<id>", sk = "META")]
#[entity(index(by_day, on = "GSI1", pk = "AGENDA#<team>", sk = "<day>#<id>"))]
struct Meeting {
    id: u8,
    team: String,
    day: Date,
}

#[derive(Debug, Schema)]
enum Work {
    Task(Task),
    Meeting(Meeting),
}

/// Every other one is due, the later ones sooner.
fn tasks() -> Vec<Task> {
    let task = |id: u8| Task {
        team: "a".into(),
        id,
        state: [State::Open, State::Held, State::Done][usize::from(id % 3)],
        due: id.is_multiple_of(2).then(|| date(2026, 4, 20 - id as i8)),
    };
    (0..12).map(task).collect()
}

#[tokio::test]
async fn an_optional_field_makes_an_index_sparse() -> Result<()> {
    let (table, tasks) = (table::<Work>().await, tasks());
    fill!(table, tasks);
    let (metered, meter) = table.metered();
    let due = reversed(&kept(&tasks, |task| task.due.is_some()));

    assert_eq!(Task::by_due("a").send(&metered).await?, due);
    assert_eq!(meter.usage().items_read, 6);
    assert_eq!(Task::by_due("a").due_in(..date(2026, 4, 14)).send(&table).await?, due[..2]);
    Task { due: None, ..due[0].clone() }.put().send(&table).await?;
    assert_eq!(Task::by_due("a").send(&table).await?, due[1..]);
    Ok(())
}

#[tokio::test]
async fn each_when_gives_only_its_own_entries_even_under_the_same_keys() -> Result<()> {
    let (table, tasks) = (table::<Work>().await, tasks());
    fill!(table, tasks);
    let in_state = |state| kept(&tasks, |task| task.state == state);

    assert_eq!(Task::done("a").send(&table).await?, in_state(State::Done));
    assert_eq!(Task::open("a").send(&table).await?, in_state(State::Open));
    assert_eq!(paged(Task::held("a"), 3, &table).await, in_state(State::Held));
    assert_eq!(Task::held("a").count().send(&table).await?, 4);
    Ok(())
}

#[tokio::test]
async fn entities_that_share_an_index_partition_stay_apart() -> Result<()> {
    let (table, tasks) = (table::<Work>().await, tasks());
    let meetings: Vec<_> =
        (1..=5).map(|id| Meeting { id, team: "a".into(), day: date(2026, 4, 9 + 2 * id as i8) }).collect();
    fill!(table, tasks, meetings);
    let (metered, meter) = table.metered();

    assert_eq!(Meeting::by_day("a").send(&metered).await?, meetings);
    let usage = meter.usage();
    assert_eq!((usage.items_read, usage.items_returned, usage.items_skipped), (11, 5, 6));
    assert_eq!(Meeting::by_day("a").latest(3).send(&table).await?, reversed(&meetings[2..]));
    assert_eq!(paged(Meeting::by_day("a"), 2, &table).await, meetings);
    assert_eq!(Task::by_due("a").count().send(&table).await?, 6);
    Ok(())
}
