//! Collections whose members are not where the parent looks for them.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE")]
#[entity(collection(notes: Note, logins: Login, cards: Card))]
#[entity(index(by_team, on = "GSI1", pk = "TEAM#<id>"), collection(team, on = "GSI1", notes: Note))]
struct User {
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "USERS#<id>", sk = "NOTE")]
struct Note {
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "LOGIN")]
struct Login {
    id: u64,
}

// The field's name does not matter.
#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<owner>", sk = "CARD")]
struct Card {
    owner: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "TEAM")]
#[entity(collection(count: Card, cards: Card, count: Self))]
#[entity(collection(others: Card), collection(empty), collection(far, on = "GSI9", cards: Card))]
#[entity(collection(odd, cards: Card, of = Card))]
struct Team {
    id: String,
}

fn main() {}
