//! The one decoder: serde `Deserializer`s over a tape.

mod map_key;
mod row;
mod value;

pub use row::Row;
pub(crate) use row::decode_value;
