//! Puts, deletes and checks of one item.

use std::{fmt, marker::PhantomData};

use crate::{
    Condition, Entity, Holds, Key, Result, Table,
    expr::Test,
    plan::write::{Address, Kind, Operation},
};

/// A [`Put`] or [`Delete`] with no condition, which a batch can take.
#[derive(Debug)]
pub struct Unconditional;

/// A create, or a [`Put`] or [`Delete`] with an `only_if`.
#[derive(Debug)]
pub struct Conditional;

/// What a put or a create stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The item's new version. `None` for an entity with no version, and for an update by key in a transaction.
    ///
    /// The first version is random. Copy it into your value before you write that again.
    pub version: Option<u64>,
}

/// Any write to a table of `S`, for lists that mix entities or operations. Make one with `into()`.
///
/// Only a `Write<S, Unconditional>` can go into a batch: make that with
/// [`into_batched`](crate::Batchable::into_batched).
#[must_use = "a write does nothing until it is sent"]
pub struct Write<S, C = Conditional> {
    pub(super) operation: Result<Operation>,
    pub(super) marker: PhantomData<fn() -> (S, C)>,
}

/// Stores a whole item, from [`put`](crate::EntityExt::put) or [`create`](crate::EntityExt::create).
#[must_use = "a write does nothing until it is sent"]
pub struct Put<E, C = Unconditional> {
    pub(super) operation: Result<Operation>,
    pub(super) marker: PhantomData<fn() -> (E, C)>,
}

/// Removes an item and its markers, from [`Key::delete`] or [`delete`](crate::EntityExt::delete).
#[must_use = "a write does nothing until it is sent"]
pub struct Delete<E, C = Unconditional> {
    pub(super) operation: Result<Operation>,
    pub(super) marker: PhantomData<fn() -> (E, C)>,
}

/// A condition on an item that a transaction does not write, from [`Key::check`].
#[must_use = "a check does nothing until its transaction is sent"]
pub struct Check<E> {
    operation: Result<Operation>,
    marker: PhantomData<fn() -> E>,
}

impl<E: Entity> Key<E> {
    pub(super) fn operation(&self, kind: Kind) -> Result<Operation> {
        let inputs = self.inputs.clone().map_err(|error| error.within(self.entity.name))?;
        Ok(Operation {
            entity: self.entity,
            address: Address::Values(inputs),
            kind,
            condition: Test::TRUE,
            version: None,
        })
    }

    /// Removes the item. It succeeds if there is none.
    pub fn delete(&self) -> Delete<E> {
        Delete { operation: self.operation(Kind::Delete), marker: PhantomData }
    }

    /// Lets a [`Transaction`](crate::Transaction) go ahead only if `condition` holds of this item.
    pub fn check(&self, condition: Condition<E>) -> Check<E> {
        Check { operation: only_if(self.operation(Kind::Check), condition.test), marker: PhantomData }
    }
}

pub(super) fn only_if(operation: Result<Operation>, test: Result<Test>) -> Result<Operation> {
    let operation = operation?;
    let test = test.map_err(|error| error.within(operation.entity.name))?;
    Ok(Operation { condition: operation.condition.and(test), ..operation })
}

impl<E: Entity, C> Put<E, C> {
    /// Sends it.
    ///
    /// # Errors
    ///
    /// `AlreadyExists` for a create, `VersionConflict` or `NotFound` for a stale copy of a versioned
    /// entity, `ValueTaken`, `ConditionFailed` and `OutcomeUnknown` are the kinds to expect.
    pub fn send<H: Holds<E>>(self, table: &Table<H>) -> impl Future<Output = Result<Written>> + Send {
        let sending = Box::pin(table.core.write_one(self.operation));
        async { Ok(Written { version: sending.await?.version }) }
    }
}

impl<E: Entity, C> Delete<E, C> {
    /// Sends it.
    pub fn send<H: Holds<E>>(self, table: &Table<H>) -> impl Future<Output = Result<()>> + Send {
        let sending = Box::pin(table.core.write_one(self.operation));
        async { sending.await.map(drop) }
    }
}

/// What every typed write has.
macro_rules! operation {
    ($name:ident<E $(, $state:ident)?> $(, only_if -> $conditional:ty)?) => {
        impl<E $(, $state)?> Clone for $name<E $(, $state)?> {
            fn clone(&self) -> Self {
                Self { operation: self.operation.clone(), marker: PhantomData }
            }
        }

        impl<E $(, $state)?> std::fmt::Debug for $name<E $(, $state)?> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}<{}>(..)", stringify!($name), std::any::type_name::<E>())
            }
        }

        impl<E, S: Holds<E> $(, $state)?> From<$name<E $(, $state)?>> for $crate::Write<S> {
            fn from(write: $name<E $(, $state)?>) -> Self {
                Self { operation: write.operation, marker: PhantomData }
            }
        }

        impl<E: Entity $(, $state)?> $name<E $(, $state)?> {
            $(
                /// Writes only if `condition` holds of the stored item, where an expired one counts as none.
                pub fn only_if(self, condition: Condition<E>) -> $conditional {
                    $name { operation: $crate::write::single::only_if(self.operation, condition.test), marker: PhantomData }
                }
            )?

            /// The requests that it would begin with, one to a line, keys and values included.
            pub fn explain<H: Holds<E>>(&self, table: &Table<H>) -> Result<String> {
                table.core.explain_write(vec![self.operation.clone()], false)
            }
        }
    };
}
pub(super) use operation;

operation!(Put<E, C>, only_if -> Put<E, Conditional>);
operation!(Delete<E, C>, only_if -> Delete<E, Conditional>);
operation!(Check<E>);

impl<S, C> Clone for Write<S, C> {
    fn clone(&self) -> Self {
        Self { operation: self.operation.clone(), marker: PhantomData }
    }
}

impl<S, C> fmt::Debug for Write<S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Write(..)")
    }
}
