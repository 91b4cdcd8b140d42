//! Operations that start from the wrong thing.

include!("../model.rs");

fn wrong(order: Order, query: dynamo_entity::Query<Order>) {
    let _ = query.delete();
    let _ = Order::query("42").page(10).after(Some("text"));
    let _ = dynamo_entity::Transaction::<Shop>::new().and(order);
}

fn main() {}
