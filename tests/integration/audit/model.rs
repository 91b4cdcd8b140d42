//! A club's table, and ways to damage it behind the library's back.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::{
    Holds, Item,
    admin::{self, AuditReport, BackfillReport, Finding, FindingKind, ScanOptions},
    prelude::*,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::engine::{TestTable, table};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<id>", sk = "MEMBER", constant("format" = 2))]
#[entity(unique(with_email, key = "EMAIL#<email:lower>"))]
#[entity(index(by_team, on = "GSI1", pk = "TEAM#<team>", sk = "<id>"))]
pub struct Member {
    pub id: String,
    pub email: String,
    pub team: Option<String>,
    #[entity(version)]
    pub version: u64,
    #[entity(expires)]
    pub expires: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<id>", sk = "NOTE#<number:03>")]
#[entity(index(by_topic, on = "GSI1", pk = "TOPIC#<topic>", sk = "<id>#<number:03>"))]
pub struct Note {
    pub id: String,
    pub number: u32,
    #[entity(key_only)]
    pub topic: Option<String>,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<id>", sk = "SCORE")]
#[entity(index(ranked, on = "Ranks", pk = "GAME#<game>", sk = points))]
pub struct Score {
    pub id: String,
    pub game: String,
    #[serde(default, alias = "pts")]
    pub points: u32,
}

#[derive(Debug, Clone, PartialEq, Schema)]
pub enum Club {
    Member(Member),
    Note(Note),
    Score(Score),
}

pub fn member(id: &str) -> Member {
    let (email, team) = (format!("{id}@example.com"), Some("red".into()));
    Member { id: id.into(), email, team, version: 0, expires: None }
}

pub fn note(id: &str, number: u32) -> Note {
    Note { id: id.into(), number, topic: Some("chess".into()), text: "hello".into() }
}

pub fn score(id: &str, points: u32) -> Score {
    Score { id: id.into(), game: "go".into(), points }
}

pub fn text(text: &str) -> AttributeValue {
    AttributeValue::S(text.into())
}

pub fn stored<E: dynamo_entity::Entity>(entity: &E) -> Item
where
    Club: Holds<E>,
{
    Club::to_item(entity).unwrap()
}

/// The marker of `<name>@example.com`, as the member `owner` would have it.
pub fn marker(name: &str, owner: &str) -> Item {
    let (key, owner) = (format!("EMAIL#{name}@example.com"), format!("MEMBER#{owner}"));
    let attributes =
        [("PK", &*key), ("SK", "UNIQUE"), ("Type", "_Unique"), ("OwnerPK", &owner), ("OwnerSK", "MEMBER")];
    attributes.into_iter().map(|(name, value)| (name.to_owned(), text(value))).collect()
}

pub trait Damage {
    fn without(self, names: &[&str]) -> Self;
    fn with(self, name: &str, value: AttributeValue) -> Self;
}

impl Damage for Item {
    fn without(mut self, names: &[&str]) -> Self {
        names.iter().for_each(|name| assert!(self.remove(*name).is_some(), "{name}"));
        self
    }

    fn with(mut self, name: &str, value: AttributeValue) -> Self {
        self.insert(name.into(), value);
        self
    }
}

pub const GSI1: &[&str] = &["GSI1PK", "GSI1SK"];

pub async fn club(items: impl IntoIterator<Item = Item>) -> TestTable<Club> {
    let table = table().await;
    for item in items {
        table.put_raw(item).await;
    }
    table
}

/// Scores in partitions of their own, each without its index key.
pub fn unindexed_scores(count: u32) -> impl Iterator<Item = Item> {
    (0..count).map(|points| stored(&score(&points.to_string(), points)).without(&["RanksPK"]))
}

pub async fn audit(table: &Table<Club>) -> AuditReport {
    admin::audit(table, ScanOptions::default()).await.unwrap()
}

pub async fn apply(table: &Table<Club>) -> BackfillReport {
    admin::backfill(table, ScanOptions::default()).apply().run().await.unwrap()
}

pub fn counts(findings: &[Finding]) -> Vec<(FindingKind, u64)> {
    findings.iter().map(|finding| (finding.kind, finding.count)).collect()
}

pub async fn assert_holds(table: &TestTable<Club>, expected: impl IntoIterator<Item = Item>) {
    let keyed = |item: Item| (format!("{:?} {:?}", item["PK"], item["SK"]), BTreeMap::from_iter(item));
    let found: BTreeMap<_, _> = table.raw_items().await.into_iter().map(keyed).collect();
    assert_eq!(found, expected.into_iter().map(keyed).collect());
}

/// An audit and a dry run find `faults` and write nothing. A backfill then finds the same, and
/// leaves `after`, in which only the faults that it cannot repair remain.
pub async fn assert_backfills(before: &[Item], faults: &[(FindingKind, u64)], after: &[Item]) -> AuditReport {
    let table = club(before.to_vec()).await;
    let (repairs, unresolved): (Vec<_>, Vec<_>) = faults.iter().partition(|(kind, _)| kind.is_repairable());
    let report = audit(&table).await;
    assert_eq!(counts(&report.findings), faults, "{report}");

    let dry = admin::backfill(&table, ScanOptions::default()).run().await.unwrap();
    assert_eq!(dry.is_clean(), faults.is_empty());
    assert_holds(&table, before.to_vec()).await;

    let applied = apply(&table).await;
    assert_eq!(applied.is_clean(), unresolved.is_empty());
    for run in [dry, applied] {
        assert_eq!((&counts(&run.repairs), &counts(&run.unresolved)), (&repairs, &unresolved), "{run}");
    }
    assert_holds(&table, after.to_vec()).await;
    assert_eq!(counts(&audit(&table).await.findings), unresolved);
    report
}
