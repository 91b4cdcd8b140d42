//! This crate.

use dynamo_entity::{EntityExt, Holds, Transaction};
use futures_util::TryStreamExt;

use super::{Db, NEW_NOTE, SEGMENTS, Shape, Totals};
use crate::{
    Result,
    model::{Like, Order, Shop, USER, User, UserCollection},
};

pub async fn query<T: Shape>(db: &Db) -> Result<Vec<T>>
where
    Shop: Holds<T>,
{
    Ok(T::our_query().send(&db.table).await?)
}

pub async fn latest(db: &Db, count: usize) -> Result<Vec<Order>> {
    Ok(User::collection(USER).orders().latest(count).send(&db.table).await?)
}

pub async fn collection(db: &Db) -> Result<Vec<UserCollection>> {
    Ok(User::collection(USER).send(&db.table).await?)
}

pub async fn get(db: &Db, order: &Order) -> Result<Option<Order>> {
    Ok(order.our_key().get().send(&db.table).await?)
}

pub async fn batch_get<T: Shape>(db: &Db, wanted: &[T]) -> Result<Vec<Option<T>>>
where
    Shop: Holds<T>,
{
    let keys: Vec<_> = wanted.iter().map(T::our_key).collect();
    Ok(dynamo_entity::batch_get(keys).send(&db.table).await?)
}

pub async fn scan(db: &Db) -> Result<Totals> {
    let orders = db.table.scan().only::<Order>().segments(SEGMENTS).stream();
    Ok(orders.try_fold(Totals::default(), async |totals, order| Ok(totals.with(&order))).await?)
}

pub async fn put(db: &Db, order: &Order) -> Result {
    order.put().send(&db.table).await?;
    Ok(())
}

pub async fn update(db: &Db, order: &Order) -> Result<Order> {
    let update = order.our_key().update().set(Order::NOTE, NEW_NOTE).add(Order::CENTS, 500);
    Ok(update.send(&db.table).await?)
}

pub async fn transaction(db: &Db, order: &Order) -> Result {
    let count = User::key(&order.id).update().add(User::ORDER_COUNT, 1);
    Transaction::new().and(order.create()).and(count).send(&db.table).await?;
    Ok(())
}

pub async fn batch_write(db: &Db, likes: &[Like]) -> Result {
    dynamo_entity::batch_write(likes.iter().map(Like::put)).send(&db.table).await?;
    Ok(())
}
