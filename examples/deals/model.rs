use std::collections::BTreeSet;

use dynamo_entity::prelude::*;
use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use ulid::Ulid;

#[derive(Debug, Schema)]
pub enum Deals {
    Deal(Deal),
    Brand(Brand),
    Brands(Brands),
    Category(Category),
    Like(Like),
    Watch(Watch),
    FrontPage(FrontPage),
    EditorsChoice(EditorsChoice),
    User(User),
    Message(Message),
}

/// Each feed has a partition a day, so that none grows without end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[allow(clippy::duplicated_attributes, reason = "the three indexes do have the same sort key")]
#[entity(pk = "DEAL#<id>", sk = "DEAL")]
#[entity(index(of_day, on = "GSI1", pk = "DEALS#<posted:date>", sk = "<posted>#<id>"))]
#[entity(index(of_brand, on = "GSI2", pk = "BRAND#<brand:lower>#<posted:date>", sk = "<posted>#<id>"))]
#[entity(index(of_category, on = "GSI3", pk = "CAT#<category:lower>#<posted:date>", sk = "<posted>#<id>"))]
pub struct Deal {
    pub id: Ulid,
    pub title: String,
    pub link: String,
    pub price: Decimal,
    pub brand: String,
    pub category: String,
    pub posted: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BRAND#<name:lower>", sk = "BRAND")]
pub struct Brand {
    pub name: String,
    pub logo_url: String,
    pub likes: u32,
}

/// Every brand's name in one item, so that listing them is one get. That suits some thousands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BRANDS", sk = "BRANDS")]
pub struct Brands {
    pub names: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CAT#<name:lower>", sk = "CATEGORY")]
pub struct Category {
    pub name: String,
    pub featured: Vec<Deal>,
    pub likes: u32,
}

/// What can be liked and watched.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Brand,
    Category,
}

/// It is never listed. It exists so that a second like by the same user fails.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "LIKE#<topic>#<name:lower>#<user>", sk = "LIKE")]
pub struct Like {
    pub topic: Topic,
    pub name: String,
    pub user: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "WATCH#<topic>#<name:lower>", sk = "USER#<user>")]
pub struct Watch {
    pub topic: Topic,
    pub name: String,
    pub user: String,
}

/// A page holds copies of its deals, so that showing it is one get.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "FRONTPAGE", sk = "FRONTPAGE")]
pub struct FrontPage {
    pub featured: Vec<Deal>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "EDITORSCHOICE", sk = "EDITORSCHOICE")]
pub struct EditorsChoice {
    pub featured: Vec<Deal>,
}

/// Nothing else is in `UserIndex`, so a scan of it pays for users alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<name>", sk = "USER", index(listed, on = "UserIndex", pk = "USER#<name>"))]
pub struct User {
    pub name: String,
    pub joined: Timestamp,
}

/// Its id is its deal's. A ULID starts with its time, so an inbox is in the order of posting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "INBOX#<user>", sk = "MESSAGE#<id>")]
#[entity(index(unread, on = "GSI1", pk = "UNREAD#<user>", sk = "MESSAGE#<id>", when(read = false)))]
pub struct Message {
    pub user: String,
    pub id: Ulid,
    pub subject: String,
    pub body: String,
    pub read: bool,
}
