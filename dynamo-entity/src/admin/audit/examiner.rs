//! Reads the table for an audit or a backfill: its segments, and what each verdict depends on.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::Instant;

use super::{
    compare::Comparison,
    finding::{Fault, FindingKind},
    verdict::{Known, Verdict},
};
use crate::{
    Checkpoint, ErrorKind, Item, Meter, Result, Schema, Table,
    admin::ScanOptions,
    item::Reply,
    plan::read::{Needs, ScanPlan, ScanSpec},
    read::scanner::Scanner,
    table::Core,
    transport::Transport,
};

/// How often an item may turn out to depend on other items than were read with it.
const MAX_READS: usize = 8;

pub(crate) struct Examined {
    pub item: Comparison,
    pub verdict: Verdict,
}

impl Examined {
    pub fn is_suspect(&self) -> bool {
        self.verdict.is_pending || !self.verdict.faults.is_empty()
    }

    /// The item, with a fault that takes the place of any others.
    pub fn given_up(self, fault: Fault) -> Self {
        Self { item: self.item, verdict: Verdict { faults: vec![fault], ..Verdict::default() } }
    }
}

pub(crate) struct Examiner {
    pub core: Arc<Core>,
    pub options: ScanOptions,
    pub meter: Meter,
    /// The meter's units that have been charged, and when they will have been earned.
    account: Mutex<(f64, Instant)>,
}

impl Examiner {
    /// `meter` must count all of `table`'s requests, and only this job's.
    pub fn new<S: Schema>(table: &Table<S>, meter: Meter, options: ScanOptions) -> Result<Self> {
        ScanPlan::new(table.core.layout, &options.spec, Needs::Whole, 0)?;
        Ok(Self { core: table.core.clone(), options, meter, account: Mutex::new((0.0, Instant::now())) })
    }

    /// A scanner of its own for each segment, so that no request lies unattended while a page is
    /// worked on, and so that a partition's items arrive in a row.
    pub fn scanner(&self, segment: u32, checkpoint: Option<Checkpoint>) -> Result<Scanner> {
        let spec = &self.options.spec;
        let (machine, machines) = spec.share;
        let spec = ScanSpec {
            segments: 1,
            share: (machine * spec.segments + segment, machines * spec.segments),
            read_units_per_second: self.rate_of_segment().map(|rate| rate.max(0.01)),
            checkpoint,
            ..spec.clone()
        };
        Scanner::new(self.core.clone(), &spec, Needs::Whole)
    }

    pub fn rate_of_segment(&self) -> Option<f64> {
        Some(self.options.spec.read_units_per_second? / f64::from(self.options.spec.segments))
    }

    /// How many items of one segment are dealt with at once. A low rate gets no bursts.
    pub fn concurrency(&self) -> usize {
        self.rate_of_segment().map_or(8, |rate| ((rate / 25.0) as usize).clamp(1, 8))
    }

    /// Waits until every unit spent so far has been earned. It comes before each request.
    pub async fn pace(&self) {
        while let Some(until) = self.charge(0.0).filter(|until| *until > Instant::now()) {
            tokio::time::sleep_until(until).await;
        }
    }

    /// Charges what the meter has counted since, and `unreported` units besides.
    pub fn charge(&self, unreported: f64) -> Option<Instant> {
        let rate = self.options.spec.read_units_per_second?;
        let (charged, earned_at) = &mut *self.account.lock().unwrap_or_else(PoisonError::into_inner);
        let (usage, now) = (self.meter.usage(), Instant::now());
        let spent = usage.read_units + usage.write_units;
        let due = spent - std::mem::replace(charged, spent) + unreported;
        // A little idle time is carried over, so that round trips do not eat into the rate.
        let from =
            now.checked_sub(Duration::from_millis(250)).map_or(*earned_at, |floor| floor.max(*earned_at));
        *earned_at = from + Duration::try_from_secs_f64(due / rate).unwrap_or_default();
        Some(*earned_at)
    }

    /// A first look at these items of a page, through eventually consistent reads.
    pub async fn screen(&self, reply: &Reply, items: &[u32]) -> Result<Vec<Examined>> {
        let (layout, now, nothing) = (self.core.layout, self.core.now(), Known::default());
        let examine = |position: &u32| {
            let item = Comparison::of(layout, now, reply.tape.at(*position));
            Examined { verdict: item.verdict(&nothing), item }
        };
        let mut examined: Vec<Examined> = items.iter().map(examine).collect();
        let wanted = examined.iter().flat_map(|examined| examined.verdict.consulted.clone()).collect();
        let known = self.fetch(wanted, false).await?;
        for Examined { item, verdict } in examined.iter_mut().filter(|examined| examined.verdict.is_pending) {
            *verdict = item.verdict(&known);
        }
        Ok(examined)
    }

    async fn fetch(&self, mut keys: Vec<Item>, consistent: bool) -> Result<Known> {
        let (layout, mut known) = (self.core.layout, Known::default());
        keys.retain(|key| known.insert(layout.identity(key), None).is_none());
        for keys in keys.chunks(Transport::MAX_BATCH_KEYS) {
            self.pace().await;
            for reply in self.core.transport.batch_get(keys.to_vec(), consistent, true).await? {
                let items = reply.items.iter().map(|item| reply.tape.at(*item).to_item());
                known.extend(items.map(|item| (layout.identity(&item), Some(item))));
            }
        }
        Ok(known)
    }

    /// The suspects as they are now, without those that are gone. Those that depend on no other
    /// item are read in batches.
    pub async fn confirm_all(&self, suspects: Vec<Examined>) -> Result<Vec<Examined>> {
        let (alone, mut linked): (Vec<_>, Vec<_>) =
            suspects.into_iter().partition(|suspect| suspect.verdict.consulted.is_empty());
        let known = self.fetch(alone.iter().map(|suspect| suspect.item.key()).collect(), true).await?;
        let mut confirmed = Vec::new();
        for key in alone.iter().map(|suspect| suspect.item.key()) {
            match self.examine(&key, &known) {
                Some(again) if again.verdict.consulted.is_empty() => confirmed.push(again),
                again => linked.extend(again),
            }
        }
        let snapshots: Vec<_> = linked.into_iter().map(|suspect| self.confirm(suspect)).collect();
        let snapshots: Vec<_> = stream::iter(snapshots).buffered(self.concurrency()).try_collect().await?;
        confirmed.extend(snapshots.into_iter().flatten());
        Ok(confirmed)
    }

    /// The item as it is now, unless it is gone.
    pub async fn reread(&self, key: Item) -> Result<Option<Examined>> {
        match self.examine(&key, &self.fetch(vec![key.clone()], true).await?) {
            Some(examined) if !examined.verdict.consulted.is_empty() => self.confirm(examined).await,
            alone => Ok(alone),
        }
    }

    /// Reads the suspect and all that it depends on at one moment. An item and its markers are
    /// written together, so separate reads, even consistent ones, could fall on both sides of a write.
    async fn confirm(&self, mut suspect: Examined) -> Result<Option<Examined>> {
        let (layout, key) = (self.core.layout, suspect.item.key());
        for _ in 0..MAX_READS {
            let mut keys = std::mem::take(&mut suspect.verdict.consulted);
            keys.retain(|other| *other != key);
            keys.push(key.clone());
            self.pace().await;
            let items = match self.core.transport.transact_get(keys.clone()).await {
                Err(error) if error.kind() == ErrorKind::Contention => break,
                items => items?,
            };
            let known = keys.iter().map(|key| layout.identity(key)).zip(items).collect();
            match self.examine(&key, &known) {
                Some(again) if again.verdict.is_pending => suspect = again,
                settled => return Ok(settled),
            }
        }
        Ok(Some(suspect.given_up(Fault::new(FindingKind::Contended))))
    }

    fn examine(&self, key: &Item, known: &Known) -> Option<Examined> {
        let stored = known.get(&self.core.layout.identity(key))?.as_ref()?;
        let item = Comparison::of_item(self.core.layout, self.core.now(), stored);
        Some(Examined { verdict: item.verdict(known), item })
    }
}
