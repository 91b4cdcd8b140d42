//! Several writes, all or none.

use std::{fmt, marker::PhantomData};

use super::{Write, Written};
use crate::{Result, Schema, Table, plan::write::Operation};

/// An operation that a [`Transaction`] on a table of `S` can take.
#[diagnostic::on_unimplemented(
    message = "a transaction on this table cannot take `{Self}`",
    note = "pass an operation on one of its entities, such as `order.put()`, `order.create()`, `key.update()`, `key.delete()` or `key.check(..)`"
)]
pub trait Transactable<S> {
    /// The operation without its entity's type.
    fn into_write(self) -> Write<S>;
}

#[diagnostic::do_not_recommend]
impl<S, W: Into<Write<S>>> Transactable<S> for W {
    fn into_write(self) -> Write<S> {
        self.into()
    }
}

/// Writes and checks on a table of `S` that are applied together or not at all.
///
/// It takes up to 100 actions, counting unique markers and both halves of a move, and one operation
/// on each item. When it fails, [`Error::operation`](crate::Error::operation) says which one was at fault.
#[must_use = "a transaction does nothing until it is sent"]
pub struct Transaction<S> {
    operations: Vec<Result<Operation>>,
    schema: PhantomData<fn() -> S>,
}

impl<S: Schema> Transaction<S> {
    /// One with no operations, which succeeds with no request.
    pub fn new() -> Self {
        Self { operations: Vec::new(), schema: PhantomData }
    }

    /// Adds a put, create, update, delete or check.
    pub fn and(self, write: impl Transactable<S>) -> Self {
        self.and_all([write])
    }

    /// Adds each of `writes`.
    pub fn and_all(mut self, writes: impl IntoIterator<Item = impl Transactable<S>>) -> Self {
        self.extend(writes);
        self
    }

    /// Sends it, retrying conflicts and throttling under one token, and answers for each operation in order.
    pub fn send(self, table: &Table<S>) -> impl Future<Output = Result<Vec<Written>>> + Send {
        let sending = Box::pin(table.core.write(self.operations, true));
        async { Ok(sending.await?.into_iter().map(|outcome| Written { version: outcome.version }).collect()) }
    }

    /// The requests that it would begin with, one to a line, keys and values included.
    pub fn explain(&self, table: &Table<S>) -> Result<String> {
        table.core.explain_write(self.operations.clone(), true)
    }
}

impl<S, W: Transactable<S>> Extend<W> for Transaction<S> {
    fn extend<I: IntoIterator<Item = W>>(&mut self, writes: I) {
        self.operations.extend(writes.into_iter().map(|write| write.into_write().operation));
    }
}

impl<S: Schema> Default for Transaction<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Clone for Transaction<S> {
    fn clone(&self) -> Self {
        Self { operations: self.operations.clone(), schema: PhantomData }
    }
}

impl<S> fmt::Debug for Transaction<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Transaction({} operations)", self.operations.len())
    }
}
