//! Serde's attributes mean the same in a put, an update, a filter and a read.

use std::collections::{BTreeMap, BTreeSet};

use dynamo_entity::prelude::*;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{json_of, read};
use crate::support::engine::{item, table};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, Entity)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[entity(pk = "POSTS", sk = "POST#<post_id>", constant("schema" = 2))]
#[entity(index(by_title, on = "GSI1", pk = "TITLE#<title>", sk = "POST"))]
struct Post {
    post_id: u8,
    #[serde(rename = "t", alias = "headline")]
    title: String,
    #[serde(default = "five", skip_serializing_if = "is_five")]
    star_count: u8,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::optional")]
    seen_at: Option<Timestamp>,
    #[serde(skip)]
    cached: u8,
}

fn five() -> u8 {
    5
}

fn is_five(stars: &u8) -> bool {
    *stars == 5
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Payment {
    Card { last: u16 },
    Cash,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BILLS", sk = "BILL#<id>")]
struct Bill {
    id: u8,
    #[serde(flatten)]
    payment: Payment,
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, Entity)]
#[entity(pk = "SETTINGS", sk = "SETTINGS")]
struct Settings {
    #[serde(default = "some_limit")]
    limit: Option<u8>,
    #[serde(default = "some_roles")]
    roles: BTreeSet<u8>,
    #[serde(with = "serde_dynamo::string_set")]
    hosts: Vec<String>,
}

fn some_limit() -> Option<u8> {
    Some(9)
}

fn some_roles() -> BTreeSet<u8> {
    [1].into()
}

#[derive(Debug, PartialEq, Schema)]
enum Blog {
    Post(Post),
    Bill(Bill),
    Settings(Settings),
}

#[tokio::test]
async fn one_encoder_serves_put_update_and_filter() {
    let table = table::<Blog>().await;
    let seen = Timestamp::from_millisecond(1500).unwrap();
    let post = Post { post_id: 1, title: "Hi".into(), star_count: 5, seen_at: Some(seen), cached: 0 };
    let expected = json!({
        "PK": {"S": "POSTS"}, "SK": {"S": "POST#001"}, "Type": {"S": "Post"}, "schema": {"N": "2"},
        "GSI1PK": {"S": "TITLE#Hi"}, "GSI1SK": {"S": "POST"},
        "postId": {"N": "1"}, "t": {"S": "Hi"}, "seenAt": {"N": "1500"},
    });
    assert_eq!(json_of(Blog::to_item(&Post { cached: 3, ..post.clone() }).unwrap()), expected);

    Post { post_id: 1, ..Post::default() }.put().send(&table).await.unwrap();
    let update =
        Post::key(1).update().set(Post::TITLE, "Hi").set(Post::STAR_COUNT, 5).set(Post::SEEN_AT, seen);
    assert_eq!(update.send(&table).await.unwrap(), post);
    assert_eq!(json_of(table.raw_items().await.remove(0)), expected);

    let filter = Post::TITLE.eq("Hi").and(Post::SEEN_AT.eq(seen)).and(Post::STAR_COUNT.eq(5));
    assert_eq!(read(&table, Post::query().filter(filter)).await, [post]);
}

#[tokio::test]
async fn an_alias_a_default_and_null_under_with_are_read() {
    let table = table::<Blog>().await;
    let old =
        |id: u8| json!({"PK": {"S": "POSTS"}, "SK": {"S": format!("POST#00{id}")}, "headline": {"S": "Old"}});
    let mut with_null = old(2);
    with_null["seenAt"] = json!({"NULL": true});
    table.put_raw(item(old(1))).await;
    table.put_raw(item(with_null)).await;
    let post = |post_id| Post { post_id, title: "Old".into(), star_count: 5, ..Post::default() };
    assert_eq!(read(&table, Post::query()).await, [post(1), post(2)]);
}

#[test]
fn deny_unknown_fields_sees_only_what_the_table_does_not_own() {
    let mut stored = Blog::to_item(&Post::default()).unwrap();
    assert_eq!(Blog::from_item(&stored).unwrap(), Some(Blog::Post(Post::default())));
    stored.extend(item(json!({"stray": {"N": "1"}})));
    assert_eq!(Blog::from_item(&stored).unwrap_err().field(), Some("stray"));
}

#[tokio::test]
async fn flattened_enums_and_maps_read_back_without_the_layout() {
    let table = table::<Blog>().await;
    let bills = [
        Bill { id: 1, payment: Payment::Card { last: 4242 }, rest: [("tip".into(), 3)].into() },
        Bill { id: 2, payment: Payment::Card { last: 1 }, rest: BTreeMap::new() },
    ];
    for bill in &bills {
        bill.put().send(&table).await.unwrap();
    }
    assert_eq!(read(&table, Bill::query()).await, bills);
    let unit = Bill { id: 3, payment: Payment::Cash, rest: BTreeMap::new() };
    assert_eq!(unit.put().send(&table).await.unwrap_err().field(), Some("payment"));
}

#[test]
fn a_flattened_entry_overwrites_nothing() {
    for name in ["PK", "SK", "Type", "GSI1PK", "id", "Card", ""] {
        let bill = Bill { id: 1, payment: Payment::Card { last: 1 }, rest: [(name.into(), 3)].into() };
        let error = Blog::to_item(&bill).unwrap_err();
        assert!([Some(name), Some("rest")].contains(&error.field()), "{error}");
    }
}

#[tokio::test]
async fn none_and_empty_sets_read_back_as_written_whatever_the_default() {
    let table = table::<Blog>().await;
    Settings::default().put().send(&table).await.unwrap();
    assert_eq!(read(&table, Settings::query()).await, [Settings::default()]);

    let hosts = Settings::key().update().set(Settings::HOSTS, vec!["a".to_owned()]);
    assert_eq!(hosts.send(&table).await.unwrap().hosts, ["a"]);
    assert_eq!(json_of(table.raw_items().await.remove(0))["hosts"], json!({"SS": ["a"]}));
    let emptied = Settings::key().update().set(Settings::HOSTS, Vec::new());
    assert_eq!(emptied.send(&table).await.unwrap(), Settings::default());
}
