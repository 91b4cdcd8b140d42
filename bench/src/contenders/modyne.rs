//! modyne 0.3, with no projection expressions, which is the cheapest for it.

use aws_sdk_dynamodb::{Client, types::ReturnValue};
use futures_util::future::try_join_all;
use modyne::{
    Entity, EntityDef, EntityExt, EntityTypeNameRef, Item, ProjectionExt, ProjectionSet,
    expr::{Condition, KeyCondition, Update},
    keys::{FullKey, Gsi1, Primary, PrimaryKey},
    model::{BatchGet, Get, Query, Scan, ScanSegment, TransactWrite},
};

use super::{
    Db, NEW_NOTE, SEGMENTS, Shape, TABLE, Totals,
    sdk::in_order,
    shape::{StoredMeasurement, partition_key, status_keys},
};
use crate::{
    Result,
    model::{Article, Like, Measurement, Order, USER, User, UserCollection},
};

impl modyne::Table for Db {
    const ENTITY_TYPE_ATTRIBUTE: &'static str = "Type";
    type PrimaryKey = Primary;
    type IndexKeys = Gsi1;

    fn table_name(&self) -> &str {
        TABLE
    }

    fn client(&self) -> &Client {
        &self.client
    }
}

macro_rules! entity {
    ($entity:ident, $sort:expr) => {
        entity!($entity, $sort, (), |_, _| ());
    };
    ($entity:ident, $sort:expr, $indexes:ty, $index_keys:expr) => {
        impl EntityDef for $entity {
            const ENTITY_TYPE: &'static EntityTypeNameRef =
                EntityTypeNameRef::from_static(stringify!($entity));
        }

        impl Entity for $entity {
            type KeyInput<'a> = (&'a str, String);
            type Table = Db;
            type IndexKeys = $indexes;

            fn primary_key((id, range): (&str, String)) -> Primary {
                Primary { hash: partition_key(id), range }
            }

            fn full_key(&self) -> FullKey<Primary, $indexes> {
                let primary = <Self as Entity>::primary_key((&self.id, $sort(self)));
                FullKey { indexes: $index_keys(self, &primary), primary }
            }
        }
    };
}

entity!(User, |_| "PROFILE".to_owned());
entity!(Like, Shape::sort_key);
entity!(Article, Shape::sort_key);
entity!(Measurement, Shape::sort_key);
entity!(Order, Shape::sort_key, Gsi1, |order, primary: &Primary| {
    let (hash, range) = status_keys(order, &primary.hash, &primary.range);
    Gsi1 { hash, range }
});

impl modyne::Projection for StoredMeasurement {
    type Entity = Measurement;
}

modyne::projections! {
    enum Member { Order, Like, User }
}

/// modyne's aggregates refuse an item with no Type, and this does not look at it.
fn decode<T: Shape>(item: Item) -> Result<T> {
    T::restore(T::Stored::from_item(item)?)
}

fn in_partition() -> KeyCondition<Primary> {
    KeyCondition::in_partition(partition_key(USER))
}

pub async fn query<T: Shape>(db: &Db) -> Result<Vec<T>> {
    let output = Query::new(in_partition().begins_with(T::PREFIX)).execute(db).await?;
    output.items.unwrap_or_default().into_iter().map(decode).collect()
}

pub async fn latest(db: &Db, count: usize) -> Result<Vec<Order>> {
    let query = Query::new(in_partition().begins_with(Order::PREFIX)).scan_index_backward();
    let output = query.limit(count.try_into()?).execute(db).await?;
    output.items.unwrap_or_default().into_iter().map(decode).collect()
}

pub async fn collection(db: &Db) -> Result<Vec<UserCollection>> {
    let items = Query::new(in_partition()).execute(db).await?.items.unwrap_or_default();
    let mut members = Vec::with_capacity(items.len());
    for item in items {
        members.extend(Member::try_from_item(item)?.map(|member| match member {
            Member::User(user) => UserCollection::User(user),
            Member::Order(order) => UserCollection::Order(order),
            Member::Like(like) => UserCollection::Like(like),
        }));
    }
    Ok(members)
}

pub async fn get(db: &Db, order: &Order) -> Result<Option<Order>> {
    Order::get((&order.id, order.sort_key())).execute(db).await?.item.map(decode).transpose()
}

pub async fn batch_get<T: Shape>(db: &Db, wanted: &[T]) -> Result<Vec<Option<T>>> {
    let sort_keys: Vec<String> = wanted.iter().map(T::sort_key).collect();
    let get = |sort: &String| Get::new(Primary { hash: partition_key(USER), range: sort.clone() }.into_key());
    let batch = sort_keys.iter().map(get).fold(BatchGet::new(), BatchGet::operation);
    in_order(&sort_keys, batch.execute(db).await?.responses, decode)
}

pub async fn scan(db: &Db) -> Result<Totals> {
    let segment = async |segment: u32| -> Result<Totals> {
        let segment = ScanSegment { segment: segment as i32, total_segments: SEGMENTS as i32 };
        let (mut start, mut totals) = (None, Totals::default());
        loop {
            let page =
                Scan::<Primary>::new().segment(segment).set_exclusive_start_key(start).execute(db).await?;
            for item in page.items.unwrap_or_default() {
                totals = Order::try_from_item(item)?.map_or(totals, |order| totals.with(&order));
            }
            start = page.last_evaluated_key;
            if start.is_none() {
                return Ok(totals);
            }
        }
    };
    Ok(Totals::of_segments(try_join_all((0..SEGMENTS).map(segment)).await?))
}

/// modyne takes the entity by value, so a caller that keeps it has to clone it.
pub async fn put(db: &Db, order: &Order) -> Result {
    order.clone().put().execute(db).await?;
    Ok(())
}

pub async fn update(db: &Db, order: &Order) -> Result<Order> {
    let changes =
        Update::new("SET note = :note ADD cents :cents").value(":note", NEW_NOTE).value(":cents", 500);
    let update = <Order as EntityExt>::update((&order.id, order.sort_key())).expression(changes);
    let update = update.condition(Condition::new("attribute_exists(PK)"));
    decode(
        update
            .execute_with_return(db, ReturnValue::AllNew)
            .await?
            .attributes
            .ok_or("no item in the reply")?,
    )
}

pub async fn transaction(db: &Db, order: &Order) -> Result {
    let count = <User as EntityExt>::update((&order.id, "PROFILE".to_owned()))
        .expression(Update::new("ADD order_count :one").value(":one", 1))
        .condition(Condition::new("attribute_exists(PK)"));
    TransactWrite::new().operation(order.clone().create()).operation(count).execute(db).await?;
    Ok(())
}
