//! Rules between a collection's parent and its members.

use super::{Verdict, refuse};
use crate::schema::{EntityDesc, KeyDesc, PathDesc, Piece, SchemaDesc, each, same};

/// `member` is stored in the partitions that the path of `owner` at `parent` names.
pub const fn member(owner: &EntityDesc, parent: usize, member: &EntityDesc) -> Verdict {
    let parent = &owner.paths[parent];
    // A member that is not on the index fails the bound on its accessor.
    let (Some(path), false) = (member.path_on(parent.index), owner.is_guessed || member.is_guessed) else {
        return Ok(());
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
        each!(piece, at in key.pieces.split_at(position + 1).0 => {
            if matches!((piece, &theirs.pieces[at]), (Piece::Part(a), Piece::Part(b)) if a.bound != b.bound) {
                return false;
            }
        });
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
            found = found || same(entity.name, member.name) && same(entity.module, member.module);
        });
        if !found {
            refuse!("`", member.name, "` is in a collection of `", parent.name, "`, but not in `", schema.name, "`: add a variant for it");
        }
    });
    Ok(())
}
