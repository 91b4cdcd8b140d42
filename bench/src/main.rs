//! Measures dynamo-entity beside its peers, and prints the tables of `docs/performance.md`.
//!
//! `cargo run --release -p dynamo-entity-bench -- [--profile] [FILTER]`
//!
//! `FILTER` keeps the rows whose group or name holds it. `--profile` runs only this crate's side of
//! each such row, for a profiler to watch.

mod contenders;
mod groups;
mod measure;
mod model;
mod replies;
mod report;
mod servers;

use report::Report;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

// One thread, so that the thread's CPU time is all of the client's and none of the servers'.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (filter, profile) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [groups::memory::CHILD, source, endpoint] => return groups::memory::child(source, endpoint).await,
        [] => ("", false),
        ["--profile", filter] => (filter, true),
        [filter] if !filter.starts_with('-') => (filter, false),
        _ => return Err("usage: dynamo-entity-bench [[--profile] FILTER]".into()),
    };
    let mut report = Report::new(filter, profile);
    groups::reads::run(&mut report).await?;
    groups::writes::run(&mut report).await?;
    groups::export::run(&mut report).await?;
    groups::waiting::run(&mut report).await?;
    groups::requests::run(&mut report).await?;
    groups::memory::run(&mut report)?;
    groups::compile::run(&mut report)?;
    report.finish()
}
