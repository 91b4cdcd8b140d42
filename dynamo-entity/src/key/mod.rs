//! Values to key text, and back.

mod choice;
mod inputs;
mod parse;
mod range;
mod render;
mod successor;
mod time_text;
mod value;

pub(crate) use choice::{Recheck, SortChoice, SortTail};
pub(crate) use inputs::Input;
pub use inputs::Inputs;
pub(crate) use parse::{Strictness, fits, parse_input, read_back};
pub(crate) use range::SortRange;
pub(crate) use render::{Keys, primary_identity, shard_of};
pub(crate) use successor::{greatest_below, least_above};
pub(crate) use time_text::instant_text;
#[cfg(any(feature = "jiff", feature = "time"))]
pub(crate) use time_text::parse_instant;
pub(crate) use value::Repr;
pub use value::{KeyInput, KeyPart, KeyValue, Reach};
