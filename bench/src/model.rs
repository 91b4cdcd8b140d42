//! The entities that are measured, and seeded samples of them.

use dynamo_entity::prelude::*;
use jiff::{Timestamp, ToSpan, civil::Date};
use serde::{Deserialize, Serialize};

/// The partition that holds every sample.
pub const USER: &str = "u-1042";
pub const SHARDS: u64 = 10;
pub const ORDERS_A_DAY: u32 = 100;

#[derive(Debug, Clone, PartialEq, Schema)]
pub enum Shop {
    User(User),
    Like(Like),
    Order(Order),
    Article(Article),
    Measurement(Measurement),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", collection(orders: Order, likes: Like))]
pub struct User {
    pub id: String,
    pub name: String,
    pub order_count: u32,
}

/// Small and flat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "LIKE#<post>")]
pub struct Like {
    pub id: String,
    pub post: u32,
    pub emoji: String,
    pub public: bool,
}

/// About 500 bytes, nested.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ORDER#<date>#<oid>")]
#[entity(index(by_status, on = "GSI1", pk = "STATUS#<status>#<shard>", sk = "<date>#<oid>", shards = 10))]
pub struct Order {
    pub id: String,
    pub date: Date,
    pub oid: String,
    pub status: Status,
    pub cents: u64,
    pub placed_at: Timestamp,
    pub note: String,
    pub address: Address,
    pub lines: Vec<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coupon: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Shipped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub street: String,
    pub city: String,
    pub postcode: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub sku: String,
    pub quantity: u32,
    pub cents: u64,
}

/// About 20 KB, mostly prose, with the escapes and accents that prose has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ARTICLE#<number>")]
pub struct Article {
    pub id: String,
    pub number: u32,
    pub title: String,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub heading: String,
    pub revision: u32,
    pub text: String,
}

/// Small, with three fields that are stored only in its keys.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "METER#<day>#<sequence>")]
pub struct Measurement {
    #[entity(key_only)]
    pub id: String,
    #[entity(key_only)]
    pub day: Date,
    #[entity(key_only)]
    pub sequence: u32,
    pub watts: u32,
    pub room: String,
}

/// The `n`th sample of an entity. Samples sort by their keys in the order of `n`.
pub trait Sample: Sized {
    fn sample(n: u32) -> Self;

    fn samples(count: u32) -> Vec<Self> {
        (0..count).map(Self::sample).collect()
    }
}

pub fn day_of(n: u32) -> Date {
    Date::constant(2026, 1, 1) + i64::from(n / ORDERS_A_DAY).days()
}

fn words(random: &mut fastrand::Rng, bytes: usize) -> String {
    const WORDS: [&str; 8] = ["leave", "the", "parcel", "beside", "our", "green", "gate", "tomorrow"];
    let mut text = String::new();
    while text.len() < bytes {
        text += WORDS[random.usize(..WORDS.len())];
        text.push(' ');
    }
    text.truncate(bytes);
    text
}

impl Sample for User {
    fn sample(n: u32) -> Self {
        Self { id: USER.to_owned(), name: "A customer".to_owned(), order_count: n }
    }
}

impl Sample for Like {
    fn sample(n: u32) -> Self {
        Self { id: USER.to_owned(), post: n, emoji: "thumbs-up".to_owned(), public: !n.is_multiple_of(3) }
    }
}

impl Sample for Order {
    fn sample(n: u32) -> Self {
        let random = &mut fastrand::Rng::with_seed(n.into());
        let mut line = || Line {
            sku: format!("SKU-{}", random.u32(100_000..999_999)),
            quantity: random.u32(1..9),
            cents: random.u64(100..20_000),
        };
        let lines = vec![line(), line()];
        // Nine digits that end in 1, so that serde and this crate write the instant alike.
        let nanoseconds = random.i32(..0).rem_euclid(100_000_000) * 10 + 1;
        Self {
            id: USER.to_owned(),
            date: day_of(n),
            oid: format!("o{n:09}"),
            status: Status::Active,
            cents: lines.iter().map(|line| line.cents * u64::from(line.quantity)).sum(),
            placed_at: Timestamp::constant(1_767_225_600 + i64::from(n) * 864, nanoseconds),
            note: words(random, 145),
            address: Address {
                street: format!("{} Harbour Street", random.u32(1..300)),
                city: "Portsmouth".to_owned(),
                postcode: "PO1 3AX".to_owned(),
            },
            lines,
            coupon: n.is_multiple_of(4).then(|| "SPRING".to_owned()),
        }
    }
}

impl Sample for Article {
    fn sample(n: u32) -> Self {
        let random = &mut fastrand::Rng::with_seed(n.into());
        let section = |position: u32| {
            let middle = ["\n\n", " the \"café\" ", ". ", ", "][position as usize % 4];
            Section {
                heading: words(random, 24),
                revision: random.u32(1..50),
                text: words(random, 220) + middle + &words(random, 220),
            }
        };
        let sections = (0..40).map(section).collect();
        Self { id: USER.to_owned(), number: n, title: words(random, 40), sections }
    }
}

impl Sample for Measurement {
    fn sample(n: u32) -> Self {
        Self {
            id: USER.to_owned(),
            day: day_of(n),
            sequence: n,
            watts: n * 7 % 3000,
            room: "kitchen".to_owned(),
        }
    }
}
