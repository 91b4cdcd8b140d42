//! Any stored value, read as `serde_dynamo` reads it.

use std::str::FromStr;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Unexpected, Visitor};

use super::map_key::MapKey;
use crate::item::{Fault, Number, Tag, Value, tape::Children};

type Outcome<T> = Result<T, Fault>;

impl Value<'_> {
    #[cold]
    fn mismatch(self, expected: &dyn de::Expected) -> Fault {
        let found = match self.tag {
            Tag::Text => Unexpected::Str(self.text()),
            Tag::Number => Unexpected::Float(self.text().parse().unwrap_or(f64::NAN)),
            Tag::Binary => Unexpected::Bytes(self.bytes()),
            Tag::True | Tag::False => Unexpected::Bool(self.tag == Tag::True),
            Tag::Null => Unexpected::Unit,
            Tag::Map => Unexpected::Map,
            Tag::List | Tag::TextSet | Tag::NumberSet | Tag::BinarySet => Unexpected::Seq,
            Tag::Unknown => Unexpected::Other("an unknown type"),
        };
        de::Error::invalid_type(found, expected)
    }

    #[inline]
    fn number<T: FromStr>(self, expected: &dyn de::Expected) -> Outcome<T> {
        let digits = self.as_number().ok_or_else(|| self.mismatch(expected))?;
        // DynamoDB normalises `1.0` and `1E2`; other engines give them back as they were written.
        (digits.parse().ok().or_else(|| Number::parse(digits)?.to_string().parse().ok()))
            .ok_or_else(|| de::Error::invalid_value(Unexpected::Other(digits), expected))
    }
}

macro_rules! numbers {
    ($($method:ident => $visit:ident),+) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            let number = self.number(&visitor)?;
            visitor.$visit(number)
        }
    )+};
}

impl<'de> de::Deserializer<'de> for Value<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.tag {
            Tag::Text => visitor.visit_str(self.text()),
            Tag::Number => match (self.text().parse(), self.text().parse()) {
                (Ok(signed), _) => visitor.visit_i64(signed),
                (_, Ok(unsigned)) => visitor.visit_u64(unsigned),
                _ => self.deserialize_f64(visitor),
            },
            Tag::Binary => visitor.visit_bytes(self.bytes()),
            Tag::True | Tag::False => visitor.visit_bool(self.tag == Tag::True),
            Tag::Null => visitor.visit_unit(),
            Tag::Map => self.deserialize_map(visitor),
            Tag::List | Tag::TextSet | Tag::NumberSet | Tag::BinarySet => self.deserialize_seq(visitor),
            Tag::Unknown => Err(self.mismatch(&visitor)),
        }
    }

    numbers!(
        deserialize_f32 => visit_f32, deserialize_f64 => visit_f64,
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64, deserialize_u128 => visit_u128
    );

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.as_text() {
            Some(text) => visitor.visit_str(text),
            None => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.deserialize_str(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.tag == Tag::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Outcome<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if !matches!(self.tag, Tag::List | Tag::TextSet | Tag::NumberSet | Tag::BinarySet) {
            return Err(self.mismatch(&visitor));
        }
        let mut elements = self.children();
        let value = visitor.visit_seq(&mut elements)?;
        match elements.len() {
            0 => Ok(value),
            _ => Err(Fault::new("has more elements than its type")),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.tag {
            Tag::Map => visitor.visit_map(Entries { entries: self.children(), current: self }),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        let mut entries = self.children();
        match (self.tag, entries.next(), entries.len()) {
            (Tag::Text, ..) => visitor.visit_enum(self.text().into_deserializer()),
            (Tag::Map, Some(content), 0) => visitor.visit_enum(content),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        match self.tag {
            Tag::List => self.deserialize_seq(visitor),
            _ => self.deserialize_map(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

impl<'de> de::SeqAccess<'de> for Children<'_> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Outcome<Option<T::Value>> {
        self.next().map(|element| seed.deserialize(element)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len())
    }
}

struct Entries<'a> {
    entries: Children<'a>,
    current: Value<'a>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Outcome<Option<K::Value>> {
        let Some(entry) = self.entries.next() else { return Ok(None) };
        self.current = entry;
        seed.deserialize(MapKey(entry.name())).map(Some)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Outcome<V::Value> {
        seed.deserialize(self.current)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.entries.len())
    }
}

/// The single entry of a map that holds a variant with content.
impl<'de> de::EnumAccess<'de> for Value<'_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Outcome<(V::Value, Self)> {
        Ok((seed.deserialize(MapKey(self.name()))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Value<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Outcome<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Outcome<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Outcome<V::Value> {
        de::Deserializer::deserialize_seq(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], visitor: V) -> Outcome<V::Value> {
        de::Deserializer::deserialize_map(self, visitor)
    }
}
