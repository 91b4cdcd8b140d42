//! Fields that are read back from keys.

use dynamo_entity::{ErrorKind, prelude::*};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ulid::Ulid;
use uuid::Uuid;

use super::{keyed, sample::Ksuid};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "DAY#<at:date>", sk = "AT#<at:ms>")]
struct Reading {
    #[entity(key_only)]
    at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "TAG#<name:lower>", sk = "<ksuid:lower>#<ulid:lower>")]
#[entity(index(pinned, on = "GSI1", pk = "PINNED#<pin>", sk = "<name>"))]
struct Tag {
    #[entity(key_only)]
    name: String,
    #[entity(key_only)]
    ksuid: Ksuid,
    #[entity(key_only)]
    ulid: Ulid,
    pin: Option<u8>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "DEVICE#<id>", sk = "DEVICE")]
struct Device {
    id: Uuid,
}

#[derive(Debug, PartialEq, Schema)]
enum Parsed {
    Reading(Reading),
    Tag(Tag),
    Device(Device),
}

#[test]
fn a_key_only_instant_comes_from_its_most_precise_key() {
    let at: Timestamp = "2026-04-19T12:34:56.789Z".parse().unwrap();
    let item = Parsed::to_item(&Reading { at }).unwrap();
    assert_eq!(Reading::key_fields(&Parsed::key_from_item(&item).unwrap()), Some((at,)));
    assert_eq!(Parsed::from_item(&item).unwrap(), Some(Parsed::Reading(Reading { at })));
}

#[test]
fn a_key_only_field_may_lose_nothing_to_its_key() {
    let finer = Reading { at: "2026-04-19T12:34:56.7891Z".parse().unwrap() };
    assert_eq!(Parsed::to_item(&finer).unwrap_err().field(), Some("at"));

    let tag = Tag { name: "rust".into(), ksuid: Ksuid("a".repeat(27)), ulid: u128::MAX.into(), pin: None };
    let item = Parsed::to_item(&tag).unwrap();
    assert_eq!(Parsed::from_item(&item).unwrap(), Some(Parsed::Tag(tag.clone())));
    // The index would keep its case, but the item is not always in it.
    assert_eq!(
        Parsed::to_item(&Tag { name: "Rust".into(), ..tag.clone() }).unwrap_err().field(),
        Some("name")
    );
    let mixed = Tag { ksuid: Ksuid("aAa".repeat(9)), ..tag };
    assert_eq!(Parsed::to_item(&mixed).unwrap_err().field(), Some("ksuid"));
}

#[test]
fn an_id_that_would_be_saved_under_another_key_does_not_decode() {
    let id = Uuid::max();
    let item = |text: String| keyed(&format!("DEVICE#{text}"), "DEVICE");
    assert_eq!(Parsed::from_item(&item(id.to_string())).unwrap(), Some(Parsed::Device(Device { id })));
    let error = Parsed::from_item(&item(id.to_string().to_uppercase())).unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::Decode, Some("id")));
}
