//! The jobs on a whole table.
