//! The items that reserve unique values.

use aws_sdk_dynamodb::types::AttributeValue;

use crate::{
    Error, ErrorKind, Item, Result,
    expr::{Path, Test},
    item::Encoded,
    key::{Input, Inputs},
    schema::{EntityLayout, Layout, UniqueDesc},
};

/// The key of the marker for these values, or `None` if one of them is `None`.
pub(crate) fn marker_key(
    layout: &Layout,
    entity: &EntityLayout,
    unique: &UniqueDesc,
    inputs: &Inputs,
) -> Result<Option<Item>> {
    if unique.key.inputs().any(|input| *inputs.get(input) == Input::Absent) {
        return Ok(None);
    }
    let table = layout.table();
    let partition = layout.keys(entity, inputs).value(&table.partition[0], &unique.key, 0)?;
    let values = [partition, AttributeValue::S(unique.sort.to_owned())];
    Ok(Some(table.keys().map(|key| key.name.to_owned()).zip(values).collect()))
}

/// The primary key of the item that a marker belongs to.
pub(crate) fn owner_of(layout: &Layout, marker: &Item) -> Option<Item> {
    let keys = layout.table().keys().zip(UniqueDesc::OWNER_ATTRIBUTES);
    keys.map(|(key, attribute)| Some((key.name.to_owned(), marker.get(attribute)?.clone()))).collect()
}

/// What one transaction does to one marker.
#[derive(Clone)]
pub(crate) struct Marker {
    pub unique: &'static UniqueDesc,
    pub key: Item,
    /// The marker to store; `None` releases it.
    pub claim: Option<Item>,
    /// Holds of a marker that belongs to an item in the transaction.
    is_ours: Test,
}

impl Marker {
    /// The markers that an item with the primary key `owner` and these fields must have.
    pub fn claims(
        layout: &Layout,
        entity: &EntityLayout,
        owner: &Item,
        fields: &Encoded,
    ) -> Result<Vec<Self>> {
        let mut markers = Vec::new();
        for unique in entity.desc.uniques {
            let Some(key) = marker_key(layout, entity, unique, &fields.inputs)? else { continue };
            let mut marker = key.clone();
            marker.extend(
                layout
                    .schema
                    .type_attribute
                    .map(|name| (name.to_owned(), AttributeValue::S(unique.type_name.to_owned()))),
            );
            marker.extend(
                entity
                    .desc
                    .expiry_attribute()
                    .and_then(|name| Some((name.to_owned(), fields.attributes.get(name)?.clone()))),
            );
            let mut is_ours = Test::Constant(unique.owned);
            for (key, attribute) in
                layout.table().keys().zip(UniqueDesc::OWNER_ATTRIBUTES).filter(|_| unique.owned)
            {
                marker.insert(attribute.to_owned(), owner[key.name].clone());
                is_ours = is_ours.and(Test::holds(Path::to(attribute), Some(owner[key.name].clone())));
            }
            markers.push(Self { unique, key, claim: Some(marker), is_ours });
        }
        Ok(markers)
    }

    /// What turns the markers `old` into `new`.
    pub fn changes(mut old: Vec<Self>, mut new: Vec<Self>) -> Vec<Self> {
        old.retain(|held| {
            new.iter().position(|wanted| wanted.claim == held.claim).map(|same| new.remove(same)).is_none()
        });
        old.into_iter().map(Self::released).chain(new).collect()
    }

    /// A marker that names no owner is taken to be that of the item which holds its value.
    fn released(self) -> Self {
        let is_ours = self.is_ours.or(Test::absent(Path::to(UniqueDesc::OWNER_ATTRIBUTES[0])));
        Self { claim: None, is_ours, ..self }
    }

    /// Joins two changes of one marker, as when a value passes from one item to another.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        if other.claim.is_some() {
            if self.claim.is_some() {
                return Err(other.taken());
            }
            (self.unique, self.claim) = (other.unique, other.claim);
        }
        self.is_ours = std::mem::replace(&mut self.is_ours, Test::FALSE).or(other.is_ours);
        Ok(())
    }

    /// `vacant` holds where there is no marker, or an expired one.
    pub fn condition(&self, vacant: Test) -> Test {
        vacant.or(self.is_ours.clone())
    }

    pub fn taken(&self) -> Error {
        let name = self.unique.name;
        Error::new(
            ErrorKind::ValueTaken,
            format_args!("another item already has this value of `unique({name})`"),
        )
        .with_constraint(name)
    }
}
