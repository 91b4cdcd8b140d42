//! Gets, queries and scans.
