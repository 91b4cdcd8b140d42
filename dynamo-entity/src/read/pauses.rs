//! Requests that run ahead of a stream's consumer stand still while it works, and their time-outs do not.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use crate::{Result, transport::timed_out};

/// How often a stream has handed over to its consumer.
#[derive(Clone, Default)]
pub(super) struct Pauses(Arc<AtomicU64>);

impl Pauses {
    pub fn note(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// Reads again after a time-out that a pause may have caused. Each pause has delivered something, so this ends.
    pub async fn outlast<T, F: Future<Output = Result<T>>>(&self, mut read: impl FnMut() -> F) -> Result<T> {
        loop {
            let before = self.0.load(Ordering::Relaxed);
            match read().await {
                Err(error) if timed_out(&error) && self.0.load(Ordering::Relaxed) != before => {}
                outcome => return outcome,
            }
        }
    }
}
