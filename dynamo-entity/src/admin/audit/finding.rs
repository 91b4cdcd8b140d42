//! What is wrong with items: exact counts, and a few examples of each.

use std::{collections::BTreeMap, fmt};

use aws_sdk_dynamodb::types::AttributeValue;
use serde::{Deserialize, Serialize};

use crate::{Item, schema::Layout};

const EXAMPLES: usize = 10;

/// One way in which a stored item differs from what the schema would write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// It is of a known entity, and reading it fails.
    Undecodable,
    /// Its Type is no entity's, or it has none and its keys fit no entity's templates.
    UnknownType,
    /// Its fields give another primary key than the one that it is stored under.
    WrongPrimaryKey,
    /// It decodes, but the schema or DynamoDB refuses to write it, as when a key would be empty.
    Unwritable,
    /// An index key differs from the schema's, and may hold the only copy of a field.
    IrreplaceableKey,
    /// Another item holds one of its unique values.
    DuplicateValue,
    /// Other writers kept it too busy to check or repair.
    Contended,
    /// It has no Type.
    MissingType,
    /// One of its entity's constants is absent or has another value.
    WrongConstant,
    /// It lacks a key of an index that should hold it.
    MissingIndexKey,
    /// It has an index key that should be different, or absent.
    StaleIndexKey,
    /// No marker reserves one of its unique values for it.
    MissingMarker,
    /// Its marker lacks the owner or the Type, or has another expiry.
    StaleMarker,
    /// It is a marker whose owner is gone, or no longer has the value.
    OrphanMarker,
    /// A backfill's migration changes it.
    Unmigrated,
}

impl FindingKind {
    /// Whether a backfill mends it.
    pub fn is_repairable(self) -> bool {
        self >= Self::MissingType
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Undecodable => "does not decode",
            Self::UnknownType => "unknown Type",
            Self::WrongPrimaryKey => "wrong primary key",
            Self::Unwritable => "cannot be written",
            Self::IrreplaceableKey => "irreplaceable index key",
            Self::DuplicateValue => "duplicate unique value",
            Self::Contended => "too busy to settle",
            Self::MissingType => "missing Type",
            Self::WrongConstant => "wrong constant",
            Self::MissingIndexKey => "missing index key",
            Self::StaleIndexKey => "stale index key",
            Self::MissingMarker => "missing marker",
            Self::StaleMarker => "stale marker",
            Self::OrphanMarker => "orphan marker",
            Self::Unmigrated => "not migrated",
        })
    }
}

/// Stored text, such as a key. `Debug` hides it, and `Display` quotes it with control characters escaped.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StoredText(String);

impl StoredText {
    /// The text itself. A number is its digits, and binary is in base64.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn of(value: &AttributeValue) -> Self {
        Self(match value {
            AttributeValue::S(text) | AttributeValue::N(text) => {
                text[..text.floor_char_boundary(2048)].to_owned()
            }
            AttributeValue::B(blob) => aws_smithy_types::base64::encode(blob),
            other => format!("({})", crate::expr::type_code(other)),
        })
    }

    /// The partition key of `item`, then any sort key.
    pub(crate) fn key_of(layout: &Layout, item: &Item) -> Vec<Self> {
        layout.table().keys().filter_map(|key| item.get(key.name)).map(Self::of).collect()
    }
}

impl fmt::Debug for StoredText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("StoredText(..)")
    }
}

impl fmt::Display for StoredText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

/// The items of one entity that have one kind of fault.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// The entity's name. A marker counts under the first entity that declares its constraint.
    pub entity: Option<String>,
    /// How many items have it.
    pub count: u64,
    /// Up to ten of them.
    pub examples: Vec<Example>,
}

/// One item with a fault.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// Its partition key, then any sort key.
    pub key: Vec<StoredText>,
    /// The attributes at fault, by name.
    pub differences: BTreeMap<String, Difference>,
    /// More about the cause. It holds no stored value.
    pub cause: Option<String>,
    /// The key of the marker at fault, or of the other item that has the value.
    pub related: Option<Vec<StoredText>>,
}

/// An attribute as it is, and as it should be. `None` is an absent one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// What the table holds.
    pub stored: Option<StoredText>,
    /// What the schema would write.
    pub expected: Option<StoredText>,
}

/// One fault of an item, before it is counted.
#[derive(Clone)]
pub(crate) struct Fault {
    pub kind: FindingKind,
    pub differences: BTreeMap<String, Difference>,
    pub cause: Option<String>,
    pub related: Option<Vec<StoredText>>,
}

impl Fault {
    pub fn new(kind: FindingKind) -> Self {
        Self { kind, differences: BTreeMap::new(), cause: None, related: None }
    }

    pub fn because(kind: FindingKind, cause: impl fmt::Display) -> Self {
        Self { cause: Some(cause.to_string()), ..Self::new(kind) }
    }

    pub fn at(
        mut self,
        name: &str,
        stored: Option<&AttributeValue>,
        expected: Option<&AttributeValue>,
    ) -> Self {
        let difference =
            Difference { stored: stored.map(StoredText::of), expected: expected.map(StoredText::of) };
        self.differences.insert(name.to_owned(), difference);
        self
    }

    /// Adds it to the faults of one item, which has each kind once.
    pub fn add_to(self, faults: &mut Vec<Self>) {
        match faults.iter_mut().find(|fault| fault.kind == self.kind) {
            Some(fault) => fault.differences.extend(self.differences),
            None => faults.push(self),
        }
    }

    pub fn into_finding(self, entity: Option<&str>, key: Vec<StoredText>) -> Finding {
        let Self { kind, differences, cause, related } = self;
        let examples = vec![Example { key, differences, cause, related }];
        Finding { kind, entity: entity.map(str::to_owned), count: 1, examples }
    }
}

/// Adds `more` to `findings`, which stay in order of kind and entity.
pub(crate) fn tally(findings: &mut Vec<Finding>, more: impl IntoIterator<Item = Finding>) {
    for new in more {
        match findings.binary_search_by(|old| (old.kind, &old.entity).cmp(&(new.kind, &new.entity))) {
            Ok(place) => {
                let old = &mut findings[place];
                old.count += new.count;
                old.examples.extend(new.examples);
                old.examples.truncate(EXAMPLES);
            }
            Err(place) => findings.insert(place, new),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.kind, self.count, self.entity.as_deref().unwrap_or("of no entity"))?;
        self.examples.iter().take(3).try_for_each(|example| write!(f, "\n  {example}"))
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = |key: &[StoredText]| key.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
        let value =
            |text: &Option<StoredText>| text.as_ref().map_or("absent".to_owned(), ToString::to_string);
        f.write_str(&key(&self.key))?;
        for (name, Difference { stored, expected }) in &self.differences {
            write!(f, "\n    {name} is {}", value(stored))?;
            if self.cause.is_none() {
                write!(f, ", and should be {}", value(expected))?;
            }
        }
        if let Some(cause) = &self.cause {
            // It can name a stored attribute, which can hold anything.
            write!(f, "\n    {}", cause.replace(char::is_control, "\u{fffd}"))?;
        }
        self.related.iter().try_for_each(|related| write!(f, "\n    see {}", key(related)))
    }
}
