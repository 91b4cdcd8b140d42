//! Nine entities on two overloaded indexes, with their ids only in keys.
#![allow(clippy::duplicated_attributes, reason = "two indexes of one entity have the same sort key")]

use dynamo_entity::prelude::*;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "customer", pk = "c#<id>", sk = "c#<id>")]
#[serde(rename_all = "PascalCase")]
pub struct Customer {
    #[entity(key_only)]
    pub id: String,
    pub email: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "product", pk = "p#<id>", sk = "p#<id>", collection(stock: Stock))]
#[serde(rename_all = "PascalCase")]
pub struct Product {
    #[entity(key_only)]
    pub id: String,
    pub detail: Value,
    pub price: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "warehouse", pk = "w#<id>", sk = "w#<id>")]
#[serde(rename_all = "PascalCase")]
pub struct Warehouse {
    #[entity(key_only)]
    pub id: String,
    pub address: Value,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "warehouseItem", pk = "p#<product>", sk = "w#<warehouse>")]
#[entity(index(in_warehouse, on = "GSI2", pk = "w#<warehouse>", sk = "p#<product>"))]
#[serde(rename_all = "PascalCase")]
pub struct Stock {
    #[entity(key_only)]
    pub product: String,
    #[entity(key_only)]
    pub warehouse: String,
    pub quantity: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "order", pk = "o#<id>", sk = "c#<customer>")]
#[entity(collection(lines: Line, invoices: Invoice, shipments: Shipment, shipment_lines: ShipmentLine))]
#[serde(rename_all = "PascalCase")]
pub struct Order {
    #[entity(key_only)]
    pub id: String,
    #[entity(key_only)]
    pub customer: String,
    #[serde(serialize_with = "Serialize::serialize")]
    pub date: DateTime,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "orderItem", pk = "o#<order>", sk = "p#<product>")]
#[entity(index(of_product, on = "GSI1", pk = "p#<product>", sk = "<date:s>"))]
#[entity(index(of_customer, on = "GSI2", pk = "c#<customer>", sk = "<date:s>"))]
#[serde(rename_all = "PascalCase")]
pub struct Line {
    #[entity(key_only)]
    pub order: String,
    #[entity(key_only)]
    pub product: String,
    #[entity(key_only)]
    pub customer: String,
    #[entity(key_only)]
    pub date: DateTime,
    pub price: String,
    pub quantity: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "invoice", pk = "o#<order>", sk = "i#<id>")]
#[entity(index(by_id, on = "GSI1", pk = "i#<id>", sk = "i#<id>"))]
#[entity(index(of_customer, on = "GSI2", pk = "c#<customer>", sk = "<date:s>"))]
#[entity(collection(activity, on = "GSI2", enum = Activity, invoices: Self, lines: Line))]
#[serde(rename_all = "PascalCase")]
pub struct Invoice {
    #[entity(key_only)]
    pub order: String,
    #[entity(key_only)]
    pub id: String,
    #[entity(key_only)]
    pub customer: String,
    #[serde(serialize_with = "Serialize::serialize")]
    pub date: DateTime,
    pub detail: Value,
    pub amount: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "shipment", pk = "o#<order>", sk = "sh#<id>")]
#[entity(index(by_id, on = "GSI1", pk = "sh#<id>", sk = "sh#<id>"))]
#[entity(index(from_warehouse, on = "GSI2", pk = "w#<warehouse>", sk = "sh#<id>"))]
#[entity(collection(details, on = "GSI1", lines: ShipmentLine))]
#[serde(rename_all = "PascalCase")]
pub struct Shipment {
    #[entity(key_only)]
    pub order: String,
    #[entity(key_only)]
    pub id: String,
    #[entity(key_only)]
    pub warehouse: String,
    pub address: Value,
    pub r#type: String,
    #[serde(serialize_with = "Serialize::serialize")]
    pub date: DateTime,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(type = "shipmentItem", pk = "o#<order>", sk = "shp#<id>")]
#[entity(index(of_shipment, on = "GSI1", pk = "sh#<shipment>", sk = "p#<product>"))]
#[serde(rename_all = "PascalCase")]
pub struct ShipmentLine {
    #[entity(key_only)]
    pub order: String,
    #[entity(key_only)]
    pub id: String,
    #[entity(key_only)]
    pub shipment: String,
    #[entity(key_only)]
    pub product: String,
    pub quantity: String,
}

#[derive(Debug, Schema)]
#[table(raw, type = "EntityType")]
#[table(index("GSI1", pk = "GSI1-PK", sk = "GSI1-SK"), index("GSI2", pk = "GSI2-PK", sk = "GSI2-SK"))]
pub enum OnlineShop {
    Customer(Customer),
    Product(Product),
    Warehouse(Warehouse),
    Stock(Stock),
    Order(Order),
    Line(Line),
    Invoice(Invoice),
    Shipment(Shipment),
    ShipmentLine(ShipmentLine),
}
