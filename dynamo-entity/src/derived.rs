//! The bodies of the functions that the derives emit.
//!
//! Each emitted function is one call to here, as the compiler checks it again for every entity.

use std::marker::PhantomData;

use aws_sdk_dynamodb::types::AttributeValue;

use crate::{
    Arg, Entity, Field, Key, KeyPrefix, KeyRange, KeyValue, Query, Result,
    item::{Codec, ItemEncoder, KeyArgs},
    key::{Inputs, KeyInput},
    plan::read::Spec,
    schema::{EntityDesc, FieldDesc, Form},
    stage::Stage,
};

type Convert<V> = fn(&V) -> Result<KeyValue>;

impl KeyArgs {
    #[doc(hidden)]
    pub fn given<V>(self, input: usize, convert: Convert<V>, value: impl Arg<V>) -> Self {
        self.part(input, convert(&value.into_value()))
    }

    #[doc(hidden)]
    pub fn whole<E, V, R>(self, field: Field<E, V, R>, value: impl Arg<V>) -> Self {
        self.field(&field.codec, &value.into_value())
    }

    #[doc(hidden)]
    pub fn key<E: Entity>(self) -> Key<E> {
        Key::new(E::DESCRIPTION, self)
    }

    #[doc(hidden)]
    pub fn query<E: Entity, T, S: Stage>(self, path: usize) -> Query<T, S> {
        Query::from_spec(Spec::new(E::DESCRIPTION, path, self, &[]))
    }
}

/// Sets the key input at `INPUT` from a field of type `T`. A constant is quicker to compile than a closure.
pub struct Feed<T, const INPUT: usize>(PhantomData<T>);

impl<T: KeyInput, const INPUT: usize> Feed<T, INPUT> {
    #[doc(hidden)]
    pub const WHOLE: fn(&T, &mut Inputs) = |value, inputs| T::feed(Some(value), INPUT, inputs);
}

/// Keeps a type that cannot be a key from being reported a second time.
pub trait NoKeyInput<T> {
    #[doc(hidden)]
    const WHOLE: fn(&T, &mut Inputs) = |_, _| unreachable!("the description of its entity does not compile");
}

impl<T, const INPUT: usize> NoKeyInput<T> for Feed<T, INPUT> {}

/// The attribute of a value that was parsed from a key.
pub fn restore<E, V, R>(field: Field<E, V, R>, value: Option<V>) -> Option<AttributeValue> {
    field.codec.restore(value)
}

/// One of the values that `key` was made from.
pub fn key_field<E, V>(key: &Key<E>, input: usize, parse: fn(KeyValue) -> Option<V>) -> Option<V> {
    key.part(input).and_then(parse)
}

/// Adds one field to an item.
pub fn encode<E, V, R>(encoder: &mut ItemEncoder, field: Field<E, V, R>, value: &V) {
    encoder.field(&field.codec, value);
}

/// The body of a stage's `_eq`.
pub fn equal<V, T, S: Stage>(spec: &Spec, convert: Convert<V>, value: impl Arg<V>) -> Query<T, S> {
    Query::from_spec(spec.equal(value.into_value(), convert))
}

/// The body of a stage's `_in`.
pub fn range<V, T, S: Stage>(spec: &Spec, convert: Convert<V>, range: impl KeyRange<V>) -> Query<T, S> {
    Query::from_spec(spec.range(range.into_bounds(), convert))
}

/// The body of a stage's `_starts_with`.
pub fn starts_with<T, S: Stage>(spec: &Spec, prefix: impl KeyPrefix) -> Query<T, S> {
    Query::from_spec(spec.starts_with(prefix.as_prefix()))
}

const RANGES: u8 = 1;
const PREFIXES: u8 = 2;

/// How a field of a sort key can be narrowed, beyond `_eq`.
pub struct Allows<const WAYS: u8>;

/// The argument of [`Allows`] for a piece of one of a path's sort attributes.
pub const fn ways(entity: &EntityDesc, path: usize, attribute: usize, piece: usize) -> u8 {
    let key = &entity.paths[path].sort[attribute];
    let has_ranges = key.own_input().is_some() || key.has_ranges(piece);
    has_ranges as u8 * RANGES + key.has_prefixes(piece) as u8 * PREFIXES
}

/// A place in a sort key that has `_in`.
#[diagnostic::on_unimplemented(
    message = "this part of the sort key has no ranges, as its text does not sort like its value",
    label = "not a range of keys",
    note = "for an enum or a bool, select each value with `_eq`, and join the queries with `chain` or `merge`",
    note = "give a `raw` integer a width, as in `<n:raw,06>`; `raw` text has ranges only at the end of a key"
)]
pub trait HasRanges {}

#[diagnostic::do_not_recommend]
impl HasRanges for Allows<RANGES> {}

#[diagnostic::do_not_recommend]
impl HasRanges for Allows<{ RANGES | PREFIXES }> {}

/// A place in a sort key that has `_starts_with`.
#[diagnostic::on_unimplemented(
    message = "this part of the sort key is not text, so it has no start to match",
    label = "not text",
    note = "select it with `_eq`, or give `_in` a range"
)]
pub trait HasPrefixes {}

#[diagnostic::do_not_recommend]
impl HasPrefixes for Allows<PREFIXES> {}

#[diagnostic::do_not_recommend]
impl HasPrefixes for Allows<{ RANGES | PREFIXES }> {}

/// Whether the sort keys of a collection's entities start alike.
pub struct StartAlike<const ALIKE: bool>;

/// A collection that has `_in`.
#[diagnostic::on_unimplemented(
    message = "one range cannot select every entity of this collection",
    label = "their sort keys do not start alike",
    note = "choose one member by its accessor first, or start every sort key with the same text and an ordered field of the same type"
)]
pub trait SharesRanges {}

#[diagnostic::do_not_recommend]
impl SharesRanges for StartAlike<true> {}

/// The type of a projection's field in an entity that lacks it.
pub enum NoSuchField {}

impl NoSuchField {
    /// Stands in for the entity's constant.
    pub const fn field<E>() -> Field<E, Self> {
        let codec = Codec::custom(|never| match *never {}, Form::Other);
        Field::new(codec, crate::role::Plain)
    }
}

/// The type of a projection's field, which is `V` in the entity `E`.
#[diagnostic::on_unimplemented(
    message = "`{E}` has no stored field with this name and the type `{Self}`",
    label = "in `{E}` it is `{V}`",
    note = "give each field of a projection the name and type that it has in the entity"
)]
pub trait Projects<E, V> {}

#[diagnostic::do_not_recommend]
impl<E, V> Projects<E, V> for V {}

impl<E, V, R: Copy> Field<E, V, R> {
    /// The entity's description of a projection's field of type `P`.
    #[doc(hidden)]
    pub const fn projected<P: Projects<E, V>>(self) -> FieldDesc {
        self.codec.desc
    }
}
