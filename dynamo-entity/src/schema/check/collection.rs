//! Rules between a collection's parent and its members.

use super::{Verdict, refuse};
use crate::schema::{EntityDesc, KeyDesc, PathDesc, SchemaDesc, each, same};

/// `member` is stored in the partitions that the `parent` path names.
pub const fn member(parent: &PathDesc, member: &EntityDesc) -> Verdict {
    let Some(path) = member.path_on(parent.index) else {
        refuse!(
            "`",
            member.name,
            "` has no entry in this collection's index: give it an `index(..)` with the same `on`"
        );
    };
    let (theirs, mine) = (&path.partition[0], &parent.partition[0]);
    if !same_partitions(parent, path) {
        refuse!(
            "`",
            member.name,
            "` has the partition key `",
            theirs.source,
            "`, which is not written like this collection's `",
            mine.source,
            "`: they need the same literal text, field types, formats and shards"
        );
    }
    Ok(())
}

const fn same_partitions(parent: &PathDesc, member: &PathDesc) -> bool {
    if parent.partition.len() != member.partition.len() || parent.shards != member.shards {
        return false;
    }
    each!(key, position in parent.partition => {
        if !key.encodes_like(&member.partition[position], false) {
            return false;
        }
    });
    true
}

/// Whether one range of the part at `position` in `key` serves every member.
pub const fn ranged_together(
    key: &KeyDesc,
    position: usize,
    index: Option<&str>,
    members: &[&EntityDesc],
) -> bool {
    let mut separator = None;
    each!(member in members => {
        let Some(PathDesc { sort: [theirs, ..], .. }) = member.path_on(index) else {
            return false;
        };
        if key.own_input().is_some() && theirs.own_input().is_some() {
            continue;
        }
        if !key.starts_like(theirs, position + 1, false) || !theirs.has_ranges(position) {
            return false;
        }
        if let Some(place) = theirs.place(position, false) && let [first, ..] = place.next.as_bytes() {
            if !first.is_ascii() || matches!(separator, Some(seen) if seen != *first) {
                return false;
            }
            separator = Some(*first);
        }
    });
    true
}

/// The members of `parent`'s collections are in the schema too.
pub(super) const fn registered(schema: &SchemaDesc, parent: &EntityDesc, members: &[&EntityDesc]) -> Verdict {
    each!(member in members => {
        let mut found = false;
        each!(entity in schema.entities => {
            found = found || same(entity.type_name, member.type_name);
        });
        if !found {
            refuse!("`", member.name, "` is in a collection of `", parent.name, "`, but not in `", schema.name, "`: add a variant for it");
        }
    });
    Ok(())
}
