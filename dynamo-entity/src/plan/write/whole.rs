//! Writes of a whole item: puts, creates and deletes.

use std::sync::Arc;

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Planner, Ready, marker::Marker, planner::Plan, stamp::next_version};
use crate::{
    Item, Result,
    expr::Test,
    item::Encoded,
    plan::{WriteAction, WriteRequest},
};

/// An item as it is to be stored. It is made once, however often its write is planned.
pub(super) struct Whole {
    pub item: Arc<Item>,
    claims: Vec<Marker>,
    version: Option<u64>,
}

impl Planner {
    /// `loaded` is the version that it follows.
    pub(super) fn whole(&self, mut encoded: Encoded, loaded: Option<u64>) -> Result<Whole> {
        self.stamp(&mut encoded)?;
        let version = self.entity.desc.version_attribute().map(|attribute| {
            let next = next_version(loaded);
            encoded.attributes.insert(attribute.to_owned(), AttributeValue::N(next.to_string()));
            next
        });
        let mut claims = Vec::new();
        if !self.entity.desc.uniques.is_empty() {
            let key = self.layout.primary_key(self.entity, &encoded.inputs)?;
            claims = Marker::claims(self.layout, self.entity, &key, &encoded)?;
        }
        Ok(Whole { item: Arc::new(self.layout.assemble(self.entity, encoded)?), claims, version })
    }

    pub(super) fn create(&self, operation: &Ready, key: &Item, whole: &Whole) -> Result<Plan> {
        let guard = self.vacant().and(Test::Constant(operation.condition.is_true_of(None)));
        self.store(key, whole, Vec::new(), guard)
    }

    pub(super) fn put(
        &self,
        operation: &Ready,
        key: &Item,
        whole: &Whole,
        live: Option<Option<&Item>>,
    ) -> Result<Plan> {
        let (held, unchanged) = self.held_markers(key, live)?;
        let guard = self.replaceable(operation).and(unchanged).and(self.condition(operation));
        let mut plan = self.store(key, whole, held, guard)?;
        plan.main.repeatable = operation.is_unconditional();
        Ok(plan)
    }

    fn store(&self, key: &Item, whole: &Whole, held: Vec<Marker>, guard: Test) -> Result<Plan> {
        Ok(Plan {
            markers: Marker::changes(held, whole.claims.clone()),
            version: whole.version,
            ..Plan::of(self.request(key, WriteAction::Put(whole.item.clone()), guard)?)
        })
    }

    pub(super) fn delete(&self, operation: &Ready, key: &Item, live: Option<Option<&Item>>) -> Result<Plan> {
        let (held, unchanged) = self.held_markers(key, live)?;
        let (action, guard) = match live {
            // Whatever is there is not this entity's to delete, or is expiring by itself.
            Some(None) => (WriteAction::Check, self.live().negated()),
            _ => (
                WriteAction::Delete,
                self.replaceable(operation).and(unchanged).and(self.condition(operation)),
            ),
        };
        let main =
            WriteRequest { repeatable: operation.is_unconditional(), ..self.request(key, action, guard)? };
        Ok(Plan { markers: Marker::changes(held, Vec::new()), ..Plan::of(main) })
    }

    /// The fields that markers are made from.
    pub(super) fn marker_fields(&self) -> impl Iterator<Item = usize> + use<> {
        let desc = self.entity.desc;
        let inputs = desc.uniques.iter().flat_map(|unique| unique.key.inputs());
        inputs.map(|input| desc.inputs[input].field).chain(desc.expires.filter(|_| !desc.uniques.is_empty()))
    }

    /// The markers that the item holds, and the condition under which it still does.
    /// `live` is `None` when nothing is known, and `Some(None)` when there is no live item.
    fn held_markers(&self, key: &Item, live: Option<Option<&Item>>) -> Result<(Vec<Marker>, Test)> {
        Ok(match live {
            _ if self.entity.desc.uniques.is_empty() => (Vec::new(), Test::TRUE),
            Some(Some(stored)) => {
                let unchanged =
                    Self::unchanged(stored, self.marker_fields().flat_map(|field| self.homes(stored, field)));
                (
                    Marker::claims(self.layout, self.entity, key, &self.fields_of(stored)?)?,
                    self.live().and(unchanged),
                )
            }
            _ => (Vec::new(), self.live().negated()),
        })
    }
}
