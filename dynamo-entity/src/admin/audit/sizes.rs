//! The sizes and capacity units of one entity's items, in bounded memory.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Estimate;

/// Larger sizes are counted in steps of 256 bytes.
const EXACT_UP_TO: usize = 4096;

/// The live items of one entity.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityStats {
    /// The entity's name.
    pub name: &'static str,
    /// How many there are, those with faults included.
    pub items: u64,
    /// Their sizes.
    pub bytes: Sizes,
    /// Creating one of them, with its index entries and markers.
    pub write_units: Units,
    /// An eventually consistent get of one of them.
    pub read_units: Units,
    /// How many of them each index holds.
    pub indexed: BTreeMap<&'static str, u64>,
    /// Their sizes in four buckets to each doubling, without the empty ones.
    pub histogram: Vec<Bucket>,
}

/// Sizes in bytes. A percentile above 4 KB is rounded up by less than 256.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct Sizes {
    pub total: u64,
    pub p50: usize,
    pub p90: usize,
    pub p99: usize,
    pub max: usize,
}

/// Capacity units for one item.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct Units {
    pub mean: f64,
    pub max: f64,
}

/// One bar of a histogram.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bucket {
    /// The size in bytes of the largest item that it can hold.
    pub up_to: usize,
    /// How many it holds.
    pub items: u64,
}

/// The upper end of the bucket for `bytes`. Each billing step up to 8 KB is one.
pub(super) fn bucket_of(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 8).max(1))
}

#[derive(Default)]
pub(super) struct SizeCounter {
    counts: BTreeMap<usize, u64>,
    bytes: Sizes,
    write_units: Units,
    read_units: Units,
    items: u64,
    indexed: BTreeMap<&'static str, u64>,
}

impl SizeCounter {
    pub fn add(&mut self, estimate: &Estimate) {
        let bytes = estimate.bytes;
        *self
            .counts
            .entry(if bytes > EXACT_UP_TO { bytes.next_multiple_of(256) } else { bytes })
            .or_default() += 1;
        self.items += 1;
        self.bytes.total += bytes as u64;
        self.bytes.max = self.bytes.max.max(bytes);
        for (units, more) in
            [(&mut self.write_units, estimate.write_units), (&mut self.read_units, estimate.read_units)]
        {
            units.mean += (more - units.mean) / self.items as f64;
            units.max = units.max.max(more);
        }
        for index in &estimate.indexes {
            *self.indexed.entry(index.name).or_default() += 1;
        }
    }

    /// The least size that `percent` of the items do not exceed.
    fn percentile(&self, percent: u64) -> usize {
        let (rank, mut seen) = ((self.items * percent).div_ceil(100), 0);
        let reached = self.counts.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        });
        reached.map_or(0, |(bytes, _)| self.bytes.max.min(*bytes))
    }

    pub fn finish(self, name: &'static str) -> EntityStats {
        let mut buckets = BTreeMap::<usize, u64>::new();
        for (bytes, count) in &self.counts {
            *buckets.entry(bucket_of(*bytes)).or_default() += count;
        }
        EntityStats {
            name,
            items: self.items,
            bytes: Sizes {
                p50: self.percentile(50),
                p90: self.percentile(90),
                p99: self.percentile(99),
                ..self.bytes
            },
            write_units: self.write_units,
            read_units: self.read_units,
            indexed: self.indexed,
            histogram: buckets.into_iter().map(|(up_to, items)| Bucket { up_to, items }).collect(),
        }
    }
}
