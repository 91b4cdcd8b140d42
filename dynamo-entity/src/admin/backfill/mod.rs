//! Brings stored items up to the schema, beside live writers.

mod migration;
mod progress;
mod repair;
mod report;

use std::{fmt, path::PathBuf};

use futures_util::{
    StreamExt, TryStreamExt,
    lock::Mutex,
    stream::{self, FuturesUnordered},
};
pub use report::BackfillReport;

use self::{migration::Migration, progress::Progress};
use super::{
    ScanOptions,
    audit::examiner::{Examined, Examiner},
};
use crate::{
    Entity, Error, Holds, Meter, Result, Schema, Table, item::Reply, read::scanner::Scanner,
    transport::Transport,
};

/// The most items that a segment deals with between two checkpoints, unless a page size is set.
const PAGE_SIZE: usize = 500;

/// Plans to bring every item up to the schema: its Type, constants, index keys and markers.
///
/// It is a dry run unless told to [`apply`](Backfill::apply). Each write changes only what differs,
/// on condition that all that it was worked out from is unchanged.
pub fn backfill<S: Schema>(table: &Table<S>, options: ScanOptions) -> Backfill<S> {
    let (table, meter) = table.metered();
    Backfill { table, meter, options, applies: false, checkpoint: None, migrations: Vec::new() }
}

/// A backfill that has not begun, from [`backfill`].
#[must_use = "a backfill does nothing until it is run"]
pub struct Backfill<S> {
    table: Table<S>,
    meter: Meter,
    options: ScanOptions,
    applies: bool,
    checkpoint: Option<PathBuf>,
    migrations: Vec<Migration>,
}

impl<S: Schema> Backfill<S> {
    /// Writes the repairs, in place of only reporting them.
    pub fn apply(mut self) -> Self {
        self.applies = true;
        self
    }

    /// Keeps its progress in this file, resumes from the file if it exists, and deletes it when done.
    pub fn checkpoint(mut self, path: impl Into<PathBuf>) -> Self {
        self.checkpoint = Some(path.into());
        self
    }

    /// Also changes each `E` with `change`, through [`Update::modify`](crate::Update::modify).
    /// An item that it leaves as it is costs no write.
    ///
    /// `change` can meet an item again, after a resume, a lost reply or a move, so it must
    /// leave alone one that it has already changed.
    pub fn migrate<E: Entity>(mut self, change: impl Fn(&mut E) + Send + Sync + 'static) -> Self
    where
        S: Holds<E>,
    {
        self.migrations.push(Migration::new(self.table.clone(), change));
        self
    }

    /// Runs it to the end of this machine's share.
    ///
    /// # Errors
    ///
    /// It fails if a request does, or with `InvalidCursor` if the checkpoint file is another job's.
    /// An item that cannot be mended is in the report, and is no error.
    pub async fn run(mut self) -> Result<BackfillReport> {
        for (position, migration) in self.migrations.iter().enumerate() {
            if self.migrations[..position].iter().any(|earlier| earlier.is_for(migration.entity)) {
                let name = migration.entity.name;
                return Err(Error::invalid(format_args!("`{name}` has two migrations: join them into one")));
            }
        }
        // Under a rate, a page is about ten seconds' writes.
        let spec = &mut self.options.spec;
        let affordable =
            spec.read_units_per_second.map(|rate| (5.0 * rate / f64::from(spec.segments)) as usize);
        spec.page_size.get_or_insert(affordable.unwrap_or(PAGE_SIZE).clamp(1, PAGE_SIZE));
        let examiner = Examiner::new(&self.table, self.meter, self.options)?;
        Box::pin(Job { examiner, applies: self.applies, migrations: self.migrations }.run(self.checkpoint))
            .await
    }
}

impl<S> fmt::Debug for Backfill<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Backfill({:?})", self.table)
    }
}

struct Job {
    examiner: Examiner,
    applies: bool,
    migrations: Vec<Migration>,
}

impl Job {
    async fn run(self, checkpoint: Option<PathBuf>) -> Result<BackfillReport> {
        let progress = Progress::open(&self, checkpoint).await?;
        let scanners = (0..self.examiner.options.spec.segments)
            .map(|segment| Ok((segment, self.examiner.scanner(segment, progress.checkpoint(segment))?)))
            .collect::<Result<Vec<_>>>()?;
        let progress = Mutex::new(progress);
        let segments =
            scanners.into_iter().map(|(segment, scanner)| self.segment(segment, scanner, &progress));
        segments.collect::<FuturesUnordered<_>>().try_collect::<()>().await?;
        progress.into_inner().finish()
    }

    async fn segment(&self, segment: u32, mut scanner: Scanner, progress: &Mutex<Progress>) -> Result<()> {
        while let Some(page) = scanner.next().await? {
            let mut done = BackfillReport::new(self.applies);
            for items in page.reply.items.chunks(Transport::MAX_BATCH_KEYS) {
                self.items(&page.reply, items, &mut done).await?;
                self.examiner.options.advance(items.len());
            }
            let mut progress = progress.lock().await;
            done.spent(self.examiner.meter.usage(), &mut progress.counted);
            progress.advance(segment, scanner.plan.checkpoint.clone(), done).await?;
            drop(progress);
            self.examiner.pace().await;
        }
        Ok(())
    }

    async fn items(&self, reply: &Reply, items: &[u32], done: &mut BackfillReport) -> Result<()> {
        done.items += items.len() as u64;
        let mut suspects = self.examiner.screen(reply, items).await?;
        suspects.retain(|examined| examined.is_suspect() || self.migration_of(&examined.item).is_some());
        // A repair's conditions confirm it. Every other finding takes a read.
        let is_provable = |examined: &Examined| {
            let verdict = &examined.verdict;
            self.applies
                && !verdict.is_pending
                && verdict.faults.iter().all(|fault| fault.kind.is_repairable())
        };
        let (mut ready, doubtful): (Vec<_>, Vec<_>) = suspects.into_iter().partition(is_provable);
        ready.extend(self.examiner.confirm_all(doubtful).await?);
        let repairs: Vec<_> = ready.into_iter().map(|examined| self.settle(examined)).collect();
        let mut outcomes = stream::iter(repairs).buffer_unordered(self.examiner.concurrency());
        while let Some(outcome) = outcomes.try_next().await? {
            done.absorb(outcome);
        }
        Ok(())
    }
}
