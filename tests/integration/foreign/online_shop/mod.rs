//! Step 14 of the online shop in `aws-samples/amazon-dynamodb-design-patterns`, by Samaneh Utter
//! (copyright Amazon.com, Inc., MIT-0).
//!
//! Its file is not in this repository. Set `ONLINE_SHOP_JSON` to the path of `AnOnlineShop.json`, and
//! pass `--ignored`.

mod model;

use aws_sdk_dynamodb::types::AttributeValue;
use dynamo_entity::{
    Item, Result,
    admin::{self, FindingKind, ScanOptions},
    prelude::*,
};
use jiff::civil::date;
use model::*;
use serde_json::Value;

use super::{assert_same_items, loaded, rewritten};
use crate::support::engine::item;

fn items() -> Vec<Item> {
    let path = std::env::var("ONLINE_SHOP_JSON").expect("ONLINE_SHOP_JSON names the model's file");
    let model: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    model["DataModel"][0]["TableData"].as_array().unwrap().iter().cloned().map(item).collect()
}

fn text(text: &str) -> AttributeValue {
    AttributeValue::S(text.to_owned())
}

/// One stock item lacks its keys for GSI2.
fn mended_items() -> Vec<Item> {
    let mut items = items();
    let stock = items.iter_mut().find(|item| item["PK"] == text("p#99887") && item["SK"] == text("w#12376"));
    stock.unwrap().extend([("GSI2-PK".to_owned(), text("w#12376")), ("GSI2-SK".to_owned(), text("p#99887"))]);
    items
}

fn each<T>(items: Vec<T>, field: fn(T) -> String) -> Vec<String> {
    items.into_iter().map(field).collect()
}

#[tokio::test]
#[ignore = "needs ONLINE_SHOP_JSON"]
async fn every_item_reads_and_is_written_back_the_same() -> Result<()> {
    let written = rewritten!(
        OnlineShop { Customer, Product, Warehouse, Stock, Order, Line, Invoice, Shipment, ShipmentLine },
        &items()
    );
    assert_same_items(written, &mended_items());
    Ok(())
}

#[tokio::test]
#[ignore = "needs ONLINE_SHOP_JSON"]
async fn each_access_pattern_takes_one_request() -> Result<()> {
    let stored = loaded::<OnlineShop>(&items()).await;
    let (table, meter) = stored.metered();
    macro_rules! once {
        ($read:expr) => {{
            let result = $read.send(&table).await?;
            assert_eq!(meter.take().requests, 1, "{}", stringify!($read));
            result
        }};
    }
    let at = |minute| date(2020, 6, 21).at(19, minute, 0, 0);

    assert_eq!(once!(Customer::key("23456").get()).unwrap().name, "Kathleen");
    assert_eq!(once!(Product::key("99887").get()).unwrap().price, "40");
    assert_eq!(once!(Warehouse::key("12376").get()).unwrap().address["City"], "Boras");
    assert_eq!(
        each(once!(Product::collection("99887").stock()), |stock| stock.warehouse),
        ["12345", "12376"]
    );

    let order = once!(Order::collection("12345"));
    assert_eq!(order.len(), 9);
    assert_eq!(
        order[0],
        OrderCollection::Order(Order { id: "12345".into(), customer: "12345".into(), date: at(10) })
    );
    assert_eq!(each(once!(Order::collection("12345").lines()), |line| line.product), ["12345", "99887"]);
    assert_eq!(each(once!(Order::collection("12345").invoices()), |invoice| invoice.id), ["55443"]);
    assert_eq!(
        each(once!(Order::collection("12345").shipments()), |shipment| shipment.warehouse),
        ["12376", "12345"]
    );

    assert_eq!(
        each(once!(Line::of_product("99887").date_in(at(0)..=at(20))), |line| line.customer),
        ["12345"]
    );
    assert_eq!(once!(Line::of_product("99887").date_in(at(0)..at(20))), []);
    assert_eq!(once!(Invoice::by_id("55443").first()).unwrap().amount, "400");
    let (shipment, lines) = once!(Shipment::details("98765").lines().with_parent());
    assert_eq!(
        (shipment.unwrap().r#type, each(lines, |line| line.quantity)),
        ("Express".to_owned(), vec!["2".into(), "3".into()])
    );
    assert_eq!(each(once!(Shipment::from_warehouse("12345")), |shipment| shipment.id), ["98765"]);
    assert_eq!(each(once!(Stock::in_warehouse("12345")), |stock| stock.quantity), ["50", "4"]);

    assert_eq!(
        each(once!(Invoice::activity("12345").invoices().date_in(at(0)..at(30))), |invoice| invoice.id),
        ["55443"]
    );
    assert_eq!(
        each(once!(Invoice::activity("12345").lines().date_in(at(19)..)), |line| line.product),
        ["99887"]
    );
    let mut both =
        each(once!(Invoice::activity("12345").date_in(at(18)..at(20))), |activity| match activity {
            Activity::Invoice(invoice) => format!("invoice {}", invoice.id),
            Activity::Line(line) => format!("line {}", line.product),
        });
    both.sort();
    assert_eq!(both, ["invoice 55443", "line 12345"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs ONLINE_SHOP_JSON"]
async fn setting_a_field_that_lives_in_index_keys_rewrites_both_indexes() -> Result<()> {
    let table = loaded::<OnlineShop>(&items()).await;
    let later = date(2020, 7, 1).at(8, 0, 0, 0);

    let line = Line::key("12345", "99887").update().set(Line::DATE, later).send(&table).await?;

    assert_eq!((line.customer.as_str(), line.date), ("12345", later));
    let mut expected = items();
    let moved =
        expected.iter_mut().find(|item| item.get("GSI1-SK") == Some(&text("2020-06-21T19:20:00"))).unwrap();
    moved.extend(["GSI1-SK", "GSI2-SK"].map(|key| (key.to_owned(), text("2020-07-01T08:00:00"))));
    assert_same_items(table.raw_items().await, &expected);
    Ok(())
}

#[tokio::test]
#[ignore = "needs ONLINE_SHOP_JSON"]
async fn an_audit_finds_the_stock_with_no_index_keys_and_a_backfill_mends_it() -> Result<()> {
    let table = loaded::<OnlineShop>(&items()).await;

    let report = admin::audit(&table, ScanOptions::default()).await?;

    let [finding] = &report.findings[..] else { panic!("{report}") };
    assert_eq!((finding.kind, finding.count), (FindingKind::MissingIndexKey, 1));
    let example = &finding.examples[0];
    assert_eq!(serde_json::to_value(&example.key).unwrap(), serde_json::json!(["p#99887", "w#12376"]));
    assert_eq!(example.differences.keys().collect::<Vec<_>>(), ["GSI2-PK", "GSI2-SK"]);
    admin::backfill(&table, ScanOptions::default()).apply().run().await?;
    assert_same_items(table.raw_items().await, &mended_items());
    Ok(())
}
