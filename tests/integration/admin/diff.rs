use std::{fs, panic::catch_unwind};

use dynamo_entity::{
    admin::{Snapshot, assert_snapshot, diff},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{model::Ledger, run, run_in_child};
use crate::support::{
    engine::table,
    shop::{Shop, Status},
};

/// A module with a schema `S` of one entity.
macro_rules! version {
    ($module:ident: $([table $($table:tt)*])? ($($entity:tt)*) { $($fields:tt)* }) => {
        mod $module {
            use super::*;

            #[derive(Serialize, Deserialize, Entity)]
            #[entity($($entity)*)]
            pub struct Post { $($fields)* }

            #[derive(Schema)]
            $(#[table($($table)*)])?
            pub enum S { Post(Post) }
        }
    };
}

/// Checks every line of the report, after the old schema has been through a snapshot's text.
#[track_caller]
fn check<Old: dynamo_entity::Schema, New: dynamo_entity::Schema>(expected: &[&str]) {
    let report = diff::<New>(&Snapshot::of::<Old>().to_string().parse().unwrap());
    assert_eq!(Vec::from_iter(report.changes.iter().map(ToString::to_string)), expected);
    assert_eq!(report.is_clean(), expected.iter().all(|line| line.starts_with("[harmless]")));
}

#[derive(Serialize, Deserialize, KeyPart, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Renamed {
    Active,
    Paid,
    Sent,
}

#[derive(Serialize, Deserialize, KeyPart, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Longer {
    Shipped,
    Active,
    Paid,
    Lost,
}

version!(base: (pk = "P#<id>", sk = "N#<n>") { id: u32, n: u32 });
version!(retyped: (type = "Article", pk = "P#<id>", sk = "N#<n>") { id: u32, n: u32 });
version!(swapped: (pk = "P#<n>", sk = "M#<n>#<id>") { id: u32, n: u32 });
version!(widened: (pk = "P#<id>", sk = "N#<n>") { id: u64, n: u64 });
version!(pinned: (pk = "P#<id>", sk = "N#<number:010>") { id: u32, #[serde(rename = "n")] number: u64 });
version!(reversed: (pk = "P#<id>", sk = "N#<n:desc>") { id: u32, n: u32 });
version!(raw: [table raw, type = "Kind"] (pk = "P#<id>", sk = "N#<n>") { id: u32, n: u32 });

#[test]
fn names_each_change_that_hides_items() {
    check::<base::S, base::S>(&[]);
    check::<base::S, retyped::S>(&["[hides data] Post: the Type goes from `Post` to `Article`"]);
    check::<base::S, swapped::S>(&[
        "[hides data] Post: in the primary key, `PK` goes from `P#<id>` to `P#<n>`",
        "[hides data] Post: in the primary key, `SK` goes from `N#<n>` to `M#<n>#<id>`",
    ]);
    check::<base::S, widened::S>(&[
        "[hides data] Post: in the primary key, `n` in `SK` goes from 10 digits to 20 digits",
        "[harmless] Post: in the primary key, `PK` takes more values",
    ]);
    check::<base::S, reversed::S>(&[
        "[hides data] Post: in the primary key, `n` in `SK` goes from 10 digits to 10 digits reversed",
    ]);
    check::<base::S, raw::S>(&[
        "[hides data, needs a backfill] table: the Type attribute goes from `Type` to `Kind`",
        "[hides data] Post: in the primary key, `n` in `SK` goes from 10 digits to unpadded digits",
    ]);
    check::<pinned::S, base::S>(&[
        "[hides data] Post: in the primary key, `n` in `SK` has a type that cannot hold all its earlier values",
    ]);
    assert!(
        diff::<base::S>(&Snapshot::of::<Shop>())
            .to_string()
            .contains("[hides data] User: the entity is gone")
    );
}

version!(key_only: (pk = "P#<a>#<b>") { #[entity(key_only)] a: String, #[entity(key_only)] b: String });
version!(key_renamed: (pk = "P#<a>#<c>") { #[entity(key_only)] a: String, #[entity(key_only)] c: String });
version!(key_swapped: (pk = "P#<b>#<a>") { #[entity(key_only)] a: String, #[entity(key_only)] b: String });

#[test]
fn judges_a_key_by_its_bytes_and_not_by_its_spelling() {
    check::<base::S, pinned::S>(&["[harmless] Post: in the primary key, `SK` takes more values"]);
    check::<key_only::S, key_renamed::S>(&[
        "[harmless] Post: the key-only field `b` is gone",
        "[harmless] Post: the field `c` is new",
    ]);
    check::<key_only::S, key_swapped::S>(&[
        "[hides data] Post: in the primary key, `PK` goes from `P#<a>#<b>` to `P#<b>#<a>`",
    ]);
}

version!(plain: (pk = "P#<id>") { id: String, s: Status });
version!(indexed: (pk = "P#<id>", index(by, on = "GSI1", pk = "<s>#<shard>", shards = 4)) { id: String, s: Status });
version!(resharded: (pk = "P#<id>", index(other_name, on = "GSI1", pk = "<s>#<shard>", shards = 8)) { id: String, s: Status });
version!(relabelled: (pk = "P#<id>", index(by, on = "GSI1", pk = "<s>#<shard>", shards = 4)) { id: String, s: Renamed });
version!(extended: (pk = "P#<id>", index(by, on = "GSI1", pk = "<s>#<shard>", shards = 4)) { id: String, s: Longer });
version!(own_keys: (pk = "P#<id>", index(by, on = "GSI1", pk = id)) { id: String, s: Status });
version!(unique: (pk = "P#<id>", unique(with, key = "U#<id>")) { id: String, s: Status });
version!(folded: (pk = "P#<id>", unique(with, key = "U#<id:lower>")) { id: String, s: Status });

#[test]
fn names_each_change_that_needs_a_backfill() {
    let new_index = "[needs a table change] table: the index `GSI1` is new";
    check::<plain::S, indexed::S>(&[
        "[needs a backfill] Post: the index entry `by` on `GSI1` is new",
        new_index,
    ]);
    check::<plain::S, own_keys::S>(&[new_index, "[harmless] Post: the index entry `by` on `GSI1` is new"]);
    check::<indexed::S, resharded::S>(&[
        "[hides data, needs a backfill] Post: `other_name` on `GSI1` goes from 4 to 8 shards",
    ]);
    check::<indexed::S, relabelled::S>(&[
        "[hides data, needs a backfill] Post: in `by` on `GSI1`, `s` in `GSI1PK` loses the name `shipped`",
    ]);
    check::<indexed::S, extended::S>(&["[harmless] Post: in `by` on `GSI1`, `GSI1PK` takes more values"]);
    check::<plain::S, unique::S>(&["[needs a backfill] Post: `unique(with)` is new"]);
    check::<unique::S, folded::S>(&[
        "[hides data, needs a backfill] Post: in `unique(with)`, `id` in `PK` goes from escaped text to escaped text in lower case",
    ]);
}

version!(active: (pk = "P#<id>", index(by, on = "GSI1", pk = "<id>", when(s = Status::Active))) { id: String, s: Status });
version!(paid: (pk = "P#<id>", index(by, on = "GSI1", pk = "<id>", when(s = Status::Paid))) { id: String, s: Status });

#[test]
fn sees_a_when_that_takes_another_value() {
    check::<active::S, paid::S>(&[
        "[hides data, needs a backfill] Post: the `when` of `by` on `GSI1` goes from `s = Status::Active` to `s = Status::Paid`",
    ]);
}

version!(fields: (pk = "P") { a: String, b: Option<u8>, c: u8, d: u8 });
version!(other_fields: (pk = "P") {
    #[serde(rename = "A")] a: String, b: u8, c: String, e: u8, f: Option<u8>, #[serde(default = "u8::default")] g: u8
});

#[test]
fn names_fields_that_stored_items_no_longer_fit() {
    check::<fields::S, other_fields::S>(&[
        "[hides data] Post: the field `b` is now required, so stored items that lack it do not decode",
        "[hides data] Post: the field `c` changes its stored form from number to text",
        "[hides data] Post: the field `a` moves from the attribute `a` to `A`",
        "[hides data] Post: the field `d` is gone, so a put drops its stored value",
        "[hides data] Post: the field `e` is new and has no default, so stored items do not decode",
        "[harmless] Post: the field `f` is new",
        "[harmless] Post: the field `g` is new",
    ]);
}

#[test]
fn a_snapshot_of_format_1_reads_and_is_written_the_same() {
    let stored = include_str!("ledger.snapshot.json");
    assert_eq!(Snapshot::of::<Ledger>().to_string(), stored);
    let from_windows: Snapshot = format!("\u{feff}{}", stored.replace('\n', "\r\n")).parse().unwrap();
    assert_eq!(diff::<Ledger>(&from_windows).changes, []);
    let error = r#"{"format": 2}"#.parse::<Snapshot>().unwrap_err();
    assert!(error.to_string().contains("has format 2"), "{error}");
}

#[tokio::test]
async fn the_command_fails_until_a_change_is_accepted() {
    let (table, folder) = (table::<widened::S>().await, tempfile::tempdir().unwrap());
    let path = folder.path().join("schema.json");
    let compare = ["diff", "--snapshot", path.to_str().unwrap()];
    let update = [&compare[..], &["--update"]].concat();
    assert_eq!(run(&table, &compare).await.0, 2);
    Snapshot::of::<base::S>().save(&path).unwrap();
    assert_eq!(run(&table, &compare).await.0, 1);
    assert_eq!(run(&table, &update).await.0, 0);
    assert_eq!(run(&table, &compare).await, (0, "No changes.\n".into()));

    fs::write(&path, "[package]").unwrap();
    assert!(run(&table, &update).await.1.contains("not a schema's snapshot"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "[package]");
}

#[test]
fn one_line_guards_a_schema_in_a_test() {
    if let Ok(path) = std::env::var("SNAPSHOT_TO_WRITE") {
        return assert_snapshot::<base::S>(path);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schema.json");
    let failure = |check: fn(&std::path::Path)| {
        *catch_unwind(|| check(&path)).unwrap_err().downcast::<String>().unwrap()
    };
    assert!(failure(|path| assert_snapshot::<base::S>(path)).contains("DYNAMO_ENTITY_UPDATE_SNAPSHOT=1"));
    let variables = [("SNAPSHOT_TO_WRITE", path.to_str().unwrap()), ("DYNAMO_ENTITY_UPDATE_SNAPSHOT", "1")];
    run_in_child("admin::diff::one_line_guards_a_schema_in_a_test", &variables);
    assert_snapshot::<base::S>(&path);
    assert!(failure(|path| assert_snapshot::<retyped::S>(path)).contains("the Type goes from"));
    assert!(failure(|path| assert_snapshot::<pinned::S>(path)).contains("[harmless]"));
}
