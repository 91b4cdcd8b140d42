//! What each contender must be told about an entity.

use dynamo_entity::{Entity, Key, Query};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Result,
    model::{Article, Like, Measurement, Order, SHARDS, Sample, Status, USER},
};

pub trait Shape: Entity + Sample + Clone + PartialEq {
    const TYPE: &str;
    const PREFIX: &str;

    /// What the peers decode an item to.
    type Stored: DeserializeOwned + modyne::Projection + 'static;

    fn restore(stored: Self::Stored) -> Result<Self>;

    /// The peers' sort key.
    fn sort_key(&self) -> String;

    fn our_key(&self) -> Key<Self>;

    fn our_query() -> Query<Self>;
}

pub fn partition_key(id: &str) -> String {
    format!("USER#{id}")
}

pub fn status_partition(status: Status, shard: u64) -> String {
    let status = match status {
        Status::Active => "active",
        Status::Shipped => "shipped",
    };
    format!("STATUS#{status}#{shard}")
}

/// The peers' `GSI1PK` and `GSI1SK` of an order with this primary key.
pub fn status_keys(order: &Order, partition: &str, sort: &str) -> (String, String) {
    let shard = xxhash_rust::xxh3::xxh3_64([partition, sort].join("\0").as_bytes()) % SHARDS;
    (status_partition(order.status, shard), format!("{}#{}", order.date, order.oid))
}

macro_rules! shape {
    ($entity:ident, $prefix:literal, $stored:ty, $restore:expr, $sort:literal, $($field:ident),+) => {
        impl Shape for $entity {
            const TYPE: &str = stringify!($entity);
            const PREFIX: &str = $prefix;
            type Stored = $stored;

            fn restore(stored: $stored) -> Result<Self> {
                $restore(stored)
            }

            fn sort_key(&self) -> String {
                format!(concat!($prefix, $sort), $(self.$field),+)
            }

            fn our_key(&self) -> Key<Self> {
                Self::key(&self.id, $(&self.$field),+)
            }

            fn our_query() -> Query<Self> {
                Self::query(USER).into()
            }
        }
    };
}

shape!(Like, "LIKE#", Self, Ok, "{:010}", post);
shape!(Order, "ORDER#", Self, Ok, "{}#{}", date, oid);
shape!(Article, "ARTICLE#", Self, Ok, "{:010}", number);
shape!(Measurement, "METER#", StoredMeasurement, StoredMeasurement::parse_keys, "{}#{:010}", day, sequence);

#[derive(Deserialize)]
pub struct StoredMeasurement {
    #[serde(rename = "PK")]
    partition: String,
    #[serde(rename = "SK")]
    sort: String,
    watts: u32,
    room: String,
}

impl StoredMeasurement {
    fn parse_keys(self) -> Result<Measurement> {
        let id = self.partition.strip_prefix("USER#").ok_or("not a user's key")?.to_owned();
        let parts = self.sort.strip_prefix(Measurement::PREFIX).and_then(|rest| rest.split_once('#'));
        let (day, sequence) = parts.ok_or("not a measurement's key")?;
        Ok(Measurement {
            id,
            day: day.parse()?,
            sequence: sequence.parse()?,
            watts: self.watts,
            room: self.room,
        })
    }
}
