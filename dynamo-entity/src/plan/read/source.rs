//! One partition of one shard being read: its key condition, and how far the read has come.

use std::{cmp::Ordering, ops::Bound};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{
    Hit, Selection, View,
    neighbour::{closed, just_before},
};
use crate::{
    Error, Item, Result,
    expr::{Path, Placeholders, Test},
    item::compare,
    key::{Recheck, SortChoice, SortRange, SortTail, Strictness, fits},
    plan::ReadRequest,
    schema::{IndexLayout, KeyDesc, Layout, PathDesc},
};

#[derive(Debug, Clone)]
pub(super) struct Source {
    pub partition: Vec<AttributeValue>,
    /// `None` once nothing is left to read.
    pub range: Option<SortRange>,
    pub filter: Test,
    rechecks: Vec<Recheck>,
    /// The `when` to test on each item, as another entry of the entity can have keys in the range.
    when: &'static [usize],
    pub start: Option<Item>,
}

impl Selection {
    /// The sort keys that can hold its items, if there are any.
    pub(super) fn sort_range(
        &self,
        layout: &Layout,
        rechecks: &mut Vec<Recheck>,
    ) -> Result<Option<SortRange>> {
        let entity = layout.entity(self.entity);
        let (keys, path) = (layout.keys(entity, &self.partition), &entity.paths[self.path]);
        let peers: Vec<_> =
            self.members.iter().filter_map(|member| member.path_on(path.desc.index)?.sort.first()).collect();
        let whole = SortChoice { equal: self.equal.clone(), tail: SortTail::Open };
        let is_implied = self.choices.last().is_some_and(|last| last.equal.len() == self.equal.len());
        let mut choices = self.choices.iter().chain((!is_implied).then_some(&whole));
        let mut range = choices.next().map_or(Ok(None), |first| first.range(keys, path, &peers, rechecks))?;
        for choice in choices {
            range = range
                .zip(choice.range(keys, path, &peers, rechecks)?)
                .and_then(|(range, narrower)| range.intersect(narrower));
        }
        if self.choices.is_empty() {
            for member in self.members {
                range = [range, self.of(member).sort_range(layout, rechecks)?]
                    .into_iter()
                    .flatten()
                    .reduce(SortRange::hull);
            }
        }
        Ok(range)
    }

    /// One for each shard.
    pub(super) fn sources(&self, layout: &Layout) -> Result<Vec<Source>> {
        let entity = layout.entity(self.entity);
        let (keys, path) = (layout.keys(entity, &self.partition), &entity.paths[self.path]);
        if let Some(attribute) =
            self.filter.find_attribute(&|attribute| layout.indexes[path.index].has_key(attribute))
        {
            return Err(Error::invalid_field(
                attribute,
                "is a key of this query, which DynamoDB cannot filter on: use its `_eq` or `_in`",
            ));
        }
        let mut rechecks = Vec::new();
        let range =
            self.sort_range(layout, &mut rechecks)?.and_then(closed).filter(|_| self.filter != Test::FALSE);
        let source = |shard| {
            let partition = path.keys[..path.desc.partition.len()]
                .iter()
                .map(|(attribute, key)| keys.value(attribute, key, shard));
            let partition: Vec<_> = partition.collect::<Result<_>>()?;
            let mut siblings = entity.paths_on(path.index).filter(|other| !std::ptr::eq(*other, path));
            let is_shared = self.members.is_empty()
                && range.as_ref().is_some_and(|range| {
                    siblings.any(|other| may_lie_in(layout, other.desc, &partition, range))
                });
            Ok(Source {
                partition,
                range: range.clone(),
                filter: self.filter.clone(),
                rechecks: rechecks.clone(),
                when: if is_shared { path.desc.when } else { &[] },
                start: None,
            })
        };
        (0..path.desc.shards).map(source).collect()
    }
}

impl Source {
    /// Whether its items must be decoded to tell which of them are wanted.
    pub fn needs_fields(&self) -> bool {
        !self.rechecks.is_empty() || !self.when.is_empty()
    }

    pub fn request(&self, view: &View, range: &SortRange) -> Result<ReadRequest> {
        let (index, mut placeholders) = (view.index_layout(), Placeholders::default());
        let witness = view.layout.table().partition[0].name;
        let fixed = index.keys().zip(self.partition.iter().chain(&range.equal));
        let fixed = fixed.fold(Test::TRUE, |test, (key, value)| {
            test.and(Test::holds(Path::to(key.name), Some(value.clone())))
        });
        let ranged =
            index.sort.get(range.equal.len()).map_or(Test::TRUE, |key| range_test(Path::to(key.name), range));
        Ok(ReadRequest {
            index: index.name,
            key_condition: placeholders.condition(fixed.and(ranged), witness)?,
            filter: placeholders.condition(self.filter.clone(), witness)?,
            projection: view.projection(&mut placeholders),
            placeholders,
            start: self.start.clone(),
            ..ReadRequest::default()
        })
    }

    /// Drops the items that the request could not leave out.
    pub fn sift(&self, view: &View, mut hits: Vec<Hit>) -> Result<Vec<Hit>> {
        view.refilter(&self.filter, &mut hits);
        if !self.needs_fields() {
            return Ok(hits);
        }
        let mut kept = Vec::with_capacity(hits.len());
        for hit in hits {
            let sort = hit.values(&view.index_layout().sort);
            let text = sort.first().and_then(|key| key.as_s().ok());
            let is_doubted =
                self.rechecks.iter().any(|recheck| text.is_some_and(|text| recheck.doubts(text)));
            let holds = !is_doubted && self.when.is_empty() || {
                let inputs = (hit.entity.desc.reencode)(&view.row(&hit))?.inputs;
                self.when.iter().all(|input| inputs.value(*input).is_some())
                    && self.rechecks.iter().all(|recheck| recheck.holds(hit.entity, view.index, &inputs))
            };
            kept.extend(holds.then_some(hit));
        }
        Ok(kept)
    }

    /// Goes on after the item with `key`, whose sort attributes are `sort`.
    pub fn resume_after(&mut self, view: &View, key: Item, sort: &[AttributeValue], descending: bool) {
        if self.arrive_at(view, sort, descending) {
            self.start_after(view.index_layout(), key);
        }
    }

    /// Ends the source unless something can follow an item with `sort`. Gives whether that lies in the range.
    pub fn arrive_at(&mut self, view: &View, sort: &[AttributeValue], descending: bool) -> bool {
        if !self.reaches(sort, descending) {
            return false;
        }
        // DynamoDB refuses to start from the last key that a range allows. Where a key is one item, none is left.
        let index = view.index_layout();
        let is_unique = view.layout.table().keys().all(|key| index.has_key(key.name));
        let is_last = |range: &SortRange| match (&sort[range.equal.len()..], descending) {
            ([], _) => true,
            ([last], true) => matches!(&range.lower, Bound::Included(end) if compare(end, last).is_eq()),
            ([last], false) => matches!(&range.upper, Bound::Included(end) if compare(end, last).is_eq()),
            _ => false,
        };
        self.range.take_if(|range| is_unique && is_last(range));
        true
    }

    /// Goes on at the items whose sort attributes are `sort`, or `past` them. `key` is another
    /// source's item with those. Items that come earlier may still be read.
    pub fn resume_at(
        &mut self,
        view: &View,
        key: &Item,
        sort: &[AttributeValue],
        past: bool,
        descending: bool,
    ) {
        if !self.reaches(sort, descending) {
            return;
        }
        let Some(range) = self.range.take() else { return };
        let near = match &sort[range.equal.len()..] {
            [] => return self.range = Some(range).filter(|_| !past),
            [only] if past => Bound::Excluded(only.clone()),
            [only] => Bound::Included(only.clone()),
            // A key condition can bound only the first of these, so a made-up start key does the rest.
            [next, .., last] => {
                let index = view.index_layout();
                if let Some(last) = if past { Some(last.clone()) } else { just_before(last, descending) } {
                    let mut key = key.clone();
                    key.insert(index.sort[sort.len() - 1].name.to_owned(), last);
                    self.start_after(index, key);
                }
                Bound::Included(next.clone())
            }
        };
        let rest = if descending {
            SortRange::between(Bound::Unbounded, near)
        } else {
            SortRange::between(near, Bound::Unbounded)
        };
        self.range = range.intersect(rest).and_then(closed);
    }

    fn start_after(&mut self, index: &IndexLayout, mut key: Item) {
        let names = index.partition.iter().map(|attribute| attribute.name.to_owned());
        key.extend(names.zip(self.partition.iter().cloned()));
        self.start = Some(key);
    }

    /// Whether `sort` lies in the range. Ends the source if the whole range comes before it.
    fn reaches(&mut self, sort: &[AttributeValue], descending: bool) -> bool {
        let place = self.range.as_ref().map(|range| range.locate_all(sort));
        if place == Some(if descending { Ordering::Less } else { Ordering::Greater }) {
            self.range = None;
        }
        place == Some(Ordering::Equal)
    }
}

/// Whether `path` can write an item under `partition` with a sort key in `range`.
pub(super) fn may_lie_in(
    layout: &Layout,
    path: &PathDesc,
    partition: &[AttributeValue],
    range: &SortRange,
) -> bool {
    let fit = |(key, value): (&KeyDesc, &AttributeValue)| {
        key.pieces.is_empty()
            || value.as_s().is_ok_and(|text| fits(key, text, layout.schema.raw, Strictness::Exact))
    };
    let overlaps = |key: &KeyDesc| {
        let start = key.leading_literal().to_owned();
        let span = match key.pieces {
            [_] if !start.is_empty() => SortRange::only(AttributeValue::S(start)),
            _ => SortRange::starting_with(start, Bound::Excluded),
        };
        !span.precedes(range) && !range.precedes(&span)
    };
    path.partition.iter().zip(partition).all(fit) && path.sort.first().is_none_or(overlaps)
}

fn range_test(path: Path, range: &SortRange) -> Test {
    match (&range.prefix, &range.lower, &range.upper) {
        (Some(prefix), ..) => Test::Call("begins_with", path, AttributeValue::S(prefix.clone())),
        (_, Bound::Included(only), _) if range.is_point() => Test::Compare(path, "=", only.clone()),
        (_, Bound::Included(lower), Bound::Unbounded) => Test::Compare(path, ">=", lower.clone()),
        (_, Bound::Excluded(lower), Bound::Unbounded) => Test::Compare(path, ">", lower.clone()),
        (_, Bound::Unbounded, Bound::Included(upper)) => Test::Compare(path, "<=", upper.clone()),
        (_, Bound::Unbounded, Bound::Excluded(upper)) => Test::Compare(path, "<", upper.clone()),
        _ => match range.inclusive() {
            Some([Some(lower), Some(upper)]) => Test::Between(path, Box::new([lower, upper])),
            _ => Test::TRUE,
        },
    }
}
