//! A write as its builder describes it, before any table is known.

use std::sync::Arc;

use crate::{
    Item, Result,
    expr::{Action, Path, Test},
    item::{Assignment, Encoded, Row},
    key::Inputs,
    schema::{EntityDesc, FieldDesc},
};

#[derive(Clone)]
pub struct Operation<Whole = Encoded> {
    pub(crate) entity: &'static EntityDesc,
    /// A put or a create leaves it empty, as its item has the key.
    pub(crate) address: Address,
    pub(crate) kind: Kind<Whole>,
    pub(crate) condition: Test,
    /// The version of the loaded entity that it came from. Zero means that it was never stored.
    pub(crate) version: Option<u64>,
}

#[derive(Clone)]
pub(crate) enum Address {
    Values(Inputs),
    Stored(Item),
}

#[derive(Clone)]
pub(crate) enum Kind<Whole = Encoded> {
    Put(Whole),
    Create(Whole),
    Update(Changes),
    Delete,
    Check,
}

pub(crate) type Modify = Arc<dyn Fn(&Row<'_>) -> Result<Encoded> + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// What to store if there is no item, before the edits.
    pub initial: Option<Encoded>,
    /// Every field of `initial` is also written to an item that exists.
    pub saves: bool,
    /// It starts from an entity and has no change yet, so its caller may expect the fields to be stored.
    pub awaits_change: bool,
    pub modify: Option<Modify>,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone)]
pub(crate) struct Edit {
    pub action: Action,
    /// The field that it lies in; `None` for an attribute that is no field's.
    pub field: Option<FieldDesc>,
    /// The field's key inputs afterwards, where the edit alone decides them.
    pub inputs: Inputs,
    /// An absent value counts as zero or empty, and not as serde's default.
    pub optional: bool,
}

impl Edit {
    pub fn assign(Assignment { field, value, inputs }: Assignment) -> Self {
        Self {
            action: Action::assign(Path::to(field.attribute), value),
            field: Some(field),
            inputs,
            optional: true,
        }
    }

    pub fn of_attribute(action: Action) -> Self {
        Self { action, field: None, inputs: Inputs::default(), optional: true }
    }
}

impl<Whole> Operation<Whole> {
    /// Whether the caller asks nothing of the stored item.
    pub(crate) fn is_unconditional(&self) -> bool {
        self.condition == Test::TRUE && self.version.is_none()
    }

    /// Whether it needs no condition, and so can never be rejected and planned again.
    pub(crate) fn is_plain(&self) -> bool {
        let entity = self.entity;
        matches!(self.kind, Kind::Put(_) | Kind::Delete)
            && self.is_unconditional()
            && entity.uniques.is_empty()
            && !entity.shares_key
    }
}
