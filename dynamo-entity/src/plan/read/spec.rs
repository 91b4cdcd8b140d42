//! A query as its builder describes it, before any table is known.

use std::ops::Bound;

use super::Cursor;
use crate::{
    Error, KeyValue, Result,
    expr::Test,
    item::KeyArgs,
    key::{Inputs, SortChoice, SortTail},
    schema::{EntityDesc, PathDesc},
};

/// The most that one read may spend. It is checked between requests.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    pub(crate) requests: usize,
    pub(crate) read_units: f64,
}

impl Budget {
    const UNLIMITED: Self = Self { requests: usize::MAX, read_units: f64::INFINITY };

    /// At most this many Query requests. A sharded query needs one for each shard to begin.
    pub const fn requests(requests: usize) -> Self {
        Self { requests, ..Self::UNLIMITED }
    }

    /// No further request once this many read units are spent.
    pub const fn read_units(read_units: f64) -> Self {
        // `max` also makes NaN the least budget, where `and` would make it none.
        Self { read_units: read_units.max(0.0), ..Self::UNLIMITED }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            requests: self.requests.min(other.requests),
            read_units: self.read_units.min(other.read_units),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Ascending,
    Descending,
    /// Least value first, which under `desc` is the greatest key.
    Earliest,
    Latest,
}

/// One partition of one entity's path.
#[derive(Debug, Clone)]
pub(crate) struct Selection {
    pub entity: &'static EntityDesc,
    pub path: usize,
    pub partition: Inputs,
    /// Values for the leading sort-key fields.
    pub equal: Vec<KeyValue>,
    /// Conditions that all hold, in the order they were given.
    pub choices: Vec<SortChoice>,
    pub filter: Test,
    /// The other entities of a whole collection.
    pub members: &'static [&'static EntityDesc],
    /// The collection that this member was chosen from.
    pub parent: Option<Box<Selection>>,
}

impl Selection {
    pub fn path_desc(&self) -> &'static PathDesc {
        &self.entity.paths[self.path]
    }

    /// The same partition, for another entity that is stored in it.
    pub fn of(&self, entity: &'static EntityDesc) -> Self {
        let mine = self.path_desc();
        let path = entity.paths.iter().position(|path| path.index == mine.index).unwrap_or_default();
        let inputs = |path: &PathDesc| path.partition.iter().flat_map(|key| key.inputs());
        let mut partition = Inputs::default();
        for (from, to) in inputs(mine).zip(inputs(&entity.paths[path])) {
            partition.set(to, self.partition.value(from).cloned());
        }
        Self { entity, path, partition, members: &[], parent: None, ..self.clone() }
    }

    /// Whether the first field that varies is written in reverse.
    pub fn leads_reversed(&self) -> bool {
        let mut free = self.path_desc().sort.iter().flat_map(|key| key.parts()).filter(|part| !part.bound);
        free.nth(self.equal.len()).is_some_and(|part| part.reversed)
            && self.members.iter().all(|member| self.of(member).leads_reversed())
    }
}

#[derive(Debug, Clone)]
pub struct Spec(pub(crate) Box<Settings>);

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    /// Read one after another. The selections of each are merged.
    pub legs: Result<Vec<Vec<Selection>>>,
    pub direction: Direction,
    pub limit: Option<usize>,
    pub consistent: bool,
    pub include_expired: bool,
    pub budget: Budget,
    pub cursor: Option<Cursor>,
}

impl Spec {
    /// The most partitions that one merge or chain may name.
    const MAX_PARTS: usize = 10_000;

    pub fn new(
        entity: &'static EntityDesc,
        path: usize,
        partition: KeyArgs,
        members: &'static [&'static EntityDesc],
    ) -> Self {
        Self::of_legs(partition.0.map(|partition| {
            let (equal, choices) = (Vec::new(), Vec::new());
            vec![vec![Selection {
                entity,
                path,
                partition,
                equal,
                choices,
                filter: Test::TRUE,
                members,
                parent: None,
            }]]
        }))
    }

    fn of_legs(legs: Result<Vec<Vec<Selection>>>) -> Self {
        Self(Box::new(Settings {
            legs,
            direction: Direction::Ascending,
            limit: None,
            consistent: false,
            include_expired: false,
            budget: Budget::UNLIMITED,
            cursor: None,
        }))
    }

    /// One query of many: each is a leg of its own if `chained`, and otherwise all are merged.
    pub(crate) fn combine(parts: &mut dyn Iterator<Item = Self>, chained: bool) -> Self {
        let mut whole: Option<Self> = None;
        for (position, Self(part)) in parts.take(Self::MAX_PARTS + 1).enumerate() {
            let settings = &mut whole
                .get_or_insert_with(|| Self(Box::new(Settings { legs: Ok(Vec::new()), ..(*part).clone() })))
                .0;
            let problem = if position == Self::MAX_PARTS {
                Some("has over 10,000 parts")
            } else if part.limit.is_some() {
                Some("has a part with a limit of its own: put `latest`, `earliest` or `limit` on the whole")
            } else if (part.direction, part.include_expired) != (settings.direction, settings.include_expired)
            {
                Some("has parts that differ in direction or in `include_expired`: set these on the whole")
            } else if !chained && part.legs.as_ref().is_ok_and(|legs| legs.len() > 1) {
                Some("merges a chain: chain the merges instead")
            } else {
                None
            };
            settings.consistent |= part.consistent;
            settings.budget = settings.budget.and(part.budget);
            let more = problem
                .map_or(part.legs, |problem| Err(Error::invalid(format_args!("a merge or chain {problem}"))));
            match (&mut settings.legs, more) {
                (Ok(legs), Ok(more)) => match legs.first_mut() {
                    Some(merged) if !chained => merged.extend(more.into_iter().flatten()),
                    _ => legs.extend(more),
                },
                (Ok(_), error) => settings.legs = error,
                (Err(_), _) => break,
            }
        }
        whole.unwrap_or_else(|| Self::of_legs(Ok(Vec::new())))
    }

    fn edited<T: Clone>(mut self, given: Result<T>, edit: impl Fn(&mut Selection, T)) -> Self {
        match (&mut self.0.legs, given) {
            (Ok(legs), Ok(given)) => {
                legs.iter_mut().flatten().for_each(|selection| edit(selection, given.clone()))
            }
            (Ok(_), Err(error)) => self.0.legs = Err(error),
            (Err(_), _) => {}
        }
        self
    }

    pub(crate) fn filtered(self, test: Result<Test>) -> Self {
        self.edited(test.map(as_filter), |selection, test| {
            selection.filter = std::mem::replace(&mut selection.filter, Test::TRUE).and(test)
        })
    }

    pub fn member(&self, entity: &'static EntityDesc) -> Self {
        self.clone().edited(Ok(()), |selection, ()| {
            let parent = Selection { members: &[], choices: Vec::new(), ..selection.clone() };
            *selection = Selection { parent: Some(Box::new(parent)), ..selection.of(entity) };
        })
    }

    pub fn equal<T>(&self, value: T, convert: fn(&T) -> Result<KeyValue>) -> Self {
        self.with_equal(convert(&value))
    }

    fn with_equal(&self, value: Result<KeyValue>) -> Self {
        self.clone().edited(value, |selection, value| selection.equal.push(value))
    }

    pub fn range<T>(&self, (start, end): (Bound<T>, Bound<T>), convert: fn(&T) -> Result<KeyValue>) -> Self {
        let converted = |bound: Bound<T>| match bound {
            Bound::Included(value) => convert(&value).map(Bound::Included),
            Bound::Excluded(value) => convert(&value).map(Bound::Excluded),
            Bound::Unbounded => Ok(Bound::Unbounded),
        };
        self.choosing(converted(start).and_then(|start| Ok(SortTail::Range(start, converted(end)?))))
    }

    pub fn starts_with(&self, prefix: &str) -> Self {
        self.choosing(Ok(SortTail::StartsWith(KeyValue::text(prefix))))
    }

    fn choosing(&self, tail: Result<SortTail>) -> Self {
        self.clone().edited(tail, |selection, tail| {
            selection.choices.push(SortChoice { equal: selection.equal.clone(), tail })
        })
    }
}

/// Every item that a read finds exists, and DynamoDB would refuse a filter that asks it of the key.
fn as_filter(test: Test) -> Test {
    match test {
        Test::ItemExists => Test::TRUE,
        Test::Not(inner) => as_filter(*inner).negated(),
        Test::All(tests) => tests.into_iter().map(as_filter).fold(Test::TRUE, Test::and),
        Test::Any(tests) => tests.into_iter().map(as_filter).fold(Test::FALSE, Test::or),
        other => other,
    }
}
