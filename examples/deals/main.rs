//! `cargo run --example deals`: feeds over day buckets, likes, watchers, pages and an inbox.

use std::{
    io::{Write, stdout},
    process::ExitCode,
};

use dynamo_entity::Table;
use dynamo_entity_examples::{
    deals::{self, Brand, Deal, Deals, Feed, Folder, Message, Showcase, Topic},
    demo::{self, Outcome, Report},
};
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use ulid::Ulid;

/// Hours ago, brand, category, title and cents.
const DEALS: [(i64, &str, &str, &str, i64); 5] = [
    (75, "Acme", "Tools", "Anvil, barely dropped", 8900),
    (50, "Globex", "Kitchen", "Kettle", 2450),
    (26, "Acme", "Kitchen", "Cast-iron pan", 1999),
    (5, "Globex", "Tools", "Cordless drill", 5400),
    (1, "Acme", "Tools", "Set of chisels", 3125),
];

fn main() -> ExitCode {
    demo::run(async { tour(&demo::embedded_table().await?, &mut stdout()).await })
}

pub async fn tour(table: &Table<Deals>, out: &mut dyn Write) -> Outcome {
    let now = "2026-04-19T12:00:00Z".parse()?;
    fill(table, now).await?;
    let (table, report) = &mut Report::begin(table, out).await?;

    report.heading("Feeds, a request for each day that they need");
    for (title, of) in [
        ("All deals", Feed::All),
        ("One brand's", Feed::Brand("acme")),
        ("One category's", Feed::Category("kitchen")),
    ] {
        report.step(title, deals::feed(table, of, now, None).await?.items.iter().map(deal_line));
    }

    report.heading("Single items");
    report.step("The front page", deals::featured(table, Showcase::FrontPage).await?.iter().map(deal_line));
    report.step("Every brand", deals::brands(table).await?);

    report.heading("Likes and watchers");
    deals::like(table, Topic::Brand, "Acme", "moss").await?;
    report.step("A like and its count, in one transaction", ["moss likes Acme"]);
    report.refusal("The same like again", deals::like(table, Topic::Brand, "ACME", "moss").await)?;
    let brand = Brand::key("acme").get().send(table).await?;
    report.step("The count", brand.map(|brand| format!("{} has {} likes", brand.name, brand.likes)));
    let watchers = deals::watchers(table, Topic::Brand, "Acme", None).await?;
    report.step("Who watches the brand", watchers.items.iter().map(|watch| &watch.user));

    report.heading("Messages and users");
    let inbox = deals::inbox(table, "fern", Folder::All, None).await?.items;
    report.step("A watcher's inbox", inbox.iter().map(message_line));
    let newest = inbox.first().ok_or("the inbox is empty")?;
    report.step("Reading one", [message_line(&deals::mark_read(table, "fern", newest.id).await?)]);
    let unread = deals::inbox(table, "fern", Folder::Unread, None).await?.items;
    report.step("What is left on the sparse index", unread.iter().map(message_line));
    let users = deals::all_users(table).send().await?;
    report.step("All users, by a scan of their own index", users.iter().map(|user| &user.name));
    Ok(())
}

async fn fill(table: &Table<Deals>, now: Timestamp) -> Outcome {
    for (brand, category, user) in [("Acme", "Tools", "fern"), ("Globex", "Kitchen", "moss")] {
        deals::add_brand(table, brand, &format!("https://example.com/{brand}.png")).await?;
        deals::add_category(table, category).await?;
        deals::join(table, user, now).await?;
        deals::watch(table, Topic::Brand, brand, user).await?;
        deals::like(table, Topic::Brand, brand, user).await?;
    }
    let mut posted = Vec::new();
    for (hours, brand, category, title, cents) in DEALS {
        let id = Ulid::generate();
        let deal = Deal {
            id,
            title: title.into(),
            link: format!("https://example.com/{id}"),
            price: Decimal::new(cents, 2),
            brand: brand.into(),
            category: category.into(),
            posted: now - SignedDuration::from_hours(hours),
        };
        deals::post(table, &deal).await?;
        posted.push(deal);
    }
    Ok(deals::feature(table, Showcase::FrontPage, posted.split_off(3)).await?)
}

fn deal_line(Deal { title, price, brand, category, posted, .. }: &Deal) -> String {
    format!("{posted}  {brand:6}  {category:7}  ${price:.2}  {title}")
}

fn message_line(message: &Message) -> String {
    format!("{:6}  {}", if message.read { "read" } else { "unread" }, message.subject)
}
