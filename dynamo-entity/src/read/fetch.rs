//! Many items by key, in the order asked for.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    Item, Result,
    item::{Reply, Value, compare},
    plan::read::{Hit, View},
    table::Core,
    transport::Transport,
};

/// How many chunks of one index page are fetched at once.
const CONCURRENCY: usize = 8;

/// The stored items of some keys, by position; `None` where there is none.
pub(crate) struct Fetched {
    pub items: Vec<Option<(Arc<Reply>, u32)>>,
    pub units: f64,
}

impl Core {
    /// At most [`Transport::MAX_BATCH_KEYS`] keys, of which some may be the same.
    pub(crate) async fn fetch(
        &self,
        keys: Vec<Item>,
        consistent: bool,
        needs_units: bool,
    ) -> Result<Fetched> {
        let (mut places, mut distinct) =
            (FxHashMap::with_capacity_and_hasher(keys.len(), FxBuildHasher), Vec::with_capacity(keys.len()));
        let mut order = Vec::with_capacity(keys.len());
        for key in keys {
            let place = *places.entry(self.layout.identity(&key)).or_insert(distinct.len());
            order.push(place);
            distinct.extend((place == distinct.len()).then_some(key));
        }
        let (mut found, mut units, mut identity) = (vec![None; distinct.len()], 0.0, Vec::new());
        for reply in self.transport.batch_get(distinct, consistent, needs_units).await? {
            units += reply.units;
            let reply = Arc::new(reply);
            for &item in &reply.items {
                self.layout.identity_in(reply.tape.at(item), &mut identity);
                if let Some(place) = places.get(&identity) {
                    found[*place] = Some((reply.clone(), item));
                }
            }
        }
        Ok(Fetched { items: order.into_iter().map(|place| found[place].clone()).collect(), units })
    }

    /// The wanted items of a page, and the read units that they took in all.
    pub(super) async fn hits(
        &self,
        view: &View,
        reply: &Arc<Reply>,
        consistent: bool,
        needs_units: bool,
    ) -> Result<(Vec<Hit>, f64)> {
        let (hits, units) = if view.fetches {
            Box::pin(self.fetch_full(view, reply, consistent, needs_units)).await?
        } else {
            (view.hits(reply), 0.0)
        };
        self.transport.record(|usage| usage.items_skipped += (reply.items.len() - hits.len()) as u64);
        Ok((hits, reply.units + units))
    }

    async fn fetch_full(
        &self,
        view: &View,
        reply: &Reply,
        consistent: bool,
        needs_units: bool,
    ) -> Result<(Vec<Hit>, f64)> {
        let entries: Vec<Value<'_>> = reply
            .items
            .iter()
            .map(|item| reply.tape.at(*item))
            .filter(|entry| view.may_admit(*entry))
            .collect();
        let fetches: Vec<_> = (entries.chunks(Transport::MAX_BATCH_KEYS))
            .map(|chunk| {
                self.fetch(
                    chunk.iter().map(|entry| self.layout.key_in(*entry)).collect(),
                    consistent,
                    needs_units,
                )
            })
            .collect();
        let fetched: Vec<Fetched> = stream::iter(fetches).buffered(CONCURRENCY).try_collect().await?;
        let units = fetched.iter().map(|fetched| fetched.units).sum();
        let hit = |(entry, stored): (&Value<'_>, Option<(Arc<Reply>, u32)>)| {
            let (reply, item) = stored?;
            let full = reply.tape.at(item);
            // An index lags behind its table, so the item may no longer belong at this place in it.
            let has_stayed = view.index_layout().keys().all(|key| {
                (entry.get(key.name).zip(full.get(key.name)))
                    .is_some_and(|(listed, now)| compare(&listed.to_attribute(), &now.to_attribute()).is_eq())
            });
            Some(Hit { entity: view.admit(full).filter(|_| has_stayed)?, reply, item })
        };
        Ok((
            entries
                .iter()
                .zip(fetched.into_iter().flat_map(|fetched| fetched.items))
                .filter_map(hit)
                .collect(),
            units,
        ))
    }
}
