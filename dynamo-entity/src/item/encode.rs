//! A serde `Serializer` that writes what `serde_dynamo` writes.
//!
//! It exists because that crate panics on some map keys, has no 128-bit integers, and lets through
//! numbers and nesting that DynamoDB refuses.

use aws_sdk_dynamodb::{primitives::Blob, types::AttributeValue};
use serde::{Serialize, ser};

use super::{Fault, Item, Number};

/// Lists and maps within one another. The value inside the last is DynamoDB's 32nd level.
const MAX_DEPTH: u8 = 31;

type Outcome<T = AttributeValue> = Result<T, Fault>;

pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T) -> Outcome {
    value.serialize(Encoder::TOP)
}

/// A value as the key of a map.
pub(crate) fn key_text(value: AttributeValue) -> Outcome<String> {
    match value {
        AttributeValue::S(text) if text.is_empty() => {
            Err(Fault::new("has an empty map key, which DynamoDB refuses"))
        }
        AttributeValue::S(text) | AttributeValue::N(text) => Ok(text),
        AttributeValue::Bool(flag) => Ok(flag.to_string()),
        _ => Err(Fault::new("has a map key that is not text, a number or a bool")),
    }
}

/// The native set of these elements, or their list when they are not all text, all numbers or all binary.
pub(crate) fn into_set(elements: Vec<AttributeValue>) -> AttributeValue {
    fn distinct<T: Ord>(elements: Vec<AttributeValue>, take: fn(AttributeValue) -> Option<T>) -> Vec<T> {
        let mut members: Vec<T> = elements.into_iter().filter_map(take).collect();
        members.sort_unstable();
        members.dedup();
        members
    }
    if elements.iter().all(AttributeValue::is_s) {
        AttributeValue::Ss(distinct(elements, |element| {
            if let AttributeValue::S(text) = element { Some(text) } else { None }
        }))
    } else if elements.iter().all(AttributeValue::is_n) {
        let numbers = distinct(elements, |element| Number::parse(element.as_n().ok()?));
        AttributeValue::Ns(numbers.iter().map(Number::to_string).collect())
    } else if elements.iter().all(AttributeValue::is_b) {
        let blobs = distinct(elements, |element| {
            if let AttributeValue::B(blob) = element { Some(blob.into_inner()) } else { None }
        });
        AttributeValue::Bs(blobs.into_iter().map(Blob::new).collect())
    } else {
        AttributeValue::L(elements)
    }
}

/// Whether `name` is the newtype by which one of `serde_dynamo`'s set adapters marks its field.
fn marks_a_set(name: &'static str) -> bool {
    let marked = || ser::Serializer::serialize_newtype_struct(serde_dynamo::Serializer, name, &[(); 0]);
    !name.is_ascii() && !matches!(marked(), Ok(serde_dynamo::AttributeValue::L(_)))
}

fn checked_number(digits: String) -> Outcome {
    match Number::parse(&digits) {
        Some(_) => Ok(AttributeValue::N(digits)),
        None => {
            Err(Fault::new("is NaN, infinite, or beyond DynamoDB's 38 digits and range of 1E-130 to 1E+126"))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Encoder {
    depth: u8,
}

impl Encoder {
    pub(super) const TOP: Self = Self { depth: 0 };

    fn nested(self) -> Outcome<Self> {
        match self.depth {
            MAX_DEPTH => Err(Fault::new("is nested deeper than DynamoDB's limit of 32 levels")),
            depth => Ok(Self { depth: depth + 1 }),
        }
    }

    fn open<T>(self, variant: Option<&'static str>, collected: T) -> Outcome<Compound<T>> {
        let outer = if variant.is_some() { self.nested()? } else { self };
        Ok(Compound { inner: outer.nested()?, variant, collected, key: None })
    }
}

/// A length is only what a `Serialize` claims.
fn room(length: Option<usize>) -> usize {
    length.unwrap_or(0).min(1024)
}

fn in_variant(variant: Option<&'static str>, value: AttributeValue) -> AttributeValue {
    match variant {
        Some(variant) => AttributeValue::M(Item::from([(variant.to_owned(), value)])),
        None => value,
    }
}

macro_rules! numbers {
    ($wrap:expr => $($method:ident: $type:ty),+) => {$(
        fn $method(self, number: $type) -> Outcome {
            $wrap(number.to_string())
        }
    )+};
}

impl ser::Serializer for Encoder {
    type Ok = AttributeValue;
    type Error = Fault;
    type SerializeSeq = List;
    type SerializeTuple = List;
    type SerializeTupleStruct = List;
    type SerializeTupleVariant = List;
    type SerializeMap = Map;
    type SerializeStruct = Map;
    type SerializeStructVariant = Map;

    numbers!(|digits| Ok(AttributeValue::N(digits)) =>
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    numbers!(checked_number => serialize_i128: i128, serialize_u128: u128, serialize_f32: f32, serialize_f64: f64);

    fn serialize_bool(self, flag: bool) -> Outcome {
        Ok(AttributeValue::Bool(flag))
    }

    fn serialize_char(self, character: char) -> Outcome {
        Ok(AttributeValue::S(character.into()))
    }

    fn serialize_str(self, text: &str) -> Outcome {
        Ok(AttributeValue::S(text.to_owned()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        Ok(AttributeValue::B(Blob::new(bytes.to_vec())))
    }

    fn serialize_none(self) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        Ok(AttributeValue::Null(true))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Outcome {
        match value.serialize(self)? {
            AttributeValue::L(elements) if marks_a_set(name) => match into_set(elements) {
                AttributeValue::L(_) => {
                    Err(Fault::new("is a set whose members are not all text, numbers or binary"))
                }
                AttributeValue::Ss(members) if members.is_empty() && self.depth > 0 => {
                    Ok(AttributeValue::L(Vec::new()))
                }
                set => Ok(set),
            },
            value => Ok(value),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome {
        Ok(in_variant(Some(variant), value.serialize(self.nested()?)?))
    }

    fn serialize_seq(self, length: Option<usize>) -> Outcome<List> {
        self.open(None, Vec::with_capacity(room(length)))
    }

    fn serialize_tuple(self, length: usize) -> Outcome<List> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Outcome<List> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Outcome<List> {
        self.open(Some(variant), Vec::with_capacity(room(Some(length))))
    }

    fn serialize_map(self, length: Option<usize>) -> Outcome<Map> {
        self.open(None, Item::with_capacity(room(length)))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Outcome<Map> {
        self.serialize_map(Some(length))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Outcome<Map> {
        self.open(Some(variant), Item::with_capacity(room(Some(length))))
    }
}

/// A list or map being filled, perhaps as the content of an enum's variant.
pub struct Compound<T> {
    inner: Encoder,
    variant: Option<&'static str>,
    collected: T,
    key: Option<String>,
}

type List = Compound<Vec<AttributeValue>>;
type Map = Compound<Item>;

macro_rules! lists {
    ($($trait:ident::$method:ident),+) => {$(
        impl ser::$trait for List {
            type Ok = AttributeValue;
            type Error = Fault;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
                self.collected.push(value.serialize(self.inner)?);
                Ok(())
            }

            fn end(self) -> Outcome {
                Ok(in_variant(self.variant, AttributeValue::L(self.collected)))
            }
        }
    )+};
}

lists!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! structs {
    ($($trait:ident),+) => {$(
        impl ser::$trait for Map {
            type Ok = AttributeValue;
            type Error = Fault;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Outcome<()> {
                self.collected.insert(name.to_owned(), value.serialize(self.inner)?);
                Ok(())
            }

            fn end(self) -> Outcome {
                ser::SerializeMap::end(self)
            }
        }
    )+};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Map {
    type Ok = AttributeValue;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<()> {
        self.key = Some(key_text(key.serialize(self.inner)?)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let key = self.key.take().ok_or_else(|| Fault::new("has a map value with no key"))?;
        match self.collected.insert(key, value.serialize(self.inner)?) {
            Some(_) => Err(Fault::new("has two map entries with one key")),
            None => Ok(()),
        }
    }

    fn end(self) -> Outcome {
        Ok(in_variant(self.variant, AttributeValue::M(self.collected)))
    }
}
