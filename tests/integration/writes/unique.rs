//! Unique values and their markers.

use dynamo_entity::{ErrorKind, Result, Transaction, Update, prelude::*};
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fixtures::*;
use crate::support::engine::{item, table};

fn set_email(id: u32, email: &str) -> Update<Guest> {
    Guest::key(id).update().set(Guest::EMAIL, email)
}

#[tokio::test]
async fn a_create_stores_a_marker_that_names_its_owner() -> Result<()> {
    let table = table::<Office>().await;
    let (logged, log) = table.logged();
    guest(1, "Ann@x").create().send(&logged).await?;
    assert_eq!(log.operations(), ["TransactWriteItems"]);
    let marker = item(json!({
        "PK": {"S": "EMAIL#ann@x"}, "SK": {"S": "UNIQUE"}, "Type": {"S": "_Unique"},
        "OwnerPK": {"S": "GUEST#1"}, "OwnerSK": {"S": "GUEST"},
    }));
    assert!(table.raw_items().await.contains(&marker));
    assert_eq!(Guest::with_email("ANN@X").send(&table).await?, Some(guest(1, "Ann@x")));
    assert_eq!(Guest::with_email("bo@x").send(&table).await?, None);
    Ok(())
}

#[tokio::test]
async fn no_write_can_take_a_value_in_use() -> Result<()> {
    let table = table::<Office>().await;
    guest(1, "ann@x").create().send(&table).await?;
    guest(2, "bo@x").create().send(&table).await?;
    let before = table.raw_items().await;
    let errors = [
        guest(3, "ANN@x").create().send(&table).await.unwrap_err(),
        guest(3, "ann@x").put().send(&table).await.unwrap_err(),
        guest(3, "ann@x").upsert().send(&table).await.unwrap_err(),
        guest(2, "ann@x").put().send(&table).await.unwrap_err(),
        guest(2, "ann@x").save().send(&table).await.unwrap_err(),
        set_email(2, "ann@x").send(&table).await.unwrap_err(),
        Guest::key(2).update().modify(|guest| guest.email = "ann@x".into()).send(&table).await.unwrap_err(),
        member(1, "ann@x").create().send(&table).await.unwrap_err(),
    ];
    for error in errors {
        assert_eq!((error.kind(), error.constraint()), (ErrorKind::ValueTaken, Some("with_email")));
        assert!(!format!("{error:?}").contains("ann"));
    }
    assert_eq!(kind(guest(2, "ann@x").create().send(&table).await), ErrorKind::AlreadyExists);
    assert_eq!(table.raw_items().await, before);
    Ok(())
}

#[tokio::test]
async fn the_marker_follows_the_value_and_goes_with_the_item() -> Result<()> {
    let table = table::<Office>().await;
    guest(1, "a@x").put().send(&table).await?;
    assert_eq!(
        set_email(1, "b@x").add(Guest::VISITS, 1).send(&table).await?,
        Guest { visits: 1, ..guest(1, "b@x") }
    );
    assert_eq!(markers(&table).await, ["EMAIL#b@x GUEST#1 GUEST"]);
    guest(1, "c@x").put().send(&table).await?;
    assert_eq!(markers(&table).await, ["EMAIL#c@x GUEST#1 GUEST"]);

    let (logged, log) = table.logged();
    set_email(1, "C@X").send(&logged).await?;
    assert_eq!(log.operations(), READ_FIRST);
    Guest::key(1).update().add(Guest::VISITS, 1).send(&logged).await?;
    assert_eq!(log.operations(), ONE_REQUEST);

    // The copy is stale, and the stored value is the one to release.
    guest(1, "a@x").delete().send(&table).await?;
    Guest::key(1).delete().send(&table).await?;
    assert_eq!(table.raw_items().await, []);
    Ok(())
}

#[tokio::test]
async fn an_optional_value_is_unique_within_its_scope_while_it_is_some() -> Result<()> {
    let table = table::<Office>().await;
    let badged = |team, id, email| Member { team, badge: Some(7), ..member(id, email) };
    let first = created(&table, badged(1, 1, "a@x")).await;
    badged(2, 2, "b@x").create().send(&table).await?;
    assert_eq!(badged(1, 3, "c@x").create().send(&table).await.unwrap_err().constraint(), Some("with_badge"));
    first.update().remove(Member::BADGE).send(&table).await?;
    member(4, "d@x").create().send(&table).await?;
    let third = created(&table, badged(1, 3, "c@x")).await;
    assert_eq!(Member::with_badge(1, 7).send(&table).await?, Some(third));
    Ok(())
}

#[tokio::test]
async fn values_are_swapped_and_handed_over_in_a_transaction() -> Result<()> {
    let table = table::<Office>().await;
    Transaction::new().and(guest(1, "a@x").create()).and(guest(2, "b@x").create()).send(&table).await?;
    Transaction::new().and(set_email(1, "b@x")).and(set_email(2, "a@x")).send(&table).await?;
    assert_eq!(markers(&table).await, ["EMAIL#a@x GUEST#2 GUEST", "EMAIL#b@x GUEST#1 GUEST"]);

    Transaction::new().and(member(9, "a@x").create()).and(Guest::key(2).delete()).send(&table).await?;
    assert_eq!(markers(&table).await, ["EMAIL#a@x TEAM#1 MEMBER#0000000009", "EMAIL#b@x GUEST#1 GUEST"]);
    assert_eq!(Guest::with_email("a@x").send(&table).await?, None);
    assert_eq!(Member::with_email("a@x").send(&table).await?.unwrap().id, 9);

    let twice = Transaction::new().and(guest(3, "c@x").create()).and(guest(4, "C@x").create());
    let error = twice.send(&table).await.unwrap_err();
    assert_eq!((error.kind(), error.operation()), (ErrorKind::ValueTaken, Some(1)));
    Ok(())
}

#[tokio::test]
async fn of_many_claims_at_once_one_wins() {
    let table = table::<Office>().await;
    let results = join_all((0..10).map(|id| guest(id, "a@x").create().send(&table))).await;
    let losers: Vec<ErrorKind> =
        results.iter().filter_map(|result| Some(result.as_ref().err()?.kind())).collect();
    assert_eq!(losers, [ErrorKind::ValueTaken; 9]);
    assert_eq!(table.raw_items().await.len(), 2);
}

#[tokio::test]
async fn a_value_that_changes_after_the_read_leaves_no_orphan() -> Result<()> {
    let table = table::<Office>().await;
    let raced = || {
        let other = table.clone();
        table
            .scripted(
                "TransactWriteItems",
                [overtaken(async move { set_email(1, "raced@x").send(&other).await })],
            )
            .0
    };
    guest(1, "a@x").put().send(&table).await?;
    set_email(1, "b@x").send(&raced()).await?;
    assert_eq!(markers(&table).await, ["EMAIL#b@x GUEST#1 GUEST"]);
    guest(1, "c@x").put().send(&raced()).await?;
    assert_eq!(markers(&table).await, ["EMAIL#c@x GUEST#1 GUEST"]);
    Guest::key(1).delete().send(&raced()).await?;
    assert_eq!(table.raw_items().await, []);
    Ok(())
}

#[tokio::test]
async fn an_item_that_has_gone_is_not_found_though_its_value_is_taken_too() -> Result<()> {
    let table = table::<Office>().await;
    guest(1, "a@x").put().send(&table).await?;
    let (other, replace) =
        (table.clone(), Transaction::new().and(Guest::key(1).delete()).and(guest(2, "b@x").create()));
    let (raced, _) =
        table.scripted("TransactWriteItems", [overtaken(async move { replace.send(&other).await })]);
    assert_eq!(kind(set_email(1, "b@x").send(&raced).await), ErrorKind::NotFound);
    Ok(())
}

#[tokio::test]
async fn an_item_from_before_the_constraint_does_not_release_anothers_marker() -> Result<()> {
    let table = table::<Office>().await;
    guest(1, "a@x").create().send(&table).await?;
    for id in [2, 3] {
        table.put_raw(Office::to_item(&guest(id, "a@x"))?).await;
    }
    set_email(2, "b@x").send(&table).await?;
    Guest::key(3).delete().send(&table).await?;
    assert_eq!(markers(&table).await, ["EMAIL#a@x GUEST#1 GUEST", "EMAIL#b@x GUEST#2 GUEST"]);
    assert_eq!(Guest::key(3).get().send(&table).await?, None);
    Ok(())
}

#[tokio::test]
async fn markers_can_have_another_programs_shape() -> Result<()> {
    #[derive(Debug, Serialize, Deserialize, Entity)]
    #[entity(
        pk = "C#<id>",
        sk = "C",
        unique(with_name, key = "NAME#<name>", sk = "NAME", type = "Name", ownerless)
    )]
    struct Customer {
        id: u8,
        name: String,
    }
    #[derive(Schema)]
    enum Customers {
        Customer(Customer),
    }

    let table = table::<Customers>().await;
    let marker =
        |name| item(json!({"PK": {"S": format!("NAME#{name}")}, "SK": {"S": "NAME"}, "Type": {"S": "Name"}}));
    table.put_raw(marker("a")).await;
    assert_eq!(kind(Customer { id: 1, name: "a".into() }.create().send(&table).await), ErrorKind::ValueTaken);
    Customer { id: 1, name: "b".into() }.create().send(&table).await?;
    Customer::key(1).update().set(Customer::NAME, "c").send(&table).await?;
    assert!(table.raw_items().await.contains(&marker("c")));
    Customer::key(1).delete().send(&table).await?;
    assert_eq!(table.raw_items().await, [marker("a")]);
    Ok(())
}
