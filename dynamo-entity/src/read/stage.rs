//! The second and third type parameters of [`Query`](super::Query): what can still be narrowed, and what it returns.

use std::marker::PhantomData;

use crate::{Entity, plan::read::Spec};

/// A query's place in its sort key. The derive makes one type for each access path.
pub trait Stage {
    /// [`Strong`] or [`Eventual`].
    type Consistency;
    /// The entity whose collection the query came from, or `()`.
    type Parent;

    #[doc(hidden)]
    fn wrap(spec: Spec) -> Self;
    #[doc(hidden)]
    fn unwrap(self) -> Spec;
    #[doc(hidden)]
    fn spec(&self) -> &Spec;
}

/// The stage of a path that has no sort-key field left to narrow.
pub struct Settled<C, P = ()>(Spec, PhantomData<fn() -> (C, P)>);

/// The stage of a plain `Query<T>`, which any query becomes through `into()`.
pub struct Erased(Spec);

/// Any stage but [`Erased`].
pub trait Specific: Stage {}

impl<C, P> Specific for Settled<C, P> {}

macro_rules! stages {
    ($([$($generic:ident),*] $type:ty: $consistency:ty, $parent:ty, $wrap:expr;)+) => {$(
        impl<$($generic),*> Stage for $type {
            type Consistency = $consistency;
            type Parent = $parent;

            fn wrap(spec: Spec) -> Self {
                ($wrap)(spec)
            }

            fn unwrap(self) -> Spec {
                self.0
            }

            fn spec(&self) -> &Spec {
                &self.0
            }
        }
    )+};
}

stages! {
    [C, P] Settled<C, P>: C, P, |spec| Self(spec, PhantomData);
    [] Erased: Eventual, (), Self;
}

/// The table or a local index.
pub struct Strong;

/// A global index, or a query whose index is no longer known.
pub struct Eventual;

/// What can be read consistently.
#[diagnostic::on_unimplemented(
    message = "a global index cannot be read consistently",
    note = "read the table itself, a `local` index or a `unique` lookup",
    note = "on those, call `consistent()` before `into()`, `merge` or `chain`"
)]
pub trait Consistent {}

#[diagnostic::do_not_recommend]
impl Consistent for Strong {}

/// The parent that a member's query has.
#[diagnostic::on_unimplemented(
    message = "this query has no parent",
    note = "start from a collection's accessor, as in `User::collection(id).orders().with_parent()`"
)]
pub trait Parent: Entity {}

#[diagnostic::do_not_recommend]
impl<E: Entity> Parent for E {}

/// How a collection reaches the stage of its member on the index whose name hashes to `INDEX`.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a member of this collection",
    note = "a member has `derive(Entity)`; for a collection on an index, it also has exactly one `index(..)` with the same `on`"
)]
pub trait Member<const INDEX: u64> {
    type Stage<T, P>: Stage;
}

/// Returns every matching item.
pub struct All;

/// Returns the first matching item, if any.
pub struct First;

/// Returns a [`Page`](super::Page).
pub struct Paged;

/// Returns how many items match.
pub struct Count;

/// Returns the collection's parent beside the items.
pub struct WithParent;

/// Deletes the matching items, and returns how many.
pub struct Deleting;
