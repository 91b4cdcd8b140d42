//! Descriptions of entities and tables: what the derives emit, and what follows from it.

#[expect(clippy::result_large_err, reason = "a `const fn` cannot box its error")]
pub mod check;
mod entity;
mod layout;
mod table;
mod template;

pub use entity::{
    CollectionDesc, Constant, EntityDesc, FieldDesc, Form, InputDesc, InputRole, PathDesc, ProjectedField,
    Respell, Stamp, UniqueDesc,
};
pub use layout::Layout;
pub(crate) use layout::{EntityLayout, IndexLayout, KeyAttribute, PathLayout, Role};
pub use table::{IndexDecl, Projected, SchemaDesc};
pub use template::{Attribute, Cut, Fold, KeyDesc, KeyKind, Part, Piece, Scalar};
pub(crate) use template::{Place, Side};

/// `str` equality for `const fn`s.
pub(crate) const fn same(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && *a == *b
    {
        (left, right) = (left_rest, right_rest);
    }
    matches!((left, right), ([], []))
}

/// Whether one text is a prefix of the other.
pub(crate) const fn starts_alike(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    true
}

pub(crate) const fn same_option(left: Option<&str>, right: Option<&str>) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => same(left, right),
        (None, None) => true,
        _ => false,
    }
}

/// A `for` loop over a slice, for `const fn`s. It calls nothing, as calls are slow to interpret.
macro_rules! each {
    ($item:pat, $position:ident in $slice:expr => $body:block) => {{
        let mut next = 0;
        $crate::schema::each!($item in $slice => {
            let $position = next;
            next += 1;
            $body
        })
    }};
    ($item:pat in $slice:expr => $body:block) => {{
        let slice = $slice;
        let mut rest: &[_] = slice;
        while let [item, after @ ..] = rest {
            let $item = item;
            rest = after;
            $body
        }
    }};
}
pub(crate) use each;
