//! What an entity costs to store, write and read.
