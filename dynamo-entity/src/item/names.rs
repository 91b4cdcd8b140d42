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
    long: FxHashMap<&'static str, T>,
}

impl<T> Names<T> {
    pub fn insert(&mut self, name: &'static str, value: T) {
        match ShortName::of(name) {
            Some(short) => self.short.insert(short, value),
            None => self.long.insert(name, value),
        };
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        ShortName::of(name).map_or_else(|| self.long.get(name), |short| self.short.get(&short))
    }

    /// The entry for the name of `attribute`.
    #[inline(always)]
    pub fn of(&self, attribute: Value<'_>) -> Option<&T> {
        match attribute.short_name() {
            Some(short) => self.short.get(&short),
            None => self.long.get(attribute.name()),
        }
    }
}

impl<T> FromIterator<(&'static str, T)> for Names<T> {
    fn from_iter<I: IntoIterator<Item = (&'static str, T)>>(entries: I) -> Self {
        let mut names = Self { short: FxHashMap::default(), long: FxHashMap::default() };
        entries.into_iter().for_each(|(name, value)| names.insert(name, value));
        names
    }
}
