//! What the checks of a table's entities share, worked out once.
//!
//! The compiler interprets all of this, at microseconds a call. So each entity gets a fingerprint,
//! and a pair is looked at closely only where two fingerprints agree.

use super::{Verdict, apart, overlap::class, table};
use crate::schema::{EntityDesc, KeyDesc, PathDesc, SchemaDesc, Side, each, same_option};

/// The table itself and its secondary indexes. DynamoDB's own quota is 20 global and 5 local ones.
const MAX_INDEXES: usize = 64;

/// A schema of `N` entities, ready to be checked.
pub struct Survey<const N: usize> {
    table: Table,
    prints: [Print; N],
}

pub(super) struct Table {
    pub schema: &'static SchemaDesc,
    indexes: [Option<Index>; MAX_INDEXES],
    /// The first bytes of the Type's and the keys' attributes.
    pub initials: u128,
    pub names_are_sound: bool,
    /// The first entity that expires.
    pub expiring: Option<&'static EntityDesc>,
}

/// The first entity on an index, which gives it its shape.
pub(super) type Index = (&'static EntityDesc, &'static PathDesc);

#[derive(Clone, Copy)]
struct Print {
    type_hash: u128,
    partition: Start,
    sort: Start,
}

/// The first bytes of the literal that a key starts with.
#[derive(Clone, Copy)]
struct Start {
    bytes: u128,
    mask: u128,
}

impl Start {
    const ANY: Self = Self { bytes: 0, mask: 0 };

    const fn of(keys: &[KeyDesc]) -> Self {
        let [key] = keys else { return Self::ANY };
        let (mut start, mut rest, mut shift) = (Self::ANY, key.leading_literal().as_bytes(), 0);
        while let ([byte, after @ ..], ..u128::BITS) = (rest, shift) {
            start.bytes |= (*byte as u128) << shift;
            start.mask |= 0xFF << shift;
            (rest, shift) = (after, shift + 8);
        }
        start
    }
}

impl Print {
    const fn of(entity: &EntityDesc) -> Self {
        let mut type_hash = 0;
        each!(byte in entity.type_name.as_bytes() => {
            type_hash = (type_hash * 257 + *byte as u128) % u64::MAX as u128;
        });
        let primary = &entity.paths[0];
        Self { type_hash, partition: Start::of(primary.partition), sort: Start::of(primary.sort) }
    }
}

impl<const N: usize> Survey<N> {
    pub const fn of(schema: &'static SchemaDesc) -> Self {
        let mut table = Table {
            schema,
            indexes: [None; MAX_INDEXES],
            initials: 0,
            names_are_sound: false,
            expiring: None,
        };
        let mut prints = [Print { type_hash: 0, partition: Start::ANY, sort: Start::ANY }; N];
        each!(entity, position in schema.entities => {
            prints[position] = Print::of(entity);
            if !entity.is_guessed {
                table.add(entity);
            }
        });
        if let Some(name) = schema.type_attribute {
            table.initials |= initial(name);
        }
        table.names_are_sound = table::names_are_sound(&table);
        Self { table, prints }
    }

    /// Checks the names of the table's own attributes.
    pub const fn layout(&self) -> Verdict {
        table::layout(&self.table)
    }

    /// Checks one entity against the table's layout and against the entities before it.
    pub const fn variant(&self, position: usize, members: &[&EntityDesc]) -> Verdict {
        let entities = self.table.schema.entities;
        let (entity, mine) = (entities[position], &self.prints[position]);
        if entity.is_guessed {
            return Ok(());
        }
        super::require!(table::entity(&self.table, entity, members));
        each!(theirs, other in self.prints.split_at(position).0 => {
            if mine.type_hash == theirs.type_hash
                || (mine.sort.bytes ^ theirs.sort.bytes) & mine.sort.mask & theirs.sort.mask == 0
                    && (mine.partition.bytes ^ theirs.partition.bytes) & mine.partition.mask & theirs.partition.mask == 0
            {
                super::require!(apart::is_apart_from(self.table.schema, entity, entities[other]));
            }
        });
        Ok(())
    }

    /// Checks that some entity uses the index at `position` in `#[table(..)]`.
    pub const fn declared_index(&self, position: usize) -> Verdict {
        table::declared_index(self.table.schema, position)
    }
}

impl Table {
    const fn add(&mut self, entity: &'static EntityDesc) {
        if let (None, Some(_)) = (self.expiring, entity.expires) {
            self.expiring = Some(entity);
        }
        each!(path in entity.paths => {
            let position = self.position(path.index);
            if position < MAX_INDEXES && let None = self.indexes[position] {
                self.indexes[position] = Some((entity, path));
                each!((side, keys) in &[(Side::Partition, path.partition), (Side::Sort, path.sort)] => {
                    each!(key in *keys => { self.initials |= initial(self.schema.key_name(entity, path, *side, key)); });
                });
            }
        });
    }

    /// Where the index is, or else the first free place.
    const fn position(&self, name: Option<&str>) -> usize {
        let mut position = 0;
        while position < MAX_INDEXES
            && let Some((_, path)) = self.indexes[position]
            && !same_option(path.index, name)
        {
            position += 1;
        }
        position
    }

    /// `None` when there were too many to keep.
    pub const fn index(&self, name: Option<&str>) -> Option<Index> {
        match self.position(name) {
            MAX_INDEXES => None,
            position => self.indexes[position],
        }
    }

    /// An index key that is stored in `attribute`: one written from a template, if there is such.
    pub const fn key_named(&self, attribute: &str) -> Option<(&'static PathDesc, &'static KeyDesc)> {
        let mut found = None;
        each!(index in self.indexes() => {
            let Some((entity, path)) = *index else { break };
            if let Some(key) = self.schema.key_named(entity, path, attribute)
                && (found.is_none() || key.own_input().is_none())
            {
                found = Some((path, key));
            }
        });
        found
    }

    /// Every index, then `None`s.
    pub const fn indexes(&self) -> &[Option<Index>] {
        &self.indexes
    }
}

pub(super) const fn initial(attribute: &str) -> u128 {
    match attribute.as_bytes() {
        [first, ..] => class(*first),
        [] => 0,
    }
}
