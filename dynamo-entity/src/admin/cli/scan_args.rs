//! The options of every command that reads a whole table.

use clap::Args;

use super::context::spinner;
use crate::admin::ScanOptions;

#[derive(Args)]
pub(super) struct ScanArgs {
    /// How many segments of the table to read at once
    #[arg(long, default_value_t = 4, value_name = "N")]
    segments: u32,
    /// Read only this machine's share: 0/3, 1/3 and 2/3 divide the table among three
    #[arg(long, value_name = "I/N", value_parser = parse_share)]
    share: Option<(u32, u32)>,
    /// Spend at most this many capacity units a second
    #[arg(long, value_name = "UNITS")]
    rate: Option<f64>,
}

impl ScanArgs {
    /// A terminal shows progress until these options are dropped, so drop them before printing.
    pub fn options(&self) -> ScanOptions {
        let (machine, machines) = self.share.unwrap_or((0, 1));
        let options = ScanOptions::default().segments(self.segments).share(machine, machines);
        self.rate.into_iter().fold(options, ScanOptions::units_per_second).on_progress(item_counter())
    }
}

pub(super) fn item_counter() -> impl Fn(u64) + Send + Sync {
    let progress = spinner("{spinner} {human_pos} items in {elapsed}");
    move |items| progress.inc(items)
}

fn parse_share(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers = text.split_once('/').and_then(|(mine, all)| Some((mine.parse().ok()?, all.parse().ok()?)));
    numbers.filter(|(mine, all)| mine < all).ok_or("write it as I/N, where I counts from 0 and is below N")
}
