//! Changes to the table's keys, indexes and expiry.

use super::{
    DiffReport,
    Effect::{HidesData, NeedsTableChange},
};
use crate::admin::shape::{IndexShape, TableShape};

pub(super) fn compare(old: &TableShape, new: &TableShape, report: &mut DiffReport) {
    let mut add = |effects: &[_], description: String| report.add(None, effects, description);
    if old.keys != new.keys {
        let (old, new) = (&old.keys, &new.keys);
        add(
            &[HidesData, NeedsTableChange],
            format!("the primary key goes from {old} to {new}, which takes a new table"),
        );
    }
    for index in &new.indexes {
        let name = &index.name;
        let remedy = if index.local { "takes a new table" } else { "takes a new index" };
        let problem = match old.index(name) {
            None if old.can_take(index) => "is new".to_owned(),
            None if index.local => format!("is new and local, which {remedy}"),
            None => "is new, and one of its key attributes has another type in the table".to_owned(),
            Some(was) if was.local != index.local => {
                "changes between local and global, which takes a new table".to_owned()
            }
            Some(was) if was.keys != index.keys => {
                format!("goes from the keys {} to {}, which {remedy}", was.keys, index.keys)
            }
            Some(was) if !covers(was, index) => format!("must hold more attributes, which {remedy}"),
            Some(was) => {
                if !covers(index, was) {
                    add(&[], format!("the index `{name}` holds more attributes than the schema needs"));
                }
                continue;
            }
        };
        add(&[NeedsTableChange], format!("the index `{name}` {problem}"));
    }
    for unused in old.indexes.iter().filter(|index| new.index(&index.name).is_none()) {
        add(&[], format!("the index `{}` is not in the schema", unused.name));
    }
    match (&old.expiry_attribute, &new.expiry_attribute) {
        (None, Some(new)) => add(&[NeedsTableChange], format!("expiry by `{new}` is new")),
        (Some(old), Some(new)) if old != new => {
            add(&[NeedsTableChange], format!("expiry goes from `{old}` to `{new}`"))
        }
        (Some(old), None) => add(
            &[NeedsTableChange],
            format!(
                "expiry by `{old}` is not in the schema, and DynamoDB deletes items by it until it is disabled"
            ),
        ),
        _ => {}
    }
}

fn covers(found: &IndexShape, wanted: &IndexShape) -> bool {
    match (&found.only, &wanted.only) {
        (None, _) => true,
        (Some(found), wanted) => {
            wanted.as_ref().is_some_and(|wanted| wanted.iter().all(|name| found.contains(name)))
        }
    }
}
