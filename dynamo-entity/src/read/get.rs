//! One item by its primary key.

use std::{fmt, marker::PhantomData};

use crate::{
    Holds, Item, Key, Projection, Record, Result, Single, Table,
    expr::Placeholders,
    item::{Tape, Value},
    plan::{
        GetRequest,
        read::{Needs, View},
    },
    schema::{EntityDesc, EntityLayout},
    table::Core,
};

/// A read of one item, from [`Key::get`].
#[must_use = "a get does nothing until it is sent"]
pub struct Get<T> {
    key: Key<()>,
    consistent: bool,
    include_expired: bool,
    marker: PhantomData<fn() -> T>,
}

impl<T: Record> Key<T> {
    /// Reads the item.
    pub fn get(&self) -> Get<T> {
        Get { key: self.clone().cast(), consistent: false, include_expired: false, marker: PhantomData }
    }
}

impl<T: Record> Get<T> {
    /// Sees every write that has been acknowledged, at twice the read units.
    pub fn consistent(self) -> Self {
        Self { consistent: true, ..self }
    }

    /// Also gives an item that has expired and that DynamoDB has not yet deleted.
    pub fn include_expired(self) -> Self {
        Self { include_expired: true, ..self }
    }

    /// Gives only the fields of `P`. That saves bytes and decoding, and no read units.
    pub fn project<P: Projection<Entity = T::Entity>>(self) -> Get<P>
    where
        T: Single,
    {
        Get {
            key: self.key,
            consistent: self.consistent,
            include_expired: self.include_expired,
            marker: PhantomData,
        }
    }

    /// Gives `None` if there is no item, or it has expired or is another entity's.
    pub async fn send<H: Holds<T::Entity>>(self, table: &Table<H>) -> Result<Option<T>> {
        let core = &*table.core;
        let found = Box::pin(core.transport.get_tape(self.request(core)?)).await?;
        found.map_or(Ok(None), |tape| core.decode_tape(self.key.entity, &tape, self.include_expired))
    }

    /// The request that it would make, key included.
    pub fn explain<H: Holds<T::Entity>>(&self, table: &Table<H>) -> Result<String> {
        Ok(self.request(&table.core)?.to_string())
    }

    fn request(&self, core: &Core) -> Result<GetRequest> {
        let (layout, mut placeholders) = (core.layout, Placeholders::default());
        let view = T::PROJECTION.map(|fields| {
            View::new(layout, 0, vec![layout.entity(self.key.entity)], Needs::Fields(fields), None)
        });
        let projection = view.and_then(|view| view.projection(&mut placeholders));
        Ok(GetRequest {
            key: self.key.attributes(layout)?,
            projection,
            placeholders,
            consistent: self.consistent,
        })
    }
}

impl Core {
    /// What was found under a key of `entity`.
    pub(super) fn decode_item<T: Record>(
        &self,
        entity: &EntityDesc,
        item: Option<&Item>,
    ) -> Result<Option<T>> {
        item.map_or(Ok(None), |item| self.decode_tape(entity, &Tape::of_item(item), false))
    }

    fn decode_tape<T: Record>(
        &self,
        entity: &EntityDesc,
        tape: &Tape,
        include_expired: bool,
    ) -> Result<Option<T>> {
        let now = (!include_expired && entity.expires.is_some()).then(|| self.epoch_seconds());
        self.decode_found(self.layout.entity(entity), tape.root(), now)
    }

    pub(super) fn decode_found<T: Record>(
        &self,
        entity: &EntityLayout,
        item: Value<'_>,
        now: Option<i64>,
    ) -> Result<Option<T>> {
        let is_live = self.layout.is_live(entity, item, now);
        self.transport.record(|usage| {
            *(if is_live { &mut usage.items_returned } else { &mut usage.items_skipped }) += 1
        });
        is_live.then(|| T::decode(&self.layout.row(entity, item))).transpose()
    }
}

impl<T> Clone for Get<T> {
    fn clone(&self) -> Self {
        Self { key: self.key.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Get<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Get({:?})", self.key)
    }
}
