//! The peak memory of a process that streams items and keeps none.

use std::process::Command;

use futures_util::TryStreamExt;

use super::reads::{PAGE, wire};
use crate::{
    Result,
    contenders::{Db, SEGMENTS, Totals, ours},
    measure::{check, median},
    model::{Order, Sample, USER},
    replies::TypeAt,
    report::{Report, Target},
    servers,
};

/// The argument that makes this program the streaming process.
pub const CHILD: &str = "--stream";

pub fn run(report: &mut Report) -> Result {
    report.group("Peak memory", &["800,000 items", "80,000 items"]);
    for (source, readers) in [("query", 1), ("scan", SEGMENTS)] {
        let name = format!("stream a {source}");
        if report.wants(&name) {
            let items = wire(&Order::samples(PAGE), TypeAt::Anywhere)?;
            let peak = |count: u32| -> Result<f64> {
                let server = servers::paging(&items, (count / PAGE / readers) as usize)?;
                let peaks = (0..3).map(|_| peak_of_child(source, &server.endpoint, count));
                Ok(median(peaks.collect::<Result<_>>()?))
            };
            let peaks = [peak(800_000)?, peak(80_000)?];
            let figures = peaks.map(|kilobytes| format!("{:.1} MB", kilobytes / 1024.0));
            report.row(&name, &figures, peaks[0] / peaks[1], Target::AtMost(1.1));
        }
    }
    Ok(())
}

fn peak_of_child(source: &str, endpoint: &str, count: u32) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?).args([CHILD, source, endpoint]).output()?;
    let printed = String::from_utf8(output.stdout)?;
    let (streamed, peak) =
        printed.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&output.stderr))?;
    check(source, 0, &streamed.parse()?, &count)?;
    Ok(peak.parse()?)
}

/// Prints how many items it streamed, and its peak resident size in kilobytes.
pub async fn child(source: &str, endpoint: &str) -> Result {
    let db = Db::at(endpoint);
    let totals = if source == "scan" {
        ours::scan(&db).await?
    } else {
        let orders = Order::query(USER).stream(&db.table);
        orders.try_fold(Totals::default(), async |totals, order| Ok(totals.with(&order))).await?
    };
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("{} {}", totals.orders, peak.ok_or("the kernel gives no peak size")?);
    Ok(())
}
