//! A schema resolved for use at run time: every attribute named, every lookup indexed.

use rustc_hash::FxHashMap;

use super::{
    Attribute, EntityDesc, KeyDesc, PathDesc, Piece, Projected, Scalar, SchemaDesc, Side,
    check::{self, Reading},
};
use crate::{Item, item::Names};

/// Built once for each schema.
#[derive(Debug)]
pub struct Layout {
    pub(crate) schema: &'static SchemaDesc,
    /// The table itself, then its secondary indexes.
    pub(crate) indexes: Vec<IndexLayout>,
    /// In the order of the schema's variants.
    pub(crate) entities: Vec<EntityLayout>,
    /// Positions in `entities`, those with the most literal text in their primary key first.
    pub(crate) by_specificity: Vec<usize>,
    pub(crate) expiry_attribute: Option<&'static str>,
    by_type: FxHashMap<&'static str, usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct KeyAttribute {
    pub name: &'static str,
    pub scalar: Scalar,
    pub side: Side,
}

#[derive(Debug)]
pub(crate) struct IndexLayout {
    /// `None` for the table itself.
    pub name: Option<&'static str>,
    pub local: bool,
    pub partition: Vec<KeyAttribute>,
    pub sort: Vec<KeyAttribute>,
    pub projected: Projected,
}

impl IndexLayout {
    pub fn keys(&self) -> impl Iterator<Item = &KeyAttribute> + Clone {
        self.partition.iter().chain(&self.sort)
    }

    pub fn has_key(&self, attribute: &str) -> bool {
        self.keys().any(|key| key.name == attribute)
    }

    /// The attributes of `item` that are this index's keys.
    pub fn key_of(&self, item: &Item) -> Item {
        self.keys().filter_map(|key| Some((key.name.to_owned(), item.get(key.name)?.clone()))).collect()
    }
}

/// What a top-level attribute is to an entity.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Role {
    Field(usize),
    /// A key, the Type or a constant: ours to write, and hidden from serde.
    Reserved,
}

#[derive(Debug)]
pub(crate) struct EntityLayout {
    pub position: usize,
    pub desc: &'static EntityDesc,
    pub paths: Vec<PathLayout>,
    pub roles: Names<Role>,
    /// The more specific entities whose primary key a `raw` value of this one could make, as positions.
    /// Such a key is theirs.
    pub rivals: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct PathLayout {
    pub desc: &'static PathDesc,
    /// A position in the layout's `indexes`.
    pub index: usize,
    /// Partition keys, then sort keys.
    pub keys: Vec<(KeyAttribute, &'static KeyDesc)>,
}

impl PathLayout {
    /// The keys that are attributes of their own, written by this crate.
    pub fn templated(&self) -> impl Iterator<Item = &(KeyAttribute, &'static KeyDesc)> {
        self.keys.iter().filter(|(_, key)| matches!(key.attribute, Attribute::Templated(_)))
    }
}

impl Layout {
    pub fn new(schema: &'static SchemaDesc) -> Self {
        let mut indexes = Vec::new();
        let paths: Vec<Vec<PathLayout>> = (schema.entities.iter())
            .map(|entity| {
                entity.paths.iter().map(|path| resolve(schema, entity, path, &mut indexes)).collect()
            })
            .collect();
        let templated = paths.iter().flatten().flat_map(PathLayout::templated);
        let reserved: Vec<&str> = templated.map(|(key, _)| key.name).chain(schema.type_attribute).collect();
        let mut entities: Vec<EntityLayout> = (schema.entities.iter().zip(paths).enumerate())
            .map(|(position, (desc, paths))| EntityLayout::new(position, desc, paths, &reserved))
            .collect();
        let mut by_specificity: Vec<usize> = (0..entities.len()).collect();
        by_specificity.sort_by_key(|&entity| std::cmp::Reverse(literal_bytes(schema.entities[entity])));
        for (rank, &position) in by_specificity.iter().enumerate() {
            let is_rival = |other: &usize| {
                check::can_collide(schema, schema.entities[position], schema.entities[*other], Reading::Wide)
            };
            entities[position].rivals = by_specificity[..rank].iter().copied().filter(is_rival).collect();
        }
        Self {
            schema,
            indexes,
            by_specificity,
            expiry_attribute: schema.entities.iter().find_map(|entity| entity.expiry_attribute()),
            by_type: entities.iter().map(|entity| (entity.desc.type_name, entity.position)).collect(),
            entities,
        }
    }

    pub(crate) fn table(&self) -> &IndexLayout {
        &self.indexes[0]
    }

    pub(crate) fn typed(&self, type_name: &str) -> Option<&EntityLayout> {
        Some(&self.entities[*self.by_type.get(type_name)?])
    }

    pub(crate) fn entity(&self, desc: &EntityDesc) -> &EntityLayout {
        self.typed(desc.type_name).expect("`Holds` and the schema's checks admit only its own entities")
    }

    /// Whether an item read through `index` carries `attribute`.
    pub(crate) fn projects(&self, index: &IndexLayout, attribute: &str) -> bool {
        match index.projected {
            Projected::All => true,
            Projected::Only(included) => {
                included.contains(&attribute) || index.has_key(attribute) || self.table().has_key(attribute)
            }
        }
    }
}

impl EntityLayout {
    fn new(
        position: usize,
        desc: &'static EntityDesc,
        paths: Vec<PathLayout>,
        reserved: &[&'static str],
    ) -> Self {
        let constants = desc.constants.iter().map(|(name, _)| name);
        let mut roles: FxHashMap<_, _> =
            reserved.iter().chain(constants).map(|name| (*name, Role::Reserved)).collect();
        for field in desc.fields {
            for name in field.aliases.iter().chain([&field.attribute]) {
                roles.insert(name, Role::Field(field.position));
            }
        }
        Self { position, desc, paths, roles: roles.into_iter().collect(), rivals: Vec::new() }
    }

    pub fn primary(&self) -> &PathLayout {
        &self.paths[0]
    }

    /// The field whose value makes a key of `rival`: the last one of a key in which the two differ.
    pub fn field_that_reaches(&self, rival: &Self) -> &'static str {
        let pairs = self.desc.primary().keys().zip(rival.desc.primary().keys());
        let differing = pairs.filter(|(mine, theirs)| !mine.encodes_like(theirs, true));
        differing.filter_map(|(mine, _)| mine.parts().last()).last().map_or(self.desc.name, |part| part.name)
    }

    pub fn paths_on(&self, index: usize) -> impl Iterator<Item = &PathLayout> {
        self.paths.iter().filter(move |path| path.index == index)
    }
}

/// Names the attributes of `path`, and adds its index to `indexes` if it is the first on it.
fn resolve(
    schema: &SchemaDesc,
    entity: &EntityDesc,
    path: &'static PathDesc,
    indexes: &mut Vec<IndexLayout>,
) -> PathLayout {
    let attributes = |side, keys: &[KeyDesc]| -> Vec<KeyAttribute> {
        let attribute =
            |key| KeyAttribute { name: schema.key_name(entity, path, side, key), scalar: key.scalar(), side };
        keys.iter().map(attribute).collect()
    };
    let index = indexes.iter().position(|index| index.name == path.index).unwrap_or_else(|| {
        indexes.push(IndexLayout {
            name: path.index,
            local: path.local,
            partition: attributes(Side::Partition, path.partition),
            sort: attributes(Side::Sort, path.sort),
            projected: schema.declared_projection(path.index).unwrap_or(Projected::All),
        });
        indexes.len() - 1
    });
    PathLayout { desc: path, index, keys: indexes[index].keys().copied().zip(path.keys()).collect() }
}

fn literal_bytes(entity: &EntityDesc) -> usize {
    let pieces = entity.primary().keys().flat_map(|key| key.pieces);
    pieces.map(|piece| if let Piece::Literal(text) = piece { text.len() } else { 0 }).sum()
}
