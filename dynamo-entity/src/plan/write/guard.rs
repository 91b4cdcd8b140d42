//! The conditions that writes rely on, and what it means when one does not hold.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Kind, Planner, Ready};
use crate::{
    Error, ErrorKind, Item, Result,
    expr::{Path, Test},
    schema::{EntityLayout, Layout},
};

/// The item that a failed condition met, kept in the error.
pub(crate) struct Current {
    pub layout: &'static Layout,
    pub entity: &'static EntityLayout,
    pub item: Item,
}

impl Planner {
    /// Fails if the operation cannot be done to `stored`, and otherwise gives it if it is ours and live.
    pub(super) fn judge<'a>(&self, operation: &Ready, stored: Option<&'a Item>) -> Result<Option<&'a Item>> {
        let live = stored.filter(|_| self.live().is_true_of(stored));
        let (must_exist, must_be_vacant) = match &operation.kind {
            Kind::Create(_) => (false, true),
            Kind::Put(_) => {
                (false, live.is_none() && (self.entity.desc.shares_key || operation.version.is_some()))
            }
            Kind::Update(changes) => (changes.initial.is_none(), live.is_none()),
            Kind::Delete | Kind::Check => (false, false),
        };
        let (kind, problem) =
            if live.is_none() && (must_exist || operation.version.is_some_and(|version| version > 0)) {
                (ErrorKind::NotFound, "there is no such item")
            } else if must_be_vacant && !self.vacant().is_true_of(stored) {
                (ErrorKind::AlreadyExists, "an item with this key already exists")
            } else if live.is_some() && !self.at_version(operation.version).is_true_of(live) {
                (ErrorKind::VersionConflict, "the item has been written since this copy was loaded")
            } else if !operation.condition.is_true_of(live) {
                (ErrorKind::ConditionFailed, "the condition does not hold")
            } else {
                return Ok(live);
            };
        Err(self.rejection(kind, problem, live))
    }

    pub(super) fn rejection(&self, kind: ErrorKind, problem: &str, live: Option<&Item>) -> Error {
        let error = Error::new(kind, problem);
        match live {
            Some(item) => error.with_attachment(Current {
                layout: self.layout,
                entity: self.entity,
                item: item.clone(),
            }),
            None => error,
        }
    }

    pub(super) fn expired(&self, attribute: Option<&'static str>) -> Test {
        let now = || AttributeValue::N(self.now.unix_timestamp().to_string());
        attribute.map_or(Test::FALSE, |attribute| Test::Compare(Path::to(attribute), "<=", now()))
    }

    /// The key is free to create an item under.
    pub(super) fn vacant(&self) -> Test {
        let desc = self.entity.desc;
        let expiry = self.layout.expiry_attribute.filter(|_| desc.expires.is_some() || desc.shares_key);
        Test::ItemExists.negated().or(self.expired(expiry))
    }

    /// The item exists, is this entity's, and has not expired.
    pub(super) fn live(&self) -> Test {
        let desc = self.entity.desc;
        let is_ours = self.layout.schema.type_attribute.map_or(Test::TRUE, |attribute| {
            Test::holds(Path::to(attribute), Some(AttributeValue::S(desc.type_name.to_owned())))
                .or(Test::absent(Path::to(attribute)))
        });
        Test::ItemExists.and(is_ours).and(self.expired(desc.expiry_attribute()).negated())
    }

    pub(super) fn at_version(&self, version: Option<u64>) -> Test {
        let Some((attribute, version)) = self.entity.desc.version_attribute().zip(version) else {
            return Test::TRUE;
        };
        let at = Test::holds(Path::to(attribute), Some(AttributeValue::N(version.to_string())));
        if version == 0 { at.or(Test::absent(Path::to(attribute))) } else { at }
    }

    /// The user's condition, to which an expired item or another entity's is no item at all.
    pub(super) fn condition(&self, operation: &Ready) -> Test {
        let test = operation.condition.clone();
        match test {
            Test::Constant(_) => test,
            _ if test.is_true_of(None) => self.live().negated().or(test),
            _ => self.live().and(test),
        }
    }

    /// These attributes are as they are in `stored`.
    pub fn unchanged<'a>(stored: &Item, attributes: impl IntoIterator<Item = &'a str>) -> Test {
        let mut attributes: Vec<&str> = attributes.into_iter().collect();
        attributes.sort_unstable();
        attributes.dedup();
        attributes.into_iter().fold(Test::TRUE, |test, name| {
            test.and(Test::holds(Path::to(name.to_owned()), stored.get(name).cloned()))
        })
    }

    /// The attributes of `stored` that the value of `field` is read from.
    pub fn homes(&self, stored: &Item, field: usize) -> impl Iterator<Item = &'static str> + use<> {
        let (desc, entity) = (&self.entity.desc.fields[field], self.entity);
        let input = entity.desc.input_of(field).filter(|_| !stored.contains_key(desc.attribute));
        let index_keys = entity.paths[1..].iter().flat_map(|path| path.templated());
        let holders = index_keys.filter(move |(_, key)| input.is_some_and(|input| key.holds(input, false)));
        desc.aliases
            .iter()
            .copied()
            .chain([desc.attribute])
            .chain(holders.map(|(attribute, _)| attribute.name))
    }

    /// What replacing or deleting the item takes, besides the user's condition.
    pub(super) fn replaceable(&self, operation: &Ready) -> Test {
        let ours = || self.live().and(self.at_version(operation.version));
        match operation.version {
            Some(1..) => ours(),
            Some(0) => self.vacant().or(ours()),
            None if self.entity.desc.shares_key => self.vacant().or(ours()),
            None => Test::TRUE,
        }
    }
}
