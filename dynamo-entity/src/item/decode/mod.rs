//! The one decoder: serde `Deserializer`s over a tape.

mod fields;
mod map_key;
mod row;
mod value;

pub(crate) use fields::decode_value;
pub use row::Row;
#[cfg(feature = "admin")]
pub(crate) use row::Supplied;
