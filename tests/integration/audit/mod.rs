//! `audit` and `backfill`.

mod checkpoints;
mod command_line;
mod faults;
mod large;
mod markers;
mod measures;
mod migrations;
mod model;
mod races;
