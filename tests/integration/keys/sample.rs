//! Random values that favour the edges of their types.

use dynamo_entity::{KeyKind, KeyPart, KeyValue};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

pub trait Sample {
    fn sample(rng: &mut Rng) -> Self;
}

pub fn any<T: Sample>(rng: &mut Rng) -> T {
    T::sample(rng)
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Up to `most` characters of `alphabet`.
pub fn word(rng: &mut Rng, alphabet: &str, most: usize) -> String {
    let letters: Vec<char> = alphabet.chars().collect();
    (0..rng.usize(..=most)).map(|_| pick(rng, &letters)).collect()
}

impl Sample for String {
    fn sample(rng: &mut Rng) -> Self {
        word(rng, "\0\t\n !\"##$$%-234Aab\\\x7féßİΣς\u{7ff}\u{ffff}😀\u{10ffff}", 4)
    }
}

macro_rules! integers {
    ($($type:ident),+) => {$(
        impl Sample for $type {
            fn sample(rng: &mut Rng) -> Self {
                let power = Self::pow(10, rng.u32(..=Self::MAX.ilog10()));
                let (wide, narrow) = (rng.$type(..), rng.$type(..) >> rng.u32(..Self::BITS));
                let anchor = pick(rng, &[Self::MIN, 0, power, power.wrapping_neg(), wide, narrow]);
                anchor.wrapping_add(rng.$type(0..3)).wrapping_sub(1)
            }
        }
    )+};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

impl Sample for bool {
    fn sample(rng: &mut Rng) -> Self {
        rng.bool()
    }
}

impl Sample for time::UtcDateTime {
    fn sample(rng: &mut Rng) -> Self {
        // From the first second of the year 0 to the last that jiff holds.
        let (first, last) = (-62_167_219_200, 253_402_207_199);
        let (anywhere, leap_day) = (rng.i64(first..last), 1_709_164_800 + rng.i64(-90_000..90_000));
        let (second, fraction) =
            (pick(rng, &[first, -1, 0, last, anywhere, leap_day]), rng.u32(..999_999_999));
        let nanosecond = pick(rng, &[0, 1, 250_000_000, 999_999_999, fraction]);
        Self::from_unix_timestamp(second).unwrap().replace_nanosecond(nanosecond).unwrap()
    }
}

macro_rules! converted {
    ($($type:ty = |$source:ident: $from:ty| $convert:expr;)+) => {$(
        impl Sample for $type {
            fn sample(rng: &mut Rng) -> Self {
                let $source: $from = any(rng);
                $convert
            }
        }
    )+};
}

converted! {
    jiff::Timestamp = |at: time::UtcDateTime| Self::from_nanosecond(at.unix_timestamp_nanos()).unwrap();
    jiff::civil::DateTime = |at: jiff::Timestamp| jiff::tz::Offset::UTC.to_datetime(at);
    jiff::civil::Date = |at: jiff::civil::DateTime| at.date();
    chrono::DateTime<chrono::Utc> = |at: time::UtcDateTime| Self::from_timestamp(at.unix_timestamp(), at.nanosecond()).unwrap();
    chrono::NaiveDateTime = |at: chrono::DateTime<chrono::Utc>| at.naive_utc();
    chrono::NaiveDate = |at: chrono::NaiveDateTime| at.date();
    time::OffsetDateTime = |at: time::UtcDateTime| at.to_offset(time::macros::offset!(+5:30));
    time::PrimitiveDateTime = |at: time::UtcDateTime| Self::new(at.date(), at.time());
    time::Date = |at: time::UtcDateTime| at.date();
    uuid::Uuid = |bits: u128| Self::from_u128(bits);
    ulid::Ulid = |bits: u128| Self::from(bits);
    Name = |text: String| Self(text);
    Rank = |number: i16| Self(number);
    Ksuid = |bits: u64| Self(format!("{bits:0>27X}"));
    Phase = |number: u8| [Self::Draft, Self::InReview, Self::Odd][usize::from(number % 3)];
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, KeyPart)]
pub struct Name(pub String);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, KeyPart)]
pub struct Rank(pub i16);

/// Declared in the order of its names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, KeyPart)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Draft,
    InReview,
    #[serde(rename = "odd #1")]
    Odd,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ksuid(pub String);

impl KeyPart for Ksuid {
    const KIND: KeyKind = KeyKind::Fixed(27);

    fn to_key(&self) -> KeyValue {
        KeyValue::text(&self.0)
    }

    fn from_key(value: KeyValue) -> Option<Self> {
        value.into_text().map(Self)
    }
}

/// `original` with a few stretches dropped, doubled, changed or replaced by one of `fragments`.
pub fn mutated(rng: &mut Rng, original: &str, fragments: &[&str]) -> String {
    let mut characters: Vec<char> = original.chars().collect();
    for _ in 0..rng.usize(1..3) {
        let start = rng.usize(..=characters.len());
        let stretch = start..characters.len().min(start + pick(rng, &[0, 1, 1, 1, 2, 9]));
        let replacement: Vec<char> = match rng.u8(..4) {
            0 => Vec::new(),
            1 => characters[stretch.clone()].repeat(2),
            2 => vec![rng.alphanumeric()],
            _ => pick(rng, fragments).chars().collect(),
        };
        characters.splice(stretch, replacement);
    }
    characters.into_iter().collect()
}
