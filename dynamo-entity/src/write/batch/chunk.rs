//! Cuts a stream of writes into requests, and sees each through.

use std::pin::pin;

use aws_sdk_dynamodb::types::WriteRequest as BatchRequest;
use futures_util::{
    FutureExt, StreamExt,
    future::{Either, select},
    stream::{BoxStream, FuturesUnordered},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BatchReport, WriteOutcome};
use crate::{
    Error, ErrorKind, Result,
    item::wire_size,
    plan::{
        WriteAction,
        write::{Operation, Planner},
    },
    table::Core,
    transport::{Backoff, Transport},
};

const MAX_WRITES: usize = 25;

/// Below DynamoDB's 16 MB on the wire, by room for the envelope.
const MAX_BYTES: usize = 15 << 20;

/// One write, ready to send.
struct Prepared {
    identity: Vec<u8>,
    request: BatchRequest,
    bytes: usize,
    position: usize,
}

/// The writes of one request, each to a key of its own.
#[derive(Default)]
struct Chunk {
    requests: Vec<BatchRequest>,
    /// By key: its place in `requests`, and the positions of every write to it.
    keys: FxHashMap<Vec<u8>, (usize, Vec<usize>)>,
    bytes: usize,
}

impl Chunk {
    fn has_room(&self, write: &Prepared) -> bool {
        self.requests.len() < MAX_WRITES && self.bytes + write.bytes <= MAX_BYTES
    }

    fn add(&mut self, write: Prepared) {
        let (place, positions) = self.keys.entry(write.identity).or_insert((self.requests.len(), Vec::new()));
        positions.push(write.position);
        self.bytes += write.bytes;
        match self.requests.get_mut(*place) {
            Some(earlier) => *earlier = write.request,
            None => self.requests.push(write.request),
        }
    }
}

struct Finished {
    keys: FxHashMap<Vec<u8>, (usize, Vec<usize>)>,
    /// The keys that were left, what became of them, and why.
    failure: Option<(Vec<Vec<u8>>, WriteOutcome, Error)>,
}

#[derive(Default)]
struct Progress {
    /// The keys in running requests, which must end before another write to one of them starts.
    busy: FxHashSet<Vec<u8>>,
    report: BatchReport,
    error: Option<Error>,
    /// A request has failed, so that no more are started.
    is_halted: bool,
}

impl Progress {
    fn start(&mut self, chunk: &mut Chunk) -> Chunk {
        self.busy.extend(chunk.keys.keys().cloned());
        std::mem::take(chunk)
    }

    fn finish(&mut self, Finished { keys, failure }: Finished) {
        for key in keys.keys() {
            self.busy.remove(key);
        }
        if let Some((left, outcome, error)) = failure {
            let positions = left.iter().filter_map(|key| keys.get(key)).flat_map(|(_, positions)| positions);
            self.report.unfinished.extend(positions.map(|position| (*position, outcome)));
            self.error.get_or_insert(error);
            self.is_halted = true;
        }
    }
}

impl Core {
    pub(in crate::write) async fn write_batch(
        &self,
        mut source: BoxStream<'_, Result<Operation>>,
        concurrency: usize,
    ) -> Result<usize> {
        let (mut progress, mut running, mut chunk) =
            (Progress::default(), FuturesUnordered::new(), Chunk::default());
        let (mut held, mut is_drained) = (None::<Prepared>, false);
        while !progress.is_halted {
            if let Some(write) =
                held.take_if(|write| chunk.has_room(write) && !progress.busy.contains(&write.identity))
            {
                chunk.add(write);
            }
            let is_due = is_drained
                || chunk.requests.len() == MAX_WRITES
                || held.as_ref().is_some_and(|write| !chunk.has_room(write));
            if is_due && !chunk.requests.is_empty() && running.len() < concurrency {
                running.push(self.write_chunk(progress.start(&mut chunk)));
                continue;
            }
            let event = if is_due || held.is_some() {
                Either::Left(running.next().await)
            } else if running.is_empty() && chunk.requests.is_empty() {
                Either::Right(source.next().await)
            } else if running.is_empty() {
                // A source that makes us wait may itself be waiting for these writes.
                let Some(operation) = source.next().now_or_never() else {
                    running.push(self.write_chunk(progress.start(&mut chunk)));
                    continue;
                };
                Either::Right(operation)
            } else {
                // The source first: it is usually ready, and polling the requests for every write would cost more.
                match select(pin!(source.next()), running.next()).await {
                    Either::Left((operation, _)) => Either::Right(operation),
                    Either::Right((finished, _)) => Either::Left(finished),
                }
            };
            match event {
                Either::Left(Some(finished)) => progress.finish(finished),
                Either::Left(None) => break,
                Either::Right(None) => is_drained = true,
                Either::Right(Some(operation)) => {
                    let position = progress.report.taken;
                    progress.report.taken += 1;
                    match operation.and_then(|operation| self.prepare(operation, position)) {
                        Ok(write) => held = Some(write),
                        Err(error) => {
                            progress.report.unfinished.insert(position, WriteOutcome::NotDone);
                            (progress.error, is_drained) =
                                (Some(error.within(format_args!("write {position}"))), true);
                        }
                    }
                }
            }
        }
        while let Some(finished) = running.next().await {
            progress.finish(finished);
        }
        let Progress { mut report, error: Some(error), .. } = progress else {
            return Ok(progress.report.taken);
        };
        let unsent = chunk
            .keys
            .into_values()
            .flat_map(|(_, positions)| positions)
            .chain(held.map(|write| write.position));
        report.unfinished.extend(unsent.map(|position| (position, WriteOutcome::NotDone)));
        let done = report.taken - report.unfinished.len();
        Err(error
            .within(format_args!("the batch stopped with {done} of {} writes done", report.taken))
            .with_attachment(report))
    }

    fn prepare(&self, operation: Operation, position: usize) -> Result<Prepared> {
        let request = Planner::new(self.layout, operation.entity, self.now()).plain(operation)?;
        let bytes = wire_size(if let WriteAction::Put(item) = &request.action { item } else { &request.key });
        Ok(Prepared {
            identity: self.layout.identity(&request.key),
            bytes,
            position,
            request: Transport::batch_action(request)?,
        })
    }

    fn identities(&self, requests: &[BatchRequest]) -> Vec<Vec<u8>> {
        let items = requests.iter().filter_map(|request| {
            request.put_request().map(|put| &put.item).or(request.delete_request().map(|delete| &delete.key))
        });
        items.map(|item| self.layout.identity(item)).collect()
    }

    async fn write_chunk(&self, Chunk { mut requests, keys, .. }: Chunk) -> Finished {
        let (mut backoff, mut in_doubt) = (Backoff::THROTTLED, false);
        let error = loop {
            let error = match self.transport.batch_write(requests.clone()).await {
                Ok((left, _)) if left.is_empty() => return Finished { keys, failure: None },
                Ok((left, doubt)) => {
                    if left.len() < requests.len() {
                        backoff.reset();
                    }
                    (requests, in_doubt) = (left, in_doubt || doubt);
                    let table = &self.transport.table;
                    Error::new(
                        ErrorKind::Throttled,
                        format_args!("BatchWriteItem on table `{table}` kept leaving writes unprocessed"),
                    )
                }
                Err(error) => error,
            };
            in_doubt |= error.kind() == ErrorKind::OutcomeUnknown;
            if !matches!(
                error.kind(),
                ErrorKind::Throttled | ErrorKind::Contention | ErrorKind::OutcomeUnknown
            ) || !backoff.wait().await
            {
                break error;
            }
        };
        let (outcome, kind) = if in_doubt {
            (WriteOutcome::Unknown, ErrorKind::OutcomeUnknown)
        } else {
            (WriteOutcome::NotDone, error.kind())
        };
        Finished { keys, failure: Some((self.identities(&requests), outcome, error.with_kind(kind))) }
    }
}
