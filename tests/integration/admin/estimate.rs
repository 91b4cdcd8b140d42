use dynamo_entity::{ErrorKind, estimate, prelude::*};

use super::model::*;
use crate::support::{engine::table, shop};

#[test]
fn counts_names_and_values_of_the_item_and_each_index_entry() {
    let item = shop::OrderItem { oid: "o1".into(), sku: "s".into(), qty: 12 };
    let estimate = estimate::<shop::Shop, _>(&item).unwrap();
    let text = "PK ORDER#o1 SK ITEM#s Type OrderItem oid o1 sku s qty".replace(' ', "");
    assert_eq!((estimate.bytes, estimate.read_units, estimate.write_units), (text.len() + 2, 0.5, 1.0));

    let estimate =
        dynamo_entity::estimate::<Ledger, _>(&Account { bio: "x".repeat(5000), ..account("a") }).unwrap();
    let keys = "PK ACCOUNT#a SK ACCOUNT SlimPK EMAIL#a@example.com".replace(' ', "");
    let entries: Vec<_> = estimate.indexes.iter().map(|it| (it.name, it.bytes, it.write_units)).collect();
    assert_eq!(entries, [("Slim", keys.len(), 1.0)]);
    assert_eq!((estimate.markers[0].name, estimate.markers[0].write_units), ("with_email", 2.0));
    assert_eq!((estimate.read_units, estimate.table_write_units, estimate.write_units), (1.0, 10.0, 13.0));
}

#[test]
fn refuses_what_a_put_would() {
    let error = estimate::<Ledger, _>(&Entry { memo: "x".repeat(410_000), ..entry("a", 1) }).unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some("memo")));
}

#[tokio::test]
async fn equals_consumed_capacity_on_both_sides_of_each_billing_step() {
    let table = table::<Ledger>().await;
    let (table, meter) = table.metered();
    let mut number = 0;
    for flag in [None, Some("red".to_owned())] {
        for bytes in [500, 1024, 1025, 2048, 2049, 4096, 4097, 100_000] {
            number += 1;
            let mut entry = Entry { flag: flag.clone(), ..entry("a", number) };
            entry.amount = "-1234.50".parse().unwrap();
            entry.tags = ["é".to_owned(), "tag".to_owned()].into();
            entry.splits = [("tax".to_owned(), vec![0, 7, 120, 123_456])].into();
            entry.memo = "x".repeat(bytes - estimate::<Ledger, _>(&entry).unwrap().bytes);
            let estimate = estimate::<Ledger, _>(&entry).unwrap();
            assert_eq!((estimate.bytes, estimate.indexes.len()), (bytes, flag.iter().len()));

            entry.create().send(&table).await.unwrap();
            Entry::key("a", number).get().send(&table).await.unwrap().unwrap();
            let used = meter.take();
            assert_eq!(
                (used.write_units, used.read_units),
                (estimate.write_units, estimate.read_units),
                "{bytes}"
            );
            Entry::key("a", number).delete().send(&table).await.unwrap();
            assert_eq!(meter.take().write_units, estimate.write_units, "{bytes}");
        }
    }
}

#[tokio::test]
async fn equals_consumed_capacity_with_markers() {
    let table = table::<Ledger>().await;
    let (table, meter) = table.metered();
    for length in [0, 3000] {
        let account = Account { bio: "x".repeat(length), ..account(&length.to_string()) };
        account.create().send(&table).await.unwrap();
        assert_eq!(meter.take().write_units, estimate::<Ledger, _>(&account).unwrap().write_units);
    }
}

/// The table of what each feature costs, in the manual.
#[tokio::test]
async fn indexes_and_markers_take_the_capacity_that_the_manual_says() {
    let table = table::<Ledger>().await;
    let (table, meter) = table.metered();
    let used = || {
        let usage = meter.take();
        (usage.requests, usage.read_units, usage.write_units)
    };
    let flagged = |flag: &str| Entry { flag: Some(flag.into()), ..entry("a", 1) };
    flagged("red").put().send(&table).await.unwrap();
    assert_eq!(used(), (1, 0.0, 2.0));
    flagged("blue").put().send(&table).await.unwrap();
    assert_eq!(used(), (1, 0.0, 3.0));
    Entry::key("a", 1).update().set(Entry::MEMO, "new").send(&table).await.unwrap();
    assert_eq!(used(), (1, 0.0, 2.0));

    account("a").create().send(&table).await.unwrap();
    assert_eq!(used(), (1, 0.0, 5.0));
    Account::key("a").update().set(Account::BIO, "new").send(&table).await.unwrap();
    assert_eq!(used(), (1, 0.0, 1.0));
    Account::key("a").update().set(Account::EMAIL, "b@example.com").send(&table).await.unwrap();
    assert_eq!(used(), (2, 1.0, 8.0));
    Account::with_email("b@example.com").send(&table).await.unwrap().unwrap();
    assert_eq!(used(), (2, 2.0, 0.0));
}
