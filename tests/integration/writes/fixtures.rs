//! The entities and helpers that the tests of writes share.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Debug,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, SystemTime},
};

use dynamo_entity::{Entity, ErrorKind, Holds, Item, Result, Schema, Update, prelude::*};
use futures_util::FutureExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::{engine::TestTable, faults::Fault};

/// Has an index key of two fields, a sparse one and a conditional one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "TASK#<id>", sk = "TASK")]
#[entity(index(by_stage, on = "GSI1", pk = "TASKS", sk = "<stage>#<due>"))]
#[entity(index(leaving, on = "GSI2", pk = "DEPOT#<depot>", sk = "<ships_at>"))]
#[entity(index(urgent, on = "GSI3", pk = "FLAGGED", sk = "<id>", when(flagged = true)))]
pub struct Task {
    pub id: String,
    pub stage: String,
    pub due: u8,
    pub depot: String,
    pub ships_at: Option<Timestamp>,
    pub flagged: bool,
    pub hours: u32,
}

/// Has a field of each shape, and no index.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "PARCEL#<id>", sk = "PARCEL")]
pub struct Parcel {
    pub id: String,
    pub label: String,
    pub note: Option<String>,
    pub count: u8,
    pub balance: Option<i16>,
    pub dims: Dims,
    pub packed: Option<Dims>,
    pub stops: Vec<String>,
    pub tags: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sizes: BTreeMap<String, u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Fields)]
pub struct Dims {
    pub w: u32,
    pub h: u32,
    pub marks: BTreeSet<u8>,
}

/// Has every guard, a sharded index and a sparse one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "TEAM#<team>", sk = "MEMBER#<id>")]
#[entity(index(by_rank, on = "GSI1", pk = "RANK#<rank>#<shard>", sk = "<score>#<id>", shards = 3))]
#[entity(index(by_desk, on = "GSI2", pk = "DESK#<desk>", sk = "<rank>"))]
#[entity(unique(with_email, key = "EMAIL#<email:lower>"), unique(with_badge, key = "T#<team>#BADGE#<badge>"))]
pub struct Member {
    pub team: u8,
    pub id: u32,
    pub email: String,
    pub badge: Option<u8>,
    pub rank: u8,
    pub score: u8,
    pub desk: Option<u8>,
    pub visits: u32,
    #[entity(version)]
    pub version: u64,
    #[entity(expires)]
    pub until: Option<Timestamp>,
}

/// Shares its e-mail addresses with [`Member`], and has no other guard.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "GUEST#<id>", sk = "GUEST", unique(with_email, key = "EMAIL#<email:lower>"))]
pub struct Guest {
    pub id: u32,
    pub email: String,
    pub visits: u32,
}

/// Has no guard, so that a batch can write it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BOARD#<board>", sk = "NOTE#<id>")]
#[entity(index(by_pin, on = "GSI2", pk = "PIN#<pin>", sk = "<id>"))]
pub struct Note {
    pub board: u32,
    pub id: u32,
    pub text: String,
    pub pin: Option<u8>,
}

/// `total` is in an index key, so adding to it takes a read. Adding to `hits` does not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "TALLY#<id>", sk = "TALLY", index(ranked, on = "GSI3", pk = "TALLIES", sk = "<total>"))]
pub struct Tally {
    pub id: u32,
    pub hits: u32,
    pub total: u32,
    pub log: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Schema)]
pub enum Office {
    Task(Task),
    Parcel(Parcel),
    Member(Member),
    Guest(Guest),
    Note(Note),
    Tally(Tally),
}

pub fn task() -> Task {
    Task { id: "t".into(), stage: "new".into(), due: 7, depot: "north".into(), ..Task::default() }
}

pub fn parcel() -> Parcel {
    let (dims, stops) = (Dims { w: 2, h: 3, ..Dims::default() }, texts(["a", "b", "c"]));
    Parcel { id: "p".into(), label: "box".into(), count: 10, dims, stops, ..Parcel::default() }
}

pub fn member(id: u32, email: &str) -> Member {
    Member { team: 1, id, email: email.into(), ..Member::default() }
}

pub fn guest(id: u32, email: &str) -> Guest {
    Guest { id, email: email.into(), visits: 0 }
}

pub fn note(id: u32) -> Note {
    Note { board: 1, id, text: format!("note {id}"), pin: None }
}

pub fn tally(id: u32) -> Tally {
    Tally { id, ..Tally::default() }
}

pub fn texts<C: FromIterator<String>>(all: impl IntoIterator<Item = &'static str>) -> C {
    all.into_iter().map(String::from).collect()
}

#[track_caller]
pub fn kind(result: Result<impl Debug>) -> ErrorKind {
    result.unwrap_err().kind()
}

pub fn text<'a>(item: &'a Item, attribute: &str) -> Option<&'a str> {
    item.get(attribute).map(|value| value.as_s().unwrap().as_str())
}

/// The entity as it is stored now.
pub async fn reload<E: Entity, S: Holds<E>>(table: &Table<S>, entity: &E) -> Option<E> {
    entity.primary_key().get().consistent().send(table).await.unwrap()
}

/// Creates it, and gives it as stored.
pub async fn created<E: Entity, S: Holds<E>>(table: &Table<S>, entity: E) -> E {
    entity.create().send(table).await.unwrap();
    reload(table, &entity).await.unwrap()
}

/// Each marker's key, with its owner's.
pub async fn markers<S: Schema>(table: &TestTable<S>) -> Vec<String> {
    let items = table.raw_items().await;
    BTreeSet::from_iter(items.iter().filter_map(marker)).into_iter().collect()
}

pub fn marker(item: &Item) -> Option<String> {
    let owner = text(item, "OwnerPK").zip(text(item, "OwnerSK"))?;
    Some(format!("{} {} {}", text(item, "PK")?, owner.0, owner.1))
}

/// The law of updates: `update` after a put of `before` stores what a put of `after` does. Gives its requests.
pub async fn lawful<E, S>(table: &TestTable<S>, before: &E, update: Update<E>, after: &E) -> Vec<String>
where
    E: Entity + PartialEq + Debug,
    S: Holds<E>,
{
    before.put().send(table).await.unwrap();
    let (logged, log) = table.logged();
    assert_eq!(&update.send(&logged).await.unwrap(), after);
    let mut stored = table.raw_items().await;
    let mut expected = [S::to_item(after).unwrap()];
    for value in stored.iter_mut().chain(&mut expected).flat_map(Item::values_mut) {
        if let aws_sdk_dynamodb::types::AttributeValue::Ss(members) = value {
            members.sort();
        }
    }
    assert_eq!(stored, expected);
    log.operations()
}

pub const ONE_REQUEST: [&str; 1] = ["UpdateItem"];
pub const READ_FIRST: [&str; 2] = ["GetItem", "UpdateItem"];

/// Holds a request back until another writer has done `write`.
pub fn overtaken<T>(write: impl Future<Output = Result<T>> + Send + 'static) -> Fault {
    Fault::After(write.map(|result| drop(result.unwrap())).boxed())
}

/// A clock that stands still until it is moved. It is far ahead, so that no engine deletes by it.
#[derive(Clone)]
pub struct Clock(Arc<AtomicU64>);

impl Clock {
    pub fn new() -> Self {
        Self(Arc::new(AtomicU64::new(4_000_000_000)))
    }

    pub fn on<S: Schema>(&self, table: &Table<S>) -> Table<S> {
        let seconds = self.0.clone();
        table.clone().with_clock(move || SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.load(Relaxed)))
    }

    pub fn advance(&self, seconds: u64) {
        self.0.fetch_add(seconds, Relaxed);
    }

    pub fn after(&self, seconds: i64) -> Timestamp {
        Timestamp::from_second(self.0.load(Relaxed) as i64 + seconds).unwrap()
    }
}
