//! Plain items: no Type, and ids and dates only in keys.

use dynamo_entity::{Item, Result, prelude::*};
use jiff::civil::{Date, date};
use rust_decimal::Decimal;
use serde::Deserialize;

use super::{assert_same_items, exported, loaded, rewritten};

fn items() -> Vec<Item> {
    exported(include_str!("../../tables/first-shop.jsonl"))
}

/// Declares the shop with `$key_only` on each field that the table keeps only in keys.
macro_rules! shop {
    ($(#[$table:meta])? $name:ident, $($key_only:ident)?) => {
        #[derive(Debug, PartialEq, Deserialize, Entity)]
        #[entity(pk = "USER#<id>", sk = "PROFILE", collection(orders: Order))]
        #[entity(index(by_email, on = "GSI1", pk = "EMAIL#<email>", sk = "USER#<id>"))]
        struct User { #[entity($($key_only)?)] id: String, email: String, name: String }

        #[derive(Debug, PartialEq, Deserialize, Entity)]
        #[entity(pk = "USER#<id>", sk = "ORDER#<date>#<oid>")]
        struct Order {
            #[entity($($key_only)?)] id: String,
            #[entity($($key_only)?)] date: Date,
            #[entity($($key_only)?)] oid: String,
            total: Decimal,
            status: String,
        }

        #[derive(Debug, PartialEq, Deserialize, Entity)]
        #[entity(pk = "ORDER#<oid>", sk = "ITEM#<sku>")]
        struct Line { #[entity($($key_only)?)] oid: String, #[entity($($key_only)?)] sku: String, qty: u32, price: Decimal }

        #[derive(Debug, Schema)]
        $(#[$table])?
        enum $name { User(User), Order(Order), Line(Line) }

        #[tokio::test]
        async fn the_four_access_patterns_are_answered() -> Result<()> {
            let table = loaded::<$name>(&items()).await;
            let lia = || Some(User { id: "7".into(), email: "lia@example.com".into(), name: "Lia".into() });
            let order = |day, oid: &str, total: &str| {
                Order { id: "7".into(), date: date(2026, 4, day), oid: oid.into(), total: total.parse().unwrap(), status: "paid".into() }
            };
            let line = |sku: &str, qty, price: &str| Line { oid: "o1".into(), sku: sku.into(), qty, price: price.parse().unwrap() };

            assert_eq!(User::key("7").get().send(&table).await?, lia());
            assert_eq!(User::collection("7").orders().latest(10).send(&table).await?, [order(20, "o2", "35"), order(19, "o1", "120.5")]);
            assert_eq!(Line::query("o1").send(&table).await?, [line("sku-003", 2, "10.25"), line("sku-070", 1, "100")]);
            assert_eq!(User::by_email("lia@example.com").first().send(&table).await?, lia());
            assert_eq!(User::collection("7").orders().latest(1).with_parent().send(&table).await?, (lia(), vec![order(20, "o2", "35")]));
            Ok(())
        }
    };
}

mod with_default_settings {
    use super::*;

    shop!(Shop,);
}

mod as_it_is {
    use super::*;

    shop!(
        #[table(untyped)]
        Shop,
        key_only
    );

    #[tokio::test]
    async fn writing_gives_the_same_items() -> Result<()> {
        assert_same_items(rewritten!(Shop { User, Order, Line }, &items()), &items());
        Ok(())
    }

    #[tokio::test]
    async fn an_update_moves_the_login_and_adds_nothing() -> Result<()> {
        let table = loaded::<Shop>(&items()).await;
        User::key("7").update().set(User::EMAIL, "lia@new.example").send(&table).await?;
        let expected =
            include_str!("../../tables/first-shop.jsonl").replace("lia@example.com", "lia@new.example");
        assert_same_items(table.raw_items().await, &exported(&expected));
        Ok(())
    }
}
