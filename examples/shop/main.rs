//! `cargo run --example shop [TABLE]`: fills a table, shows its keys, and runs every access pattern.
//!
//! On a table of your own it only creates items, and changes or deletes none but those of the same run.

use std::{
    io::{Write, stdout},
    process::ExitCode,
};

use dynamo_entity::{Cursor, Transaction, prelude::*};
use dynamo_entity_examples::{
    demo::{self, Outcome, Report, dollars},
    shop::{self, Address, Line, Order, OrderItem, Shop, Status, User, UserCollection},
};
use jiff::civil::date;
use ulid::Ulid;

fn main() -> ExitCode {
    demo::run(async { tour(&demo::chosen_table().await?, &mut stdout()).await })
}

pub async fn tour(table: &Table<Shop>, out: &mut dyn Write) -> Outcome {
    shop::fill(table).await.map_err(|error| format!("the sample data cannot be stored: {error}"))?;
    let (table, report) = &mut Report::begin(table, out).await?;

    report.heading("Reading the table");
    read_the_table(table, report).await?;
    report.heading("Reading the indexes");
    read_the_indexes(table, report).await?;
    report.heading("Writing");
    write(table, report).await
}

async fn read_the_table(table: &Table<Shop>, report: &mut Report<'_>) -> Outcome {
    let user = User::key("42").get().send(table).await?;
    report.step("A profile", user.iter().map(user_line));

    let last = User::collection("42").orders().latest(10).send(table).await?;
    report.step("That user's latest ten orders", last.iter().map(order_line));

    let (user, last) = User::collection("42").orders().latest(3).with_parent().send(table).await?;
    let lines = user.iter().map(user_line).chain(last.iter().map(order_line));
    report.step("The profile with the latest three", lines);

    let everything = User::collection("57").send(table).await?;
    let lines = everything.iter().map(|item| match item {
        UserCollection::User(user) => user_line(user),
        UserCollection::Order(order) => order_line(order),
    });
    report.step("Another user's whole collection", lines);

    let days = date(2026, 4, 1)..=date(2026, 4, 30);
    let april = User::collection("42").orders().date_in(days).send(table).await?;
    report.step("The first user's orders in April", april.iter().map(order_line));

    let items = OrderItem::query("o110").send(table).await?;
    report.step("An order's items", items.iter().map(item_line));
    Ok(())
}

async fn read_the_indexes(table: &Table<Shop>, report: &mut Report<'_>) -> Outcome {
    let login = User::by_email("Fern@Example.com").first().send(table).await?;
    report.step("Login by e-mail address", login.iter().map(user_line));

    let (order, items) = Order::details("o110").items().with_parent().send(table).await?;
    let lines = order.iter().map(order_line).chain(items.iter().map(item_line));
    report.step("An order with its items, from its id alone", lines);

    let urgent = Order::escalated("42").latest(10).send(table).await?;
    report.step("Escalated orders, on a sparse index", urgent.iter().map(order_line));

    let busy = Order::by_status(Status::Active).latest(100).send(table).await?;
    report.step("Everyone's active orders, merged from ten shards", busy.iter().map(order_line));

    let mut text_from_a_url = None::<String>;
    for number in 1..=2 {
        let cursor: Option<Cursor> = text_from_a_url.as_deref().map(str::parse).transpose()?;
        let large = Order::by_status(Status::Paid).filter(Order::CENTS.gt(2000));
        let page = large.descending().page(4).after(cursor).send(table).await?;
        text_from_a_url = page.cursor.map(|cursor| cursor.to_string());
        let next = text_from_a_url.iter().map(|cursor| format!("next: ?cursor={cursor}"));
        let title = format!("Paid orders over $20, page {number}");
        report.step(&title, page.items.iter().map(order_line).chain(next));
        if text_from_a_url.is_none() {
            break;
        }
    }
    Ok(())
}

async fn write(table: &Table<Shop>, report: &mut Report<'_>) -> Outcome {
    // Ids of this run's own, so that it meets nothing that is already stored.
    let id = format!("{:08x}", Ulid::generate().random() as u32);
    let (oid, email) = (format!("o{id}"), format!("{id}@example.com"));

    let user = shop::sign_up(table, &id, &format!("Guest {id}"), &email).await?;
    report.step("Signing up claims a name and an e-mail address", [user_line(&user)]);

    let twin =
        shop::sign_up(table, &format!("{id}-twin"), &format!("Twin {id}"), &email.to_uppercase()).await;
    report.refusal("Nobody else can have that address", twin)?;

    let work = Address { street: "9 Dock Road".into(), city: "Riverton".into() };
    let user = shop::set_address(table, &id, "work", Some(work)).await?;
    report.step("Setting one entry of the map of addresses", [user_line(&user)]);

    let cart = [("beans", 2, 1250), ("mug", 1, 900)];
    let cart = cart.map(|(sku, qty, unit_cents)| Line { sku: sku.into(), qty, unit_cents });
    let order = shop::checkout(table, &id, date(2026, 6, 1), &oid, &cart).await?;
    report.step("Checkout: an order and its items in one transaction", [order_line(&order)]);

    let key = order.primary_key();
    report.refusal("An order cannot ship before it is paid", shop::ship(table, &key).await)?;

    let paid = shop::pay(table, &key).await?;
    report.step("A status change, which also moves the order in its index", [order_line(&paid)]);

    let items = cart.iter().map(|line| OrderItem::key(&oid, &line.sku).delete());
    Transaction::new().and(user.delete()).and(key.delete()).and_all(items).send(table).await?;
    report.step("Deleting the guest and the order", ["the name and the e-mail address are free again"]);
    Ok(())
}

fn user_line(User { id, email, name, addresses }: &User) -> String {
    let addresses = addresses.iter().map(|(label, at)| format!("  {label}: {}, {}", at.street, at.city));
    format!("user {id}  {name} <{email}>{}", addresses.collect::<String>())
}

fn order_line(Order { id, date, oid, status, cents, escalated_at }: &Order) -> String {
    let (status, total) = (format!("{status:?}"), dollars(*cents));
    let escalated = escalated_at.map(|at| format!("  escalated {at}")).unwrap_or_default();
    format!("order {oid}  {date}  user {id}  {status:7} {total:>8}{escalated}")
}

fn item_line(OrderItem { sku, qty, unit_cents, .. }: &OrderItem) -> String {
    format!("item  {qty} x {sku} at {}", dollars(*unit_cents))
}
