//! Runs a scan's plan: one request of each segment at a time, paced if asked.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, TryStreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::time::Instant;

use super::pauses::Pauses;
use crate::{
    Result,
    item::Reply,
    plan::read::{Hit, Needs, ScanPlan, ScanSpec},
    table::Core,
};

/// One reply, whole, and the wanted items among it.
pub(crate) struct Scanned {
    pub reply: Arc<Reply>,
    pub hits: Vec<Hit>,
}

struct Arrived {
    segment: u32,
    page: Scanned,
    units: f64,
}

pub(crate) struct Scanner {
    pub core: Arc<Core>,
    pub plan: ScanPlan,
    consistent: bool,
    page_size: Option<usize>,
    pace: Option<Pace>,
    pauses: Pauses,
    /// Segments that wait for their next request.
    idle: Vec<u32>,
    running: FuturesUnordered<BoxFuture<'static, Result<Arrived>>>,
}

impl Scanner {
    pub fn new(core: Arc<Core>, spec: &ScanSpec, needs: Needs) -> Result<Self> {
        let plan = ScanPlan::new(core.layout, spec, needs, core.epoch_seconds())?;
        let idle = plan.open_segments();
        let pace = spec.read_units_per_second.map(|rate| Pace::new(rate, idle.len()));
        Ok(Self {
            core,
            plan,
            consistent: spec.consistent,
            page_size: spec.page_size,
            pace,
            pauses: Pauses::default(),
            idle,
            running: FuturesUnordered::new(),
        })
    }

    /// The plan's checkpoint then lies just after the reply given.
    pub async fn next(&mut self) -> Result<Option<Scanned>> {
        self.pauses.note();
        for segment in std::mem::take(&mut self.idle) {
            let limit = self.page_size.into_iter().chain(self.pace.as_ref().map(Pace::page_size)).min();
            let Some(request) = self.plan.request(segment, limit)? else { continue };
            let (core, view, consistent) = (self.core.clone(), self.plan.view.clone(), self.consistent);
            let start = self.pace.as_ref().map(|pace| pace.paid_until);
            let pauses = self.pauses.clone();
            let read = async move {
                if let Some(start) = start {
                    tokio::time::sleep_until(start).await;
                }
                let attempt = || async {
                    let reply = Arc::new(core.transport.scan(request.clone(), start.is_some()).await?);
                    let (hits, units) = core.hits(&view, &reply, consistent, start.is_some()).await?;
                    Ok(Arrived { segment, page: Scanned { reply, hits }, units })
                };
                pauses.outlast(attempt).await
            };
            self.running.push(read.boxed());
        }
        let Some(mut arrived) = self.running.try_next().await? else { return Ok(None) };
        self.plan.view.refilter(&self.plan.filter, &mut arrived.page.hits);
        self.plan.advance(arrived.segment, arrived.page.reply.last_key.as_ref())?;
        self.idle.push(arrived.segment);
        if let Some(pace) = &mut self.pace {
            pace.spend(arrived.units, arrived.page.reply.scanned);
        }
        Ok(Some(arrived.page))
    }
}

/// Spaces requests out so that their read units keep to a rate.
struct Pace {
    units_per_second: f64,
    segments: usize,
    /// No request starts before the units spent so far have been earned.
    paid_until: Instant,
    units_per_item: f64,
}

impl Pace {
    fn new(units_per_second: f64, segments: usize) -> Self {
        Self { units_per_second, segments, paid_until: Instant::now(), units_per_item: 1.0 }
    }

    /// Small enough that one request of every segment spends about a second's units, yet not so
    /// small that DynamoDB's rounding up to 4 KB is most of what it pays for.
    fn page_size(&self) -> usize {
        let units = (self.units_per_second / self.segments as f64).max(2.0);
        ((units / self.units_per_item) as usize).max(1)
    }

    fn spend(&mut self, units: f64, items: usize) {
        if units > 0.0 && items > 0 {
            self.units_per_item = units / items as f64;
        }
        let earned_in = Duration::try_from_secs_f64(units / self.units_per_second).unwrap_or_default();
        self.paid_until = self.paid_until.max(Instant::now()) + earned_in;
    }
}
