//! Reading a whole table or index, in parallel segments.

use std::{fmt, marker::PhantomData};

use futures_util::{
    Stream, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};

use super::scanner::{Scanned, Scanner};
use crate::{
    Arg, Checkpoint, Condition, Entity, Holds, Record, Result, Schema, Single, Table,
    plan::read::{Needs, ScanPlan, ScanSpec},
};

/// A read of every item in the table or an index, in no order, from [`Table::scan`].
#[must_use = "a scan does nothing until it is sent"]
pub struct Scan<S, T = S> {
    table: Table<S>,
    spec: Box<ScanSpec>,
    marker: PhantomData<fn() -> T>,
}

/// The items of one reply, and how far the scan has come with them.
#[derive(Debug, Clone)]
pub struct ScanPage<T> {
    /// Can be empty.
    pub items: Vec<T>,
    /// Save it once these items are dealt with, to [`resume`](Scan::resume) after them.
    pub checkpoint: Checkpoint,
}

impl<S: Schema> Table<S> {
    /// Reads every item, as the schema's enum.
    pub fn scan(&self) -> Scan<S> {
        Scan { table: self.clone(), spec: Box::default(), marker: PhantomData }
    }
}

impl<S: Schema> Scan<S> {
    /// Gives only one entity, or a projection of it. The others are still read and paid for.
    pub fn only<T: Single<Entity: Entity>>(mut self) -> Scan<S, T>
    where
        S: Holds<T::Entity>,
    {
        self.spec.entity = Some(<T::Entity as Entity>::DESCRIPTION);
        Scan { table: self.table, spec: self.spec, marker: PhantomData }
    }
}

impl<S: Schema, T: Record> Scan<S, T> {
    fn with(mut self, change: impl FnOnce(&mut ScanSpec)) -> Self {
        change(&mut self.spec);
        self
    }

    /// Reads this index and not the table. Items are fetched from the table if it does not hold enough of them.
    pub fn index(self, name: impl Into<String>) -> Self {
        self.with(|spec| spec.index = Some(name.into()))
    }

    /// Keeps the items for which `condition` holds.
    pub fn filter(self, condition: Condition<T::Entity>) -> Self
    where
        T: Single,
    {
        self.with(|spec| spec.filter = spec.filter.clone().and_then(|filter| Ok(filter.and(condition.test?))))
    }

    /// How many segments this machine reads at once; 4 unless set.
    pub fn segments(self, segments: u32) -> Self {
        self.with(|spec| spec.segments = segments)
    }

    /// Reads only the share of `machine`, counted from zero, among `machines` that each have the same number of segments.
    pub fn share(self, machine: u32, machines: u32) -> Self {
        self.with(|spec| spec.share = (machine, machines))
    }

    /// Keeps this machine to an average of `units` read units a second.
    pub fn read_units_per_second(self, units: f64) -> Self {
        self.with(|spec| spec.read_units_per_second = Some(units))
    }

    /// Reads at most `items` items in one request, in place of 1 MB.
    pub fn page_size(self, items: usize) -> Self {
        self.with(|spec| spec.page_size = Some(items))
    }

    /// Sees every write acknowledged before each request, at twice the read units. A global index refuses it.
    pub fn consistent(self) -> Self {
        self.with(|spec| spec.consistent = true)
    }

    /// Also gives items that have expired and that DynamoDB has not yet deleted.
    pub fn include_expired(self) -> Self {
        self.with(|spec| spec.include_expired = true)
    }

    /// Goes on from an earlier scan's checkpoint; with `None`, starts at the beginning.
    pub fn resume(self, checkpoint: impl Arg<Option<Checkpoint>>) -> Self {
        self.with(|spec| spec.checkpoint = checkpoint.into_value())
    }

    /// Yields each reply's items with a checkpoint. It ends after an error.
    pub fn pages(self) -> BoxStream<'static, Result<ScanPage<T>>> {
        let scanner = Scanner::new(self.table.core.clone(), &self.spec, Needs::of(T::PROJECTION));
        let pages = stream::try_unfold(scanner, async |scanner| {
            let mut scanner = scanner?;
            let Some(Scanned { hits, .. }) = scanner.next().await? else { return Ok(None) };
            let mut items = Vec::with_capacity(hits.len());
            for hit in &hits {
                items.push(T::decode(&scanner.plan.view.row(hit))?);
            }
            scanner.core.transport.record(|usage| usage.items_returned += hits.len() as u64);
            Ok(Some((ScanPage { items, checkpoint: scanner.plan.checkpoint.clone() }, Ok(scanner))))
        });
        pages.fuse().boxed()
    }

    /// Yields the items, holding one reply of each segment at most.
    pub fn stream(self) -> impl Stream<Item = Result<T>> + Send + Unpin + use<S, T> {
        self.pages().map_ok(|page| stream::iter(page.items).map(Ok)).try_flatten()
    }

    /// Reads them all into memory.
    pub fn send(self) -> impl Future<Output = Result<Vec<T>>> + Send + use<S, T> {
        self.pages().map_ok(|page| page.items).try_concat()
    }

    /// The requests that it would begin with, one to a line.
    pub fn explain(&self) -> Result<String> {
        let plan = ScanPlan::new(self.table.core.layout, &self.spec, Needs::of(T::PROJECTION), 0)?;
        let requests = plan
            .open_segments()
            .into_iter()
            .filter_map(|segment| plan.request(segment, self.spec.page_size).transpose());
        let lines = requests.map(|request| Ok(request?.to_string())).collect::<Result<_>>()?;
        Ok(plan.view.explained(lines).join("\n"))
    }
}

impl<S, T> fmt::Debug for Scan<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scan({:?})", self.table)
    }
}
