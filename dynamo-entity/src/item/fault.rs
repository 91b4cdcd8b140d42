//! Why one value cannot be encoded or decoded, in words that do not quote it.

use std::fmt;

use serde::{de, ser};

use crate::{Error, ErrorKind};

/// The error of this crate's `Serializer` and `Deserializer`s.
#[derive(Debug)]
pub struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    /// Reads on from the field's name.
    problem: String,
    /// May quote the value.
    detail: Option<String>,
    attribute: Option<String>,
}

impl Fault {
    #[cold]
    pub(crate) fn new(problem: impl fmt::Display) -> Self {
        Self(Box::new(Details { problem: problem.to_string(), detail: None, attribute: None }))
    }

    fn with_detail(mut self, detail: impl fmt::Display) -> Self {
        self.0.detail = Some(detail.to_string());
        self
    }

    /// Blames `attribute`, which holds whatever was blamed before.
    #[cold]
    pub(crate) fn at(mut self, attribute: &str) -> Self {
        self.0.attribute = Some(match self.0.attribute.take() {
            Some(inner) => format!("{attribute}.{inner}"),
            None => attribute.to_owned(),
        });
        self
    }

    pub(crate) fn in_field(self, field: &str) -> Error {
        Error::invalid_field(field, &self.0.problem).with_detail(self.0.detail)
    }

    pub(crate) fn in_entity(self, entity: &str) -> Error {
        let Details { problem, detail, attribute } = *self.0;
        let error = match attribute {
            Some(attribute) => Error::new(
                ErrorKind::Decode,
                format_args!("a stored {entity} does not decode: `{attribute}` {problem}"),
            )
            .with_field(&attribute),
            None => Error::new(
                ErrorKind::Decode,
                format_args!("a stored {entity} does not decode: a value {problem}"),
            ),
        };
        error.with_detail(detail)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.problem)
    }
}

impl std::error::Error for Fault {}

impl ser::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new("is refused by its own `Serialize`").with_detail(message)
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new("is refused by its type's `Deserialize`").with_detail(message)
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        let kind = match found {
            de::Unexpected::Str(_) | de::Unexpected::Char(_) => "text",
            de::Unexpected::Signed(_) | de::Unexpected::Unsigned(_) | de::Unexpected::Float(_) => "a number",
            de::Unexpected::Bool(_) => "a bool",
            de::Unexpected::Bytes(_) => "binary",
            de::Unexpected::Unit => "NULL",
            de::Unexpected::Seq => "a list or set",
            de::Unexpected::Map => "a map",
            _ => "of another type",
        };
        Self::new(format_args!("is {kind}, where {expected} is expected")).with_detail(found)
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::new(format_args!("is not valid as {expected}")).with_detail(found)
    }

    fn invalid_length(length: usize, expected: &dyn de::Expected) -> Self {
        Self::new(format_args!("has {length} elements, where {expected} is expected"))
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format_args!("is none of the variants {expected:?}")).with_detail(variant)
    }

    fn unknown_field(field: &str, _expected: &'static [&'static str]) -> Self {
        Self::new("is not a field of the struct, which denies unknown ones").at(field)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new("is missing").at(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::new("is stored under two names").at(field)
    }
}
