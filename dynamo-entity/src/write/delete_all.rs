//! Deleting every item of a query.

use futures_util::{StreamExt, TryStreamExt, stream};

use super::batch::DEFAULT_CONCURRENCY;
use crate::{
    Holds, Query, Record, Result, Table,
    expr::Test,
    plan::{
        read::{Needs, Settings},
        write::{Address, Kind, Operation},
    },
    read::{
        Runner,
        stage::{Deleting, Stage},
    },
    table::Core,
};

impl<T, S: Stage> Query<T, S> {
    /// Deletes the items that the query gives, markers included. It is not atomic, and it deletes an
    /// item that changes after it was read.
    pub fn delete_all(self) -> Query<T, S, Deleting> {
        // Telling which have expired can take a read of each item, and deleting those does no harm.
        self.with(|settings| settings.include_expired |= settings.limit.is_none())
    }
}

impl<T: Record, S: Stage> Query<T, S, Deleting> {
    /// Reads the keys and deletes their items as it goes, and gives their number. After an error, send it again.
    pub fn send<H: Holds<T::Entity>>(self, table: &Table<H>) -> impl Future<Output = Result<usize>> + Send {
        Box::pin(delete_all(&table.core, self.into_settings()))
    }

    /// The requests that it would begin with, one to a line, keys and values included.
    pub fn explain<H: Holds<T::Entity>>(&self, table: &Table<H>) -> Result<String> {
        let reads = Runner::new(&table.core, self.settings(), Needs::NOTHING)?.explain()?;
        Ok([reads, vec!["then a delete of each item found".to_owned()]].concat().join("\n"))
    }
}

async fn delete_all(core: &Core, settings: Box<Settings>) -> Result<usize> {
    let mut runner = Runner::new(core, &settings, Needs::NOTHING)?;
    let mut deleted = 0;
    loop {
        let progress = runner.advance(core, true).await?;
        let mut deletes = Vec::new();
        while runner.give(&mut |row| {
            let address = Address::Stored(core.layout.key_in(row.item));
            deletes.push(Operation {
                entity: row.entity.desc,
                address,
                kind: Kind::Delete,
                condition: Test::TRUE,
                version: None,
            });
            Ok(())
        })? {}
        if deletes.is_empty() {
            return progress.complete().map(|()| deleted);
        }
        deleted += deletes.len();
        let (plain, guarded): (Vec<_>, Vec<_>) = deletes.into_iter().partition(Operation::is_plain);
        core.write_batch(stream::iter(plain).map(Ok).boxed(), DEFAULT_CONCURRENCY).await?;
        let guarded = stream::iter(guarded)
            .map(|delete| core.write_one(Ok(delete)))
            .buffer_unordered(DEFAULT_CONCURRENCY)
            .boxed();
        guarded.map_ok(drop).try_collect::<()>().await?;
    }
}
