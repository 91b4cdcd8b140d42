//! One item by a unique value, through its marker.

use std::{fmt, marker::PhantomData};

use crate::{
    Entity, Error, ErrorKind, Holds, Item, Result, Table,
    item::{KeyArgs, Tape},
    key::Inputs,
    plan::{
        GetRequest,
        write::{marker_key, owner_of},
    },
    schema::{EntityDesc, Layout},
    table::Core,
};

/// How often a value may pass to another item between the two reads.
const MAX_TRIES: usize = 8;

/// A consistent read of the item that holds a unique value, from the function named after its `unique`.
#[must_use = "a lookup does nothing until it is sent"]
pub struct Lookup<E> {
    unique: usize,
    inputs: Result<Inputs>,
    marker: PhantomData<fn() -> E>,
}

impl<E: Entity> Lookup<E> {
    #[doc(hidden)]
    pub fn new(unique: usize, args: KeyArgs) -> Self {
        Self { unique, inputs: args.0, marker: PhantomData }
    }

    /// Reads the marker, then its owner.
    pub async fn send<H: Holds<E>>(self, table: &Table<H>) -> Result<Option<E>> {
        let core = &*table.core;
        let item = Box::pin(owner(core, E::DESCRIPTION, self.unique, self.key(core.layout)?)).await?;
        core.decode_item(E::DESCRIPTION, item.as_ref())
    }

    /// The requests that it would make, key included.
    pub fn explain<H: Holds<E>>(&self, table: &Table<H>) -> Result<String> {
        Ok(format!(
            "{}\nGetItem of the marker's owner, consistent",
            GetRequest::consistent(self.key(table.core.layout)?)
        ))
    }

    fn key(&self, layout: &Layout) -> Result<Item> {
        let inputs = self.inputs.as_ref().map_err(Error::clone)?;
        Ok(marker_key(layout, layout.entity(E::DESCRIPTION), &E::DESCRIPTION.uniques[self.unique], inputs)?
            .unwrap_or_default())
    }
}

async fn owner(core: &Core, desc: &EntityDesc, unique: usize, key: Item) -> Result<Option<Item>> {
    let (layout, entity) = (core.layout, core.layout.entity(desc));
    let mut tried = None;
    for _ in 0..MAX_TRIES {
        let marker = core.transport.get(GetRequest::consistent(key.clone())).await?;
        let Some(owner) =
            marker.and_then(|marker| owner_of(layout, &marker)).filter(|owner| tried.as_ref() != Some(owner))
        else {
            return Ok(None);
        };
        if let Some(item) = core.transport.get(GetRequest::consistent(owner.clone())).await? {
            let tape = Tape::of_item(&item);
            if layout.identify(tape.root(), 0).is_none_or(|found| found.position != entity.position) {
                return Ok(None);
            }
            let inputs = (desc.reencode)(&layout.row(entity, tape.root()))?.inputs;
            if marker_key(layout, entity, &desc.uniques[unique], &inputs)?.as_ref() == Some(&key) {
                return Ok(Some(item));
            }
        }
        tried = Some(owner);
    }
    Err(Error::new(
        ErrorKind::Contention,
        format_args!("{}: the unique value kept passing to other items", desc.name),
    ))
}

impl<E> Clone for Lookup<E> {
    fn clone(&self) -> Self {
        Self { inputs: self.inputs.clone(), ..*self }
    }
}

impl<E> fmt::Debug for Lookup<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Lookup(..)")
    }
}
