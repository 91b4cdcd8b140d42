use dynamo_entity::prelude::*;
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", collection(orders: Order))]
#[entity(index(by_email, on = "GSI1", pk = "EMAIL#<email>", sk = "USER#<id>"))]
struct User { id: String, email: String, name: String }

#[derive(Debug, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ORDER#<date>#<oid>")]
struct Order { id: String, date: Date, oid: String, cents: u64 }

#[derive(Debug, Serialize, Deserialize, Entity)]
#[entity(pk = "ORDER#<oid>", sk = "ITEM#<sku>")]
struct OrderItem { oid: String, sku: String, qty: u32 }

#[derive(Debug, Schema)]
enum Shop { User(User), Order(Order), OrderItem(OrderItem) }

#[tokio::main]
async fn main() -> dynamo_entity::Result<()> {
    let table = Table::<Shop>::local().await?; // or Table::from_env("App").await
    let order = Order { id: "42".into(), date: date(2026, 4, 19), oid: "o123".into(), cents: 1250 };
    order.put().send(&table).await?;

    let orders: Vec<Order> = User::collection("42").orders().latest(10).send(&table).await?;
    assert_eq!(orders[0].oid, "o123");
    Ok(())
}
