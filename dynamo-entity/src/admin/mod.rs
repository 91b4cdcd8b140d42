//! Jobs on a whole table, as functions and as a command line.
