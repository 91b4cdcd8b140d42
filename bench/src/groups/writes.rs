//! Client CPU of writes, against a server that replays replies.

use dynamo_entity::{EntityExt, Item};

use super::reads::wire;
use crate::{
    Result,
    contenders::{COLUMNS, Db, TABLE, modyne, ours, sdk},
    measure::{Contenders, check, cpu_row},
    model::{Order, Sample, User},
    replies::TypeAt,
    report::{Report, Target},
    servers,
};

pub async fn run(report: &mut Report) -> Result {
    report.group("Client CPU of writes", COLUMNS);
    let (stored, new) = (Order::samples(1), Order::sample(1));
    let puts: Contenders<'_, _> = &[
        &async |db: &Db| ours::put(db, &new).await,
        &async |db: &Db| sdk::put(db, &new).await,
        &async |db: &Db| modyne::put(db, &new).await,
    ];
    row(report, "put", "{}", puts).await?;

    let updates: Contenders<'_, _> = &[
        &async |db: &Db| ours::update(db, &stored[0]).await,
        &async |db: &Db| sdk::update(db, &stored[0]).await,
        &async |db: &Db| modyne::update(db, &stored[0]).await,
    ];
    let reply = format!(r#"{{"Attributes":{}}}"#, wire(&stored, TypeAt::Anywhere)?[0]);
    row(report, "update", &reply, updates).await?;

    let transactions: Contenders<'_, _> = &[
        &async |db: &Db| ours::transaction(db, &new).await,
        &async |db: &Db| sdk::transaction(db, &new).await,
        &async |db: &Db| modyne::transaction(db, &new).await,
    ];
    row(report, "transaction of a create and an update", "{}", transactions).await
}

async fn row<T: PartialEq>(report: &mut Report, name: &str, reply: &str, all: Contenders<'_, T>) -> Result {
    if !report.wants(name) {
        return Ok(());
    }
    check_stored(name, all).await?;
    let server = servers::replaying(reply.to_owned())?;
    cpu_row(report, name, Target::LEVEL, &Db::at(&server.endpoint), all).await
}

/// Runs each contender on an engine of its own that holds a user and an order. Fails unless they
/// all change the table, leave it the same, attribute for attribute, and give the same result.
pub async fn check_stored<T: PartialEq>(name: &str, all: Contenders<'_, T>) -> Result {
    let mut outcomes = Vec::new();
    for (position, contender) in all.iter().enumerate() {
        let (_engine, db) = servers::engine().await?;
        User::sample(0).put().send(&db.table).await?;
        Order::sample(0).put().send(&db.table).await?;
        let before = contents(&db).await?;
        let (result, after) = (contender.run(&db).await?, contents(&db).await?);
        check(name, position, &(after == before), &false)?;
        outcomes.push((result, after));
        check(name, position, &outcomes[position], &outcomes[0])?;
    }
    Ok(())
}

async fn contents(db: &Db) -> Result<Vec<Item>> {
    Ok(db.client.scan().table_name(TABLE).into_paginator().items().send().try_collect().await?)
}
