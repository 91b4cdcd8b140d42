//! The guards that every write shares, and the plans of puts, deletes and checks.

use aws_sdk_dynamodb::types::AttributeValue;
use time::UtcDateTime;

use super::{Address, Kind, Operation, marker::Marker};
use crate::{
    Error, ErrorKind, Item, KeyValue, Result,
    expr::{Action, Path, Placeholders, Test},
    item::{Assignment, Encoded, Tape},
    plan::{WriteAction, WriteRequest},
    schema::{EntityLayout, Layout, Stamp},
};

/// What is known of the stored item.
#[derive(Clone, PartialEq)]
pub(super) enum Known {
    Nothing,
    Stored(Option<Item>),
}

/// The item that a failed condition met, kept in the error.
pub(crate) struct Current {
    pub layout: &'static Layout,
    pub entity: &'static EntityLayout,
    pub item: Item,
}

pub(super) enum Planned {
    /// The stored item must be read first.
    Read,
    Write(Box<Plan>),
}

pub(super) struct Plan {
    pub main: WriteRequest,
    /// The new item of a move, whose `main` deletes the old one.
    pub destination: Option<WriteRequest>,
    pub markers: Vec<Marker>,
    /// The stored item afterwards, when DynamoDB will not return it.
    pub result: Option<Item>,
    pub version: Option<u64>,
}

impl Plan {
    pub fn of(main: WriteRequest) -> Self {
        Self { main, destination: None, markers: Vec::new(), result: None, version: None }
    }
}

impl From<Plan> for Planned {
    fn from(plan: Plan) -> Self {
        Self::Write(Box::new(plan))
    }
}

/// Plans the writes of one entity at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Planner {
    pub layout: &'static Layout,
    pub entity: &'static EntityLayout,
    pub now: UtcDateTime,
}

impl Planner {
    pub fn new(layout: &'static Layout, operation: &Operation, now: UtcDateTime) -> Self {
        Self { layout, entity: layout.entity(operation.entity), now }
    }

    pub(super) fn key(&self, operation: &Operation) -> Result<Item> {
        match &operation.address {
            Address::Values(inputs) => self.layout.primary_key(self.entity, inputs),
            Address::Stored(key) => Ok(key.clone()),
        }
    }

    /// The one request of an operation that [`is_plain`](Operation::is_plain).
    pub fn plain(&self, operation: Operation) -> Result<WriteRequest> {
        let plan = || {
            let (key, action) = match operation.kind {
                Kind::Put(mut encoded) => {
                    self.stamp(&mut encoded, false)?;
                    let item = self.layout.assemble(self.entity, encoded)?;
                    (self.layout.table().key_of(&item), WriteAction::Put(item))
                }
                _ => (self.key(&operation)?, WriteAction::Delete),
            };
            Ok(WriteRequest {
                key,
                action,
                condition: None,
                placeholders: Placeholders::default(),
                repeatable: true,
            })
        };
        plan().map_err(|error: Error| error.within(self.entity.desc.name))
    }

    pub(super) fn plan(&self, operation: &Operation, key: &Item, known: &Known) -> Result<Planned> {
        let live = match known {
            Known::Nothing => None,
            Known::Stored(stored) => Some(self.judge(operation, stored.as_ref())?),
        };
        match (&operation.kind, live) {
            (Kind::Update(changes), None) => self.blind_update(operation, key, changes),
            (Kind::Update(changes), Some(live)) => {
                self.informed_update(operation, key, changes, live).map(Planned::from)
            }
            (Kind::Create(encoded), _) => self.create(operation, key, encoded.clone()).map(Planned::from),
            (Kind::Check, _) => Ok(Plan::of(self.request(
                key,
                WriteAction::Check,
                self.condition(operation),
                Placeholders::default(),
            )?)
            .into()),
            (_, None) if !self.entity.desc.uniques.is_empty() => Ok(Planned::Read),
            (Kind::Put(encoded), live) => self.put(operation, key, encoded.clone(), live).map(Planned::from),
            (Kind::Delete, live) => self.delete(operation, key, live).map(Planned::from),
        }
    }

    /// Fails if the operation cannot be done to `stored`, and otherwise gives it if it is ours and live.
    fn judge<'a>(&self, operation: &Operation, stored: Option<&'a Item>) -> Result<Option<&'a Item>> {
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
    pub(super) fn condition(&self, operation: &Operation) -> Test {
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

    /// The fields that markers are made from.
    pub(super) fn marker_fields(&self) -> impl Iterator<Item = usize> + use<> {
        let desc = self.entity.desc;
        let inputs = desc.uniques.iter().flat_map(|unique| unique.key.inputs());
        inputs.map(|input| desc.inputs[input].field).chain(desc.expires.filter(|_| !desc.uniques.is_empty()))
    }

    pub(super) fn fields_of(&self, item: &Item) -> Result<Encoded> {
        (self.entity.desc.reencode)(&self.layout.row(self.entity, Tape::of_item(item).root()))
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

    /// What replacing or deleting the item takes, besides the user's condition.
    fn replaceable(&self, operation: &Operation) -> Test {
        let ours = || self.live().and(self.at_version(operation.version));
        match operation.version {
            Some(1..) => ours(),
            Some(0) => self.vacant().or(ours()),
            None if self.entity.desc.shares_key => self.vacant().or(ours()),
            None => Test::TRUE,
        }
    }

    pub(super) fn create(&self, operation: &Operation, key: &Item, mut encoded: Encoded) -> Result<Plan> {
        self.stamp(&mut encoded, matches!(operation.kind, Kind::Create(_)))?;
        let guard = self.vacant().and(Test::Constant(operation.condition.is_true_of(None)));
        self.store(key, encoded, None, Vec::new(), guard)
    }

    fn put(
        &self,
        operation: &Operation,
        key: &Item,
        mut encoded: Encoded,
        live: Option<Option<&Item>>,
    ) -> Result<Plan> {
        self.stamp(&mut encoded, false)?;
        let (held, unchanged) = self.held_markers(key, live)?;
        let guard = self.replaceable(operation).and(unchanged).and(self.condition(operation));
        let mut plan = self.store(key, encoded, operation.version, held, guard)?;
        plan.main.repeatable = Self::is_repeatable(operation);
        Ok(plan)
    }

    fn store(
        &self,
        key: &Item,
        mut encoded: Encoded,
        version: Option<u64>,
        held: Vec<Marker>,
        guard: Test,
    ) -> Result<Plan> {
        let version = self.entity.desc.version_attribute().map(|attribute| {
            let next = next_version(version);
            encoded.attributes.insert(attribute.to_owned(), AttributeValue::N(next.to_string()));
            next
        });
        let markers = Marker::changes(held, Marker::claims(self.layout, self.entity, key, &encoded)?);
        let item = self.layout.assemble(self.entity, encoded)?;
        Ok(Plan {
            markers,
            version,
            ..Plan::of(self.request(key, WriteAction::Put(item), guard, Placeholders::default())?)
        })
    }

    fn delete(&self, operation: &Operation, key: &Item, live: Option<Option<&Item>>) -> Result<Plan> {
        let (held, unchanged) = self.held_markers(key, live)?;
        let (action, guard) = match live {
            // Whatever is there is not this entity's to delete, or is expiring by itself.
            Some(None) => (WriteAction::Check, self.live().negated()),
            _ => (
                WriteAction::Delete,
                self.replaceable(operation).and(unchanged).and(self.condition(operation)),
            ),
        };
        let main = WriteRequest {
            repeatable: Self::is_repeatable(operation),
            ..self.request(key, action, guard, Placeholders::default())?
        };
        Ok(Plan { markers: Marker::changes(held, Vec::new()), ..Plan::of(main) })
    }

    pub(super) fn is_repeatable(operation: &Operation) -> bool {
        operation.condition == Test::TRUE && operation.version.is_none()
    }

    pub fn request(
        &self,
        key: &Item,
        action: WriteAction,
        guard: Test,
        mut placeholders: Placeholders,
    ) -> Result<WriteRequest> {
        // A check must have an expression, even one that cannot fail.
        let always = || Test::Any(vec![Test::ItemExists, Test::ItemExists.negated()]);
        let guard =
            if matches!(action, WriteAction::Check) && guard == Test::TRUE { always() } else { guard };
        let condition = placeholders.condition(guard, self.layout.table().partition[0].name)?;
        Ok(WriteRequest { key: key.clone(), action, condition, placeholders, repeatable: false })
    }

    pub fn update_request(&self, key: &Item, actions: Vec<Action>, guard: Test) -> Result<WriteRequest> {
        let mut placeholders = Placeholders::default();
        let action = placeholders.update(actions)?.map_or(WriteAction::Check, WriteAction::Update);
        self.request(key, action, guard, placeholders)
    }

    /// The clock's time for a field, in milliseconds so that every common stored form keeps it.
    pub(super) fn stamped(&self, stamp: Stamp) -> Result<Assignment> {
        (stamp.assign)(KeyValue::time(Some(self.now.truncate_to_millisecond())))
    }

    /// The `created` field, if `encoded` leaves it `None` or at the epoch.
    pub(super) fn unset_created(&self, encoded: &Encoded) -> Option<Stamp> {
        let is_unset = |stamp: &Stamp| {
            encoded.inputs.value(stamp.input).and_then(KeyValue::as_instant).is_none_or(|time| time == 0)
        };
        self.entity.desc.created.filter(is_unset)
    }

    fn stamp(&self, encoded: &mut Encoded, is_new: bool) -> Result<()> {
        let created = if is_new { self.entity.desc.created } else { self.unset_created(encoded) };
        for stamp in created.into_iter().chain(self.entity.desc.updated) {
            encoded.assign(self.stamped(stamp)?);
        }
        Ok(())
    }
}

/// A first version is random, so that a copy of a deleted item matches no successor. It leaves
/// room below 2^53, where JavaScript's numbers stop being exact.
pub(super) fn next_version(current: Option<u64>) -> u64 {
    match current {
        Some(version @ 1..) if version < u64::MAX => version + 1,
        // Not the thread's `fastrand`, which a program may seed.
        _ => std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % (1 << 52) + 1,
    }
}
