//! The query builder.

use std::{fmt, marker::PhantomData, ops::Deref};

use super::stage::{
    All, Consistent, Count, Erased, First, Paged, Parent, Settled, Specific, Stage, WithParent,
};
use crate::{
    Arg, Budget, Condition, Cursor, Projection, Record, Single,
    plan::read::{Direction, Settings, Spec},
};

/// A read of one partition, or of several merged or chained, that gives `T`s in sort-key order.
///
/// It comes from an entity's `query`, index or collection function. It also has methods named after
/// the sort key's fields, in order: `date_eq`, `date_in`, then `oid_starts_with`. Those narrow the
/// keys that are read; a [`filter`](Self::filter) drops items that were already paid for.
///
/// Write `Query<Order>` in a signature, and convert to it with `into()`.
#[must_use = "a query does nothing until it is sent"]
pub struct Query<T, S = Erased, M = All> {
    stage: S,
    marker: PhantomData<fn() -> (T, M)>,
}

impl<T, S: Stage, M> Query<T, S, M> {
    #[doc(hidden)]
    pub fn from_spec(spec: Spec) -> Self {
        Self { stage: S::wrap(spec), marker: PhantomData }
    }

    pub(crate) fn into_settings(self) -> Box<Settings> {
        self.stage.unwrap().0
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.stage.spec().0
    }

    pub(crate) fn with<U, N>(self, change: impl FnOnce(&mut Settings)) -> Query<U, S, N> {
        let mut settings = self.into_settings();
        change(&mut settings);
        Query::from_spec(Spec(settings))
    }

    /// Keeps the items for which `condition` holds. Several filters must all hold.
    pub fn filter(self, condition: Condition<T::Entity>) -> Self
    where
        T: Single,
    {
        Self::from_spec(self.stage.unwrap().filtered(condition.test))
    }

    /// Reads from the greatest sort key to the least.
    pub fn descending(self) -> Self {
        self.with(|settings| settings.direction = Direction::Descending)
    }

    /// Sees every write that has been acknowledged, at twice the read units.
    pub fn consistent(self) -> Self
    where
        S::Consistency: Consistent,
    {
        self.with(|settings| settings.consistent = true)
    }

    /// Bounds what the read may spend. A page that runs out comes back short, with a cursor; any
    /// other read fails with [`BudgetExhausted`](crate::ErrorKind::BudgetExhausted).
    pub fn budget(self, budget: Budget) -> Self {
        self.with(|settings| settings.budget = settings.budget.and(budget))
    }

    /// Also gives items that have expired and that DynamoDB has not yet deleted.
    pub fn include_expired(self) -> Self {
        self.with(|settings| settings.include_expired = true)
    }

    /// Gives only the fields of `P`. That saves bytes and decoding, and no read units.
    pub fn project<P: Projection<Entity = T::Entity>>(self) -> Query<P, Settled<S::Consistency, S::Parent>, M>
    where
        T: Single,
    {
        Query::from_spec(self.stage.unwrap())
    }

    /// Gives whole entities, fetched from the table in order where the index does not hold them.
    pub fn full(self) -> Query<T::Entity, Settled<S::Consistency, S::Parent>, M>
    where
        T: Projection,
    {
        Query::from_spec(self.stage.unwrap())
    }
}

impl<T, S: Stage> Query<T, S> {
    /// The `count` matching items with the greatest sort-key values, greatest first.
    pub fn latest(self, count: usize) -> Self {
        self.with(|settings| (settings.direction, settings.limit) = (Direction::Latest, Some(count)))
    }

    /// The `count` matching items with the least sort-key values, least first.
    pub fn earliest(self, count: usize) -> Self {
        self.with(|settings| (settings.direction, settings.limit) = (Direction::Earliest, Some(count)))
    }

    /// The first `count` matching items in the query's direction.
    pub fn limit(self, count: usize) -> Self {
        self.with(|settings| settings.limit = Some(count))
    }

    /// Only the first matching item in the query's direction.
    pub fn first(self) -> Query<T, S, First> {
        self.with(|settings| settings.limit = Some(settings.limit.unwrap_or(1).min(1)))
    }

    /// A page of `size` matching items, with a cursor to the next.
    pub fn page(self, size: usize) -> Query<T, S, Paged> {
        self.with(|settings| settings.limit = Some(size))
    }

    /// Only the number of matching items. It costs the read units of reading them.
    pub fn count(self) -> Query<T, S, Count> {
        self.with(|_| {})
    }

    /// Also gives the collection's parent: in the same request where its key allows, and otherwise
    /// in a concurrent one.
    pub fn with_parent(self) -> Query<T, S, WithParent>
    where
        S::Parent: Parent,
    {
        self.with(|_| {})
    }
}

impl<T, S: Stage> Query<T, S, Paged> {
    /// Starts after an earlier page's cursor; with `None`, at the beginning. Text from a URL needs `parse()` first.
    pub fn after(self, cursor: impl Arg<Option<Cursor>>) -> Self {
        self.with(|settings| settings.cursor = cursor.into_value())
    }
}

/// Gives the methods that the derive names after the sort key's fields and a collection's members.
impl<T, S> Deref for Query<T, S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.stage
    }
}

impl<T, S: Specific, M> From<Query<T, S, M>> for Query<T, Erased, M> {
    fn from(query: Query<T, S, M>) -> Self {
        Self::from_spec(query.stage.unwrap())
    }
}

impl<T, S: Stage, M> Clone for Query<T, S, M> {
    fn clone(&self) -> Self {
        Self::from_spec(self.stage.spec().clone())
    }
}

impl<T, S, M> fmt::Debug for Query<T, S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Query<{}>(..)", std::any::type_name::<T>())
    }
}

/// Reads queries that share a sort key all at once, as one query in that key's order.
///
/// It asks each for little more than its share of a limit. Ties go in the order of `queries`.
pub fn merge<T: Record, S: Stage>(queries: impl IntoIterator<Item = Query<T, S>>) -> Query<T> {
    Query::from_spec(Spec::combine(&mut queries.into_iter().map(|query| query.stage.unwrap()), false))
}

/// Reads queries one after another, as one query that stops as soon as its limit is met.
///
/// The direction applies within each query. Their order is as given, so list the newest day first
/// for [`latest`](Query::latest).
pub fn chain<T: Record, S: Stage>(queries: impl IntoIterator<Item = Query<T, S>>) -> Query<T> {
    Query::from_spec(Spec::combine(&mut queries.into_iter().map(|query| query.stage.unwrap()), true))
}
