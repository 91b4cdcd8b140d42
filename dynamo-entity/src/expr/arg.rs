//! What callers may pass for a field's value or range.

use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// A value for a field of type `T`: a `T` or a `&T`, a `&str` for a `String`, and the same for an
/// `Option` of one.
#[diagnostic::on_unimplemented(
    message = "this takes a `{T}`, and `{Self}` is not one",
    label = "expected `{T}`, or a reference to it"
)]
pub trait Arg<T> {
    /// The value itself.
    fn into_value(self) -> T;
}

macro_rules! args {
    ($([$($generics:tt)*] $from:ty => $to:ty, $convert:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Arg<$to> for $from {
            fn into_value(self) -> $to {
                ($convert as fn(Self) -> $to)(self)
            }
        }
    )+};
}

args! {
    [T] T => T, |value| value;
    [T: Clone] &T => T, T::clone;
    [T] T => Option<T>, Some;
    [T: Clone] &T => Option<T>, |value| Some(value.clone());
    [] &str => String, str::to_owned;
    [] &&str => String, |text| (*text).to_owned();
    [] &str => Option<String>, |text| Some(text.to_owned());
    [] &str => Box<str>, Box::from;
}

/// Any Rust range of a sort-key field of type `T`, or a pair of [`Bound`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot select a range of this `{T}` key",
    note = "pass a range of `{T}`, such as `a..=b`"
)]
pub trait KeyRange<T> {
    /// The range's start and end.
    fn into_bounds(self) -> (Bound<T>, Bound<T>);
}

macro_rules! ranges {
    ($($type:ty => $bounds:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, A: Arg<T>> KeyRange<T> for $type {
            fn into_bounds(self) -> (Bound<T>, Bound<T>) {
                let (start, end) = ($bounds as fn(Self) -> (Bound<A>, Bound<A>))(self);
                (start.map(A::into_value), end.map(A::into_value))
            }
        }
    )+};
}

ranges! {
    Range<A> => |range| (Bound::Included(range.start), Bound::Excluded(range.end));
    RangeFrom<A> => |range| (Bound::Included(range.start), Bound::Unbounded);
    RangeTo<A> => |range| (Bound::Unbounded, Bound::Excluded(range.end));
    RangeToInclusive<A> => |range| (Bound::Unbounded, Bound::Included(range.end));
    (Bound<A>, Bound<A>) => |bounds| bounds;
    RangeInclusive<A> => |range| {
        let (start, end) = range.into_inner();
        (Bound::Included(start), Bound::Included(end))
    };
}

#[diagnostic::do_not_recommend]
impl<T> KeyRange<T> for RangeFull {
    fn into_bounds(self) -> (Bound<T>, Bound<T>) {
        (Bound::Unbounded, Bound::Unbounded)
    }
}

/// The start of a sort-key field that is text.
#[diagnostic::on_unimplemented(message = "`starts_with` takes text, and `{Self}` is not text")]
pub trait KeyPrefix {
    /// The text itself.
    fn as_prefix(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str>> KeyPrefix for T {
    fn as_prefix(&self) -> &str {
        self.as_ref()
    }
}
