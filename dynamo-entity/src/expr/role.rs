//! What may be done with a field, as the last type parameter of [`Field`](super::Field).

use std::marker::PhantomData;

use super::Path;
use crate::Result;

/// An ordinary field.
#[derive(Debug, Clone, Copy)]
pub struct Plain;

/// A field that can be tested and not set: part of the primary key, the version or a timestamp.
#[derive(Debug, Clone, Copy)]
pub struct Fixed;

/// A `key_only` field of an index key, which can be set and not tested.
#[derive(Debug, Clone, Copy)]
pub struct InIndexKey;

/// A `key_only` field of the primary key.
#[derive(Debug, Clone, Copy)]
pub struct InPrimaryKey;

/// A field of a nested struct, which [`Field::field`](super::Field::field) places in an entity.
#[derive(Debug, Clone, Copy)]
pub struct Inner;

/// A place inside a field whose role is `R`.
#[derive(Debug, Clone)]
pub struct Nested<R>(pub(super) Result<Path>, pub(super) PhantomData<R>);

/// Any role.
pub trait Role: sealed::Located {}

/// A role that conditions and filters accept.
#[diagnostic::on_unimplemented(
    message = "this field is `key_only`, so there is no attribute to test",
    note = "select it by its key instead, with `_eq`, `_in` or `_starts_with` on a query"
)]
pub trait Testable: Role {}

/// A role that updates accept.
#[diagnostic::on_unimplemented(
    message = "an update cannot set this field",
    note = "to change the primary key, move the item with `modify`",
    note = "the version and the `created` and `updated` times are set for you"
)]
pub trait Settable: Role {}

pub(super) mod sealed {
    pub trait Located {
        /// `None` for a whole field.
        fn nested_path(&self) -> Option<&crate::Result<super::Path>> {
            None
        }
    }
}

macro_rules! roles {
    ($($role:ident: $($trait:ident),*;)+) => {$(
        impl sealed::Located for $role {}
        impl Role for $role {}
        $(
            #[diagnostic::do_not_recommend]
            impl $trait for $role {}
        )*
    )+};
}

roles! {
    Plain: Testable, Settable;
    Fixed: Testable;
    InIndexKey: Settable;
    InPrimaryKey: ;
}

impl<R> sealed::Located for Nested<R> {
    fn nested_path(&self) -> Option<&Result<Path>> {
        Some(&self.0)
    }
}

impl<R> Role for Nested<R> {}

#[diagnostic::do_not_recommend]
impl<R: Testable> Testable for Nested<R> {}

#[diagnostic::do_not_recommend]
impl<R: Settable> Settable for Nested<R> {}
