//! The largest partitions, and samples of the others. A scan gives a partition's items in a row,
//! so each segment holds one partition at a time.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;

use super::{
    compare::{Class, Comparison},
    finding::StoredText,
};

const LARGEST: usize = 10;
const SAMPLES: usize = 8;
const ROWS_OF_EACH: u64 = 3;

/// The items that share one partition key of the table, expired ones too.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartitionStats {
    /// The partition key.
    pub key: StoredText,
    /// How many items it has.
    pub items: u64,
    /// Their size.
    pub bytes: u64,
    /// What each entity takes of it, and what is `(marker)`, `(expired)` or `(unknown)`.
    pub entities: BTreeMap<&'static str, Portion>,
    /// The first few of each of those, in the order of their sort keys.
    pub rows: Vec<SampleRow>,
}

/// One entity's part of a partition.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Portion {
    /// How many items.
    pub items: u64,
    /// Their size.
    pub bytes: u64,
}

/// The keys and size of one item.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SampleRow {
    /// As in [`PartitionStats::entities`].
    pub entity: &'static str,
    /// `None` in a table that has none.
    pub sort_key: Option<StoredText>,
    /// Its keys in each index that holds it.
    pub indexes: BTreeMap<&'static str, Vec<StoredText>>,
    /// Its size.
    pub bytes: usize,
}

impl PartitionStats {
    fn add(&mut self, item: &Comparison, bytes: usize) {
        let entity = match (item.class, item.entity) {
            (Class::Entity, Some(entity)) => entity.desc.name,
            (Class::Marker, _) => "(marker)",
            (Class::Expired, _) => "(expired)",
            _ => "(unknown)",
        };
        self.items += 1;
        self.bytes += bytes as u64;
        let portion = self.entities.entry(entity).or_default();
        portion.items += 1;
        portion.bytes += bytes as u64;
        if portion.items <= ROWS_OF_EACH {
            let text = |name| item.stored.get(name).map(StoredText::of);
            let indexes = item.layout.indexes.iter().filter_map(|index| {
                Some((index.name?, index.keys().map(|key| text(key.name)).collect::<Option<_>>()?))
            });
            let sort_key = item.layout.table().sort.first().and_then(|key| text(key.name));
            self.rows.push(SampleRow { entity, sort_key, indexes: indexes.collect(), bytes });
        }
    }
}

#[derive(Default)]
pub(super) struct Partitions {
    pub largest: Vec<PartitionStats>,
    /// One for each mix of entities, the most varied first.
    pub samples: Vec<PartitionStats>,
    pub count: u64,
}

impl Partitions {
    /// `open` is the partition that the item's segment is in.
    pub fn add(&mut self, open: &mut Option<PartitionStats>, item: &Comparison, bytes: usize) {
        let Some(key) = item.stored.get(item.layout.table().partition[0].name).map(StoredText::of) else {
            return;
        };
        self.close(open.take_if(|open| open.key != key));
        let empty =
            || PartitionStats { key, items: 0, bytes: 0, entities: BTreeMap::new(), rows: Vec::new() };
        open.get_or_insert_with(empty).add(item, bytes);
    }

    pub fn close(&mut self, partition: Option<PartitionStats>) {
        let Some(partition) = partition else { return };
        self.count += 1;
        let place = self.largest.partition_point(|other| size_rank(other) < size_rank(&partition));
        if place < LARGEST {
            self.largest.insert(place, partition.clone());
            self.largest.truncate(LARGEST);
        }
        match self.samples.iter_mut().find(|sample| sample.entities.keys().eq(partition.entities.keys())) {
            Some(sample) if variety_rank(&partition) < variety_rank(sample) => *sample = partition,
            Some(_) => return,
            None => self.samples.push(partition),
        }
        self.samples.sort_by(|left, right| variety_rank(left).cmp(&variety_rank(right)));
        self.samples.truncate(SAMPLES);
    }
}

// Keys break ties, so that the report does not depend on which segment came first.
fn size_rank(partition: &PartitionStats) -> impl Ord {
    (Reverse(partition.bytes), &partition.key)
}

fn variety_rank(partition: &PartitionStats) -> impl Ord {
    (Reverse((partition.entities.len(), partition.rows.len())), &partition.key)
}
