//! Structs as stored items.
