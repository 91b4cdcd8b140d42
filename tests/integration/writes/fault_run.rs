//! Sixteen writers on a few items, with a fault in one request of ten.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use dynamo_entity::{ErrorKind, Result, Transaction, Update, WriteOutcome, batch_write, prelude::*};
use fastrand::Rng;
use futures_util::future::join_all;
use serde_json::json;

use super::{
    fixtures::*,
    model::{Members, Operation, check_table},
};
use crate::support::{
    engine::{TestTable, table},
    faults::{Fault, Request},
};

const WRITERS: u32 = 16;
const TALLIES: u32 = 8;

/// The table is checked, with every writer at rest, after this many operations.
const ROUND: u32 = 200;

/// What an operation leaves in the table if it is applied, which no other does or undoes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Trace {
    /// A tally's id, and the entry in its log.
    Logged(u32, u32),
    Note(u32),
    Member(u32),
}

/// Traces that are left all or none, with what the writer was told.
type Claim = (Vec<Trace>, WriteOutcome);

#[derive(Clone, Default)]
struct Counts(Arc<Mutex<BTreeMap<String, usize>>>);

impl Counts {
    fn add(&self, name: impl ToString) {
        *self.0.lock().unwrap().entry(name.to_string()).or_default() += 1;
    }
}

fn fault(rng: &mut Rng, request: &Request) -> (&'static str, Fault) {
    if rng.u8(..10) > 0 {
        return ("none", Fault::None);
    }
    match (rng.u8(..9), &*request.operation) {
        (0, _) => ("request lost", Fault::LoseRequest),
        (1, _) => ("500 before applying", Fault::error(500, "InternalServerError", json!({}))),
        (2, _) => ("500 after applying", Fault::FailAfterApplying),
        (3, _) => ("reply cut short", Fault::CutReply),
        (4, _) => ("throttled", Fault::throttle()),
        (5.., "BatchWriteItem") => ("left unprocessed", Fault::unprocessed(request, |_| rng.bool())),
        (5, "TransactWriteItems") => ("conflict", Fault::cancel(&["TransactionConflict"])),
        (5, "PutItem" | "UpdateItem" | "DeleteItem") => {
            ("conflict", Fault::error(400, "TransactionConflictException", json!({})))
        }
        _ => ("reply lost", Fault::LoseReply),
    }
}

#[tokio::test]
async fn faults_corrupt_nothing_and_no_writer_is_told_a_falsehood() -> Result<()> {
    let operations =
        std::env::var("DYNAMO_ENTITY_FAULT_OPERATIONS").map_or(400, |count| count.parse().unwrap());
    let (table, clock) = (table::<Office>().await, Clock::new());
    let (faults, outcomes) = (Counts::default(), Counts::default());
    let (mut rng, injected) = (Rng::with_seed(1), faults.clone());
    let (faulty, log) = table.faulty(move |request| {
        let (name, fault) = fault(&mut rng, request);
        injected.add(name);
        fault
    });
    let (faulty, mut members) = (clock.on(&faulty), Members::new());
    for first in (0..operations).step_by(ROUND as usize) {
        batch_write((0..TALLIES).map(|id| tally(id).put())).send(&table).await?;
        let run = Round { table: &faulty, clock: &clock, members: &members, outcomes: &outcomes };
        let writers = (0..WRITERS).map(async |writer| {
            let mut claims = Vec::new();
            for number in (first + writer..operations.min(first + ROUND)).step_by(WRITERS as usize) {
                claims.extend(run.operate(number).await);
            }
            claims
        });
        let claims = join_all(writers).await;
        members = check_claims(&table, &clock, claims.into_iter().flatten()).await?;
        Note::query(1).delete_all().send(&table).await?;
        Member::query(9).delete_all().send(&table).await?;
        clock.advance(10);
        log.take();
    }
    let (faults, outcomes) = (faults.0.lock().unwrap(), outcomes.0.lock().unwrap());
    println!(
        "{} requests: {faults:#?}\n{operations} operations: {outcomes:#?}",
        faults.values().sum::<usize>()
    );
    assert!(
        faults.len() >= 8 && outcomes["OutcomeUnknown"] > 0 && outcomes["done"] > operations as usize / 2
    );
    Ok(())
}

struct Round<'a> {
    table: &'a Table<Office>,
    clock: &'a Clock,
    /// As they were when it began.
    members: &'a Members,
    outcomes: &'a Counts,
}

impl Round<'_> {
    async fn operate(&self, number: u32) -> Vec<Claim> {
        let (table, mut rng) = (self.table, Rng::with_seed(number.into()));
        let (id, other) = (rng.u32(..TALLIES), rng.u32(1..TALLIES));
        let (other, logged) = ((id + other) % TALLIES, |id| Trace::Logged(id, number));
        let (traces, result) = match rng.u8(..10) {
            0..=2 => (vec![logged(id)], count(&mut rng, id, number).send(table).await.map(drop)),
            3 => {
                let both = Transaction::new().and_all([id, other].map(|id| count(&mut rng, id, number)));
                (vec![logged(id), logged(other)], both.send(table).await.map(drop))
            }
            4 if rng.bool() => {
                (vec![Trace::Note(number * 10)], note(number * 10).create().send(table).await.map(drop))
            }
            4 => {
                let new = Member { team: 9, ..member(number, &format!("new{number}@x")) };
                (vec![Trace::Member(number)], new.create().send(table).await.map(drop))
            }
            5 => return self.batch(number).await,
            _ => {
                self.told(self.contend(&mut rng).await);
                return Vec::new();
            }
        };
        if let Err(error) = &result {
            // The tallies exist and the keys and values to create are new, so only a fault can be in the way.
            use ErrorKind::*;
            assert!(
                matches!(
                    error.kind(),
                    OutcomeUnknown | Throttled | Contention | Transport | Service | Decode
                ),
                "{error:?}"
            );
        }
        vec![(traces, self.told(result))]
    }

    /// Any write of the few members that all writers fight over.
    async fn contend(&self, rng: &mut Rng) -> Result<()> {
        let [first, second] = [(); 2].map(|()| Operation::random(rng, self.members, self.clock));
        let are_apart = first.keys().iter().all(|key| !second.keys().contains(key));
        match first {
            _ if are_apart && rng.u8(..4) == 0 => {
                Transaction::new().and(first.write()).and(second.write()).send(self.table).await.map(drop)
            }
            Operation::Check(..) => Transaction::new().and(first.write()).send(self.table).await.map(drop),
            _ => first.send(self.table).await.map(drop),
        }
    }

    async fn batch(&self, number: u32) -> Vec<Claim> {
        let ids = Vec::from_iter(number * 10..number * 10 + 6);
        let result =
            batch_write(ids.iter().map(|id| Note { pin: Some(1), ..note(*id) }.put())).send(self.table).await;
        let outcome = |position| {
            result
                .as_ref()
                .map_or_else(|error| error.batch().unwrap().outcome(position), |_| WriteOutcome::Done)
        };
        let claims = ids
            .iter()
            .enumerate()
            .map(|(position, id)| (vec![Trace::Note(*id)], outcome(position)))
            .collect();
        self.told(result.map(drop));
        claims
    }

    fn told(&self, result: Result<()>) -> WriteOutcome {
        self.outcomes
            .add(result.as_ref().map_or_else(|error| format!("{:?}", error.kind()), |()| "done".into()));
        match result {
            Ok(()) => WriteOutcome::Done,
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => WriteOutcome::Unknown,
            Err(_) => WriteOutcome::NotDone,
        }
    }
}

/// Adds one to a tally and logs `number`, in one of the three ways to do so.
fn count(rng: &mut Rng, id: u32, number: u32) -> Update<Tally> {
    let update = Tally::key(id).update();
    match rng.u8(..3) {
        0 => update.add(Tally::HITS, 1),
        1 => update.add(Tally::TOTAL, 1),
        _ => update.modify(|tally| tally.total += 1),
    }
    .append(Tally::LOG, [number])
}

async fn check_claims(
    table: &TestTable<Office>,
    clock: &Clock,
    claims: impl Iterator<Item = Claim>,
) -> Result<Members> {
    let (members, notes) = check_table(table, clock).await;
    let mut left = BTreeSet::from_iter(notes.iter().map(|note| Trace::Note(note.id)));
    left.extend(members.values().filter(|member| member.team == 9).map(|member| Trace::Member(member.id)));
    for tally in Tally::ranked().send(table).await? {
        assert_eq!(
            (tally.hits + tally.total) as usize,
            tally.log.len(),
            "{tally:?} has lost or gained a count"
        );
        for number in tally.log {
            assert!(left.insert(Trace::Logged(tally.id, number)), "operation {number} was applied twice");
        }
    }
    for (traces, told) in claims {
        let found = traces.iter().filter(|trace| left.contains(trace)).count();
        let is_true = match told {
            WriteOutcome::Done => found == traces.len(),
            WriteOutcome::NotDone => found == 0,
            WriteOutcome::Unknown => found == 0 || found == traces.len(),
        };
        assert!(is_true, "the writer of {traces:?} was told {told:?}, and {found} are there");
    }
    Ok(members)
}
