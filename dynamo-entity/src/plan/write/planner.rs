//! Chooses the plan of each write, and turns plans into requests.

use time::UtcDateTime;

use super::{Address, Kind, Operation, Ready, marker::Marker};
use crate::{
    Error, Item, Result,
    expr::{Action, Placeholders, Test},
    item::{Encoded, Tape},
    plan::{WriteAction, WriteRequest},
    schema::{EntityDesc, EntityLayout, Layout},
};

/// What is known of the stored item.
#[derive(Clone, PartialEq)]
pub(super) enum Known {
    Nothing,
    Stored(Option<Item>),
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
    pub fn new(layout: &'static Layout, entity: &'static EntityDesc, now: UtcDateTime) -> Self {
        Self { layout, entity: layout.entity(entity), now }
    }

    /// Does what need be done only once, and gives the item's primary key too.
    pub(super) fn prepare(&self, operation: Operation) -> Result<(Ready, Item)> {
        let Operation { entity, address, kind, condition, version } = operation;
        let prepare = || {
            let kind = match kind {
                Kind::Put(encoded) => Kind::Put(self.whole(encoded, version)?),
                Kind::Create(encoded) => Kind::Create(self.whole(encoded, None)?),
                Kind::Update(changes) if changes.awaits_change => {
                    return Err(Error::invalid(
                        "the update has no change; to store the struct's fields, use `save()`",
                    ));
                }
                Kind::Update(changes) => Kind::Update(changes),
                Kind::Delete => Kind::Delete,
                Kind::Check => Kind::Check,
            };
            let key = match (&kind, &address) {
                (Kind::Put(whole) | Kind::Create(whole), _) => self.layout.table().key_of(&whole.item),
                (_, Address::Values(inputs)) => self.layout.primary_key(self.entity, inputs)?,
                (_, Address::Stored(key)) => key.clone(),
            };
            Ok((Operation { entity, address, kind, condition, version }, key))
        };
        prepare().map_err(|error: Error| error.within(entity.name))
    }

    /// The one request of an operation that [`is_plain`](Operation::is_plain).
    pub fn plain(&self, operation: Operation) -> Result<WriteRequest> {
        let (operation, key) = self.prepare(operation)?;
        let action = match operation.kind {
            Kind::Put(whole) => WriteAction::Put(whole.item),
            _ => WriteAction::Delete,
        };
        Ok(WriteRequest {
            key,
            action,
            condition: None,
            placeholders: Placeholders::default(),
            repeatable: true,
        })
    }

    pub(super) fn plan(&self, operation: &Ready, key: &Item, known: &Known) -> Result<Planned> {
        let live = match known {
            Known::Nothing => None,
            Known::Stored(stored) => Some(self.judge(operation, stored.as_ref())?),
        };
        let plan = match (&operation.kind, live) {
            (Kind::Update(changes), None) => return self.blind_update(operation, key, changes),
            (Kind::Update(changes), Some(live)) => self.informed_update(operation, key, changes, live),
            (Kind::Create(whole), _) => self.create(operation, key, whole),
            (Kind::Check, _) => {
                self.request(key, WriteAction::Check, self.condition(operation)).map(Plan::of)
            }
            (_, None) if !self.entity.desc.uniques.is_empty() => return Ok(Planned::Read),
            (Kind::Put(whole), live) => self.put(operation, key, whole, live),
            (Kind::Delete, live) => self.delete(operation, key, live),
        };
        plan.map(Planned::from)
    }

    pub(super) fn fields_of(&self, item: &Item) -> Result<Encoded> {
        (self.entity.desc.reencode)(&self.layout.row(self.entity, Tape::of_item(item).root()))
    }

    pub fn request(&self, key: &Item, action: WriteAction, guard: Test) -> Result<WriteRequest> {
        self.guarded(key, action, guard, Placeholders::default())
    }

    pub fn update_request(&self, key: &Item, actions: Vec<Action>, guard: Test) -> Result<WriteRequest> {
        let mut placeholders = Placeholders::default();
        let action = placeholders.update(actions)?.map_or(WriteAction::Check, WriteAction::Update);
        self.guarded(key, action, guard, placeholders)
    }

    fn guarded(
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
}
