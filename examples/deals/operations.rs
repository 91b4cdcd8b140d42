use std::collections::BTreeSet;

use dynamo_entity::{Cursor, Page, Query, Result, Scan, Transaction, Write, batch_write, chain, prelude::*};
use jiff::{SignedDuration, Timestamp};
use ulid::Ulid;

use super::{
    Brand, Brands, Category, Deal, Deals, EditorsChoice, FrontPage, Like, Message, Topic, User, Watch,
};

pub const PAGE_SIZE: usize = 25;

/// How many day buckets a feed looks into.
pub const FEED_DAYS: i32 = 5;

#[derive(Debug, Clone, Copy)]
pub enum Feed<'a> {
    All,
    Brand(&'a str),
    Category(&'a str),
}

/// The newest deals up to the end of `day`, in UTC. An older bucket is read only while the page is short.
///
/// A cursor belongs to its feed and its day.
pub async fn feed(
    table: &Table<Deals>,
    of: Feed<'_>,
    day: Timestamp,
    at: Option<Cursor>,
) -> Result<Page<Deal>> {
    let days = (0..FEED_DAYS).map(|back| day - SignedDuration::from_hours(24) * back);
    let buckets = match of {
        Feed::All => chain(days.map(Deal::of_day)),
        Feed::Brand(brand) => chain(days.map(|day| Deal::of_brand(brand, day))),
        Feed::Category(category) => chain(days.map(|day| Deal::of_category(category, day))),
    };
    buckets.descending().page(PAGE_SIZE).after(at).send(table).await
}

/// Stores a deal, then writes once to everyone who watches its brand or its category, and gives their number.
pub async fn post(table: &Table<Deals>, deal: &Deal) -> Result<usize> {
    deal.create().send(table).await?;
    let watches =
        chain([Watch::query(Topic::Brand, &deal.brand), Watch::query(Topic::Category, &deal.category)]);
    let users: BTreeSet<String> = watches.send(table).await?.into_iter().map(|watch| watch.user).collect();
    let id = deal.id;
    let message =
        |user| Message { user, id, subject: deal.title.clone(), body: deal.link.clone(), read: false };
    batch_write(users.into_iter().map(|user| message(user).put())).send(table).await
}

/// Stores the brand and adds it to the list, which the first brand creates.
pub async fn add_brand(table: &Table<Deals>, name: &str, logo_url: &str) -> Result<()> {
    let brand = Brand { name: name.into(), logo_url: logo_url.into(), likes: 0 };
    let listed = Brands::default().upsert().insert(Brands::NAMES, [name]);
    Transaction::new().and(brand.create()).and(listed).send(table).await.map(drop)
}

pub async fn brands(table: &Table<Deals>) -> Result<BTreeSet<String>> {
    Ok(Brands::key().get().send(table).await?.unwrap_or_default().names)
}

pub async fn add_category(table: &Table<Deals>, name: &str) -> Result<()> {
    Category { name: name.into(), featured: Vec::new(), likes: 0 }.create().send(table).await.map(drop)
}

/// Fails with `AlreadyExists` for a second like, and `NotFound` for an unknown name. Neither is counted.
pub async fn like(table: &Table<Deals>, topic: Topic, name: &str, user: &str) -> Result<()> {
    let count: Write<Deals> = match topic {
        Topic::Brand => Brand::key(name).update().add(Brand::LIKES, 1).into(),
        Topic::Category => Category::key(name).update().add(Category::LIKES, 1).into(),
    };
    let like = Like { topic, name: name.into(), user: user.into() };
    Transaction::new().and(like.create()).and(count).send(table).await.map(drop)
}

pub async fn watch(table: &Table<Deals>, topic: Topic, name: &str, user: &str) -> Result<()> {
    Watch { topic, name: name.into(), user: user.into() }.put().send(table).await.map(drop)
}

pub async fn watchers(
    table: &Table<Deals>,
    topic: Topic,
    name: &str,
    at: Option<Cursor>,
) -> Result<Page<Watch>> {
    Watch::query(topic, name).page(PAGE_SIZE).after(at).send(table).await
}

/// Where editors can feature deals.
#[derive(Debug, Clone, Copy)]
pub enum Showcase<'a> {
    FrontPage,
    EditorsChoice,
    Category(&'a str),
}

pub async fn feature(table: &Table<Deals>, on: Showcase<'_>, featured: Vec<Deal>) -> Result<()> {
    match on {
        Showcase::FrontPage => FrontPage { featured }.put().send(table).await.map(drop),
        Showcase::EditorsChoice => EditorsChoice { featured }.put().send(table).await.map(drop),
        Showcase::Category(name) => {
            Category::key(name).update().set(Category::FEATURED, featured).send(table).await.map(drop)
        }
    }
}

pub async fn featured(table: &Table<Deals>, on: Showcase<'_>) -> Result<Vec<Deal>> {
    let featured = match on {
        Showcase::FrontPage => FrontPage::key().get().send(table).await?.map(|page| page.featured),
        Showcase::EditorsChoice => EditorsChoice::key().get().send(table).await?.map(|page| page.featured),
        Showcase::Category(name) => Category::key(name).get().send(table).await?.map(|page| page.featured),
    };
    Ok(featured.unwrap_or_default())
}

pub async fn join(table: &Table<Deals>, name: &str, joined: Timestamp) -> Result<()> {
    User { name: name.into(), joined }.create().send(table).await.map(drop)
}

/// The caller can `send` it, `stream` it, or `share` it between machines.
pub fn all_users(table: &Table<Deals>) -> Scan<Deals, User> {
    table.scan().index("UserIndex").only()
}

#[derive(Debug, Clone, Copy)]
pub enum Folder {
    All,
    Unread,
}

/// The newest first.
pub async fn inbox(
    table: &Table<Deals>,
    user: &str,
    folder: Folder,
    at: Option<Cursor>,
) -> Result<Page<Message>> {
    let messages: Query<Message> = match folder {
        Folder::All => Message::query(user).into(),
        Folder::Unread => Message::unread(user).into(),
    };
    messages.descending().page(PAGE_SIZE).after(at).send(table).await
}

/// The same request takes the message out of the sparse index.
pub async fn mark_read(table: &Table<Deals>, user: &str, id: Ulid) -> Result<Message> {
    Message::key(user, id).update().set(Message::READ, true).send(table).await
}
