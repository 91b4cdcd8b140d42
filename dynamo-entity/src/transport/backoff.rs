//! Bounded waits between tries, doubling, with full jitter.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Backoff {
    base: Duration,
    cap: Duration,
    max_waits: u32,
    waits: u32,
}

impl Backoff {
    /// For a batch's leftovers and a throttled transaction: under 6 s in all.
    pub const THROTTLED: Self = Self::new(25, 2000, 8);
    /// For a write that lost to another writer: under 7 s in all.
    pub const CONTENDED: Self = Self::new(4, 250, 32);

    const fn new(base_ms: u64, cap_ms: u64, max_waits: u32) -> Self {
        Self { base: Duration::from_millis(base_ms), cap: Duration::from_millis(cap_ms), max_waits, waits: 0 }
    }

    /// Gives `false`, at once, when the tries are used up.
    pub async fn wait(&mut self) -> bool {
        if self.waits == self.max_waits {
            return false;
        }
        let longest = self.base.saturating_mul(1 << self.waits.min(16)).min(self.cap);
        self.waits += 1;
        tokio::time::sleep(longest.mul_f64(fastrand::f64())).await;
        true
    }

    /// After a try that got something done.
    pub fn reset(&mut self) {
        self.waits = 0;
    }
}
