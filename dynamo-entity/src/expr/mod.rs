//! Conditions and updates as trees, and the typed field constants that build them.

mod action;
mod apply;
mod arg;
mod condition;
mod evaluate;
mod field;
mod kinds;
mod path;
mod render;
pub mod role;
mod test;

pub(crate) use action::{Action, Change};
pub use arg::{Arg, KeyPrefix, KeyRange};
pub use condition::Condition;
pub(crate) use evaluate::equal;
#[cfg(feature = "admin")]
pub(crate) use evaluate::type_code;
pub use field::Field;
pub use kinds::{Contains, List, Map, Nests, Numeric, Ordered, Set};
pub(crate) use path::{Path, Step};
pub(crate) use render::Placeholders;
pub(crate) use test::Test;
