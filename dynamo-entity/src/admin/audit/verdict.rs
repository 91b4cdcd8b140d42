//! An item together with its markers, or a marker with its owner: the faults, and what mends them. No I/O.

use aws_sdk_dynamodb::types::AttributeValue;
use rustc_hash::FxHashMap;

use super::{
    compare::{Class, Comparison, Writes, same},
    finding::{Fault, FindingKind as Kind, StoredText},
};
use crate::{
    Item,
    expr::Test,
    plan::write::{Marker, owner_of},
    schema::{Layout, Scalar, UniqueDesc},
};

/// Items that have been read, by [`Layout::identity`]; `None` where there is none.
pub(crate) type Known = FxHashMap<Vec<u8>, Option<Item>>;

pub(crate) enum Effect {
    Check,
    Update(Writes),
    Put(Item),
    Delete,
}

/// One part of a repair. Its guard holds while the item is as it was read.
pub(crate) struct Step {
    pub key: Item,
    pub effect: Effect,
    pub guard: Test,
}

#[derive(Default)]
pub(crate) struct Verdict {
    pub faults: Vec<Fault>,
    /// To be done all together. Empty if nothing can be mended.
    pub repair: Vec<Step>,
    /// The other items that it depends on.
    pub consulted: Vec<Item>,
    /// Some of those are not known yet, so the rest of it says nothing.
    pub is_pending: bool,
    /// It is a marker that can be shown neither right nor wrong.
    pub is_unverified: bool,
}

/// Whether the owner that a marker names has the marker's value.
enum Tenure {
    Holds,
    /// With the check that it still does not.
    Lapsed(Box<Step>),
    Unknown,
}

struct Judge<'a> {
    subject: &'a Comparison,
    known: &'a Known,
    verdict: Verdict,
}

impl Comparison {
    pub fn verdict(&self, known: &Known) -> Verdict {
        let verdict = Verdict { faults: self.faults.clone(), ..Verdict::default() };
        let mut judge = Judge { subject: self, known, verdict };
        if self.class == Class::Marker {
            judge.marker();
        } else if self.faults.iter().all(|fault| fault.kind.is_repairable()) {
            judge.entity();
        }
        judge.verdict
    }
}

impl<'a> Judge<'a> {
    fn consult(&mut self, key: &Item) -> Option<Option<&'a Item>> {
        if !self.verdict.consulted.contains(key) {
            self.verdict.consulted.push(key.clone());
        }
        let found = self.known.get(&self.subject.layout.identity(key));
        self.verdict.is_pending |= found.is_none();
        found.map(Option::as_ref)
    }

    fn compare(&self, item: &Item) -> Comparison {
        Comparison::of_item(self.subject.layout, self.subject.now, item)
    }

    fn step(&mut self, step: Step) {
        if !self.verdict.repair.iter().any(|earlier| earlier.key == step.key) {
            self.verdict.repair.push(step);
        }
    }

    fn fault(&mut self, fault: Fault, related: &Item) {
        let related = Some(StoredText::key_of(self.subject.layout, related));
        Fault { related, ..fault }.add_to(&mut self.verdict.faults);
    }

    fn marker(&mut self) {
        let marker = self.subject;
        match self.tenure(marker) {
            Tenure::Holds => {}
            Tenure::Unknown => self.verdict.is_unverified = true,
            Tenure::Lapsed(check) => {
                self.fault(Fault::new(Kind::OrphanMarker), &check.key);
                self.step(Step { key: marker.key(), effect: Effect::Delete, guard: marker.still_holds() });
                self.step(*check);
            }
        }
    }

    fn tenure(&mut self, marker: &Comparison) -> Tenure {
        let layout = marker.layout;
        let Some(key) = owner_of(layout, &marker.stored).filter(|key| is_legal_key(layout, key)) else {
            return Tenure::Unknown;
        };
        let guard = match self.consult(&key).map(|owner| owner.map(|owner| self.compare(owner))) {
            None => return Tenure::Unknown,
            Some(None) => Test::ItemExists.negated(),
            Some(Some(owner)) => {
                let is_this = |claim: &Marker| claim.key == marker.key();
                match &owner.claims {
                    Some(claims) if claims.iter().any(is_this) => return Tenure::Holds,
                    // An owner that cannot be read may well have the value.
                    None if owner.class != Class::Expired => return Tenure::Unknown,
                    _ => owner.still_holds(),
                }
            }
        };
        Tenure::Lapsed(Box::new(Step { key, effect: Effect::Check, guard }))
    }

    fn entity(&mut self) {
        let item = self.subject;
        for claim in item.claims.iter().flatten() {
            if let Some((wanted, stored)) = claim.claim.as_ref().zip(self.consult(&claim.key)) {
                self.claim(claim, wanted, stored);
            }
        }
        if !item.writes.is_empty() || !self.verdict.repair.is_empty() {
            let effect =
                if item.writes.is_empty() { Effect::Check } else { Effect::Update(item.writes.clone()) };
            self.verdict.repair.insert(0, Step { key: item.key(), effect, guard: item.still_holds() });
        }
    }

    fn claim(&mut self, claim: &Marker, wanted: &Item, stored: Option<&Item>) {
        let layout = self.subject.layout;
        let about =
            |kind, what| Fault::because(kind, format_args!("`unique({})`: {what}", claim.unique.name));
        let guard = match stored.map(|stored| self.compare(stored)) {
            None => Test::ItemExists.negated(),
            Some(marker) if marker.class == Class::Expired => marker.still_holds(),
            Some(other) if other.class != Class::Marker => {
                return self
                    .fault(about(Kind::DuplicateValue, "another item has its marker's key"), &claim.key);
            }
            Some(marker) => {
                let owner = owner_of(layout, &marker.stored).filter(|_| claim.unique.owned);
                let is_rival = |owner: &Item| layout.identity(owner) != layout.identity(&self.subject.stored);
                let Some(rival) = owner.filter(is_rival) else { return self.refresh(claim, wanted, &marker) };
                let Tenure::Lapsed(check) = self.tenure(&marker) else {
                    return self.fault(about(Kind::DuplicateValue, "the marker is another item's"), &rival);
                };
                self.step(*check);
                marker.still_holds()
            }
        };
        self.fault(about(Kind::MissingMarker, "the value is not reserved for it"), &claim.key);
        self.step(Step { key: claim.key.clone(), effect: Effect::Put(wanted.clone()), guard });
    }

    /// Brings up to date a marker that is this item's, or names nobody.
    fn refresh(&mut self, claim: &Marker, wanted: &Item, marker: &Comparison) {
        let layout = marker.layout;
        // An `ownerless` marker may be another item's, whose expiry it then has.
        let owned = UniqueDesc::OWNER_ATTRIBUTES.into_iter().chain(layout.expiry_attribute);
        let names = owned.filter(|_| claim.unique.owned).chain(layout.schema.type_attribute);
        let writes: Writes = names
            .filter(|name| !same(marker.stored.get(*name), wanted.get(*name)))
            .map(|name| (name, wanted.get(name).cloned()))
            .collect();
        for (name, expected) in &writes {
            self.fault(
                Fault::new(Kind::StaleMarker).at(name, marker.stored.get(*name), expected.as_ref()),
                &claim.key,
            );
        }
        if !writes.is_empty() {
            self.step(Step {
                key: claim.key.clone(),
                effect: Effect::Update(writes),
                guard: marker.still_holds(),
            });
        }
    }
}

/// DynamoDB refuses a whole batch for one key that the table could not hold.
fn is_legal_key(layout: &Layout, key: &Item) -> bool {
    layout.table().keys().all(|attribute| {
        let length = match (attribute.scalar, key.get(attribute.name)) {
            (Scalar::Text, Some(AttributeValue::S(text)))
            | (Scalar::Number, Some(AttributeValue::N(text))) => text.len(),
            (Scalar::Binary, Some(AttributeValue::B(blob))) => blob.as_ref().len(),
            _ => 0,
        };
        (1..=attribute.side.max_bytes()).contains(&length)
    })
}
