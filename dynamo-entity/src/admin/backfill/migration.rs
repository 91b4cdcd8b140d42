//! A user's change to every item of one entity, without its types.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};

use super::Job;
use crate::{
    Entity, EntityExt, Holds, Item, Result, Table,
    admin::audit::{
        FindingKind,
        compare::{Comparison, same},
    },
    item::{Encoded, Row, Tape},
    schema::{EntityDesc, Layout},
};

type OfRow<T> = Box<dyn Fn(&Row<'_>) -> Result<T> + Send + Sync>;

pub(super) struct Migration {
    pub entity: &'static EntityDesc,
    /// The fields before and after the change.
    preview: OfRow<[Encoded; 2]>,
    /// Gives the item's primary key afterwards.
    send: OfRow<BoxFuture<'static, Result<Item>>>,
}

impl Migration {
    pub fn new<S: Holds<E>, E: Entity>(
        table: Table<S>,
        change: impl Fn(&mut E) + Send + Sync + 'static,
    ) -> Self {
        let change = Arc::new(change);
        let previewed = change.clone();
        let preview = move |row: &Row<'_>| {
            let mut entity = E::decode(row)?;
            let before = entity.encode()?;
            previewed(&mut entity);
            Ok([before, entity.encode()?])
        };
        let send = move |row: &Row<'_>| {
            let (table, change) = (table.clone(), change.clone());
            let update = E::decode(row)?.primary_key().update().modify(move |entity| change(entity));
            Ok(async move { S::key_to_item(&update.send(&table).await?.primary_key()) }.boxed())
        };
        Self { entity: E::DESCRIPTION, preview: Box::new(preview), send: Box::new(send) }
    }

    pub fn is_for(&self, entity: &EntityDesc) -> bool {
        self.entity.type_name == entity.type_name
    }

    /// A result that cannot be encoded counts as a change, so that sending it reports why.
    fn changes(&self, item: &Comparison) -> bool {
        !self.with_row(item.layout, &item.stored, &self.preview).is_ok_and(|[before, after]| {
            let (before, after) = (before.attributes, after.attributes);
            before.len() == after.len()
                && before.iter().all(|(name, value)| same(Some(value), after.get(name)))
        })
    }

    pub async fn send(&self, item: &Comparison) -> Result<Item> {
        self.with_row(item.layout, &item.stored, &self.send)?.await
    }

    fn with_row<T>(&self, layout: &Layout, stored: &Item, act: &OfRow<T>) -> Result<T> {
        act(&layout.row(layout.entity(self.entity), Tape::of_item(stored).root()))
    }
}

impl Job {
    /// The migration that would change `item`. It may also cure a duplicate or an empty key.
    pub(super) fn migration_of(&self, item: &Comparison) -> Option<&Migration> {
        // Its key would lead to another item, or the update could overwrite the key that holds a field.
        let mut kinds = item.faults.iter().map(|fault| fault.kind);
        let is_unsafe =
            kinds.any(|kind| matches!(kind, FindingKind::WrongPrimaryKey | FindingKind::IrreplaceableKey));
        let entity = item.entity.filter(|_| item.fields.is_some() && !is_unsafe)?;
        self.migrations.iter().find(|migration| migration.is_for(entity.desc) && migration.changes(item))
    }
}
