//! One or more writes on their way to being applied together, learning from each rejection.

use rustc_hash::{FxHashMap, FxHashSet};
use time::UtcDateTime;

use super::{
    Kind, Operation, Planner, Ready,
    marker::Marker,
    planner::{Known, Planned},
};
use crate::{
    Error, ErrorKind, Item, Result,
    expr::Test,
    item::item_size,
    plan::{WriteAction, WriteRequest},
    schema::Layout,
};

const MAX_ACTIONS: usize = 100;
const MAX_BYTES: usize = 4 << 20;

pub(crate) enum Step {
    /// These items must be read consistently, each for the operation at its position.
    Read(Vec<(usize, Item)>),
    Send(Vec<WriteRequest>),
}

struct Entry {
    operation: Ready,
    key: Item,
    known: Known,
    is_stale: bool,
    result: Option<Item>,
    version: Option<u64>,
}

/// What a request in the last [`Step::Send`] was for.
enum Purpose {
    Main,
    Destination,
    Marker(Box<Marker>),
}

pub(crate) struct Attempt {
    layout: &'static Layout,
    now: UtcDateTime,
    entries: Vec<Entry>,
    in_transaction: bool,
    sent: Vec<(usize, Purpose)>,
    /// Markers that turned out to be another item's, and so are not to be released.
    foreign: FxHashSet<Vec<u8>>,
}

impl Attempt {
    pub fn new(
        layout: &'static Layout,
        operations: Vec<Result<Operation>>,
        in_transaction: bool,
        now: UtcDateTime,
    ) -> Result<Self> {
        if operations.len() > MAX_ACTIONS {
            return Err(too_many(operations.len()));
        }
        let mut attempt = Self {
            layout,
            now,
            entries: Vec::with_capacity(operations.len()),
            in_transaction,
            sent: Vec::new(),
            foreign: FxHashSet::default(),
        };
        let mut keys = FxHashSet::default();
        for (position, operation) in operations.into_iter().enumerate() {
            let (operation, key) = operation
                .and_then(|operation| Planner::new(layout, operation.entity, now).prepare(operation))
                .map_err(|error| attempt.placed(position, error))?;
            let is_repeated = in_transaction && !keys.insert(layout.identity(&key));
            attempt.entries.push(Entry {
                operation,
                key,
                known: Known::Nothing,
                is_stale: false,
                result: None,
                version: None,
            });
            if is_repeated {
                return Err(attempt.blame(position, twice()));
            }
        }
        Ok(attempt)
    }

    fn placed(&self, position: usize, error: Error) -> Error {
        if self.in_transaction {
            error.with_operation(position).within(format_args!("operation {position} of the transaction"))
        } else {
            error
        }
    }

    fn blame(&self, position: usize, error: Error) -> Error {
        let entry = &self.entries[position];
        self.placed(position, error.within(entry.operation.entity.name).with_key(entry.key.clone()))
    }

    /// Blames the operation that the request at `request` of the last step was for.
    pub fn blame_request(&self, request: usize, error: Error) -> Error {
        self.sent.get(request).map_or(error.clone(), |(position, _)| self.blame(*position, error))
    }

    fn planner(&self, position: usize) -> Planner {
        Planner::new(self.layout, self.entries[position].operation.entity, self.now)
    }

    pub fn learn(&mut self, position: usize, stored: Option<Item>) {
        (self.entries[position].known, self.entries[position].is_stale) = (Known::Stored(stored), false);
    }

    /// After a wait, what was read is likely stale again, and a read costs less than a rejected write.
    pub fn mark_stale(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_stale = entry.known != Known::Nothing);
    }

    pub fn step(&mut self, now: UtcDateTime) -> Result<Step> {
        self.now = now;
        self.sent.clear();
        let (mut reads, mut requests, mut markers) = (Vec::new(), Vec::new(), Vec::new());
        for position in 0..self.entries.len() {
            let Entry { operation, key, known, is_stale, .. } = &self.entries[position];
            let planned = if *is_stale {
                Ok(Planned::Read)
            } else {
                self.planner(position).plan(operation, key, known)
            };
            match planned.map_err(|error| self.blame(position, error))? {
                Planned::Read => reads.push((position, key.clone())),
                Planned::Write(plan) => {
                    self.sent.push((position, Purpose::Main));
                    self.sent.extend(plan.destination.as_ref().map(|_| (position, Purpose::Destination)));
                    requests.extend([plan.main].into_iter().chain(plan.destination));
                    markers.extend(plan.markers.into_iter().map(|marker| (position, marker)));
                    (self.entries[position].result, self.entries[position].version) =
                        (plan.result, plan.version);
                }
            }
        }
        if !reads.is_empty() {
            return Ok(Step::Read(reads));
        }
        for (position, marker) in self.joined(markers)? {
            let planner = self.planner(position);
            let vacant = Test::ItemExists.negated().or(planner.expired(self.layout.expiry_attribute));
            let action =
                marker.claim.clone().map_or(WriteAction::Delete, |claim| WriteAction::Put(claim.into()));
            requests.push(planner.request(&marker.key, action, marker.condition(vacant))?);
            self.sent.push((position, Purpose::Marker(Box::new(marker))));
        }
        if requests.len() > 1 {
            self.check_limits(&requests)?;
        }
        Ok(Step::Send(requests))
    }

    fn joined(&self, markers: Vec<(usize, Marker)>) -> Result<Vec<(usize, Marker)>> {
        let (mut joined, mut places) = (Vec::<(usize, Marker)>::new(), FxHashMap::default());
        for (position, marker) in markers {
            let identity = self.layout.identity(&marker.key);
            if marker.claim.is_none() && self.foreign.contains(&identity) {
                continue;
            }
            let place = *places.entry(identity).or_insert(joined.len());
            match joined.get_mut(place) {
                Some((blamed, earlier)) => {
                    *blamed = if marker.claim.is_some() { position } else { *blamed };
                    earlier.absorb(marker).map_err(|error| self.blame(position, error))?;
                }
                None => joined.push((position, marker)),
            }
        }
        Ok(joined)
    }

    fn check_limits(&self, requests: &[WriteRequest]) -> Result<()> {
        if requests.len() > MAX_ACTIONS {
            return Err(too_many(requests.len()));
        }
        // The operations' own keys are known to differ, so only a marker or a move can repeat one.
        let (mut keys, has_more) = (FxHashSet::default(), requests.len() > self.entries.len());
        if has_more
            && let Some(repeated) =
                requests.iter().position(|request| !keys.insert(self.layout.identity(&request.key)))
        {
            return Err(self.blame_request(repeated, twice()));
        }
        let size = |request: &WriteRequest| {
            if let WriteAction::Put(item) = &request.action { item_size(item) } else { 0 }
        };
        match requests.iter().map(size).sum() {
            ..=MAX_BYTES => Ok(()),
            bytes => Err(Error::invalid(format_args!(
                "the transaction's items are {bytes} bytes, over DynamoDB's limit of 4 MB"
            ))),
        }
    }

    /// Takes in the requests whose conditions failed, each with the item that it met. `Ok` means
    /// that planning again can help, and says whether another writer was the cause.
    pub fn rejected(&mut self, failures: Vec<(usize, Option<Item>)>, now: UtcDateTime) -> Result<bool> {
        let (mut has_learned, mut is_contended, mut verdict) = (false, false, None);
        for (request, stored) in failures {
            let Some((position, purpose)) = self.sent.get(request) else { continue };
            let (position, error) = match purpose {
                Purpose::Main => {
                    let known = Known::Stored(stored.clone());
                    let entry = &mut self.entries[*position];
                    let before = std::mem::replace(&mut entry.known, known.clone());
                    // An upsert that lost the race to create need not race to read and write as well.
                    let was_creating =
                        matches!(entry.operation.kind, Kind::Update(_)) && before == Known::Stored(None);
                    if was_creating && stored.is_some() {
                        entry.known = Known::Nothing;
                    }
                    // The same item can have expired since.
                    has_learned |= before != known || now.unix_timestamp() != self.now.unix_timestamp();
                    is_contended |= before != Known::Nothing;
                    (
                        *position,
                        self.planner(*position).rejection(
                            ErrorKind::ConditionFailed,
                            "the condition does not hold",
                            stored.as_ref(),
                        ),
                    )
                }
                Purpose::Destination => (
                    *position,
                    Error::new(ErrorKind::AlreadyExists, "an item already has the key to move to"),
                ),
                Purpose::Marker(marker) if marker.claim.is_some() => (*position, marker.taken()),
                Purpose::Marker(marker) => {
                    has_learned |= self.foreign.insert(self.layout.identity(&marker.key));
                    (*position, marker.taken())
                }
            };
            verdict.get_or_insert_with(|| self.blame(position, error));
        }
        match verdict {
            Some(error) if !has_learned => Err(error),
            _ => Ok(is_contended),
        }
    }

    /// For each operation: the stored item if it was worked out here, and its new version if known.
    pub fn into_results(self) -> impl Iterator<Item = (Option<Item>, Option<u64>)> {
        self.entries.into_iter().map(|entry| (entry.result, entry.version))
    }
}

fn too_many(count: usize) -> Error {
    Error::invalid(format_args!(
        "the transaction has {count} actions, markers and moves included, over DynamoDB's limit of 100"
    ))
}

fn twice() -> Error {
    Error::invalid("the transaction already has an operation on this item, and DynamoDB allows one")
}
