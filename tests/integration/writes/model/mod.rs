//! Random writes, done both to a table and to a model of it in memory.

mod check;
mod operation;

use std::collections::{BTreeMap, BTreeSet};

pub use check::check_table;
use dynamo_entity::{Batchable, ErrorKind, Result, Transaction, batch_write, prelude::*};
use fastrand::Rng;
pub use operation::Operation;

use super::fixtures::*;
use crate::support::engine::{TestTable, table};

/// The members that have not expired, by team and id.
pub type Members = BTreeMap<(u8, u32), Member>;

struct Run {
    raw: TestTable<Office>,
    table: Table<Office>,
    clock: Clock,
    rng: Rng,
    members: Members,
    notes: BTreeMap<u32, Note>,
    /// Each kind of step that was made, with how it ended.
    seen: BTreeSet<String>,
}

#[tokio::test]
async fn random_writes_do_to_the_table_what_they_do_to_the_model() -> Result<()> {
    let seeds = std::env::var("DYNAMO_ENTITY_MODEL_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (raw, clock) = (table::<Office>().await, Clock::new());
        let (table, rng) = (clock.on(&raw), Rng::with_seed(seed));
        let mut run = Run {
            raw,
            table,
            clock,
            rng,
            members: Members::new(),
            notes: BTreeMap::new(),
            seen: BTreeSet::new(),
        };
        for step in 0..300 {
            let context = format!("seed {seed}, step {step}");
            match run.rng.u8(..20) {
                0 => run.tick(),
                1 | 2 => run.write_notes().await?,
                3..=7 => run.write_members(true, &context).await,
                _ => run.write_members(false, &context).await,
            }
            let (members, notes) = check_table(&run.raw, &run.clock).await;
            for (key, member) in run.members.iter_mut().filter(|(_, member)| member.version == 0) {
                // A first version is random, so the model has to be told it.
                member.version = members.get(key).map_or(0, |stored| stored.version).max(1);
            }
            assert_eq!(
                (&members, notes),
                (&run.members, Vec::from_iter(run.notes.values().cloned())),
                "{context}"
            );
        }
        let wanted = "Create Put Save Upsert Update Move Delete Check NotFound AlreadyExists VersionConflict ValueTaken ConditionFailed";
        let missed = Vec::from_iter(wanted.split(' ').filter(|name| !run.seen.contains(*name)));
        assert!(seed > 0 || missed.is_empty(), "the run never had {missed:?}");
    }
    Ok(())
}

impl Run {
    fn tick(&mut self) {
        self.clock.advance(10);
        self.members.retain(|_, member| member.until.is_none_or(|until| until > self.clock.after(0)));
    }

    async fn write_notes(&mut self) -> Result<()> {
        if self.rng.u8(..4) == 0 {
            let (pin, before) = (self.rng.u8(..2), self.notes.len());
            self.notes.retain(|_, note| note.pin != Some(pin));
            assert_eq!(Note::by_pin(pin).delete_all().send(&self.table).await?, before - self.notes.len());
            return Ok(());
        }
        let mut writes = Vec::new();
        for _ in 0..self.rng.u8(..8) {
            let note = Note { pin: self.rng.bool().then(|| self.rng.u8(..2)), ..note(self.rng.u32(..4)) };
            if self.rng.bool() {
                writes.push(note.put().into_batched());
                self.notes.insert(note.id, note);
            } else {
                writes.push(note.delete().into_batched());
                self.notes.remove(&note.id);
            }
        }
        batch_write(writes).send(&self.table).await.map(drop)
    }

    async fn write_members(&mut self, in_transaction: bool, context: &str) {
        let mut operations: Vec<Operation> = Vec::new();
        while operations.len() < if in_transaction { 2 } else { 1 } {
            let next = Operation::random(&mut self.rng, &self.members, &self.clock);
            let repeats = operations.iter().flat_map(Operation::keys).any(|key| next.keys().contains(&key));
            if !repeats && (in_transaction || !matches!(next, Operation::Check(..))) {
                operations.push(next);
            }
        }
        let expected = self.predict(&operations);
        let outcome = if in_transaction {
            Transaction::new()
                .and_all(operations.iter().map(Operation::write))
                .send(&self.table)
                .await
                .map(|_| None)
        } else {
            operations[0].send(&self.table).await
        };
        match (outcome, expected) {
            (Ok(returned), Ok(after)) => {
                if let Some(returned) = returned {
                    let expected = &after[&(returned.team, returned.id)];
                    let version = if expected.version == 0 { returned.version } else { expected.version };
                    assert_eq!(returned, Member { version, ..expected.clone() }, "{context}");
                }
                self.members = after;
                self.seen.extend(
                    operations.iter().map(|done| format!("{done:?}").split('(').next().unwrap().to_owned()),
                );
            }
            (Err(error), Err(kinds)) if kinds.contains(&error.kind()) => {
                _ = self.seen.insert(format!("{:?}", error.kind()))
            }
            (outcome, expected) => {
                panic!("{context}: {operations:?} gave {outcome:?}, and the model {expected:?}")
            }
        }
    }

    /// The members afterwards, or every reason to refuse.
    fn predict(&self, operations: &[Operation]) -> Result<Members, Vec<ErrorKind>> {
        let (mut after, mut faults) = (self.members.clone(), Vec::new());
        let outcomes = Vec::from_iter(operations.iter().map(|operation| operation.apply(&self.members)));
        let mut written = Vec::new();
        for (operation, outcome) in operations.iter().zip(outcomes) {
            match outcome {
                Ok(member) => {
                    after.remove(&operation.keys()[0]);
                    written.extend(member);
                }
                Err(kind) => faults.push(kind),
            }
        }
        for member in written {
            let clashes = |other: &Member| {
                other.email.eq_ignore_ascii_case(&member.email)
                    || other.badge.is_some() && (other.team, other.badge) == (member.team, member.badge)
            };
            faults.extend(after.values().any(clashes).then_some(ErrorKind::ValueTaken));
            faults.extend(after.insert((member.team, member.id), member).map(|_| ErrorKind::AlreadyExists));
        }
        if faults.is_empty() { Ok(after) } else { Err(faults) }
    }
}
