//! The derives' output is free of warnings under strict lints. Clippy checks its own in CI.
//!
//! This is a public module of the crate's root, where the lints on public items apply.
#![deny(warnings, missing_docs, missing_debug_implementations, unused_qualifications, unused_results)]
#![deny(unused_lifetimes, single_use_lifetimes, trivial_casts, trivial_numeric_casts, rust_2018_idioms)]
#![deny(clippy::pedantic, clippy::nursery)]

use dynamo_entity::prelude::*;
use serde::{Deserialize, Serialize};

/// A newtype.
#[derive(Debug, Serialize, Deserialize, KeyPart)]
pub struct TeamId(u32);

/// An enum.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, KeyPart)]
pub enum Level {
    /// The only one.
    Junior,
}

/// A nested struct.
#[derive(Debug, Serialize, Deserialize, Fields)]
pub struct Desk {
    floor: u8,
}

/// A parent.
#[derive(Debug, Deserialize, Entity)]
#[entity(pk = "TEAM#<id>", sk = "TEAM", collection(people: Person))]
pub struct Team {
    id: TeamId,
}

/// A member.
#[derive(Debug, Deserialize, Entity)]
#[entity(pk = "TEAM#<team>", sk = "PERSON#<name>", unique(with_name, key = "NAME#<name:lower>"))]
#[entity(index(juniors, on = "GSI1", pk = "<desk.floor>", sk = score, when(level = Level::Junior, active = true)))]
pub struct Person {
    team: TeamId,
    name: String,
    level: Level,
    active: bool,
    desk: Desk,
    score: f64,
}

/// A projection.
#[derive(Debug, Deserialize, Projection)]
#[projection(of = Person)]
pub struct Badge {
    name: String,
}

/// A schema.
#[derive(Debug, Schema)]
pub enum Office {
    /// A team.
    Team(Team),
    /// A person.
    Person(Person),
}

#[test]
fn public_entities_compile_without_warnings() {
    let item = Office::to_item(&Team { id: TeamId(7) }).unwrap();
    assert_eq!(item["PK"].as_s().unwrap(), "TEAM#7");
    assert_eq!(Badge { name: "Ann".into() }.name, "Ann");
}

#[derive(Debug, serde::Serialize, serde::Deserialize, KeyPart)]
struct Code(String);

/// More visible than the type of its key.
#[derive(Debug, serde::Deserialize, Entity)]
#[entity(pk = "DOOR#<code>", sk = "DOOR", collection(keys: Fob))]
pub struct Door {
    code: Code,
}

#[derive(serde::Deserialize, Entity)]
#[entity(pk = "DOOR#<code>", sk = "FOB#<number>")]
struct Fob {
    code: Code,
    number: u8,
}

#[derive(Schema)]
enum Building {
    Door(Door),
    Fob(Fob),
}

#[test]
fn private_entities_compile_without_warnings() {
    let item = Building::to_item(&Fob { code: Code("a".into()), number: 1 }).unwrap();
    assert_eq!(item["SK"].as_s().unwrap(), "FOB#001");
}
