//! The encoder and the decoder agree with `serde_dynamo` on random values of every shape.

use std::collections::BTreeMap;

use dynamo_entity::{Item, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::read;
use crate::{
    keys::sample::{any, pick},
    support::engine::table,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Tree {
    Unit,
    Text(String),
    Integers(i8, u16, i32, i64, u64),
    Floats(f32, f64),
    Flags { flag: bool, letter: char, nothing: (), maybe: Option<u8> },
    Bytes(#[serde(with = "bytes")] Vec<u8>),
    Texts(#[serde(with = "serde_dynamo::string_set")] Vec<String>),
    Numbers(#[serde(with = "serde_dynamo::number_set")] Vec<i32>),
    List(Vec<Tree>),
    Map(BTreeMap<String, Tree>),
    Numbered(BTreeMap<i16, Wrapper>),
    Tagged(Tagged),
    Untagged(Untagged),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wrapper(Box<Tree>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub enum Tagged {
    Empty,
    Sized { size: i64, note: Option<String> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Untagged {
    Whole(u64),
    Pair(bool, String),
}

mod bytes {
    pub fn serialize<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        <std::ffi::CString as serde::Deserialize>::deserialize(deserializer).map(Into::into)
    }
}

fn tree(rng: &mut Rng, depth: u8) -> Tree {
    let children = 0..rng.usize(..4);
    match rng.u8(..if depth == 0 { 10 } else { 16 }) {
        0 => Tree::Unit,
        1 => Tree::Text(any(rng)),
        2 => Tree::Integers(any(rng), any(rng), any(rng), any(rng), any(rng)),
        3 => Tree::Floats(rng.f32() * 1e10, (rng.f64() - 0.5) * 10f64.powi(rng.i32(-100..100))),
        4 => Tree::Flags {
            flag: any(rng),
            letter: rng.char(..),
            nothing: (),
            maybe: rng.bool().then(|| any(rng)),
        },
        5 => Tree::Bytes(children.map(|_| rng.u8(1..)).collect()),
        // Engines return the members of a set in any order.
        6 => Tree::Texts(vec![any(rng)]),
        7 => Tree::Numbers(vec![any(rng)]),
        8 => {
            let sized = Tagged::Sized { size: any(rng), note: rng.bool().then(|| any(rng)) };
            Tree::Tagged(pick(rng, &[Tagged::Empty, sized]))
        }
        9 if rng.bool() => Tree::Untagged(Untagged::Whole(any(rng))),
        9 => Tree::Untagged(Untagged::Pair(any(rng), any(rng))),
        10 | 11 => Tree::List(children.map(|_| tree(rng, depth - 1)).collect()),
        12 | 13 => Tree::Map(children.map(|_| (any::<String>(rng) + "k", tree(rng, depth - 1))).collect()),
        _ => Tree::Numbered(children.map(|_| (any(rng), Wrapper(Box::new(tree(rng, depth - 1))))).collect()),
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "FOREST", sk = "<id>")]
pub struct Plot {
    id: u16,
    name: String,
    tree: Tree,
    others: Vec<Option<Tree>>,
}

#[derive(Debug, PartialEq, Schema)]
pub enum Forest {
    Plot(Plot),
}

pub fn plot(rng: &mut Rng, id: u16) -> Plot {
    Plot { id, name: any(rng), tree: tree(rng, 3), others: vec![None, Some(tree(rng, 1))] }
}

fn by_oracle(plot: &Plot) -> Item {
    let mut item: Item = serde_dynamo::to_item(plot).unwrap();
    let layout =
        json!({"PK": {"S": "FOREST"}, "SK": {"S": format!("{:05}", plot.id)}, "Type": {"S": "Plot"}});
    item.extend(crate::support::engine::item(layout));
    item
}

#[test]
fn the_encoder_writes_what_serde_dynamo_writes() {
    let rng = &mut Rng::with_seed(20);
    for id in 0..2000 {
        let plot = plot(rng, id);
        let item = by_oracle(&plot);
        assert_eq!(Forest::to_item(&plot).unwrap(), item);
        assert_eq!(Forest::from_item(&item).unwrap(), Some(Forest::Plot(plot)));
    }
}

#[tokio::test]
async fn both_reply_paths_read_what_serde_dynamo_reads() {
    let (table, rng) = (table::<Forest>().await, &mut Rng::with_seed(21));
    let plots: Vec<Plot> = (0..200).map(|id| plot(rng, id)).collect();
    dynamo_entity::batch_write(plots.iter().map(Plot::put)).send(&table).await.unwrap();
    let mut expected: Vec<Plot> = serde_dynamo::from_items(table.raw_items().await).unwrap();
    expected.sort_by_key(|plot| plot.id);
    assert_eq!(expected, plots);
    assert_eq!(read(&table, Plot::query()).await, expected);
}
