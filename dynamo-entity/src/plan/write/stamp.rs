//! The fields that writes set by themselves: the two times and the version.

use super::Planner;
use crate::{
    KeyValue, Result,
    item::{Assignment, Encoded},
    schema::Stamp,
};

impl Planner {
    /// The clock's time for a field, in milliseconds so that every common stored form keeps it.
    pub(super) fn stamped(&self, stamp: Stamp) -> Result<Assignment> {
        (stamp.assign)(KeyValue::time(Some(self.now.truncate_to_millisecond())))
    }

    /// The `created` field, if `encoded` leaves it `None` or at the epoch.
    pub(super) fn unset_created(&self, encoded: &Encoded) -> Option<Stamp> {
        let is_unset = |stamp: &Stamp| {
            encoded.inputs.value(stamp.input).and_then(KeyValue::as_instant).is_none_or(|time| time == 0)
        };
        self.entity.desc.created.filter(is_unset)
    }

    pub(super) fn stamp(&self, encoded: &mut Encoded) -> Result<()> {
        for stamp in self.unset_created(encoded).into_iter().chain(self.entity.desc.updated) {
            encoded.assign(self.stamped(stamp)?);
        }
        Ok(())
    }
}

/// A first version is random, so that a copy of a deleted item matches no successor. It leaves
/// room below 2^53, where JavaScript's numbers stop being exact.
pub(super) fn next_version(current: Option<u64>) -> u64 {
    match current {
        Some(version @ 1..) if version < u64::MAX => version + 1,
        // Not the thread's `fastrand`, which a program may seed.
        _ => std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % (1 << 52) + 1,
    }
}
