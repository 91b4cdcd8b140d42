//! Runs a query's plan: rounds of concurrent requests, until enough items are in order.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, future::try_join, stream};

use crate::{
    Budget, Cursor, Error, ErrorKind, Result,
    item::Row,
    plan::{
        ReadRequest,
        read::{Hit, Merge, Needs, QueryPlan, Selection, Settings, View},
    },
    table::Core,
};

/// How many shards are asked at once.
const CONCURRENCY: usize = 128;

/// Takes each item in order, to decode it.
pub(crate) type Sink<'a> = &'a mut (dyn FnMut(&Row<'_>) -> Result<()> + Send);

/// Requests to send at once, each with its source and limit.
type Round = Vec<((usize, Option<usize>), ReadRequest)>;

pub(crate) struct Runner {
    plan: QueryPlan,
    /// How many items are still to be given out.
    wanted: Option<usize>,
    /// The Type of a parent that is read on the way, and does not count towards `wanted`.
    parent: Option<&'static str>,
    consistent: bool,
    left: Budget,
    has_asked: bool,
    /// The last item given out from the current leg, with its source.
    last: Option<(usize, Hit)>,
}

#[derive(PartialEq)]
pub(crate) enum Progress {
    Ready,
    Finished,
    OutOfBudget,
}

impl Runner {
    pub fn new(core: &Core, settings: &Settings, needs: Needs) -> Result<Self> {
        let plan = QueryPlan::new(core.layout, settings, needs, core.epoch_seconds())?;
        Ok(Self {
            plan,
            wanted: settings.limit,
            parent: None,
            consistent: settings.consistent,
            left: settings.budget,
            has_asked: false,
            last: None,
        })
    }

    /// The read of the children, and that of their parent unless the first takes it in.
    pub fn with_parent(core: &Core, settings: &Settings, needs: Needs) -> Result<(Self, Option<Self>)> {
        let mut children = Self::new(core, settings, needs)?;
        let selection = settings.legs.iter().flatten().flatten().next();
        let Some((selection, parent)) =
            selection.and_then(|selection| Some((selection, selection.parent.as_deref()?)))
        else {
            return Ok((children, None));
        };
        if children.plan.take_in_parent(settings, selection, parent)? {
            children.parent = Some(parent.entity.type_name);
            return Ok((children, None));
        }
        let settings = Settings {
            legs: Ok(vec![vec![Selection::clone(parent)]]),
            limit: Some(1),
            cursor: None,
            ..settings.clone()
        };
        children.left.requests = children.left.requests.saturating_sub(1);
        Ok((children, Some(Self::new(core, &settings, Needs::Whole)?)))
    }

    fn round(&mut self, lazy: bool) -> Result<Round> {
        let wanted = self
            .wanted
            .filter(|wanted| *wanted > 0)
            .map(|wanted| wanted.saturating_add((self.parent.is_some() && !self.has_asked).into()));
        let (view, Some(leg)) = self.plan.current() else { return Ok(Vec::new()) };
        let mut asks = if self.wanted == Some(0) { Vec::new() } else { leg.asks(wanted, lazy) };
        if leg.is_new() && asks.len() > self.left.requests {
            if !self.has_asked {
                let message = format_args!(
                    "the budget leaves {} requests, and this query needs {} to begin",
                    self.left.requests,
                    asks.len()
                );
                return Err(Error::new(ErrorKind::BudgetExhausted, message));
            }
            asks.clear();
        }
        asks.truncate(if self.has_asked && self.left.read_units <= 0.0 { 0 } else { self.left.requests });
        let request = |ask: (usize, Option<usize>)| {
            Ok((ask, ReadRequest { consistent: self.consistent, ..leg.request(view, ask.0, ask.1)? }))
        };
        asks.into_iter().map(request).collect()
    }

    pub fn explain(mut self) -> Result<Vec<String>> {
        let lines = self.round(false)?.iter().map(|(_, request)| request.to_string()).collect();
        Ok(self.plan.view.explained(lines))
    }

    /// Reads until an item is ready to give out. A `lazy` read holds one page of each shard at most.
    pub async fn advance(&mut self, core: &Core, lazy: bool) -> Result<Progress> {
        loop {
            match self.plan.current().1 {
                Some(_) if self.wanted == Some(0) => return Ok(Progress::Finished),
                Some(leg) if leg.ready() > 0 => return Ok(Progress::Ready),
                Some(_) => self.last = None,
                None => return Ok(Progress::Finished),
            }
            let round = self.round(lazy)?;
            if round.is_empty() {
                return Ok(Progress::OutOfBudget);
            }
            (self.has_asked, self.left.requests) = (true, self.left.requests - round.len());
            let needs_units = self.left.read_units.is_finite();
            if let (view, Some(leg)) = self.plan.current() {
                self.left.read_units -= run_round(core, view, leg, round, needs_units).await?;
            }
        }
    }

    /// Reads as [`advance`](Self::advance) does, and gives how many items can then be given out.
    pub async fn in_hand(&mut self, core: &Core) -> Result<usize> {
        self.advance(core, false).await?;
        Ok(self.plan.front().1.map_or(0, |leg| leg.ready()).min(self.wanted.unwrap_or(usize::MAX)))
    }

    /// Gives out the next item that is ready, if there is one.
    pub fn give(&mut self, sink: Sink<'_>) -> Result<bool> {
        let (view, Some(leg)) = self.plan.front() else { return Ok(false) };
        let Some((source, hit)) = (self.wanted != Some(0)).then(|| leg.pop()).flatten() else {
            return Ok(false);
        };
        sink(&view.row(&hit))?;
        if self.parent != Some(hit.entity.desc.type_name) {
            self.wanted = self.wanted.map(|wanted| wanted - 1);
        }
        self.last = Some((source, hit));
        Ok(true)
    }

    async fn drain(&mut self, core: &Core, lazy: bool, sink: Sink<'_>) -> Result<Progress> {
        loop {
            let progress = self.advance(core, lazy).await?;
            if progress != Progress::Ready {
                return Ok(progress);
            }
            let mut given = 0;
            while self.give(sink)? {
                given += 1;
            }
            core.transport.record(|usage| usage.items_returned += given);
        }
    }

    pub async fn all(mut self, core: &Core, sink: Sink<'_>) -> Result<()> {
        self.drain(core, false, sink).await?.complete()
    }

    pub async fn page(mut self, core: &Core, sink: Sink<'_>) -> Result<Option<Cursor>> {
        if self.wanted == Some(0) {
            return Err(Error::invalid("a page must have room for at least one item"));
        }
        let start = self.cursor();
        let (progress, end) = (self.drain(core, false, sink).await?, self.cursor());
        // A caller that follows cursors would otherwise loop for ever.
        if progress == Progress::OutOfBudget && end == start {
            return Err(Error::new(
                ErrorKind::BudgetExhausted,
                "the budget is too small for this page to get past its cursor",
            ));
        }
        Ok(end)
    }

    fn cursor(&mut self) -> Option<Cursor> {
        self.plan.current().1.map(|leg| leg.cursor(self.last.as_ref()))
    }

    /// Runs the reads of [`with_parent`](Self::with_parent).
    pub async fn family(
        core: &Core,
        (children, parent): (Self, Option<Self>),
        on_child: Sink<'_>,
        on_parent: Sink<'_>,
    ) -> Result<()> {
        if let Some(parent) = parent {
            return try_join(children.all(core, on_child), parent.all(core, on_parent)).await.map(drop);
        }
        let parent = children.parent;
        children
            .all(core, &mut |row| {
                if Some(row.entity.desc.type_name) == parent { on_parent(row) } else { on_child(row) }
            })
            .await
    }
}

impl Progress {
    /// Fails a read that had to be complete and ran out of its budget.
    pub fn complete(self) -> Result<()> {
        match self {
            Self::OutOfBudget => Err(Error::new(
                ErrorKind::BudgetExhausted,
                "the query ran out of its budget before it had every item asked for",
            )),
            _ => Ok(()),
        }
    }
}

/// Gives the read units spent. One failed shard fails the round, and drops the other requests.
async fn run_round(
    core: &Core,
    view: &View,
    leg: &mut Merge,
    round: Round,
    needs_units: bool,
) -> Result<f64> {
    let read = async |(ask, request): (_, ReadRequest)| {
        let consistent = request.consistent;
        let mut reply = core.transport.query(request, needs_units).await?;
        let (scanned, last_key) = (reply.scanned, reply.last_key.take());
        Ok::<_, Error>((
            ask,
            scanned,
            last_key,
            core.hits(view, &Arc::new(reply), consistent, needs_units).await?,
        ))
    };
    let mut spent = 0.0;
    let mut absorb = |(ask, scanned, last_key, (hits, units)): (_, _, _, (_, f64))| {
        spent += units;
        leg.absorb(view, ask, hits, scanned, last_key)
    };
    match <[_; 1]>::try_from(round) {
        Ok([only]) => absorb(read(only).await?)?,
        Err(round) => {
            let reads: Vec<_> = round.into_iter().map(read).collect();
            let mut replies = stream::iter(reads).buffer_unordered(CONCURRENCY);
            while let Some(reply) = replies.try_next().await? {
                absorb(reply)?;
            }
        }
    }
    leg.settle();
    Ok(spent)
}
