//! The automaton against the encoder itself.

use std::collections::HashSet;

use super::{Reading, can_meet};
use crate::{
    KeyValue,
    key::{Inputs, Keys},
    schema::{
        Attribute, EntityDesc, Fold, InputDesc, InputRole, KeyAttribute, KeyDesc, KeyKind, Part, Piece,
        Scalar, Side, check::template,
    },
};

const LITERALS: &[&str] = &["A", "A#", "#", "#A", "#1", "-", "1", "é", "a$23"];
const LABELS: &[&str] = &["A", "a1", "#", "1", "é", ""];
const TEXTS: &[&str] = &["", "A", "a", "1", "001", "-1", "#", "A#", "A#1", "$", " ", "é", "a$23", "a#"];

/// One or two parts among literals.
fn random_key(random: &mut fastrand::Rng) -> KeyDesc {
    let (mut pieces, parts) = (Vec::new(), random.usize(1..=2));
    for input in 0..parts {
        if input > 0 || random.bool() {
            pieces.push(Piece::Literal(random.choice(LITERALS).unwrap()));
        }
        let first = random.usize(..LABELS.len() - 1);
        let kinds = [
            KeyKind::Text,
            KeyKind::Label(&LABELS[first..first + 2]),
            KeyKind::Unsigned(3),
            KeyKind::Signed(3),
        ];
        let part = Part::new(input, "part", random.choice(kinds).unwrap());
        let fold = if part.kind.is_text() && random.bool() { Fold::Lower } else { Fold::Keep };
        pieces.push(Piece::Part(Part { fold, raw: random.bool(), ..part }));
    }
    pieces.extend(random.bool().then(|| Piece::Literal(random.choice(LITERALS).unwrap())));
    KeyDesc {
        attribute: Attribute::Templated("SK"),
        source: "",
        pieces: pieces.leak(),
        sorted: random.bool(),
    }
}

fn values(kind: KeyKind) -> Vec<KeyValue> {
    match kind {
        KeyKind::Label(names) => names.iter().copied().map(KeyValue::text).collect(),
        KeyKind::Unsigned(_) => [0, 1, 11].map(KeyValue::unsigned).into(),
        KeyKind::Signed(_) => [-1, 1, 11].map(KeyValue::signed).into(),
        _ => TEXTS.iter().copied().map(KeyValue::text).collect(),
    }
}

/// The keys that `key` writes for every choice of those values.
fn written(key: &KeyDesc) -> HashSet<String> {
    const INPUT: InputDesc = InputDesc { field: 0, name: "part", optional: false, role: InputRole::Nested };
    let entity = EntityDesc { inputs: &[INPUT; 2], ..EntityDesc::blank(|_| unreachable!()) };
    let mut choices = vec![Inputs::default()];
    for part in key.parts() {
        let with = |inputs: Inputs| {
            values(part.kind).into_iter().map(move |value| {
                let mut inputs = inputs.clone();
                inputs.set(part.input, Some(value));
                inputs
            })
        };
        choices = choices.into_iter().flat_map(with).collect();
    }
    let attribute = KeyAttribute { name: "SK", scalar: Scalar::Text, side: Side::Sort };
    let write = |inputs| Keys { entity: &entity, inputs, raw: false }.value(&attribute, key, 0).ok();
    choices.iter().filter_map(write).map(|value| value.as_s().unwrap().clone()).collect()
}

#[test]
fn templates_that_write_the_same_text_are_never_called_apart() {
    let mut random = fastrand::Rng::with_seed(7);
    let keys = std::iter::repeat_with(|| random_key(&mut random)).filter(|key| template(key, false).is_ok());
    let keys: Vec<_> = keys.take(250).map(|key| (key, written(&key))).collect();
    let (mut meeting, mut apart) = (0, 0);
    for (position, (a, a_texts)) in keys.iter().enumerate() {
        for (b, b_texts) in &keys[..position] {
            let (shared, meets) =
                (a_texts.intersection(b_texts).next(), can_meet(a, b, false, Reading::Wide));
            assert!(meets || shared.is_none(), "{shared:?} is written by both {a:?} and {b:?}");
            meeting += usize::from(shared.is_some());
            apart += usize::from(!meets);
        }
    }
    assert!(meeting > 500 && apart > 10_000, "{meeting} pairs meet, and {apart} are apart");
}
