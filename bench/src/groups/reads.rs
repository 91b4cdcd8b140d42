//! Client CPU of reads, against a server that replays replies.

use dynamo_entity::Holds;

use crate::{
    Result,
    contenders::{COLUMNS, Db, SEGMENTS, Shape, Totals, modyne, ours, sdk},
    measure::{Contenders, check_all, cpu_row},
    model::{Article, Like, Measurement, Order, Sample, Shop, User, UserCollection},
    replies::{self, TypeAt},
    report::{Report, Target},
    servers::{self, Server},
};

/// How many orders DynamoDB would put in a page of 1 MB.
pub const PAGE: u32 = 2000;

const OF_A_PAGE: Target = Target::AtLeast(8.0);
const OF_100: Target = Target::AtLeast(3.5);

struct Reads<'a> {
    report: &'a mut Report,
    connect: fn(&str) -> Db,
}

pub async fn run(report: &mut Report) -> Result {
    report.group("Client CPU of reads", COLUMNS);
    let mut reads = Reads { report, connect: Db::at };
    reads.query::<Order>("query, 1 MB page, 500 B items", PAGE, TypeAt::Anywhere, OF_A_PAGE).await?;
    reads.query::<Order>("query, 1 MB page, Type first", PAGE, TypeAt::First, OF_A_PAGE).await?;
    reads.query::<Order>("query, 1 MB page, Type last", PAGE, TypeAt::Last, OF_A_PAGE).await?;
    reads.query::<Order>("query, 1 MB page, Type absent", PAGE, TypeAt::Absent, OF_A_PAGE).await?;
    reads.query::<Like>("query, 1 MB page, small items", 13_000, TypeAt::Anywhere, OF_A_PAGE).await?;
    reads.query::<Article>("query, 1 MB page, 20 KB items", 50, TypeAt::Anywhere, OF_A_PAGE).await?;
    let faster = Target::AtLeast(1.0);
    reads.query::<Measurement>("query, 1 MB page, key-only fields", 13_000, TypeAt::Anywhere, faster).await?;
    reads.query::<Order>("query, 100 items of 500 B", 100, TypeAt::Anywhere, OF_100).await?;
    reads.query::<Like>("query, 100 small items", 100, TypeAt::Anywhere, OF_100).await?;
    reads.collection("mixed collection of 100", OF_100).await?;
    reads.batch_get("batch get of 100", OF_100).await?;
    reads.latest("`latest(10)`", Target::AtLeast(1.6)).await?;
    reads.get("get", Target::LEVEL).await?;
    reads.scan("parallel scan of 200,000 items", Target::AtLeast(4.0)).await?;

    reads.report.group("Client CPU with an interceptor", COLUMNS);
    reads.connect = Db::intercepted;
    reads.query::<Order>("query, 1 MB page, 500 B items", PAGE, TypeAt::Anywhere, Target::None).await?;
    reads.query::<Order>("query, 100 items of 500 B", 100, TypeAt::Anywhere, Target::None).await?;
    reads.latest("`latest(10)`", Target::None).await?;
    reads.get("get", Target::None).await
}

pub fn wire<T: Shape>(entities: &[T], type_at: TypeAt) -> Result<Vec<String>>
where
    Shop: Holds<T>,
{
    replies::wire(replies::items(entities)?, type_at)
}

impl Reads<'_> {
    /// `prepare` gives the server, and what every contender must read from it.
    async fn row<T: PartialEq>(
        &mut self,
        name: &str,
        target: Target,
        prepare: impl FnOnce() -> Result<(Server, T)>,
        contenders: Contenders<'_, T>,
    ) -> Result {
        if !self.report.wants(name) {
            return Ok(());
        }
        let (server, expected) = prepare()?;
        let db = (self.connect)(&server.endpoint);
        check_all(name, &db, contenders, &expected).await?;
        drop(expected);
        cpu_row(self.report, name, target, &db, contenders).await
    }

    async fn query<T: Shape>(&mut self, name: &str, count: u32, type_at: TypeAt, target: Target) -> Result
    where
        Shop: Holds<T>,
    {
        let prepare = || {
            let entities = T::samples(count);
            Ok((servers::replaying(replies::page(&wire(&entities, type_at)?, None))?, entities))
        };
        self.row(name, target, prepare, &[&ours::query::<T>, &sdk::query::<T>, &modyne::query::<T>]).await
    }

    async fn collection(&mut self, name: &str, target: Target) -> Result {
        let prepare = || {
            let (likes, orders, user) = (Like::samples(33), Order::samples(66), User::samples(1));
            let items = [replies::items(&likes)?, replies::items(&orders)?, replies::items(&user)?].concat();
            let members = (likes.into_iter().map(UserCollection::Like))
                .chain(orders.into_iter().map(UserCollection::Order))
                .chain(user.into_iter().map(UserCollection::User));
            let reply = replies::page(&replies::wire(items, TypeAt::Anywhere)?, None);
            Ok((servers::replaying(reply)?, members.collect()))
        };
        self.row(name, target, prepare, &[&ours::collection, &sdk::collection, &modyne::collection]).await
    }

    async fn batch_get(&mut self, name: &str, target: Target) -> Result {
        let orders = Order::samples(100);
        let prepare = || {
            let server = servers::replaying(replies::batch(&wire(&orders, TypeAt::Anywhere)?))?;
            Ok((server, orders.iter().cloned().map(Some).collect()))
        };
        let contenders: Contenders<'_, _> = &[
            &async |db: &Db| ours::batch_get(db, &orders).await,
            &async |db: &Db| sdk::batch_get(db, &orders, 1).await,
            &async |db: &Db| modyne::batch_get(db, &orders).await,
        ];
        self.row(name, target, prepare, contenders).await
    }

    async fn latest(&mut self, name: &str, target: Target) -> Result {
        let prepare = || {
            let orders: Vec<Order> = (90..100).rev().map(Order::sample).collect();
            // A reply that reaches its limit has a last key.
            Ok((servers::replaying(replies::page(&wire(&orders, TypeAt::Anywhere)?, Some(1)))?, orders))
        };
        let contenders: Contenders<'_, _> = &[
            &async |db: &Db| ours::latest(db, 10).await,
            &async |db: &Db| sdk::latest(db, 10).await,
            &async |db: &Db| modyne::latest(db, 10).await,
        ];
        self.row(name, target, prepare, contenders).await
    }

    async fn get(&mut self, name: &str, target: Target) -> Result {
        let orders = Order::samples(1);
        let prepare = || {
            let reply = format!(r#"{{"Item":{}}}"#, wire(&orders, TypeAt::Anywhere)?[0]);
            Ok((servers::replaying(reply)?, orders.first().cloned()))
        };
        let contenders: Contenders<'_, _> = &[
            &async |db: &Db| ours::get(db, &orders[0]).await,
            &async |db: &Db| sdk::get(db, &orders[0]).await,
            &async |db: &Db| modyne::get(db, &orders[0]).await,
        ];
        self.row(name, target, prepare, contenders).await
    }

    async fn scan(&mut self, name: &str, target: Target) -> Result {
        let prepare = || {
            let (orders, count) = (Order::samples(PAGE), 200_000);
            let server =
                servers::paging(&wire(&orders, TypeAt::Anywhere)?, count / (PAGE * SEGMENTS) as usize)?;
            Ok((server, orders.iter().cycle().take(count).fold(Totals::default(), Totals::with)))
        };
        self.row(name, target, prepare, &[&ours::scan, &sdk::scan, &modyne::scan]).await
    }
}
