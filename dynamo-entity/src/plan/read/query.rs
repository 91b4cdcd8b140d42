//! A query's spec and a layout become merges to run one after another.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{
    Cursor, Direction, Merge, Needs, Selection, Settings, View,
    source::Source,
    token::{fingerprint, refused},
};
use crate::{Error, Result, item::identity, schema::Layout};

pub(crate) struct QueryPlan {
    pub view: View,
    pub legs: VecDeque<Merge>,
    pub(super) descending: bool,
}

impl QueryPlan {
    pub fn new(layout: &'static Layout, settings: &Settings, needs: Needs, now: i64) -> Result<Self> {
        let legs = settings.legs.as_ref().map_err(Error::clone)?;
        let now = (!settings.include_expired).then_some(now);
        let Some(first) = legs.iter().flatten().next() else {
            return Ok(Self {
                view: View::new(layout, 0, Vec::new(), needs, now),
                legs: VecDeque::new(),
                descending: false,
            });
        };
        let plan = || {
            legs.iter().try_for_each(|leg| check_alike(layout, first, leg))?;
            let sources = legs.iter().map(|leg| sources_of(layout, leg)).collect::<Result<Vec<_>>>()?;
            let rechecks = sources.iter().flatten().any(Source::needs_fields);
            let wanted = [first.entity]
                .into_iter()
                .chain(first.members.iter().copied())
                .map(|entity| layout.entity(entity));
            let index = layout.entity(first.entity).paths[first.path].index;
            let view =
                View::new(layout, index, wanted.collect(), if rechecks { Needs::Whole } else { needs }, now);
            legs.iter().flatten().try_for_each(|selection| view.check_filter(&selection.filter))?;
            let descending = match settings.direction {
                Direction::Ascending => false,
                Direction::Descending => true,
                Direction::Earliest => first.leads_reversed(),
                Direction::Latest => !first.leads_reversed(),
            };
            Ok(Self { legs: merges(&view, sources, descending), view, descending })
        };
        let mut plan = plan().map_err(|error: Error| error.within(first.entity.name))?;
        if let Some(cursor) = &settings.cursor {
            plan.resume(cursor)?;
        }
        Ok(plan)
    }

    fn resume(&mut self, cursor: &Cursor) -> Result<()> {
        let leg = self.legs.iter().position(|leg| leg.binding == cursor.binding);
        self.legs.drain(..leg.ok_or_else(|| refused("belongs to another index, partition or direction"))?);
        cursor.position.as_ref().map_or(Ok(()), |position| self.legs[0].resume(&self.view, position))
    }

    /// The leg being read, once those that are finished are dropped.
    pub fn current(&mut self) -> (&View, Option<&mut Merge>) {
        while self.legs.front().is_some_and(Merge::is_finished) {
            self.legs.pop_front();
        }
        self.front()
    }

    pub fn front(&mut self) -> (&View, Option<&mut Merge>) {
        (&self.view, self.legs.front_mut())
    }
}

fn sources_of(layout: &Layout, leg: &[Selection]) -> Result<Vec<Source>> {
    leg.iter().try_fold(Vec::new(), |mut sources, selection| {
        sources.append(&mut selection.sources(layout)?);
        Ok(sources)
    })
}

fn check_alike(layout: &Layout, first: &Selection, leg: &[Selection]) -> Result<()> {
    let sorts_alike = |a: &Selection, b: &Selection| {
        a.path == b.path
            || a.path_desc()
                .sort
                .iter()
                .zip(b.path_desc().sort)
                .all(|(a, b)| a.encodes_like(b, layout.schema.raw))
    };
    if leg
        .iter()
        .all(|other| other.path_desc().index == first.path_desc().index && sorts_alike(&leg[0], other))
    {
        return Ok(());
    }
    Err(Error::invalid(
        "the queries of a merge or chain must read one index, and those of a merge must share a sort key",
    ))
}

/// Each leg is bound to its own partitions, so that a chain may gain or lose legs between pages.
fn merges(view: &View, legs: Vec<Vec<Source>>, descending: bool) -> VecDeque<Merge> {
    let mut occurrences = FxHashMap::<u32, u32>::default();
    let merge = |sources: Vec<Source>| {
        let mut bound = identity(sources.iter().flat_map(|source| &source.partition));
        bound.extend(view.index_layout().name.unwrap_or_default().bytes().chain([descending.into()]));
        let first = fingerprint(&bound);
        let earlier = occurrences.entry(first).and_modify(|count| *count += 1).or_default();
        Merge::new(view, first.wrapping_add(*earlier), sources, descending)
    };
    legs.into_iter().map(merge).collect()
}
