//! Sending a query, for each kind of result.

use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;

use super::{
    Query, Runner,
    runner::Progress,
    stage::{All, Count, First, Paged, Parent, Stage, WithParent},
};
use crate::{Cursor, Holds, Record, Result, Table, item::Row, plan::read::Needs, table::Core};

/// One page of a query.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Page<T> {
    /// As many as were asked for, unless the query or its budget ended first.
    pub items: Vec<T>,
    /// Where the next page starts; `None` once there is nothing more. The last page can be empty.
    pub cursor: Option<Cursor>,
}

impl<T> IntoIterator for Page<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

fn collect<T: Record>(items: &mut Vec<T>) -> impl FnMut(&Row<'_>) -> Result<()> + Send {
    |row| T::decode(row).map(|item| items.push(item))
}

impl<T: Record, S: Stage, M> Query<T, S, M> {
    fn runner(&self, core: &Core) -> Result<Runner> {
        Runner::new(core, self.settings(), Needs::of(T::PROJECTION))
    }

    fn items(self, core: &Core) -> impl Future<Output = Result<Vec<T>>> + Send + use<'_, T, S, M> {
        let runner = self.runner(core);
        Box::pin(async move {
            let mut runner = runner?;
            let mut items = Vec::with_capacity(runner.in_hand(core).await?);
            runner.all(core, &mut collect(&mut items)).await?;
            Ok(items)
        })
    }
}

macro_rules! explain {
    ($($mode:ty),+) => {$(
        impl<T: Record, S: Stage> Query<T, S, $mode> {
            /// The requests that it would begin with, one to a line, keys and values included.
            pub fn explain<H: Holds<T::Entity>>(&self, table: &Table<H>) -> Result<String> {
                Ok(self.runner(&table.core)?.explain()?.join("\n"))
            }
        }
    )+};
}

explain!(All, First, Paged);

impl<T: Record, S: Stage> Query<T, S> {
    /// Reads every matching item, or as many as the limit says, across pages.
    pub fn send<H: Holds<T::Entity>>(self, table: &Table<H>) -> impl Future<Output = Result<Vec<T>>> + Send {
        self.items(&table.core)
    }

    /// Yields the matching items, reading each page only when it is reached. It ends after an error.
    pub fn stream<H: Holds<T::Entity>>(
        self,
        table: &Table<H>,
    ) -> impl Stream<Item = Result<T>> + Send + Unpin + use<T, S, H> {
        let start = (table.core.clone(), self.runner(&table.core));
        let items = stream::try_unfold(start, async |(core, runner)| {
            let (mut runner, mut item) = (runner?, None);
            match runner.advance(&core, true).await? {
                Progress::Ready => {
                    runner.give(&mut |row| T::decode(row).map(|decoded| item = Some(decoded)))?
                }
                ended => return ended.complete().map(|()| None),
            };
            core.transport.record(|usage| usage.items_returned += 1);
            Ok(item.map(|item| (item, (core, Ok(runner)))))
        });
        Box::pin(items.fuse())
    }
}

impl<T: Record, S: Stage> Query<T, S, First> {
    /// Reads until one item matches.
    pub fn send<H: Holds<T::Entity>>(
        self,
        table: &Table<H>,
    ) -> impl Future<Output = Result<Option<T>>> + Send {
        let items = self.items(&table.core);
        async { Ok(items.await?.pop()) }
    }
}

impl<T: Record, S: Stage> Query<T, S, Paged> {
    /// Reads until the page is full, the query ends or the budget runs out.
    pub fn send<H: Holds<T::Entity>>(self, table: &Table<H>) -> impl Future<Output = Result<Page<T>>> + Send {
        let (core, runner) = (&*table.core, self.runner(&table.core));
        Box::pin(async move {
            let mut items = Vec::new();
            let cursor = runner?.page(core, &mut collect(&mut items)).await?;
            Ok(Page { items, cursor })
        })
    }
}

impl<T: Record, S: Stage> Query<T, S, Count> {
    /// Counts the items that the query would give, from their keys and Types alone.
    pub fn send<H: Holds<T::Entity>>(self, table: &Table<H>) -> impl Future<Output = Result<usize>> + Send {
        let (core, runner) = (&*table.core, Runner::new(&table.core, self.settings(), Needs::NOTHING));
        Box::pin(async move {
            let mut count = 0;
            let mut tally = |_: &Row<'_>| {
                count += 1;
                Ok(())
            };
            runner?.all(core, &mut tally).await?;
            Ok(count)
        })
    }

    /// The requests that it would begin with, one to a line, keys and values included.
    pub fn explain<H: Holds<T::Entity>>(&self, table: &Table<H>) -> Result<String> {
        Ok(Runner::new(&table.core, self.settings(), Needs::NOTHING)?.explain()?.join("\n"))
    }
}

impl<T: Record, S: Stage<Parent: Parent>> Query<T, S, WithParent> {
    /// Reads the parent, if it exists, and the matching items.
    pub fn send<H: Holds<T::Entity> + Holds<S::Parent>>(
        self,
        table: &Table<H>,
    ) -> impl Future<Output = Result<(Option<S::Parent>, Vec<T>)>> + Send {
        let (core, runners) =
            (&*table.core, Runner::with_parent(&table.core, self.settings(), Needs::of(T::PROJECTION)));
        Box::pin(async move {
            let (mut parents, mut items) = (Vec::new(), Vec::new());
            Runner::family(core, runners?, &mut collect(&mut items), &mut collect(&mut parents)).await?;
            Ok((parents.into_iter().next(), items))
        })
    }

    /// The requests that it would begin with, one to a line, keys and values included.
    pub fn explain<H: Holds<T::Entity> + Holds<S::Parent>>(&self, table: &Table<H>) -> Result<String> {
        let (children, parent) = Runner::with_parent(&table.core, self.settings(), Needs::of(T::PROJECTION))?;
        let lines = [children].into_iter().chain(parent).map(Runner::explain).collect::<Result<Vec<_>>>()?;
        Ok(lines.concat().join("\n"))
    }
}
