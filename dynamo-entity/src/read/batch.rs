//! Any number of items by key.

use std::fmt;

use futures_util::{Stream, StreamExt, TryStreamExt, stream, stream::BoxStream};

use super::pauses::Pauses;
use crate::{Holds, Key, Record, Result, Table, table::Core, transport::Transport};

/// A read of many items by key, from [`batch_get`] or [`batch_get_stream`].
///
/// It answers each key, in order, with `None` where there is no item. A key that could not be read
/// is an error, never a `None`.
#[must_use = "a batch does nothing until it is sent"]
pub struct BatchGet<'a, T> {
    keys: BoxStream<'a, Key<T>>,
    consistent: bool,
    concurrency: usize,
}

/// Reads the items of `keys`, 100 to a request. For several entities, [`widen`](Key::widen) their keys.
pub fn batch_get<'a, T: Record>(
    keys: impl IntoIterator<Item = Key<T>, IntoIter: Send + 'a>,
) -> BatchGet<'a, T> {
    batch_get_stream(stream::iter(keys))
}

/// [`batch_get`] for keys that arrive over time.
pub fn batch_get_stream<'a, T: Record>(keys: impl Stream<Item = Key<T>> + Send + 'a) -> BatchGet<'a, T> {
    BatchGet { keys: keys.boxed(), consistent: false, concurrency: 16 }
}

impl<'a, T: Record> BatchGet<'a, T> {
    /// Sees every write that has been acknowledged, at twice the read units.
    pub fn consistent(self) -> Self {
        Self { consistent: true, ..self }
    }

    /// How many requests may run at once; 16 unless set.
    pub fn concurrency(self, requests: usize) -> Self {
        Self { concurrency: requests.max(1), ..self }
    }

    /// Reads them all.
    pub fn send<H: Holds<T::Entity>>(
        self,
        table: &Table<H>,
    ) -> impl Future<Output = Result<Vec<Option<T>>>> + Send + use<'a, T, H> {
        self.chunks(table, Pauses::default()).try_concat()
    }

    /// Yields the answers, holding only those of the requests that are running.
    pub fn stream<H: Holds<T::Entity>>(
        self,
        table: &Table<H>,
    ) -> impl Stream<Item = Result<Option<T>>> + Send + Unpin + use<'a, T, H> {
        let pauses = Pauses::default();
        let chunks = self.chunks(table, pauses.clone()).inspect(move |_| pauses.note());
        chunks.map_ok(|chunk| stream::iter(chunk).map(Ok)).try_flatten()
    }

    fn chunks<H>(self, table: &Table<H>, pauses: Pauses) -> BoxStream<'a, Result<Vec<Option<T>>>> {
        let (core, consistent) = (table.core.clone(), self.consistent);
        let read = move |keys: Vec<Key<T>>| {
            let (core, pauses) = (core.clone(), pauses.clone());
            async move { pauses.outlast(|| read_chunk(&core, &keys, consistent)).await }
        };
        // Nothing follows an error: a missing chunk would shift every later answer.
        let until_error = |failed: &mut bool, chunk: Result<_>| {
            std::future::ready((!std::mem::replace(failed, chunk.is_err())).then_some(chunk))
        };
        self.keys
            .ready_chunks(Transport::MAX_BATCH_KEYS)
            .map(read)
            .buffered(self.concurrency)
            .scan(false, until_error)
            .boxed()
    }
}

async fn read_chunk<T: Record>(core: &Core, keys: &[Key<T>], consistent: bool) -> Result<Vec<Option<T>>> {
    let fetched = core
        .fetch(keys.iter().map(|key| key.attributes(core.layout)).collect::<Result<_>>()?, consistent, false)
        .await?;
    let now = Some(core.epoch_seconds());
    let mut answers = Vec::with_capacity(keys.len());
    for (key, found) in keys.iter().zip(&fetched.items) {
        answers.push(match found {
            Some((reply, item)) => {
                core.decode_found(core.layout.entity(key.entity), reply.tape.at(*item), now)?
            }
            None => None,
        });
    }
    Ok(answers)
}

impl<T> fmt::Debug for BatchGet<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BatchGet(..)")
    }
}
