//! The update builder.

use std::{marker::PhantomData, sync::Arc};

use aws_sdk_dynamodb::types::AttributeValue;

use super::single::operation;
use crate::{
    Arg, Condition, Entity, Error, ErrorKind, Field, Holds, Key, List, Numeric, Result, Set, Table,
    expr::{Action, Change, role::Settable},
    item::{Number, Tape},
    key::Inputs,
    plan::write::{Changes, Edit, Kind, Operation},
    schema::Form,
};

/// Changes some fields of one item, and every index key and marker that depends on them.
///
/// The changes are made in the order given. They take one request when the key and the new values
/// decide the index keys. Otherwise the item is read first, and written on condition that it is unchanged.
#[must_use = "a write does nothing until it is sent"]
pub struct Update<E> {
    operation: Result<Operation>,
    marker: PhantomData<fn() -> E>,
}

operation!(Update<E>, only_if -> Self);

impl<E: Entity> Key<E> {
    /// Changes the item, or fails with `NotFound` if there is none.
    pub fn update(&self) -> Update<E> {
        Update::new(self.operation(Kind::Update(Changes::default())))
    }
}

impl<E: Entity> Update<E> {
    pub(super) fn new(operation: Result<Operation>) -> Self {
        Self { operation, marker: PhantomData }
    }

    /// Sets a field. `None` and an empty set remove its attribute.
    pub fn set<T, R: Settable>(self, field: Field<E, T, R>, value: impl Arg<T>) -> Self {
        let edit = field.codec.assign(&value.into_value()).and_then(|assignment| {
            let action = Action::assign(field.path()?, assignment.value);
            Ok(Some(Edit { action, field: Some(field.root()), inputs: assignment.inputs, optional: true }))
        });
        Self::new(edited(self.operation, edit))
    }

    /// Makes a field `None`, or takes an entry out of a map or an element out of a list.
    pub fn remove<T, R: Settable>(self, field: Field<E, Option<T>, R>) -> Self {
        self.set::<Option<T>, R>(field, None::<T>)
    }

    /// Sets a field only if it is `None`.
    pub fn set_if_absent<T, R: Settable>(self, field: Field<E, Option<T>, R>, value: impl Arg<T>) -> Self {
        self.changing(&field, Some(value.into_value()), |value| Some(Some(Change::SetIfAbsent(value))))
    }

    /// Adds to a number, which counts as zero if it is `None`. A sum outside its type fails with `OutOfRange`.
    pub fn add<T: Numeric, R: Settable>(self, field: Field<E, T, R>, amount: impl Arg<T>) -> Self {
        self.changing(&field, amount.into_value(), |amount| sum(&amount, |delta| delta, T::LIMITS))
    }

    /// Subtracts from a number. An unsigned one never goes below zero: that fails with `OutOfRange`.
    pub fn subtract<T: Numeric, R: Settable>(self, field: Field<E, T, R>, amount: impl Arg<T>) -> Self {
        self.changing(&field, amount.into_value(), |amount| sum(&amount, Number::negated, T::LIMITS))
    }

    /// Adds elements to the end of a list.
    pub fn append<T: List, R: Settable>(
        self,
        field: Field<E, T, R>,
        elements: impl IntoIterator<Item = impl Arg<T::Element>>,
    ) -> Self {
        self.changing(&field, T::of(elements.into_iter().map(Arg::into_value).collect()), |list| match list {
            AttributeValue::L(elements) => Some((!elements.is_empty()).then_some(Change::Append(elements))),
            _ => None,
        })
    }

    /// Adds members to a set.
    pub fn insert<T: Set, R: Settable>(
        self,
        field: Field<E, T, R>,
        members: impl IntoIterator<Item = impl Arg<T::Element>>,
    ) -> Self {
        self.changing(&field, T::of(members.into_iter().map(Arg::into_value).collect()), |set| {
            of_set(set, Change::Insert)
        })
    }

    /// Takes members out of a set.
    pub fn discard<T: Set, R: Settable>(
        self,
        field: Field<E, T, R>,
        members: impl IntoIterator<Item = impl Arg<T::Element>>,
    ) -> Self {
        self.changing(&field, T::of(members.into_iter().map(Arg::into_value).collect()), |set| {
            of_set(set, Change::Discard)
        })
    }

    /// Reads the item and changes it with `change`, before any other changes, on condition that no
    /// field has been written meanwhile. If one has, `change` runs again on the newer item.
    ///
    /// It may change the primary key: the item then moves, with its markers and the attributes that
    /// the struct does not know, in one transaction that fails with `AlreadyExists` if the new key is in use.
    pub fn modify(mut self, change: impl Fn(&mut E) + Send + Sync + 'static) -> Self {
        if let Ok(Operation { kind: Kind::Update(changes), .. }) = &mut self.operation {
            if changes.initial.is_some() || changes.modify.is_some() || !changes.edits.is_empty() {
                return Self::new(Err(Error::invalid(
                    "`modify` comes first and once in an update, and not in a save or an upsert",
                )));
            }
            changes.awaits_change = false;
            changes.modify = Some(Arc::new(move |row| {
                let mut entity = E::decode(row)?;
                change(&mut entity);
                entity.encode()
            }));
        }
        self
    }

    /// Sends it, and gives the entity as it then is.
    ///
    /// # Errors
    ///
    /// `NotFound`, `VersionConflict`, `ValueTaken`, `ConditionFailed`, `OutOfRange`, `Contention` and
    /// `OutcomeUnknown` are the kinds to expect.
    pub fn send<H: Holds<E>>(self, table: &Table<H>) -> impl Future<Output = Result<E>> + Send {
        let (layout, sending) = (table.core.layout, Box::pin(table.core.write_one(self.operation)));
        async move {
            let outcome = sending.await?;
            let item = outcome.returned.or_else(|| outcome.item.as_ref().map(Tape::of_item));
            item.ok_or_else(|| Error::new(ErrorKind::Decode, "the reply holds no item"))
                .and_then(|item| E::decode(&layout.row(layout.entity(E::DESCRIPTION), item.root())))
                .map_err(|error| error.within("the update was applied"))
        }
    }

    /// `change` gives `None` for a value that is not stored as it needs, and `Some(None)` for one that changes nothing.
    fn changing<T, R: Settable>(
        self,
        field: &Field<E, T, R>,
        operand: T,
        change: impl FnOnce(AttributeValue) -> Option<Option<Change>>,
    ) -> Self {
        let desc = field.codec.desc;
        let edit = field.codec.operand(&operand).and_then(|operand| {
            let unsuited = || {
                Error::invalid_field(
                    desc.name,
                    "is not stored in a form that takes this change, or the value is `None`",
                )
            };
            let (change, path) = (change(operand).ok_or_else(unsuited)?, field.path()?);
            let optional = desc.optional || desc.form == Form::Set;
            Ok(change.map(|change| Edit {
                action: Action { path, change },
                field: Some(field.root()),
                inputs: Inputs::default(),
                optional,
            }))
        });
        Self::new(edited(self.operation, edit))
    }
}

fn edited(operation: Result<Operation>, edit: Result<Option<Edit>>) -> Result<Operation> {
    let mut operation = operation?;
    if let Kind::Update(changes) = &mut operation.kind {
        changes.awaits_change = false;
        changes.edits.extend(edit.map_err(|error| error.within(operation.entity.name))?);
    }
    Ok(operation)
}

fn sum(
    amount: &AttributeValue,
    sign: fn(Number) -> Number,
    limits: Option<(i128, u128)>,
) -> Option<Option<Change>> {
    Some(Some(Change::Add { delta: sign(Number::parse(amount.as_n().ok()?)?), limits }))
}

fn of_set(members: AttributeValue, change: fn(AttributeValue) -> Change) -> Option<Option<Change>> {
    match &members {
        AttributeValue::Ss(none) if none.is_empty() => Some(None),
        AttributeValue::L(none) if none.is_empty() => Some(None),
        AttributeValue::Ss(_) | AttributeValue::Ns(_) | AttributeValue::Bs(_) | AttributeValue::L(_) => {
            Some(Some(change(members)))
        }
        _ => None,
    }
}
