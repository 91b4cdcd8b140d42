//! The traits that the derives implement.

use super::{Encoded, Item, Key, Row, Tape};
use crate::{
    Result,
    schema::{EntityDesc, Layout, ProjectedField},
};

/// What a read can return: an entity, a projection, a collection's enum or a schema's enum.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a table",
    note = "add `#[derive(Entity)]` or `#[derive(Projection)]` to it"
)]
pub trait Record: Sized + Send + 'static {
    /// The entity that it is, is part of or belongs to. For a schema's enum, that enum.
    type Entity;

    #[doc(hidden)]
    const PROJECTION: Option<&'static [ProjectedField]> = None;

    #[doc(hidden)]
    fn decode(row: &Row<'_>) -> Result<Self>;
}

/// A record of one entity, which can be filtered by that entity's fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one entity",
    note = "a collection holds several entities: choose one by its accessor first"
)]
pub trait Single: Record {}

/// A struct that is stored as one item. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    note = "if it is a struct of yours, add `#[derive(Entity)]` to it",
    note = "a write starts from an entity, as in `order.put().send(&table)`, or from a key, as in `Order::key(..).update()`; a query has `delete_all()`"
)]
pub trait Entity: Single<Entity = Self> {
    #[doc(hidden)]
    const DESCRIPTION: &'static EntityDesc;

    /// The other entities of its collections.
    #[doc(hidden)]
    const MEMBERS: &'static [&'static EntityDesc] = &[];

    #[doc(hidden)]
    fn encode(&self) -> Result<Encoded>;

    /// At least the fields of the primary key, and the version.
    #[doc(hidden)]
    fn encode_key(&self) -> Result<Encoded> {
        self.encode()
    }
}

/// Some of an entity's fields, read without the rest. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a projection",
    note = "add `#[derive(Projection)]` and `#[projection(of = TheEntity)]` to it"
)]
pub trait Projection: Single<Entity: Entity> {}

/// What an entity's description holds in place of its type.
pub fn reencode<E: Entity>(row: &Row<'_>) -> Result<Encoded> {
    E::decode(row)?.encode()
}

#[diagnostic::on_unimplemented(
    message = "a `version` field must be a `u64`, not `{Self}`",
    note = "start it at 0, which means that the entity was never stored"
)]
pub trait Version {}

#[diagnostic::do_not_recommend]
impl Version for u64 {}

/// Compiles only for the type of a version.
pub fn is_version(_: &impl Version) {}

/// The fields of `P`, which must be a projection of `E`.
pub const fn projection_of<P: Projection<Entity = E>, E>() -> Option<&'static [ProjectedField]> {
    P::PROJECTION
}

/// An entity that a batch can write, as no condition or marker has to go with it.
#[diagnostic::on_unimplemented(
    message = "a batch cannot write `{Self}`",
    note = "batches have no conditions, so they would bypass its `version`, `unique` or `shares_key`; send each write, or use a `Transaction`"
)]
pub trait Unguarded: Entity {}

/// A schema with a variant for `E`.
#[diagnostic::on_unimplemented(
    message = "`{E}` is not an entity of the table `{Self}`",
    note = "a table's type is an enum with `#[derive(Schema)]`: give it a variant that holds `{E}`, or send this to the table that has one"
)]
pub trait Holds<E>: Schema {}

/// An enum that lists the entities of one table. Derive it.
///
/// Its functions convert between entities and stored items with no table or client.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schema",
    note = "a table's type is an enum of its entities with `#[derive(Schema)]`"
)]
pub trait Schema: Record<Entity = Self> {
    #[doc(hidden)]
    fn layout() -> &'static Layout;

    /// The item that holds `entity`, with its keys and Type. The version and times are as given.
    fn to_item<E: Entity>(entity: &E) -> Result<Item>
    where
        Self: Holds<E>,
    {
        let layout = Self::layout();
        layout.assemble(layout.entity(E::DESCRIPTION), entity.encode()?)
    }

    /// The entity in `item`, expired or not, or `None` if it is none of this schema's.
    fn from_item(item: &Item) -> Result<Option<Self>> {
        let (layout, tape) = (Self::layout(), Tape::of_item(item));
        let entity = layout.identify(tape.root(), 0);
        entity.map(|entity| Self::decode(&layout.row(entity, tape.root()))).transpose()
    }

    /// The primary-key attributes of `key`.
    fn key_to_item<E>(key: &Key<E>) -> Result<Item>
    where
        Self: Holds<E>,
    {
        key.attributes(Self::layout())
    }

    /// The key of an `E` in the primary-key attributes of `item`, if they are one.
    fn key_from_item<E: Entity>(item: &Item) -> Option<Key<E>>
    where
        Self: Holds<E>,
    {
        Key::parse(Self::layout(), E::DESCRIPTION, item)
    }
}
