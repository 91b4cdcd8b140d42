//! Runs writes: read what the plan lacks, send, and plan again after a rejection.

use futures_util::future::try_join_all;

use crate::{
    Entity, Error, ErrorKind, Item, Result,
    item::Tape,
    plan::{
        GetRequest, WriteAction,
        write::{Attempt, Current, Operation, Planner, Step},
    },
    table::Core,
    transport::{Backoff, Sent},
};

/// What one operation left behind.
#[derive(Default)]
pub(super) struct Outcome {
    /// The item that DynamoDB returned.
    pub returned: Option<Tape>,
    /// The item as it was worked out here.
    pub item: Option<Item>,
    pub version: Option<u64>,
}

impl Core {
    pub(super) async fn write_one(&self, operation: Result<Operation>) -> Result<Outcome> {
        let operation = operation?;
        if !operation.is_plain() {
            return Ok(self.write(vec![Ok(operation)], false).await?.pop().unwrap_or_default());
        }
        let request = Planner::new(self.layout, operation.entity, self.now()).plain(operation)?;
        let mut backoff = Backoff::CONTENDED;
        loop {
            match self.transport.write(vec![request.clone()]).await? {
                Sent::Conflicted(_) if backoff.wait().await => {}
                Sent::Conflicted(error) | Sent::Refused(_, error) => return Err(error),
                Sent::Rejected(_) => {
                    return Err(Error::new(
                        ErrorKind::ConditionFailed,
                        "a condition that the client added does not hold",
                    ));
                }
                Sent::Applied(_) => return Ok(Outcome::default()),
            }
        }
    }

    pub(super) async fn write(
        &self,
        operations: Vec<Result<Operation>>,
        in_transaction: bool,
    ) -> Result<Vec<Outcome>> {
        let mut attempt = Attempt::new(self.layout, operations, in_transaction, self.now())?;
        let mut backoff = Backoff::CONTENDED;
        let mut returned = loop {
            let sent = match attempt.step(self.now())? {
                Step::Read(keys) => {
                    let read = async |(position, key)| {
                        Ok::<_, Error>((position, self.transport.get(GetRequest::consistent(key)).await?))
                    };
                    let reads: Vec<_> = keys.into_iter().map(read).collect();
                    try_join_all(reads)
                        .await?
                        .into_iter()
                        .for_each(|(position, stored)| attempt.learn(position, stored));
                    continue;
                }
                Step::Send(requests) => match &requests[..] {
                    [] => break None,
                    _ if in_transaction => self.transport.transact(requests).await?,
                    // The item was just read, and there is nothing to change in it.
                    [only] if matches!(only.action, WriteAction::Check) => break None,
                    _ => self.transport.write(requests).await?,
                },
            };
            match sent {
                Sent::Applied(item) => break item,
                Sent::Refused(request, error) => return Err(attempt.blame_request(request, error)),
                Sent::Conflicted(_) if backoff.wait().await => {}
                Sent::Conflicted(error) => return Err(error),
                Sent::Rejected(failures) => {
                    let first = failures.first().map_or(0, |(request, _)| *request);
                    if attempt.rejected(failures, self.now())? {
                        if !backoff.wait().await {
                            let error = Error::new(
                                ErrorKind::Contention,
                                "other writers kept changing the item, and nothing was written",
                            );
                            return Err(attempt.blame_request(first, error));
                        }
                        attempt.mark_stale();
                    }
                }
            }
        };
        Ok(attempt
            .into_results()
            .map(|(item, version)| Outcome { returned: returned.take(), item, version })
            .collect())
    }

    pub(super) fn explain_write(
        &self,
        operations: Vec<Result<Operation>>,
        in_transaction: bool,
    ) -> Result<String> {
        let lines: Vec<String> =
            match Attempt::new(self.layout, operations, in_transaction, self.now())?.step(self.now())? {
                Step::Read(keys) => {
                    let reads = keys.into_iter().map(|(_, key)| GetRequest::consistent(key).to_string());
                    reads
                        .chain(["then a write, on condition that what was read is unchanged".to_owned()])
                        .collect()
                }
                Step::Send(requests) if requests.len() > usize::from(!in_transaction) => {
                    ["TransactWriteItems".to_owned()]
                        .into_iter()
                        .chain(requests.iter().map(|request| format!("  {request}")))
                        .collect()
                }
                Step::Send(requests) => requests.iter().map(ToString::to_string).collect(),
            };
        Ok(lines.join("\n"))
    }
}

impl Error {
    /// The stored item that a write met, after `ConditionFailed`, `VersionConflict`, `AlreadyExists` or
    /// `OutOfRange`. `None` if there was none, or it is not an `E`.
    pub fn current<E: Entity>(&self) -> Option<E> {
        let Current { layout, entity, item } = self.attachment()?;
        let tape = Tape::of_item(item);
        Some(layout.row(entity, tape.root()))
            .filter(|row| row.is(E::DESCRIPTION))
            .and_then(|row| E::decode(&row).ok())
    }
}
