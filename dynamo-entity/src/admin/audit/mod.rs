//! Checks every stored item against the schema, and measures the table.

pub(super) mod compare;
pub(super) mod examiner;
pub(super) mod finding;
mod page;
mod partitions;
mod report;
mod sizes;
pub(super) mod verdict;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use finding::{Difference, Example, Finding, FindingKind, StoredText};
use futures_util::{TryStreamExt, stream::FuturesUnordered};
pub use partitions::{PartitionStats, Portion, SampleRow};
pub use report::AuditReport;
pub use sizes::{Bucket, EntityStats, Sizes, Units};

use self::{
    compare::Class,
    examiner::{Examined, Examiner},
    partitions::Partitions,
    sizes::SizeCounter,
};
use super::ScanOptions;
use crate::{Estimate, Result, Schema, Table, schema::Layout, transport::Transport};

/// Scans the table for items that differ from what the schema would write, and measures the rest.
///
/// It writes nothing, and is safe beside writers: it reports a fault only if a consistent read still shows it.
///
/// # Errors
///
/// It fails if the options are out of range or a read fails. A faulty item is a finding, not an error.
pub async fn audit<S: Schema>(table: &Table<S>, options: ScanOptions) -> Result<AuditReport> {
    let (table, meter) = table.metered();
    Box::pin(run(Examiner::new(&table, meter, options)?, S::layout)).await
}

#[derive(Default)]
struct Totals {
    items: u64,
    bytes: u64,
    markers: u64,
    unverified_markers: u64,
    expired: u64,
    entities: Vec<SizeCounter>,
    partitions: Partitions,
    findings: Vec<Finding>,
}

async fn run(examiner: Examiner, layout: fn() -> &'static Layout) -> Result<AuditReport> {
    let entities = &layout().entities;
    let counters = entities.iter().map(|_| SizeCounter::default()).collect();
    let totals = Mutex::new(Totals { entities: counters, ..Totals::default() });
    let segments =
        (0..examiner.options.spec.segments).map(|segment| audit_segment(&examiner, segment, &totals));
    segments.collect::<FuturesUnordered<_>>().try_collect::<()>().await?;

    let totals = totals.into_inner().unwrap_or_else(PoisonError::into_inner);
    let counters = totals.entities.into_iter().zip(entities);
    Ok(AuditReport {
        table: examiner.core.transport.table.clone(),
        items: totals.items,
        bytes: totals.bytes,
        markers: totals.markers,
        unverified_markers: totals.unverified_markers,
        expired: totals.expired,
        partitions: totals.partitions.count,
        findings: totals.findings,
        entities: counters.map(|(counter, entity)| counter.finish(entity.desc.name)).collect(),
        largest_partitions: totals.partitions.largest,
        sample_partitions: totals.partitions.samples,
        read_units: examiner.meter.usage().read_units,
        layout,
    })
}

async fn audit_segment(examiner: &Examiner, segment: u32, totals: &Mutex<Totals>) -> Result<()> {
    let (mut scanner, mut partition) = (examiner.scanner(segment, None)?, None);
    while let Some(page) = scanner.next().await? {
        for items in page.reply.items.chunks(Transport::MAX_BATCH_KEYS) {
            let mut examined = examiner.screen(&page.reply, items).await?;
            examined.iter().for_each(|examined| lock(totals).measure(examined, &mut partition));
            examined.retain(Examined::is_suspect);
            for Examined { item, verdict } in examiner.confirm_all(examined).await? {
                let findings = verdict.faults.into_iter().map(|fault| item.finding(fault));
                finding::tally(&mut lock(totals).findings, findings);
            }
            examiner.options.advance(items.len());
        }
        examiner.pace().await;
    }
    lock(totals).partitions.close(partition);
    Ok(())
}

fn lock(totals: &Mutex<Totals>) -> MutexGuard<'_, Totals> {
    totals.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Totals {
    fn measure(&mut self, Examined { item, verdict }: &Examined, partition: &mut Option<PartitionStats>) {
        let estimate = (item.entity.zip(item.fields.as_ref()))
            .and_then(|(entity, fields)| Estimate::of(item.layout, entity, &item.stored, fields).ok())
            .unwrap_or_else(|| Estimate::of_stored(item.layout, &item.stored));
        self.items += 1;
        self.bytes += estimate.bytes as u64;
        self.unverified_markers += u64::from(verdict.is_unverified);
        self.partitions.add(partition, item, estimate.bytes);
        match (item.class, item.entity) {
            (Class::Entity, Some(entity)) => self.entities[entity.position].add(&estimate),
            (Class::Marker, _) => self.markers += 1,
            (Class::Expired, _) => self.expired += 1,
            _ => {}
        }
    }
}
