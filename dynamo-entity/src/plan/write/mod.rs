//! Planning of writes: the requests that keep keys, markers and versions right.
//!
//! A write is first planned blind, with conditions for all that it assumes. If that is impossible,
//! or DynamoDB rejects it, it is planned from the stored item, on condition that this is unchanged.

mod attempt;
mod blind;
mod guard;
mod informed;
mod marker;
mod operation;
mod planner;
mod stamp;
mod whole;

pub(crate) use attempt::{Attempt, Step};
pub(crate) use guard::Current;
pub(crate) use marker::{Marker, marker_key, owner_of};
pub use operation::Operation;
pub(crate) use operation::{Address, Changes, Edit, Kind};
pub(crate) use planner::Planner;

/// An operation whose item, if it stores one, has been made.
type Ready = Operation<whole::Whole>;
