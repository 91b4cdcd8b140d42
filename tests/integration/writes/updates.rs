//! Each method of an update, on whole fields and on places inside them.

use dynamo_entity::{ErrorKind, Result, Update, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fixtures::*;
use crate::support::engine::{item, table};

fn update() -> Update<Parcel> {
    Parcel::key("p").update()
}

#[tokio::test]
async fn each_change_to_a_whole_field_takes_one_request() {
    let table = table::<Office>().await;
    let before = Parcel { note: Some("old".into()), tags: texts(["x", "y"]), ..parcel() };
    let but = || before.clone();
    let cases = [
        (update().set(Parcel::LABEL, ""), Parcel { label: String::new(), ..but() }),
        (update().set(Parcel::NOTE, "new"), Parcel { note: Some("new".into()), ..but() }),
        (update().set(Parcel::NOTE, None::<String>), Parcel { note: None, ..but() }),
        (update().remove(Parcel::NOTE), Parcel { note: None, ..but() }),
        (update().set_if_absent(Parcel::NOTE, "new"), but()),
        (update().set_if_absent(Parcel::BALANCE, 4), Parcel { balance: Some(4), ..but() }),
        (update().add(Parcel::COUNT, 245), Parcel { count: 255, ..but() }),
        (update().subtract(Parcel::COUNT, 10), Parcel { count: 0, ..but() }),
        (update().add(Parcel::BALANCE, -3), Parcel { balance: Some(-3), ..but() }),
        (
            update().append(Parcel::STOPS, ["", "a"]),
            Parcel { stops: texts(["a", "b", "c", "", "a"]), ..but() },
        ),
        (update().insert(Parcel::TAGS, ["y", "z", "z"]), Parcel { tags: texts(["x", "y", "z"]), ..but() }),
        (update().discard(Parcel::TAGS, ["x", "q"]), Parcel { tags: texts(["y"]), ..but() }),
        (update().discard(Parcel::TAGS, ["x", "y"]), Parcel { tags: texts([]), ..but() }),
        (update().set(Parcel::TAGS, parcel().tags), Parcel { tags: texts([]), ..but() }),
        (
            update()
                .discard(Parcel::TAGS, ["x"])
                .add(Parcel::COUNT, 1)
                .remove(Parcel::NOTE)
                .set(Parcel::LABEL, "l"),
            Parcel { tags: texts(["y"]), count: 11, note: None, label: "l".into(), ..but() },
        ),
    ];
    for (update, after) in cases {
        assert_eq!(lawful(&table, &before, update, &after).await, ONE_REQUEST);
    }
}

#[tokio::test]
async fn a_change_inside_a_field_keeps_the_rest() {
    let table = table::<Office>().await;
    let sized = |sizes: &[(&str, u32)]| Parcel {
        sizes: sizes.iter().map(|(name, size)| (name.to_string(), *size)).collect(),
        ..parcel()
    };
    let before = sized(&[("s", 1), ("m", 2)]);
    let but = || before.clone();
    let cases = [
        (update().set(Parcel::DIMS.field(Dims::W), 9), Parcel { dims: Dims { w: 9, ..but().dims }, ..but() }),
        (update().add(Parcel::DIMS.field(Dims::H), 4), Parcel { dims: Dims { h: 7, ..but().dims }, ..but() }),
        (update().set(Parcel::STOPS.at(1), "B"), Parcel { stops: texts(["a", "B", "c"]), ..but() }),
        (update().remove(Parcel::STOPS.at(0)), Parcel { stops: texts(["b", "c"]), ..but() }),
        (update().remove(Parcel::SIZES.key("s")), sized(&[("m", 2)])),
        (
            update().add(Parcel::SIZES.key("s"), 5).add(Parcel::SIZES.key("l"), 5),
            sized(&[("s", 6), ("m", 2), ("l", 5)]),
        ),
        (
            update().set_if_absent(Parcel::SIZES.key("s"), 8).set_if_absent(Parcel::SIZES.key("l"), 8),
            sized(&[("s", 1), ("m", 2), ("l", 8)]),
        ),
    ];
    for (update, after) in cases {
        assert_eq!(lawful(&table, &before, update, &after).await, ONE_REQUEST);
    }
}

#[tokio::test]
async fn awkward_map_keys_are_five_entries_even_in_a_map_that_is_not_stored() {
    let table = table::<Office>().await;
    let keys = ["a-b", "a b", "ab", "a.b", "size"];
    let all = keys.iter().fold(update(), |update, key| update.set(Parcel::SIZES.key(*key), 1));
    let after = Parcel { sizes: keys.map(|key| (key.to_owned(), 1)).into(), ..parcel() };

    let before = Parcel { sizes: [("ab".into(), 0)].into(), ..parcel() };
    assert_eq!(lawful(&table, &before, all.clone(), &after).await, ONE_REQUEST);
    lawful(&table, &parcel(), all, &after).await;
}

#[tokio::test]
async fn a_set_inside_a_field_takes_and_loses_members() {
    let table = table::<Office>().await;
    let marked = |marks: &[u8]| Parcel {
        dims: Dims { marks: marks.iter().copied().collect(), ..parcel().dims },
        ..parcel()
    };
    let marks = || Parcel::DIMS.field(Dims::MARKS);
    lawful(&table, &marked(&[1, 2]), update().insert(marks(), [2, 3]), &marked(&[1, 2, 3])).await;
    lawful(&table, &marked(&[1, 2]), update().discard(marks(), [1, 2, 3]), &marked(&[])).await;
}

#[tokio::test]
async fn changes_that_overlap_are_made_in_order() {
    let table = table::<Office>().await;
    let (dims, w) = (Dims { w: 5, h: 6, ..Dims::default() }, || Parcel::DIMS.field(Dims::W));
    let cases = [
        (
            update().set(Parcel::DIMS, &dims).set(w(), 9),
            Parcel { dims: Dims { w: 9, ..dims.clone() }, ..parcel() },
        ),
        (update().set(w(), 9).set(Parcel::DIMS, &dims), Parcel { dims: dims.clone(), ..parcel() }),
        (update().set(Parcel::COUNT, 1).set(Parcel::COUNT, 2), Parcel { count: 2, ..parcel() }),
        (
            update().set(Parcel::COUNT, 1).add(Parcel::COUNT, 2).add(Parcel::COUNT, 3),
            Parcel { count: 6, ..parcel() },
        ),
        (
            update().insert(Parcel::TAGS, ["x", "y"]).discard(Parcel::TAGS, ["x"]),
            Parcel { tags: texts(["y"]), ..parcel() },
        ),
        (
            update().remove(Parcel::STOPS.at(0)).remove(Parcel::STOPS.at(1)),
            Parcel { stops: texts(["b"]), ..parcel() },
        ),
    ];
    for (update, after) in cases {
        assert_eq!(lawful(&table, &parcel(), update, &after).await, READ_FIRST);
    }
}

#[tokio::test]
async fn a_change_of_nothing_writes_nothing() {
    let table = table::<Office>().await;
    let none: [&str; 0] = [];
    let nothing = update().insert(Parcel::TAGS, none).discard(Parcel::TAGS, none).append(Parcel::STOPS, none);
    assert_eq!(lawful(&table, &parcel(), nothing, &parcel()).await, ["GetItem"]);
    lawful(&table, &parcel(), update().remove(Parcel::STOPS.at(9)).remove(Parcel::SIZES.key("s")), &parcel())
        .await;
}

#[tokio::test]
async fn a_missing_item_is_not_found_and_no_fragment_is_stored() {
    let table = table::<Office>().await;
    for update in [
        update(),
        update().set(Parcel::LABEL, "x"),
        update().add(Parcel::BALANCE, 1),
        update().modify(|_| {}),
    ] {
        assert_eq!(kind(update.send(&table).await), ErrorKind::NotFound);
    }
    assert_eq!(table.raw_items().await, []);
}

#[tokio::test]
async fn another_entitys_item_is_not_found() {
    let table = table::<Office>().await;
    let other = item(json!({"PK": {"S": "PARCEL#p"}, "SK": {"S": "PARCEL"}, "Type": {"S": "Crate"}}));
    table.put_raw(other.clone()).await;
    assert_eq!(kind(update().set(Parcel::LABEL, "x").send(&table).await), ErrorKind::NotFound);
    assert_eq!(kind(parcel().upsert().send(&table).await), ErrorKind::AlreadyExists);
    assert_eq!(table.raw_items().await, [other]);
}

#[tokio::test]
async fn a_change_that_the_item_cannot_take_names_its_field() -> Result<()> {
    let table = table::<Office>().await;
    parcel().put().send(&table).await?;
    let cases = [
        (update().add(Parcel::COUNT, 246), "count"),
        (update().subtract(Parcel::COUNT, 11), "count"),
        (update().subtract(Parcel::BALANCE, i16::MIN), "balance"),
        (update().subtract(Parcel::SIZES.key("s"), 1), "sizes"),
        (update().set(Parcel::STOPS.at(3), "d"), "stops"),
        (update().set(Parcel::PACKED.field(Dims::W), 1), "packed"),
    ];
    for (update, field) in cases {
        let error = update.set(Parcel::LABEL, "changed").send(&table).await.unwrap_err();
        assert_eq!((error.kind(), error.field()), (ErrorKind::OutOfRange, Some(field)));
        assert_eq!(error.current(), Some(parcel()));
    }
    assert_eq!(reload(&table, &parcel()).await, Some(parcel()));
    Ok(())
}

#[tokio::test]
async fn a_value_that_cannot_be_stored_is_refused_with_no_request() {
    let table = table::<Office>().await;
    let (logged, log) = table.logged();
    let error = update().set(Parcel::LABEL, "x".repeat(410_000)).send(&logged).await.unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some("label")));
    let error = update().add(Parcel::BALANCE, None::<i16>).send(&logged).await.unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some("balance")));
    let many = (0..500).fold(update(), |update, n| update.set(Parcel::SIZES.key(n.to_string()), 1));
    assert!(many.send(&logged).await.unwrap_err().to_string().contains("limit of 4 KB"));
    assert!(log.take().is_empty());
}

#[tokio::test]
async fn a_null_counts_as_none() -> Result<()> {
    let table = table::<Office>().await;
    let mut stored = Office::to_item(&parcel())?;
    stored.extend(item(json!({"note": {"NULL": true}, "balance": {"NULL": true}})));
    table.put_raw(stored).await;
    let updated = update().set_if_absent(Parcel::NOTE, "n").add(Parcel::BALANCE, 2).send(&table).await?;
    assert_eq!(updated, Parcel { note: Some("n".into()), balance: Some(2), ..parcel() });
    Ok(())
}

#[tokio::test]
async fn a_sum_starts_from_serdes_default() -> Result<()> {
    #[derive(Debug, PartialEq, Serialize, Deserialize, Entity)]
    #[entity(pk = "Q#<id>", sk = "Q")]
    struct Quota {
        id: u8,
        #[serde(default = "five")]
        left: u32,
        #[serde(default, skip_serializing_if = "is_zero")]
        used: u32,
        #[serde(default = "five", skip_serializing_if = "is_five")]
        limit: u32,
    }
    #[derive(Schema)]
    enum Quotas {
        Quota(Quota),
    }
    fn five() -> u32 {
        5
    }
    fn is_zero(number: &u32) -> bool {
        *number == 0
    }
    fn is_five(number: &u32) -> bool {
        *number == 5
    }

    let table = table::<Quotas>().await;
    table.put_raw(item(json!({"PK": {"S": "Q#1"}, "SK": {"S": "Q"}, "id": {"N": "1"}}))).await;
    let spent = Quota::key(1).update().subtract(Quota::LEFT, 1).add(Quota::USED, 1).send(&table).await?;
    assert_eq!(spent, Quota { id: 1, left: 4, used: 1, limit: 5 });
    // A default that is never encoded cannot be added to, and must not count as zero.
    let error = Quota::key(1).update().add(Quota::LIMIT, 1).send(&table).await.unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::OutOfRange, Some("limit")));
    Ok(())
}

#[tokio::test]
async fn an_entitys_update_uses_only_its_key_and_must_change_something() -> Result<()> {
    #[derive(Debug, PartialEq, Serialize, Deserialize, Entity)]
    #[entity(pk = "G#<id>", sk = "G")]
    struct Gauge {
        id: u8,
        level: f64,
    }
    #[derive(Schema)]
    enum Gauges {
        Gauge(Gauge),
    }

    let table = table::<Gauges>().await;
    let mut gauge = created(&table, Gauge { id: 1, level: 1.0 }).await;
    gauge.level = f64::NAN;
    assert!(gauge.update().send(&table).await.unwrap_err().to_string().contains("use `save()`"));
    assert_eq!(gauge.update().add(Gauge::LEVEL, 0.5).send(&table).await?.level, 1.5);
    gauge.delete().send(&table).await?;
    assert_eq!(reload(&table, &gauge).await, None);
    Ok(())
}
