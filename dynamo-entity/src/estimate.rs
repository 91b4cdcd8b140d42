//! What an item costs to store, read and write, worked out with no table.

use serde::Serialize;

use crate::{
    Entity, Holds, Item, Result,
    item::{Encoded, item_size, value_size},
    plan::write::Marker,
    schema::{EntityLayout, IndexLayout, Layout},
};

const READ_STEP: usize = 4096;
const WRITE_STEP: usize = 1024;

/// The size of one item and the capacity units that it takes, from [`estimate`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The item as DynamoDB counts it: attribute names and values, keys and Type included.
    pub bytes: usize,
    /// An eventually consistent get. A consistent one takes twice as many, and a transactional one four times.
    pub read_units: f64,
    /// Creating or deleting the item: the sum of the table's units, the indexes' and the markers'.
    pub write_units: f64,
    /// The item's own write. It is doubled if there are markers, as they take a transaction.
    pub table_write_units: f64,
    /// The indexes that hold the item.
    pub indexes: Vec<EntryEstimate>,
    /// The markers of its `unique` values.
    pub markers: Vec<EntryEstimate>,
}

/// An index entry or a unique marker that is written along with an item.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntryEstimate {
    /// The name of the index, or of the `unique` constraint.
    pub name: &'static str,
    /// Its size as DynamoDB counts it.
    pub bytes: usize,
    /// Writing it once.
    pub write_units: f64,
}

/// The size and capacity of `entity` in a table of the schema `S`: `estimate::<Shop, _>(&order)`.
///
/// A version or a timestamp counts as it is given, so give it a value of its usual length.
///
/// # Errors
///
/// An entity that a put would refuse, such as one over 400 KB, is refused here too.
pub fn estimate<S: Holds<E>, E: Entity>(entity: &E) -> Result<Estimate> {
    let layout = S::layout();
    let (entity, fields) = (layout.entity(E::DESCRIPTION), entity.encode()?);
    Estimate::of(layout, entity, &layout.assemble(entity, fields.clone())?, &fields)
}

impl Estimate {
    /// The estimate of `item`, whose entity has these `fields`, with the markers that it must have.
    pub(crate) fn of(layout: &Layout, entity: &EntityLayout, item: &Item, fields: &Encoded) -> Result<Self> {
        let mut estimate = Self::of_stored(layout, item);
        for marker in Marker::claims(layout, entity, item, fields)? {
            let Some(stored) = marker.claim.map(|claim| Self::of_stored(layout, &claim)) else { continue };
            let write_units = stored.write_units + stored.table_write_units;
            estimate.markers.push(EntryEstimate {
                name: marker.unique.name,
                bytes: stored.bytes,
                write_units,
            });
        }
        if !estimate.markers.is_empty() {
            estimate.write_units += estimate.table_write_units + total(&estimate.markers);
            estimate.table_write_units *= 2.0;
        }
        Ok(estimate)
    }

    /// The estimate of any stored item, without markers.
    pub(crate) fn of_stored(layout: &Layout, item: &Item) -> Self {
        let bytes = item_size(item);
        let indexes: Vec<_> = layout.indexes.iter().filter_map(|index| entry(layout, index, item)).collect();
        Self {
            bytes,
            read_units: steps(bytes, READ_STEP) / 2.0,
            write_units: steps(bytes, WRITE_STEP) + total(&indexes),
            table_write_units: steps(bytes, WRITE_STEP),
            indexes,
            markers: Vec::new(),
        }
    }
}

/// An index holds every item that has all its key attributes, whatever the item's entity.
fn entry(layout: &Layout, index: &IndexLayout, item: &Item) -> Option<EntryEstimate> {
    let name = index.name.filter(|_| index.keys().all(|key| item.contains_key(key.name)))?;
    let projected = item.iter().filter(|(name, _)| layout.projects(index, name));
    let bytes = projected.map(|(name, value)| name.len() + value_size(value)).sum();
    Some(EntryEstimate { name, bytes, write_units: steps(bytes, WRITE_STEP) })
}

fn steps(bytes: usize, step: usize) -> f64 {
    bytes.div_ceil(step).max(1) as f64
}

fn total(entries: &[EntryEstimate]) -> f64 {
    entries.iter().map(|entry| entry.write_units).sum()
}
