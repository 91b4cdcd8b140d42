//! Any number of unconditional puts and deletes.

mod chunk;
mod report;

use std::{fmt, marker::PhantomData};

use futures_util::{Stream, StreamExt, stream, stream::BoxStream};
pub use report::{BatchReport, WriteOutcome};

use super::{Delete, Put, Unconditional, Write};
use crate::{Holds, Result, Schema, Table, Unguarded, plan::write::Operation};

pub(super) const DEFAULT_CONCURRENCY: usize = 16;

/// A write that a batch can take.
#[diagnostic::on_unimplemented(
    message = "a batch cannot take `{Self}`",
    note = "a batch has no conditions: it takes `put()` and `delete()` with no `only_if`; send anything else by itself or in a `Transaction`"
)]
pub trait Batchable<S> {
    /// The write without its entity's type, for a list that mixes entities, or puts and deletes.
    fn into_batched(self) -> Write<S, Unconditional>;
}

impl<E: Unguarded, S: Holds<E>> Batchable<S> for Put<E> {
    fn into_batched(self) -> Write<S, Unconditional> {
        Write { operation: self.operation, marker: PhantomData }
    }
}

impl<E: Unguarded, S: Holds<E>> Batchable<S> for Delete<E> {
    fn into_batched(self) -> Write<S, Unconditional> {
        Write { operation: self.operation, marker: PhantomData }
    }
}

impl<S> Batchable<S> for Write<S, Unconditional> {
    fn into_batched(self) -> Self {
        self
    }
}

/// Puts and deletes on a table of `S`, from [`batch_write`] or [`batch_write_stream`]. It is not atomic.
///
/// Writes are taken from their source only as they can be sent. Of several to one key, the last wins.
#[must_use = "a batch does nothing until it is sent"]
pub struct BatchWrite<'a, S> {
    operations: BoxStream<'a, Result<Operation>>,
    concurrency: usize,
    schema: PhantomData<fn() -> S>,
}

/// Sends `writes` 25 to a request, several requests at once.
pub fn batch_write<'a, S: Schema>(
    writes: impl IntoIterator<Item: Batchable<S>, IntoIter: Send + 'a>,
) -> BatchWrite<'a, S> {
    batch_write_stream(stream::iter(writes))
}

/// [`batch_write`] for writes that arrive over time.
pub fn batch_write_stream<'a, S: Schema>(
    writes: impl Stream<Item: Batchable<S>> + Send + 'a,
) -> BatchWrite<'a, S> {
    let operations = writes.map(|write| write.into_batched().operation).boxed();
    BatchWrite { operations, concurrency: DEFAULT_CONCURRENCY, schema: PhantomData }
}

impl<'a, S: Schema> BatchWrite<'a, S> {
    /// Goes on with `writes`, which may be of another entity.
    pub fn and_all(self, writes: impl IntoIterator<Item: Batchable<S>, IntoIter: Send + 'a>) -> Self {
        Self { operations: self.operations.chain(batch_write::<S>(writes).operations).boxed(), ..self }
    }

    /// How many requests may run at once; 16 unless set.
    pub fn concurrency(self, requests: usize) -> Self {
        Self { concurrency: requests.max(1), ..self }
    }

    /// Sends them all, backing off while DynamoDB leaves some unprocessed, and gives their number.
    ///
    /// # Errors
    ///
    /// It stops at the first failure, lets the running requests end, and says in
    /// [`Error::batch`](crate::Error::batch) what became of each write.
    pub fn send(self, table: &Table<S>) -> impl Future<Output = Result<usize>> + Send {
        Box::pin(table.core.write_batch(self.operations, self.concurrency))
    }
}

impl<S> fmt::Debug for BatchWrite<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BatchWrite(..)")
    }
}
