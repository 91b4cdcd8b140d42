//! What the standard library's types, and those behind features, are in keys, items and expressions.

#[cfg(feature = "chrono")]
mod chrono;
#[cfg(feature = "rust_decimal")]
mod decimal;
#[cfg(any(feature = "ulid", feature = "uuid"))]
mod ids;
#[cfg(feature = "jiff")]
mod jiff;
mod primitives;
mod sets;
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
mod temporal;
#[cfg(feature = "time")]
mod time;
