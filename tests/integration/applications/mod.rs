//! The example applications.
