//! Which operations a field's type allows.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque},
    hash::{BuildHasher, Hash},
};

/// A type whose stored values DynamoDB orders as Rust does, which gives a field `gt` and `between`.
///
/// `derive(KeyPart)` passes it on to a newtype. Implement it, with no items, for any other type
/// that is stored as a number or as text in its own order.
#[diagnostic::on_unimplemented(
    message = "DynamoDB does not order `{Self}` as Rust does",
    note = "compare numbers, text, dates and instants; use `eq` or `is_in` for enums and bools"
)]
pub trait Ordered {
    #[doc(hidden)]
    const SORTS_AS_TEXT: bool = true;
}

#[diagnostic::do_not_recommend]
impl<T: Ordered> Ordered for Option<T> {
    const SORTS_AS_TEXT: bool = T::SORTS_AS_TEXT;
}

/// A type that is stored as a number, which gives a field `add` and `subtract`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not stored as a number, so it cannot be added to",
    note = "use `set`, or `append` for a list and `insert` for a set"
)]
pub trait Numeric {
    /// The least and greatest value. An update that would pass them fails.
    const LIMITS: Option<(i128, u128)> = None;
}

#[diagnostic::do_not_recommend]
impl<T: Numeric> Numeric for Option<T> {
    const LIMITS: Option<(i128, u128)> = T::LIMITS;
}

/// Text, a list or a set, which gives a field `contains`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not text, a list or a set")]
pub trait Contains: Sized {
    /// What it is made of.
    type Element;

    #[doc(hidden)]
    fn of(elements: Vec<Self::Element>) -> Self;
}

/// A list, which gives a field `at` and `append`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list",
    note = "`append` and `at` take a `Vec` or a `VecDeque`; use `insert` for a set"
)]
pub trait List: Contains {}

/// A set, which gives a field `insert` and `discard`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `HashSet` or a `BTreeSet`",
    note = "use `append` for a list"
)]
pub trait Set: Contains {}

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty: $element:ty $(, $marker:ident)?;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Contains for $type {
            type Element = $element;

            fn of(elements: Vec<$element>) -> Self {
                elements.into_iter().collect()
            }
        }

        containers!(@marker [$($generics)*] $type $(, $marker)?);
    )+};
    (@marker [$($generics:tt)*] $type:ty, $marker:ident) => { #[diagnostic::do_not_recommend] impl<$($generics)*> $marker for $type {} };
    (@marker [] $type:ty) => {};
}

containers! {
    [] String: String;
    [T] Vec<T>: T, List;
    [T] VecDeque<T>: T, List;
    [T: Ord] BTreeSet<T>: T, Set;
    [T: Eq + Hash, S: BuildHasher + Default] HashSet<T, S>: T, Set;
}

#[diagnostic::do_not_recommend]
impl<T: Contains> Contains for Option<T> {
    type Element = T::Element;

    fn of(elements: Vec<T::Element>) -> Self {
        Some(T::of(elements))
    }
}

#[diagnostic::do_not_recommend]
impl<T: List> List for Option<T> {}

#[diagnostic::do_not_recommend]
impl<T: Set> Set for Option<T> {}

/// A map, which gives a field `key`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `HashMap` or a `BTreeMap`")]
pub trait Map {
    /// The type of its keys.
    type Key;
    /// The type of its values.
    type Value;
}

#[diagnostic::do_not_recommend]
impl<K, V, S> Map for HashMap<K, V, S> {
    type Key = K;
    type Value = V;
}

#[diagnostic::do_not_recommend]
impl<K, V> Map for BTreeMap<K, V> {
    type Key = K;
    type Value = V;
}

#[diagnostic::do_not_recommend]
impl<T: Map> Map for Option<T> {
    type Key = T::Key;
    type Value = T::Value;
}

/// The struct `N` or an `Option` of it, which gives a field `field`.
#[diagnostic::on_unimplemented(message = "this field holds `{Self}`, not a `{N}`")]
pub trait Nests<N> {}

#[diagnostic::do_not_recommend]
impl<N> Nests<N> for N {}

#[diagnostic::do_not_recommend]
impl<N> Nests<N> for Option<N> {}
