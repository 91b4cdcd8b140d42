//! Several items as they were at one moment.

use rustc_hash::FxHashSet;

use crate::{Error, Holds, Item, Key, Record, Result, Schema, Table, table::Core};

/// DynamoDB's limit on the items of one transaction.
const MAX_KEYS: usize = 100;

/// The keys of a [`transact_get`] on a table of `S`: a tuple of up to eight [`Key`]s, or a `Vec` of them.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tuple or a `Vec` of keys of the table `{S}`")]
pub trait KeySet<S> {
    /// The same shape, with an `Option` of each key's entity.
    type Output;

    #[doc(hidden)]
    fn keys(&self) -> Vec<Key<()>>;

    #[doc(hidden)]
    fn decode(self, table: &Table<S>, items: Vec<Option<Item>>) -> Result<Self::Output>;
}

impl<T: Record, S: Holds<T::Entity>> KeySet<S> for Vec<Key<T>> {
    type Output = Vec<Option<T>>;

    fn keys(&self) -> Vec<Key<()>> {
        self.iter().map(|key| key.clone().cast()).collect()
    }

    fn decode(self, table: &Table<S>, items: Vec<Option<Item>>) -> Result<Self::Output> {
        self.iter().zip(items).map(|(key, item)| table.core.decode_item(key.entity, item.as_ref())).collect()
    }
}

macro_rules! tuples {
    ([$($done:ident $at:tt)*]) => {};
    ([$($done:ident $at:tt)*] $next:ident $position:tt $($rest:tt)*) => {
        tuples!(@impl $($done $at)* $next $position);
        tuples!([$($done $at)* $next $position] $($rest)*);
    };
    (@impl $($record:ident $at:tt)+) => {
        impl<$($record: Record,)+ S: $(Holds<$record::Entity> +)+> KeySet<S> for ($(Key<$record>,)+) {
            type Output = ($(Option<$record>,)+);

            fn keys(&self) -> Vec<Key<()>> {
                vec![$(self.$at.clone().cast()),+]
            }

            fn decode(self, table: &Table<S>, items: Vec<Option<Item>>) -> Result<Self::Output> {
                Ok(($(table.core.decode_item(self.$at.entity, items[$at].as_ref())?,)+))
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);

/// A read of up to 100 items that sees all of a transaction or none of it, from [`transact_get`].
#[derive(Debug, Clone)]
#[must_use = "a transaction does nothing until it is sent"]
pub struct TransactGet<K>(K);

/// Reads `keys` as of one moment, at four times the read units of a plain get.
pub fn transact_get<K>(keys: K) -> TransactGet<K> {
    TransactGet(keys)
}

impl<K> TransactGet<K> {
    /// Gives each key's entity, or `None`, in the shape of the keys.
    pub async fn send<S: Schema>(self, table: &Table<S>) -> Result<K::Output>
    where
        K: KeySet<S>,
    {
        let items = Box::pin(read(&table.core, self.0.keys())).await?;
        self.0.decode(table, items)
    }
}

async fn read(core: &Core, keys: Vec<Key<()>>) -> Result<Vec<Option<Item>>> {
    if keys.len() > MAX_KEYS {
        return Err(Error::invalid(format_args!(
            "the transaction has {} keys, over DynamoDB's limit of 100",
            keys.len()
        )));
    }
    let keys = keys.iter().map(|key| key.attributes(core.layout)).collect::<Result<Vec<_>>>()?;
    let mut seen = FxHashSet::default();
    if let Some(repeated) = keys.iter().position(|key| !seen.insert(core.layout.identity(key))) {
        return Err(Error::invalid(format_args!(
            "key {repeated} is in the transaction twice, and DynamoDB allows it once"
        ))
        .with_operation(repeated));
    }
    if keys.is_empty() { Ok(Vec::new()) } else { core.transport.transact_get(keys).await }
}
