//! A schema with one of everything that the jobs treat specially.

use std::collections::{BTreeMap, BTreeSet};

use dynamo_entity::prelude::*;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ACCOUNT#<id>", sk = "ACCOUNT", unique(with_email, key = "EMAIL#<email>"))]
#[entity(index(by_email, on = "Slim", pk = "EMAIL#<email>", projection = AccountId))]
pub struct Account {
    #[entity(key_only)]
    pub id: String,
    pub email: String,
    pub bio: String,
}

#[derive(Deserialize, Projection)]
#[projection(of = Account)]
pub struct AccountId {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(type = "../entry", pk = "ACCOUNT#<account>", sk = "ENTRY#<number>")]
#[entity(index(flagged, on = "Flags", pk = "FLAG#<flag>", sk = "<number>"))]
pub struct Entry {
    #[entity(key_only)]
    pub account: String,
    #[entity(key_only)]
    pub number: u32,
    pub amount: Decimal,
    #[serde(rename = "Memo", alias = "note")]
    pub memo: String,
    pub flag: Option<String>,
    pub tags: BTreeSet<String>,
    #[serde(default = "one")]
    pub copies: u8,
    #[serde(default)]
    pub splits: BTreeMap<String, Vec<i64>>,
}

fn one() -> u8 {
    1
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ACCOUNT#<account>", sk = "SESSION")]
pub struct Session {
    pub account: String,
    #[entity(expires)]
    pub until: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Schema)]
#[table(index("Slim", keys_only))]
pub enum Ledger {
    Account(Account),
    Entry(Entry),
    Session(Session),
}

pub fn account(id: &str) -> Account {
    Account { id: id.into(), email: format!("{id}@example.com"), bio: String::new() }
}

pub fn entry(account: &str, number: u32) -> Entry {
    Entry { account: account.into(), number, amount: number.into(), copies: 1, ..Entry::default() }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "GAME#<game>", sk = "PLAYER#<player>")]
#[entity(index(by_points, on = "Points", local, sk = points))]
#[entity(index(by_league, on = "League", pk = (league, season), sk = (points, player)))]
pub struct Score {
    pub game: String,
    pub player: String,
    pub league: String,
    pub season: u16,
    pub points: u32,
}

/// Local and multi-attribute indexes, and names that need quoting.
#[derive(Debug, Clone, PartialEq, Schema)]
#[table(pk = "${\"pk\"}", index("Points", include("league", "season")))]
pub enum Arcade {
    Score(Score),
}
