//! Which entity a stored item is, and whether it still counts as there.

use super::{Item, Number, Tag, Value, push_identity, push_number_identity};
use crate::{
    key::{Strictness, fits},
    schema::{EntityLayout, KeyDesc, Layout, PathLayout, UniqueDesc},
};

impl Layout {
    /// The entity that `item` is, by its Type or else by its keys. It was read through `index`.
    pub(crate) fn identify(&self, item: Value<'_>, index: usize) -> Option<&EntityLayout> {
        if let Some(tagged) = self.type_of(item) {
            return self.typed(tagged.as_text()?);
        }
        let on_index = |entity: &EntityLayout, strictness| {
            index == 0 || entity.paths_on(index).any(|path| self.has_keys_of(item, path, strictness))
        };
        // Every entity has the table's one or two key attributes, so they are looked up once.
        let mut table_keys = self.table().keys().map(|key| item.get(key.name));
        let table_keys = [table_keys.next()?, table_keys.next().flatten()];
        let has_primary_key = move |entity: &EntityLayout, strictness| {
            // The sort key first, as entities differ in it most.
            let mut keys = entity.primary().keys.iter().zip(table_keys).rev();
            keys.all(|((_, key), value)| self.is_key(key, value, strictness))
        };
        let candidates = |strictness| {
            let entities = self.by_specificity.iter().map(|position| &self.entities[*position]);
            entities.filter(move |entity| has_primary_key(entity, strictness))
        };
        [Strictness::Exact, Strictness::Loose].into_iter().find_map(|strictness| {
            let mut candidates = candidates(strictness).peekable();
            let first = *candidates.peek()?;
            Some(if first.desc.shares_key {
                candidates.find(|entity| on_index(entity, strictness)).unwrap_or(first)
            } else {
                first
            })
        })
    }

    pub(crate) fn type_of<'a>(&self, item: Value<'a>) -> Option<Value<'a>> {
        item.get(self.schema.type_attribute?).filter(|tagged| tagged.tag != Tag::Null)
    }

    fn has_keys_of(&self, item: Value<'_>, path: &PathLayout, strictness: Strictness) -> bool {
        path.keys.iter().all(|(attribute, key)| self.is_key(key, item.get(attribute.name), strictness))
    }

    fn is_key(&self, key: &KeyDesc, value: Option<Value<'_>>, strictness: Strictness) -> bool {
        value.is_some_and(|value| {
            key.pieces.is_empty()
                || value.as_text().is_some_and(|text| fits(key, text, self.schema.raw, strictness))
        })
    }

    /// The constraint that `item` is a marker of, with the first entity that declares it.
    pub(crate) fn marker(&self, item: Value<'_>) -> Option<(&EntityLayout, &'static UniqueDesc)> {
        let text = |name| item.get(name).and_then(Value::as_text);
        let (table, tagged) = (self.table(), self.type_of(item));
        let partition = text(table.partition[0].name)?;
        let mut uniques = self
            .entities
            .iter()
            .flat_map(|entity| entity.desc.uniques.iter().map(move |unique| (entity, unique)));
        uniques.find(|(_, unique)| {
            tagged.is_none_or(|tagged| tagged.as_text() == Some(unique.type_name))
                && table.sort.iter().all(|sort| text(sort.name) == Some(unique.sort))
                && fits(&unique.key, partition, self.schema.raw, Strictness::Exact)
        })
    }

    /// Bytes that are equal just when the primary keys of two items are.
    pub(crate) fn identity(&self, item: &Item) -> Vec<u8> {
        super::identity(self.table().keys().filter_map(|key| item.get(key.name)))
    }

    /// Makes `bytes` the [`identity`](Self::identity) of a stored item.
    pub(crate) fn identity_in(&self, item: Value<'_>, bytes: &mut Vec<u8>) {
        bytes.clear();
        for value in self.table().keys().filter_map(|key| item.get(key.name)) {
            match value.tag {
                Tag::Text => push_identity(value.text().as_bytes(), bytes),
                Tag::Number => push_number_identity(value.text(), bytes),
                Tag::Binary => push_identity(value.bytes(), bytes),
                _ => push_identity(&[], bytes),
            }
        }
    }

    /// The primary key of `item`.
    pub(crate) fn key_in(&self, item: Value<'_>) -> Item {
        self.table()
            .keys()
            .filter_map(|key| Some((key.name.to_owned(), item.get(key.name)?.to_attribute())))
            .collect()
    }

    /// Whether the item under a key of `entity` is one, which takes no templates to tell.
    /// With `now`, in epoch seconds, an expired item is not.
    pub(crate) fn is_live(&self, entity: &EntityLayout, item: Value<'_>, now: Option<i64>) -> bool {
        self.type_of(item).is_none_or(|tagged| tagged.as_text() == Some(entity.desc.type_name))
            && !self.hides(entity, item, now)
    }

    pub(crate) fn hides(&self, entity: &EntityLayout, item: Value<'_>, now: Option<i64>) -> bool {
        entity.desc.expires.is_some() && now.is_some_and(|now| self.has_expired(item, now))
    }

    /// `now` is in epoch seconds.
    pub(crate) fn has_expired(&self, item: Value<'_>, now: i64) -> bool {
        let expiry = || item.get(self.expiry_attribute?)?.as_number();
        expiry().is_some_and(|digits| match digits.parse::<i64>() {
            Ok(seconds) => seconds <= now,
            Err(_) => Number::parse(digits) <= Number::parse(&now.to_string()),
        })
    }
}
