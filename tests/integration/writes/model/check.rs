//! What must hold of a table between writes, with every key spelled out by hand.

use std::collections::BTreeSet;

use dynamo_entity::{Item, prelude::*};

use super::Members;
use crate::{
    support::engine::TestTable,
    writes::fixtures::{Clock, Note, Office, marker, text},
};

/// Panics at a stale index key, a duplicate unique value, or a marker that is missing or has no owner.
/// Gives the members that have not expired, and the notes in order.
pub async fn check_table(table: &TestTable<Office>, clock: &Clock) -> (Members, Vec<Note>) {
    let expiry = |item: &Item| item.get("until").map(|until| until.as_n().unwrap().parse::<i64>().unwrap());
    let is_live = |item: &&Item| expiry(item).is_none_or(|until| until > clock.after(0).as_second());
    let (mut members, mut notes) = (Members::new(), Vec::new());
    let (mut expected, mut found, mut values) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for item in table.raw_items().await.iter().filter(is_live) {
        let key = format!("{} {}", text(item, "PK").unwrap(), text(item, "SK").unwrap());
        match Office::from_item(item).unwrap() {
            Some(Office::Member(member)) => {
                assert_eq!(item, &Office::to_item(&member).unwrap(), "a put would store another item");
                let (team, id, rank, score) = (member.team, member.id, member.rank, member.score);
                expected.insert(format!("GSI1 RANK#{rank} {score:03}#{id:010} {key}"));
                expected.extend(member.desk.map(|desk| format!("GSI2 DESK#{desk} {rank} {key}")));
                let badge = member.badge.map(|badge| format!("T#{team}#BADGE#{badge}"));
                for value in badge.into_iter().chain([format!("EMAIL#{}", member.email.to_lowercase())]) {
                    expected.insert(format!("{value} {key} {:?}", expiry(item)));
                    assert!(values.insert(value), "a unique value of {member:?} is another's too");
                }
                members.insert((team, id), member);
            }
            Some(Office::Note(note)) => {
                expected.extend(note.pin.map(|pin| format!("GSI2 PIN#{pin} {} {key}", note.id)));
                notes.push(note);
            }
            Some(Office::Tally(tally)) => _ = expected.insert(format!("GSI3 TALLIES {} {key}", tally.total)),
            _ => _ = found.insert(format!("{} {:?}", marker(item).unwrap(), expiry(item))),
        }
    }
    for index in ["GSI1", "GSI2", "GSI3"] {
        let scan =
            table.client().scan().table_name(table.name()).index_name(index).into_paginator().items().send();
        for item in scan.try_collect().await.unwrap().iter().filter(is_live) {
            let names = [format!("{index}PK"), format!("{index}SK"), "PK".into(), "SK".into()];
            let [partition, sort, pk, sk] = names.map(|name| text(item, &name).unwrap());
            // The shard is compared with a put's, above. The other sort keys are one padded number.
            let (partition, sort) = match index {
                "GSI1" => (partition.rsplit_once('#').unwrap().0, sort.to_owned()),
                _ => (partition, sort.parse::<u32>().unwrap().to_string()),
            };
            found.insert(format!("{index} {partition} {sort} {pk} {sk}"));
        }
    }
    let (stray, missing) = (&found - &expected, &expected - &found);
    assert!(
        stray.is_empty() && missing.is_empty(),
        "stray entries or markers: {stray:?}; missing: {missing:?}"
    );
    notes.sort_by_key(|note| (note.board, note.id));
    (members, notes)
}
