//! What the derives accept. `tests/compile` has what they refuse.

mod designs;
mod names;
mod places;
mod serde_rules;

use dynamo_entity::{Entity, Holds, Item};

/// The text of one attribute.
fn text<'a>(item: &'a Item, attribute: &str) -> &'a str {
    item[attribute].as_s().unwrap()
}

fn stored<S: Holds<E>, E: Entity>(entity: &E) -> Item {
    S::to_item(entity).unwrap()
}
