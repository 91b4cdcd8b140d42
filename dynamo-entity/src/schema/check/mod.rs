//! The rules that need types or several entities, as `const fn`s that fail the build.
//!
//! The derives call each from a `const` spanned at the text to blame.

mod apart;
mod collection;
mod entity;
mod overlap;
mod reserved;
mod survey;
mod table;

pub use collection::{member, ranged_together};
pub use entity::{key_only, moment, own_scalar, primary_input, projected_like, template};
pub(super) use overlap::{Reading, can_collide};
pub use survey::Survey;

/// `Err` holds the compile error.
pub type Verdict = Result<(), Message>;

/// An error's words, joined only when there is one to report.
#[derive(Debug, Clone, Copy)]
pub struct Message {
    words: [&'static str; Self::MAX_WORDS],
}

impl Message {
    const MAX_WORDS: usize = 12;

    const fn new(given: &[&'static str]) -> Self {
        let mut words = [""; Self::MAX_WORDS];
        words.split_at_mut(given.len()).0.copy_from_slice(given);
        Self { words }
    }

    /// Joins the words in `buffer`, leaving out any that do not fit.
    const fn text<'a>(&self, buffer: &'a mut [u8; 1024]) -> &'a str {
        let mut length = 0;
        super::each!(word in &self.words => {
            if let Some((room, _)) = buffer.split_at_mut(length).1.split_at_mut_checked(word.len()) {
                room.copy_from_slice(word.as_bytes());
                length += word.len();
            }
        });
        match str::from_utf8(buffer.split_at(length).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}

macro_rules! refuse {
    ($($word:expr),+ $(,)?) => {
        return Err($crate::schema::check::Message::new(&[$($word),+]))
    };
}
use refuse;

/// `?` for `const fn`s.
macro_rules! require {
    ($verdict:expr) => {
        if let Err(message) = $verdict {
            return Err(message);
        }
    };
}
use require;

/// Fails the build with a verdict's message, at the call.
#[track_caller]
pub const fn enforce(verdict: Verdict) {
    if let Err(message) = verdict {
        panic!("{}", message.text(&mut [0; 1024]))
    }
}
