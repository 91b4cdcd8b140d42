//! The constants that name an entity's fields, and paths into them.

use std::{fmt, marker::PhantomData};

use serde::Serialize;

use super::{
    Arg, List, Map, Nests, Path, Step,
    role::{Inner, Nested, Plain, Role},
};
use crate::{
    Error, Result,
    item::{Codec, key_text, to_value},
    schema::{FieldDesc, Form},
};

/// A field of type `T` in the struct `E`, or a place inside one.
///
/// The derive gives each stored field a constant: `Order::CENTS` for `cents`. Its methods build
/// [`Condition`](super::Condition)s, and [`Update`](crate::Update)'s methods take it.
pub struct Field<E, T, R = Plain> {
    #[doc(hidden)]
    pub codec: Codec<T>,
    role: R,
    /// The whole field that a nested place lies in.
    root: Option<FieldDesc>,
    owner: PhantomData<fn() -> E>,
}

impl<E, T, R: Clone> Clone for Field<E, T, R> {
    fn clone(&self) -> Self {
        Self { role: self.role.clone(), ..*self }
    }
}

impl<E, T, R: Copy> Copy for Field<E, T, R> {}

impl<E, T, R> fmt::Debug for Field<E, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({})", self.root().name)
    }
}

impl<E, T, R> Field<E, T, R> {
    #[doc(hidden)]
    pub const fn new(codec: Codec<T>, role: R) -> Self {
        Self { codec, role, root: None, owner: PhantomData }
    }

    pub(crate) fn root(&self) -> FieldDesc {
        self.root.unwrap_or(self.codec.desc)
    }
}

impl<E, T, R: Role> Field<E, T, R> {
    /// A field of the nested struct, which has `derive(Fields)`: `Product::DIMS.field(Dims::W)`.
    pub fn field<N, U>(self, inner: Field<N, U, Inner>) -> Field<E, U, Nested<R>>
    where
        T: Nests<N>,
    {
        self.step(Ok(Step::Name(inner.codec.desc.attribute.into())), inner.codec)
    }

    /// The entry of a map. It is an `Option`, as the map may lack it.
    pub fn key(self, key: impl Arg<T::Key>) -> Field<E, Option<T::Value>, Nested<R>>
    where
        T: Map<Key: Serialize, Value: Serialize>,
    {
        let key =
            to_value(&key.into_value()).and_then(key_text).map_err(|fault| fault.in_field(self.root().name));
        self.entry(key.map(|key| Step::Key(key.into())))
    }

    /// The element of a list. It is an `Option`, as the list may be shorter.
    pub fn at(self, index: usize) -> Field<E, Option<T::Element>, Nested<R>>
    where
        T: List<Element: Serialize>,
    {
        self.entry(Ok(Step::Index(index)))
    }

    pub(crate) fn path(&self) -> Result<Path> {
        self.role.nested_path().cloned().unwrap_or_else(|| Ok(Path::to(self.codec.desc.attribute)))
    }

    fn entry<U: Serialize>(self, step: Result<Step>) -> Field<E, Option<U>, Nested<R>> {
        let codec = Codec::serde(Form::Other).named(0, self.root().name, "", true).skip_if(Option::is_none);
        self.step(step, codec)
    }

    fn step<U>(self, step: Result<Step>, codec: Codec<U>) -> Field<E, U, Nested<R>> {
        let path = self.path().and_then(|mut path| {
            if self.codec.desc.custom {
                return Err(Error::invalid_field(
                    self.codec.desc.name,
                    "has its own `with`, so the places inside it are unknown",
                ));
            }
            path.steps.push(step?);
            Ok(path)
        });
        Field {
            codec: codec.nested(),
            role: Nested(path, PhantomData),
            root: Some(self.root()),
            owner: PhantomData,
        }
    }
}
