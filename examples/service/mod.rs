//! The shop over HTTP, with cursor paging and errors mapped to statuses. It has no authentication.

mod failure;

use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::StatusCode,
    routing::{get, post},
};
use dynamo_entity::{Cursor, ErrorKind, Page, Table};
use failure::Failure;
use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::{Deserialize, Serialize};
use ulid::Ulid;

use crate::shop::{self, Line, Order, OrderItem, Shop, Status, User};

const DEFAULT_PAGE: usize = 10;
const MAX_PAGE: usize = 100;

type Db = State<Table<Shop>>;
type Reply<T> = Result<Json<T>, Failure>;
type Created<T> = Result<(StatusCode, Json<T>), Failure>;

pub fn router(table: Table<Shop>) -> Router {
    Router::new()
        .route("/users", post(sign_up))
        .route("/users/{id}", get(profile))
        .route("/users/{id}/orders", get(orders_of_user).post(checkout))
        .route("/users/{id}/orders/{date}/{oid}/payment", post(pay))
        .route("/orders/{oid}", get(order_details))
        .route("/statuses/{status}/orders", get(orders_in_status))
        .with_state(table)
}

#[derive(Deserialize)]
struct NewUser {
    name: String,
    email: String,
}

async fn sign_up(State(table): Db, Json(new): Json<NewUser>) -> Created<User> {
    if new.name.trim().is_empty() || !new.email.contains('@') {
        return Err(Failure::new(StatusCode::BAD_REQUEST, "a user needs a name and an e-mail address"));
    }
    let user = shop::sign_up(&table, &Ulid::generate().to_string(), &new.name, &new.email).await?;
    Ok((StatusCode::CREATED, Json(user)))
}

async fn profile(State(table): Db, Path(id): Path<String>) -> Reply<User> {
    User::key(id).get().send(&table).await?.map(Json).ok_or_else(|| Failure::missing("user"))
}

/// `?limit=20&cursor=..`
#[derive(Deserialize)]
struct Paging {
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Paging {
    /// The newest first. The library refuses a cursor that came from another list.
    async fn of(
        self,
        orders: impl Into<dynamo_entity::Query<Order>>,
        table: &Table<Shop>,
    ) -> Reply<Page<Order>> {
        let limit = self.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(Failure::new(
                StatusCode::BAD_REQUEST,
                format!("`limit` must be from 1 to {MAX_PAGE}"),
            ));
        }
        let cursor: Option<Cursor> = self.cursor.as_deref().map(str::parse).transpose()?;
        Ok(Json(orders.into().descending().page(limit).after(cursor).send(table).await?))
    }
}

async fn orders_of_user(
    State(table): Db,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Page<Order>> {
    paging.of(User::collection(id).orders(), &table).await
}

async fn orders_in_status(
    State(table): Db,
    Path(status): Path<Status>,
    Query(paging): Query<Paging>,
) -> Reply<Page<Order>> {
    paging.of(Order::by_status(status), &table).await
}

async fn checkout(State(table): Db, Path(id): Path<String>, Json(cart): Json<Vec<Line>>) -> Created<Order> {
    if cart.is_empty() {
        return Err(Failure::new(StatusCode::BAD_REQUEST, "the cart is empty"));
    }
    let today = Offset::UTC.to_datetime(Timestamp::now()).date();
    match shop::checkout(&table, &id, today, &Ulid::generate().to_string(), &cart).await {
        // The transaction's only condition is that the user exists.
        Err(error) if error.kind() == ErrorKind::ConditionFailed => Err(Failure::missing("user")),
        order => Ok((StatusCode::CREATED, Json(order?))),
    }
}

async fn pay(State(table): Db, Path((id, date, oid)): Path<(String, Date, String)>) -> Reply<Order> {
    Ok(Json(shop::pay(&table, &Order::key(id, date, oid)).await?))
}

#[derive(Serialize)]
struct Details {
    order: Order,
    items: Vec<OrderItem>,
}

async fn order_details(State(table): Db, Path(oid): Path<String>) -> Reply<Details> {
    let (order, items) = Order::details(oid).items().with_parent().send(&table).await?;
    Ok(Json(Details { order: order.ok_or_else(|| Failure::missing("order"))?, items }))
}
