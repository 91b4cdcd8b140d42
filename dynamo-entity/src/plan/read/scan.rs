//! A scan's segments, and how far each has come.

use std::{collections::BTreeMap, fmt, str::FromStr};

use aws_sdk_dynamodb::types::AttributeValue;

use super::{
    Needs, View,
    token::{Reader, Writer, fingerprint, key_values, refused, start_key, token_impls},
};
use crate::{
    Error, ErrorKind, Item, Result,
    expr::{Placeholders, Test},
    plan::ReadRequest,
    schema::{EntityDesc, KeyAttribute, Layout},
};

const VERSION: u8 = 2;

/// Every page carries a checkpoint with a place for each of its scan's segments.
const MAX_SEGMENTS: u32 = 4096;

/// How far a scan has come, as URL-safe text through `Display`, `FromStr` and serde.
///
/// It belongs to one index, number of segments and share, and any other scan refuses it.
#[derive(Clone, PartialEq)]
pub struct Checkpoint {
    binding: u32,
    /// The unfinished segments, each with its last key; none if it has not begun.
    open: BTreeMap<u32, Vec<AttributeValue>>,
}

impl Checkpoint {
    /// Whether the scan has read everything.
    pub fn is_finished(&self) -> bool {
        self.open.is_empty()
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut token = Writer::new(VERSION, self.binding);
        for (segment, key) in &self.open {
            token.number(*segment as usize);
            token.values(key);
        }
        f.write_str(&token.finish())
    }
}

impl FromStr for Checkpoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Reader::parse(text, VERSION, 32 << 20, |binding, token| {
            let mut open = BTreeMap::new();
            while !token.is_done() {
                open.insert(token.number()? as u32, token.values()?);
            }
            Some(Self { binding, open })
        })
    }
}

token_impls!(Checkpoint);

#[derive(Debug, Clone)]
pub(crate) struct ScanSpec {
    pub index: Option<String>,
    /// `None` wants every entity.
    pub entity: Option<&'static EntityDesc>,
    pub filter: Result<Test>,
    pub segments: u32,
    /// This machine's number, and how many there are.
    pub share: (u32, u32),
    pub page_size: Option<usize>,
    pub read_units_per_second: Option<f64>,
    pub consistent: bool,
    pub include_expired: bool,
    pub checkpoint: Option<Checkpoint>,
}

impl Default for ScanSpec {
    fn default() -> Self {
        Self {
            index: None,
            entity: None,
            filter: Ok(Test::TRUE),
            segments: 4,
            share: (0, 1),
            page_size: None,
            read_units_per_second: None,
            consistent: false,
            include_expired: false,
            checkpoint: None,
        }
    }
}

pub(crate) struct ScanPlan {
    pub view: View,
    pub checkpoint: Checkpoint,
    pub filter: Test,
    request: ReadRequest,
    attributes: Vec<KeyAttribute>,
    total: u32,
}

impl ScanPlan {
    pub fn new(layout: &'static Layout, spec: &ScanSpec, needs: Needs, now: i64) -> Result<Self> {
        let (machine, machines) = spec.share;
        let total = spec.segments.saturating_mul(machines);
        if !(1..=MAX_SEGMENTS).contains(&spec.segments) || machine >= machines || total > 1_000_000 {
            return Err(Error::invalid(
                "a scan takes 1 to 4,096 segments on each machine, 1,000,000 in all, and machines count from zero",
            ));
        }
        if spec.page_size == Some(0)
            || spec.read_units_per_second.is_some_and(|rate| rate.is_nan() || rate < 0.01)
        {
            return Err(Error::invalid(
                "a scan's page size must be at least 1, and its rate at least 0.01 units a second",
            ));
        }
        let index =
            layout.indexes.iter().position(|index| index.name == spec.index.as_deref()).ok_or_else(|| {
                let names: Vec<_> = layout.indexes.iter().filter_map(|index| index.name).collect();
                Error::invalid(format_args!("the index to scan is not in the schema, which has {names:?}"))
            })?;
        if spec.consistent && index > 0 && !layout.indexes[index].local {
            return Err(Error::invalid("a global index cannot be read consistently"));
        }
        let wanted = match spec.entity {
            Some(entity) => vec![layout.entity(entity)],
            None => layout.entities.iter().collect(),
        };
        let view = View::new(layout, index, wanted, needs, (!spec.include_expired).then_some(now));
        let (filter, mut placeholders) = (spec.filter.clone()?, Placeholders::default());
        view.check_filter(&filter)?;
        let request = ReadRequest {
            index: view.index_layout().name,
            filter: placeholders.condition(filter.clone(), layout.table().partition[0].name)?,
            projection: view.projection(&mut placeholders),
            placeholders,
            consistent: spec.consistent,
            ..ReadRequest::default()
        };
        let binding = fingerprint(
            format!("{} {machine} {machines} {total}", request.index.unwrap_or_default()).as_bytes(),
        );
        let mine = machine * spec.segments..(machine + 1) * spec.segments;
        let mut checkpoint = match &spec.checkpoint {
            Some(saved)
                if saved.binding == binding && saved.open.keys().all(|segment| mine.contains(segment)) =>
            {
                saved.clone()
            }
            Some(_) => {
                return Err(refused("belongs to a scan of another index, number of segments or share"));
            }
            None => Checkpoint { binding, open: mine.map(|segment| (segment, Vec::new())).collect() },
        };
        if filter == Test::FALSE {
            checkpoint.open.clear();
        }
        Ok(Self { attributes: view.position_attributes(&[]), view, checkpoint, filter, request, total })
    }

    pub fn open_segments(&self) -> Vec<u32> {
        self.checkpoint.open.keys().copied().collect()
    }

    /// The next request of `segment`, unless it is finished.
    pub fn request(&self, segment: u32, limit: Option<usize>) -> Result<Option<ReadRequest>> {
        let Some(key) = self.checkpoint.open.get(&segment) else { return Ok(None) };
        let start = (!key.is_empty()).then(|| start_key(&self.attributes, key)).transpose()?;
        Ok(Some(ReadRequest { start, limit, segment: Some((segment, self.total)), ..self.request.clone() }))
    }

    pub fn advance(&mut self, segment: u32, last_key: Option<&Item>) -> Result<()> {
        let Some(key) = last_key.filter(|key| !key.is_empty()) else {
            self.checkpoint.open.remove(&segment);
            return Ok(());
        };
        let key = key_values(&self.attributes, key)?;
        if self.checkpoint.open.insert(segment, key.clone()) == Some(key) {
            return Err(Error::new(
                ErrorKind::Decode,
                "a reply ends where its request began, so the scan would never finish",
            ));
        }
        Ok(())
    }
}
