//! The bookkeeping of a merge: what to ask each source for, and which items are safe to give out.
//!
//! Items are ordered by sort key, then by source. A single partition is a merge of one.

use std::{cmp::Ordering, collections::VecDeque};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{
    Hit, View,
    cursor::{Cursor, Position},
    source::Source,
    token::{key_values, refused, start_key},
};
use crate::{Error, ErrorKind, Item, Result, item::compare, plan::ReadRequest, schema::KeyAttribute};

#[derive(Default)]
struct Progress {
    /// The position attributes of the last item that DynamoDB examined.
    frontier: Option<Vec<AttributeValue>>,
    asked: usize,
    returned: usize,
    /// How many of its items have become safe to give out.
    released: usize,
    /// Its last reply read items that were not wanted.
    wasteful: bool,
}

struct Pending {
    sort: Vec<AttributeValue>,
    source: usize,
    hit: Hit,
}

pub(crate) struct Merge {
    pub(super) binding: u32,
    pub(super) sources: Vec<Source>,
    progress: Vec<Progress>,
    attributes: Vec<KeyAttribute>,
    sort_count: usize,
    descending: bool,
    round: usize,
    /// Where a cursor resumed; nothing before it is given out again.
    resumed: Option<Position>,
    /// In order, and not yet known to be next.
    pending: Vec<Pending>,
    ready: VecDeque<(usize, Hit)>,
}

impl Merge {
    pub(super) fn new(view: &View, binding: u32, sources: Vec<Source>, descending: bool) -> Self {
        let index = view.index_layout();
        Self {
            binding,
            progress: sources.iter().map(|_| Progress::default()).collect(),
            sources,
            attributes: view.position_attributes(&index.partition),
            sort_count: index.sort.len(),
            descending,
            round: 0,
            resumed: None,
            pending: Vec::new(),
            ready: VecDeque::new(),
        }
    }

    pub(super) fn resume(&mut self, view: &View, position: &Position) -> Result<()> {
        let key = start_key(&self.attributes, &position.keys)?;
        if position.source >= self.sources.len() {
            return Err(refused("belongs to another query"));
        }
        let sort = &position.keys[..self.sort_count];
        for (number, source) in self.sources.iter_mut().enumerate() {
            match number.cmp(&position.source) {
                Ordering::Equal => source.resume_after(view, key.clone(), sort, self.descending),
                order => source.resume_at(view, &key, sort, order.is_lt(), self.descending),
            }
        }
        self.resumed = Some(position.clone());
        Ok(())
    }

    fn order(&self, left: (&[AttributeValue], usize), right: (&[AttributeValue], usize)) -> Ordering {
        let pairs = left.0.iter().zip(right.0).take(self.sort_count);
        let by_key = pairs
            .map(|(left, right)| compare(left, right))
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal);
        (if self.descending { by_key.reverse() } else { by_key }).then(left.1.cmp(&right.1))
    }

    fn open(&self) -> impl Iterator<Item = usize> {
        (0..self.sources.len()).filter(|source| self.sources[*source].range.is_some())
    }

    fn frontier(&self, source: usize) -> (&[AttributeValue], usize) {
        (self.progress[source].frontier.as_deref().unwrap_or_default(), source)
    }

    /// The open source that has come least far.
    fn laggard(&self) -> Option<usize> {
        self.open().min_by(|left, right| self.order(self.frontier(*left), self.frontier(*right)))
    }

    /// How many pending items come no later than where `source` has reached.
    fn rank(&self, source: usize) -> usize {
        self.pending.partition_point(|pending| {
            self.order((&pending.sort, pending.source), self.frontier(source)).is_le()
        })
    }

    pub fn is_new(&self) -> bool {
        self.round == 0
    }

    pub fn is_finished(&self) -> bool {
        self.ready.is_empty() && self.open().next().is_none()
    }

    /// The sources to ask next and their limits, the most needed first. `wanted` counts the items
    /// still to give out. A `lazy` read with no such count asks only where it has nothing in hand.
    pub fn asks(&self, wanted: Option<usize>, lazy: bool) -> Vec<(usize, Option<usize>)> {
        let mut open: Vec<usize> = self.open().collect();
        if self.is_new() {
            let limit = wanted.map(|wanted| first_ask(wanted, open.len()));
            let ask = |source| (source, limit.map(|limit| limit.saturating_add(self.room_for_ties(source))));
            return open.into_iter().map(ask).collect();
        }
        open.sort_by(|left, right| self.order(self.frontier(*left), self.frontier(*right)));
        let released: usize = self.progress.iter().map(|progress| progress.released).sum();
        let ask = |source: usize| {
            let progress = &self.progress[source];
            let Some(wanted) = wanted else {
                return (!lazy || progress.returned == progress.released).then_some((source, None));
            };
            let room = wanted.checked_sub(self.rank(source)).filter(|room| *room > 0)?;
            let share = if released == 0 {
                1.0 / open.len() as f64
            } else {
                progress.released as f64 / released as f64
            };
            let mut limit = with_margin(room as f64 * share, 1.0);
            if self.round >= 2 {
                limit = limit.max(progress.returned);
            }
            let past_waste = if progress.wasteful { progress.asked.saturating_mul(2) } else { 0 };
            Some((source, Some(limit.min(room).max(past_waste))))
        };
        open.iter().copied().filter_map(ask).collect()
    }

    /// Under several sort attributes, no request can step over the items that tie with the cursor,
    /// so a source that has already given those reads them again.
    fn room_for_ties(&self, source: usize) -> usize {
        let has_given_ties = self.resumed.as_ref().is_some_and(|resumed| source < resumed.source);
        if has_given_ties && self.sort_count > 1 { 4 } else { 0 }
    }

    pub fn request(&self, view: &View, source: usize, limit: Option<usize>) -> Result<ReadRequest> {
        let source = &self.sources[source];
        let request = source
            .range
            .as_ref()
            .map_or_else(|| Ok(ReadRequest::default()), |range| source.request(view, range))?;
        Ok(ReadRequest { descending: self.descending, limit, ..request })
    }

    /// Takes in one reply: its wanted items, how many it read in all, and its last key.
    pub fn absorb(
        &mut self,
        view: &View,
        (source, limit): (usize, Option<usize>),
        hits: Vec<Hit>,
        scanned: usize,
        last_key: Option<Item>,
    ) -> Result<()> {
        let hits = self.sources[source].sift(view, hits)?;
        let before = self.pending.len() + self.ready.len();
        if self.sources.len() == 1 {
            self.ready.extend(hits.into_iter().map(|hit| (source, hit)));
        } else {
            for hit in hits {
                let sort = hit.values(&self.attributes[..self.sort_count]);
                if self.resumed.as_ref().is_none_or(|resumed| {
                    self.order((&sort, source), (&resumed.keys, resumed.source)).is_ge()
                }) {
                    self.pending.push(Pending { sort, source, hit });
                }
            }
        }
        let kept = self.pending.len() + self.ready.len() - before;
        let progress = &mut self.progress[source];
        progress.returned += kept;
        progress.released += if self.sources.len() == 1 { kept } else { 0 };
        (progress.asked, progress.wasteful) = (limit.unwrap_or_default(), kept < scanned || kept == 0);
        match last_key.filter(|key| !key.is_empty()) {
            None => self.sources[source].range = None,
            Some(key) if self.sources[source].start.as_ref() == Some(&key) => {
                return Err(Error::new(
                    ErrorKind::Decode,
                    "a reply ends where its request began, so the read would never finish",
                ));
            }
            Some(key) => {
                let frontier = progress.frontier.insert(key_values(&self.attributes, &key)?);
                self.sources[source].arrive_at(view, &frontier[..self.sort_count], self.descending);
                self.sources[source].start = Some(key);
            }
        }
        Ok(())
    }

    /// Ends a round: every item that no open source can still come before is ready.
    pub fn settle(&mut self) {
        self.round += 1;
        let mut pending = std::mem::take(&mut self.pending);
        pending.sort_by(|left, right| self.order((&left.sort, left.source), (&right.sort, right.source)));
        self.pending = pending;
        let safe = self.laggard().map_or(self.pending.len(), |source| self.rank(source));
        for Pending { source, hit, .. } in self.pending.drain(..safe) {
            self.progress[source].released += 1;
            self.ready.push_back((source, hit));
        }
    }

    pub fn ready(&self) -> usize {
        self.ready.len()
    }

    /// The next item in order, with its source.
    pub fn pop(&mut self) -> Option<(usize, Hit)> {
        self.ready.pop_front()
    }

    /// Where to go on from, given the last item that was given out.
    pub fn cursor(&self, last: Option<&(usize, Hit)>) -> Cursor {
        let position = match last {
            Some((source, hit)) if !self.ready.is_empty() => {
                Some(Position { source: *source, keys: hit.values(&self.attributes) })
            }
            _ => self
                .laggard()
                .and_then(|source| Some(Position { source, keys: self.progress[source].frontier.clone()? })),
        };
        let has_advanced = |position: &Position| {
            (self.resumed.as_ref()).is_none_or(|resumed| {
                self.order((&position.keys, position.source), (&resumed.keys, resumed.source)).is_ge()
            })
        };
        Cursor {
            binding: self.binding,
            position: position.filter(has_advanced).or_else(|| self.resumed.clone()),
        }
    }
}

/// Enough from each of `sources` evenly filled shards that a second round is rare.
fn first_ask(wanted: usize, sources: usize) -> usize {
    let share = 1.0 / sources.max(1) as f64;
    with_margin(wanted as f64 * share, 1.0 - share).min(wanted)
}

/// `expected` plus three standard deviations, and one more to show where the source stands.
fn with_margin(expected: f64, variance_per_item: f64) -> usize {
    ((expected + 3.0 * (expected * variance_per_item).sqrt()).ceil() as usize).saturating_add(1)
}
