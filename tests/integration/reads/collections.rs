//! Several entities in one partition.

use dynamo_entity::{Result, prelude::*};
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::helpers::{limits, paged, reversed};
use crate::support::engine::{TestTable, item, table};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CUSTOMER#<customer>", sk = "ORDER#<oid>", collection(lines: Line))]
#[entity(index(by_id, on = "GSI1", pk = "ORDER#<oid>", sk = "HEAD"))]
#[entity(collection(details, on = "GSI1", lines: Line, parcels: Parcel))]
struct Sale {
    customer: String,
    oid: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CUSTOMER#<customer>", sk = "ORDER#<oid>#LINE#<sku>")]
#[entity(index(of_sale, on = "GSI1", pk = "ORDER#<oid>", sk = "LINE#<sku>"))]
struct Line {
    customer: String,
    oid: u8,
    sku: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "PARCEL#<id>", sk = "META")]
#[entity(index(of_sale, on = "GSI1", pk = "ORDER#<sale>", sk = "PARCEL#<sent>#<id>"))]
struct Parcel {
    id: u8,
    sale: u8,
    sent: Date,
}

#[derive(Debug, Schema)]
enum Sales {
    Sale(Sale),
    Line(Line),
    Parcel(Parcel),
}

fn sale(oid: u8) -> Sale {
    Sale { customer: "c".into(), oid }
}

fn line(oid: u8, sku: u8) -> Line {
    Line { customer: "c".into(), oid, sku }
}

fn parcel(id: u8) -> Parcel {
    Parcel { id, sale: 2, sent: date(2026, 4, id as i8) }
}

/// Sales 1 to 4, each with `lines` lines, and two parcels of sale 2.
async fn sales(lines: u8) -> TestTable<Sales> {
    let table = table::<Sales>().await;
    let lines: Vec<_> = (1..=4).flat_map(|oid| (0..lines).map(move |sku| line(oid, sku))).collect();
    fill!(table, [1, 2, 3, 4].map(sale), lines, [1, 2].map(parcel));
    table
}

#[tokio::test]
async fn a_collection_on_an_index_gives_each_member_in_key_order() -> Result<()> {
    let table = sales(2).await;
    let wanted = [
        SaleDetails::Sale(sale(2)),
        SaleDetails::Line(line(2, 0)),
        SaleDetails::Line(line(2, 1)),
        SaleDetails::Parcel(parcel(1)),
        SaleDetails::Parcel(parcel(2)),
    ];

    assert_eq!(Sale::details(2).send(&table).await?, wanted);
    assert_eq!(paged(Sale::details(2).descending(), 2, &table).await, reversed(&wanted));
    assert_eq!(Sale::details(2).parcels().sent_in(date(2026, 4, 2)..).send(&table).await?, [parcel(2)]);
    assert_eq!(Sale::details(9).send(&table).await?, []);
    let (logged, log) = table.logged();
    let family = Sale::details(2).lines().with_parent().send(&logged).await?;
    assert_eq!((family, log.take().len()), ((Some(sale(2)), vec![line(2, 0), line(2, 1)]), 1));
    Ok(())
}

#[tokio::test]
async fn members_whose_keys_start_alike_are_ranged_together() -> Result<()> {
    let table = sales(1).await;
    let (metered, meter) = table.metered();
    let wanted: Vec<_> = [2, 3]
        .iter()
        .flat_map(|&oid| [SaleCollection::Sale(sale(oid)), SaleCollection::Line(line(oid, 0))])
        .collect();

    assert_eq!(Sale::collection("c").oid_in(2..=3).send(&metered).await?, wanted);
    assert_eq!(Sale::collection("c").oid_in(2..4).send(&metered).await?, wanted);
    assert_eq!(meter.usage().items_read, 8);
    Ok(())
}

#[tokio::test]
async fn nested_entities_are_dropped_and_the_limit_doubles() -> Result<()> {
    let table = sales(9).await;
    let (logged, log) = table.logged();

    assert_eq!(Sale::query("c").latest(3).send(&logged).await?, [4, 3, 2].map(sale));
    assert_eq!(limits(&log), [3, 6, 12, 24]);
    assert_eq!(paged(Sale::query("c"), 1, &table).await, [1, 2, 3, 4].map(sale));
    assert_eq!(Line::query("c").count().send(&table).await?, 36);
    assert_eq!(Line::query("c").oid_eq(3).earliest(2).send(&logged).await?, [line(3, 0), line(3, 1)]);
    assert_eq!(limits(&log), [2]);
    Ok(())
}

#[tokio::test]
async fn an_unknown_type_is_skipped_and_counted() -> Result<()> {
    let table = sales(0).await;
    let newer = json!({"PK": {"S": "CUSTOMER#c"}, "SK": {"S": "ORDER#002#GIFT"}, "Type": {"S": "Gift"}});
    table.put_raw(item(newer)).await;
    let (metered, meter) = table.metered();

    let wanted = [1, 2, 3, 4].map(|oid| SaleCollection::Sale(sale(oid)));
    assert_eq!(Sale::collection("c").send(&metered).await?, wanted);
    assert_eq!((meter.usage().items_returned, meter.usage().items_skipped), (4, 1));
    Ok(())
}
