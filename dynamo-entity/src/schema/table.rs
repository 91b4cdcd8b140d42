//! A table's declared layout, and the attribute names that follow from it.

use super::{Attribute, EntityDesc, KeyDesc, PathDesc, Side, each, same};

/// The attributes that an index copies, beyond its own keys and the table's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Projected {
    All,
    /// `KEYS_ONLY` when empty, else `INCLUDE`.
    Only(&'static [&'static str]),
}

/// One `index(..)` of `#[table(..)]`.
#[derive(Debug, Clone, Copy)]
pub struct IndexDecl {
    pub name: &'static str,
    pub partition_key: Option<&'static str>,
    pub sort_key: Option<&'static str>,
    pub projected: Option<Projected>,
}

#[derive(Debug)]
pub struct SchemaDesc {
    pub name: &'static str,
    pub entities: &'static [&'static EntityDesc],
    pub partition_key: Option<&'static str>,
    pub sort_key: Option<&'static str>,
    pub type_attribute: Option<&'static str>,
    pub raw: bool,
    pub indexes: &'static [IndexDecl],
}

impl SchemaDesc {
    const fn declaration(&self, index: Option<&str>) -> IndexDecl {
        let mut found = IndexDecl { name: "", partition_key: None, sort_key: None, projected: None };
        match index {
            None => (found.partition_key, found.sort_key) = (self.partition_key, self.sort_key),
            Some(index) => each!(declared in self.indexes => {
                if same(declared.name, index) {
                    found = *declared;
                }
            }),
        }
        found
    }

    pub(crate) const fn declared_key(&self, index: Option<&str>, side: Side) -> Option<&'static str> {
        let declared = self.declaration(index);
        match side {
            Side::Partition => declared.partition_key,
            Side::Sort => declared.sort_key,
        }
    }

    pub(crate) const fn declared_projection(&self, index: Option<&str>) -> Option<Projected> {
        self.declaration(index).projected
    }

    /// The attribute that holds `key`, which is on the given side of `path`.
    pub(crate) const fn key_name(
        &self,
        entity: &EntityDesc,
        path: &PathDesc,
        side: Side,
        key: &KeyDesc,
    ) -> &'static str {
        let primary = &entity.paths[0];
        match key.attribute {
            Attribute::Own { name, .. } => name,
            Attribute::TablePartition => {
                self.key_name(entity, primary, Side::Partition, &primary.partition[0])
            }
            Attribute::TableSort => self.key_name(entity, primary, Side::Sort, &primary.sort[0]),
            Attribute::TableType => match self.type_attribute {
                Some(name) => name,
                None => "",
            },
            Attribute::Templated(default) => match self.declared_key(path.index, side) {
                Some(declared) => declared,
                None => default,
            },
        }
    }

    /// The key of `path` that is stored in `attribute`.
    pub(crate) const fn key_named(
        &self,
        entity: &EntityDesc,
        path: &PathDesc,
        attribute: &str,
    ) -> Option<&'static KeyDesc> {
        each!((side, keys) in &[(Side::Partition, path.partition), (Side::Sort, path.sort)] => {
            each!(key in *keys => {
                if same(self.key_name(entity, path, *side, key), attribute) {
                    return Some(key);
                }
            });
        });
        None
    }

    pub(crate) const fn is_key_of(&self, entity: &EntityDesc, path: &PathDesc, attribute: &str) -> bool {
        self.key_named(entity, path, attribute).is_some()
    }

    /// Whether an item read through `path` carries `attribute`.
    pub(crate) const fn projects(&self, entity: &EntityDesc, path: &PathDesc, attribute: &str) -> bool {
        let Some(Projected::Only(included)) = self.declared_projection(path.index) else {
            return true;
        };
        each!(name in included => {
            if same(name, attribute) {
                return true;
            }
        });
        self.is_key_of(entity, path, attribute) || self.is_key_of(entity, entity.primary(), attribute)
    }

    /// Whether an item read through `path` gives the value of `field`, stored or from a key.
    pub(crate) const fn yields(&self, entity: &EntityDesc, path: &PathDesc, field: usize) -> bool {
        let described = &entity.fields[field];
        let exactly = !described.key_only;
        if let Some(input) = entity.input_of(field)
            && (entity.primary().holds(input, exactly) || path.holds(input, exactly))
        {
            return true;
        }
        !matches!(self.declared_projection(path.index), Some(Projected::Only(_)))
            || !described.key_only && self.projects(entity, path, described.attribute)
    }
}
