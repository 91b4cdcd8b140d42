//! Audit and backfill.
