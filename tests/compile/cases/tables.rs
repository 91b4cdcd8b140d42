//! Operations that a table or a batch cannot take.

use dynamo_entity::{batch_write, transact_get};

include!("../model.rs");

fn wrong(table: &Table<Shop>, user: User, order: Order, log: Log) {
    let _ = log.put().send(table);
    let _ = Log::query("1").send(table);
    let _ = batch_write([user.put()]).send(table);
    let _ = batch_write([order.create()]).send(table);
    let _ = batch_write([order.put().only_if(Order::CENTS.eq(1))]).send(table);
    let _ = batch_write([order.update()]).send(table);
    let _ = batch_write([log.put()]).send(table);
    let _ = transact_get((order.primary_key(), log.primary_key())).send(table);
}

fn not_a_schema(table: &Table<Order>, order: Order) {
    let _ = order.put().send(table);
}

fn main() {}
