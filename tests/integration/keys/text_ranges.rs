//! Ranges and prefixes of text, against a sort in memory.

use std::ops::{Bound, RangeBounds};

use dynamo_entity::prelude::*;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{
    keyed,
    ranges::{Rows, bounds},
    sample::word,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "PAIRS", sk = "P#<a>#<b>")]
struct Pair {
    a: String,
    b: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "WORDS", sk = "<text>")]
struct Word {
    text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "NAMES", sk = "N#<name:lower>")]
struct Folded {
    name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BOXES", sk = "BOX#<label>", collection(things: Thing))]
struct Carton {
    label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BOXES", sk = "BOX#<label>#THING#<n>")]
struct Thing {
    label: String,
    n: u8,
}

#[derive(Debug, Schema)]
enum Texts {
    Pair(Pair),
    Word(Word),
    Folded(Folded),
    Carton(Carton),
    Thing(Thing),
}

fn short(rng: &mut Rng) -> String {
    word(rng, "\0 #$%a\u{10ffff}", 2)
}

async fn pairs(rows: impl Iterator<Item = Pair>) -> Rows<Texts, Pair> {
    let rows = Rows::store(rows, |pair| (pair.a.clone(), pair.b.clone())).await;
    for neighbour in ["O#z#z", "P", "P!#a#a", "P$#a", "PP#a#a"] {
        rows.stored.put_raw(keyed("PAIRS", neighbour)).await;
    }
    rows
}

#[tokio::test]
async fn random_ranges_of_a_first_and_a_last_field() {
    let rng = &mut Rng::with_seed(3);
    let first = |rng: &mut Rng| word(rng, " $a", 2);
    let rows = pairs((0..70).map(|_| Pair { a: first(rng), b: short(rng) })).await;
    for _ in 0..25 {
        let (range, other, a, start) = (bounds(rng, first), bounds(rng, short), first(rng), short(rng));
        let query = Pair::query;
        rows.reads(query().a_in(range.clone()), |pair| range.contains(&pair.a)).await;
        rows.reads(query().a_eq(&a).b_in(other.clone()), |pair| pair.a == a && other.contains(&pair.b)).await;
        rows.reads(query().a_starts_with(&a), |pair| pair.a.starts_with(&a)).await;
        let both = query().a_in(range.clone()).a_in(other.clone());
        rows.reads(both, |pair| range.contains(&pair.a) && other.contains(&pair.a)).await;
        let all = query().a_in(range.clone()).a_eq(&a).b_starts_with(&start).b_in(other.clone());
        let wanted = |pair: &Pair| pair.a == a && pair.b.starts_with(&start) && other.contains(&pair.b);
        rows.reads(all, |pair| range.contains(&a) && wanted(pair)).await;
    }
}

#[tokio::test]
async fn every_form_of_range() {
    let names = ["", "Ann", "Ann Lee", "Anna", "Bo", "Bo#"];
    let all = names.iter().flat_map(|a| names.map(|b| Pair { a: a.to_string(), b: b.into() }));
    let rows = pairs(all).await;
    macro_rules! forms {
        ($($range:expr),+) => {$(
            let holds = |text: &str| RangeBounds::<&str>::contains(&$range, &text);
            rows.reads(Pair::query().a_in($range), |pair| holds(&pair.a)).await;
            rows.reads(Pair::query().a_eq("Ann").b_in($range), |pair| pair.a == "Ann" && holds(&pair.b)).await;
        )+};
    }
    forms!("Ann".."Bo", "Ann"..="Bo", "Ann Lee".., .."Anna", ..="Ann", .., ""..="");
    forms!((Bound::Excluded("Ann"), Bound::Excluded("Bo")));
    rows.reads(Pair::query().a_eq("Ann").b_eq("Bo"), |pair| pair.a == "Ann" && pair.b == "Bo").await;
}

#[tokio::test]
async fn an_empty_range_sends_nothing() {
    let rows = pairs([Pair { a: "a".into(), b: "a".into() }].into_iter()).await;
    let just_past = (Bound::Excluded("a"), Bound::Included("a"));
    for range in [(Bound::Included("a"), Bound::Excluded("a")), just_past] {
        rows.sends_nothing(Pair::query().a_in(range)).await;
        rows.sends_nothing(Pair::query().a_eq("a").b_in(range)).await;
    }
    rows.sends_nothing(Pair::query().a_in("b"..="a")).await;
    rows.sends_nothing(Pair::query().a_in(.."a").a_in("b"..)).await;
    rows.sends_nothing(Pair::query().a_in("b"..).a_eq("a")).await;
    rows.sends_nothing(Pair::query().a_starts_with("a").a_starts_with("b")).await;
    rows.sends_nothing(Pair::query().a_eq("a").b_in(.."")).await;
}

/// The characters at the ends of each length of UTF-8, and beside the surrogates.
const EDGES: &str = "\0a\x7f\u{80}\u{7ff}\u{800}\u{d7ff}\u{e000}\u{ffff}\u{10000}\u{10ffff}";

/// Text of `limit` bytes or a few less, which differs only at its end.
fn long(rng: &mut Rng, limit: usize, alphabet: &str) -> String {
    let mut text = "x".repeat(limit - 4) + &word(rng, alphabet, 4);
    text.truncate(text.floor_char_boundary(limit));
    text
}

#[tokio::test]
async fn text_that_is_the_whole_key_short_or_near_the_limit() {
    let rng = &mut Rng::with_seed(4);
    let text = |rng: &mut Rng| if rng.bool() { long(rng, 1024, EDGES) } else { word(rng, EDGES, 2) };
    let greatest = ["\u{10ffff}".repeat(256), format!("`{}\u{ffff}", "\u{10ffff}".repeat(255))];
    let texts = (0..50).map(|_| text(rng)).chain(greatest.clone()).filter(|text| !text.is_empty());
    let rows = Rows::<Texts, _>::store(texts.map(|text| Word { text }), |word| word.text.clone()).await;
    for _ in 0..50 {
        let (range, start) = (bounds(rng, text), text(rng));
        rows.reads(Word::query().text_in(range.clone()), |word| range.contains(&word.text)).await;
        rows.reads(Word::query().text_starts_with(&start), |word| word.text.starts_with(&start)).await;
    }
    rows.reads(Word::query().text_in("`".."a"), |word| word.text == greatest[1]).await;
    rows.sends_nothing(Word::query().text_in((Bound::Excluded(&greatest[0]), Bound::Unbounded))).await;
    rows.sends_nothing(Word::query().text_in(..="")).await;
}

#[tokio::test]
async fn a_first_field_that_nearly_fills_the_key() {
    let rng = &mut Rng::with_seed(5);
    let text = |rng: &mut Rng, limit| long(rng, limit, "%a\x7f\u{7ff}");
    let rows = pairs((0..25).map(|_| Pair { a: text(rng, 1021), b: String::new() })).await;
    for _ in 0..30 {
        let range = bounds(rng, |rng| text(rng, 1022));
        let near = bounds(rng, |rng| text(rng, 1021));
        rows.reads(Pair::query().a_in(range.clone()), |pair| range.contains(&pair.a)).await;
        rows.reads(Pair::query().a_in(near.clone()), |pair| near.contains(&pair.a)).await;
    }
}

#[tokio::test]
async fn folded_text_is_chosen_whatever_its_case() {
    let names = ["anna", "Bo", "ÉMILE", "ΝΙΚΟΣ", "ΝΙΚΟΣ.Π", "νικος.ρ"];
    let place = |row: &Folded| names.iter().position(|name| *name == row.name).unwrap();
    let rows = Rows::<Texts, _>::store(names.map(|name| Folded { name: name.into() }), place).await;
    rows.reads(Folded::query().name_in("ANNA"..="émile"), |row| place(row) < 3).await;
    rows.reads(Folded::query().name_eq("bO"), |row| row.name == "Bo").await;
    rows.reads(Folded::query().name_starts_with("νικος"), |row| place(row) >= 3).await;
    rows.reads(Folded::query().name_starts_with("ΝΙΚΟΣ."), |row| place(row) >= 4).await;
}

#[tokio::test]
async fn nested_entities_are_ranged_apart_and_together() {
    let rng = &mut Rng::with_seed(6);
    let label = |rng: &mut Rng| word(rng, " #a", 2);
    let cartons = (0..20).map(|_| Carton { label: label(rng) });
    let rows = Rows::<Texts, _>::store(cartons, |carton| carton.label.clone()).await;
    let mut everything = Vec::new();
    for carton in Carton::query().send(&rows.stored).await.unwrap() {
        let things = (0..rng.u8(..3)).map(|n| Thing { label: carton.label.clone(), n });
        everything.push((carton.label.clone(), CartonCollection::Carton(carton.clone())));
        for thing in things {
            thing.put().send(&rows.stored).await.unwrap();
            everything.push((carton.label.clone(), CartonCollection::Thing(thing)));
        }
    }
    for _ in 0..25 {
        let range = bounds(rng, label);
        rows.returns(Carton::query().label_in(range.clone()), |carton| range.contains(&carton.label)).await;
        let within =
            everything.iter().filter(|(label, _)| range.contains(label)).map(|(_, item)| item.clone());
        let mut within: Vec<_> = within.collect();
        assert_eq!(Carton::collection().label_in(range.clone()).send(&rows.stored).await.unwrap(), within);
        within.retain(|item| matches!(item, CartonCollection::Thing(_)));
        let things = Thing::query().label_in(range).send(&rows.stored).await.unwrap();
        assert_eq!(things.into_iter().map(CartonCollection::Thing).collect::<Vec<_>>(), within);
    }
}
