//! Looking attributes up by name, without branching on the name's length.
//!
//! Attributes arrive in no order, so the processor mispredicts most such branches.

use rustc_hash::FxHashMap;

use super::Value;

/// A name of up to 15 bytes, with its length, as one integer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShortName(u128);

impl ShortName {
    pub fn of(name: &str) -> Option<Self> {
        let mut bytes = [0; 16];
        bytes.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
        Self::starting(bytes, name.len())
    }

    /// The first `length` of `bytes`.
    #[inline]
    pub fn starting(bytes: [u8; 16], length: usize) -> Option<Self> {
        let (word, mask) = (u128::from_le_bytes(bytes), MASKS.get(length)?);
        Some(Self(word & mask | (length as u128) << 120))
    }
}

/// Entry n keeps the first n bytes.
const MASKS: [u128; 16] = {
    let (mut masks, mut length) = ([0; 16], 1);
    while length < masks.len() {
        masks[length] = masks[length - 1] << 8 | 0xFF;
        length += 1;
    }
    masks
};

/// A map from attribute names.
#[derive(Debug)]
pub(crate) struct Names<T> {
    short: FxHashMap<ShortName, T>,
    all: FxHashMap<&'static str, T>,
}

impl<T> Names<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        self.all.get(name)
    }

    #[cfg(feature = "admin")]
    pub fn iter(&self) -> impl Iterator<Item = (&&'static str, &T)> {
        self.all.iter()
    }

    /// The entry for the name of `attribute`.
    #[inline(always)]
    pub fn of(&self, attribute: Value<'_>) -> Option<&T> {
        match attribute.short_name() {
            Some(short) => self.short.get(&short),
            None => self.get(attribute.name()),
        }
    }
}

impl<T: Copy> FromIterator<(&'static str, T)> for Names<T> {
    fn from_iter<I: IntoIterator<Item = (&'static str, T)>>(entries: I) -> Self {
        let all: FxHashMap<_, _> = entries.into_iter().collect();
        let short = all.iter().filter_map(|(name, value)| Some((ShortName::of(name)?, *value))).collect();
        Self { short, all }
    }
}
