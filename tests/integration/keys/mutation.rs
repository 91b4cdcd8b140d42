//! Damaged keys and cursors: whatever is accepted means exactly what it says.

use dynamo_entity::{Checkpoint, Cursor, ErrorKind, prelude::*};
use fastrand::Rng;
use futures_util::StreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    keyed,
    sample::{Phase, any, mutated},
    text,
};
use crate::support::{
    engine::table,
    shop::{Order, Shop, order},
};

#[derive(Debug, Serialize, Deserialize, Entity)]
#[entity(pk = "M#<name>#<n>#<phase>", sk = "<at:desc>#<rank>-<id>#<ulid>#<note>")]
struct Mixed {
    name: String,
    n: i64,
    phase: Phase,
    at: Timestamp,
    rank: i8,
    id: uuid::Uuid,
    ulid: ulid::Ulid,
    note: String,
}

#[derive(Debug, Schema)]
enum Mixture {
    Mixed(Mixed),
}

const FRAGMENTS: &[&str] =
    &["#", "$", "$2", "$41", "$0a", "-", "+", "0", "9", "60", "Z", " ", "é", "😀", "="];

#[test]
fn a_damaged_key_parses_only_to_values_that_write_it() {
    let (rng, mut accepted) = (&mut Rng::with_seed(12), 0);
    for _ in 0..5000 {
        let mixed = Mixed {
            name: any(rng),
            n: any(rng),
            phase: any(rng),
            at: any(rng),
            rank: any(rng),
            id: any(rng),
            ulid: any(rng),
            note: any(rng),
        };
        let sound = Mixture::to_item(&mixed).unwrap();
        let mut keys = [text(&sound, "PK").to_owned(), text(&sound, "SK").to_owned()];
        let damaged = &mut keys[rng.usize(..2)];
        *damaged = mutated(rng, damaged, FRAGMENTS);
        let item = keyed(&keys[0], &keys[1]);
        let decoded =
            Mixture::from_item(&item).ok().flatten().map(|Mixture::Mixed(mixed)| mixed.primary_key());
        let parsed = Mixture::key_from_item(&item).filter(|key| Mixed::key_fields(key).is_some());
        assert_eq!(decoded.is_some(), parsed.is_some(), "{keys:?}");
        for key in [decoded, parsed].into_iter().flatten() {
            assert_eq!(Mixture::key_to_item(&key).unwrap(), item);
            accepted += 1;
        }
    }
    assert!((1000..9000).contains(&accepted), "{accepted}");
}

#[test]
fn a_leap_second_is_no_key_of_ours() {
    let key = |time: &str| {
        let sort = format!("7983-87-68T76:40:{time}Z#000-{}#{}#", uuid::Uuid::nil(), "0".repeat(26));
        Mixture::from_item(&keyed("M#a#1#draft", &sort))
    };
    // Reversed, these are the last second of 2016 and the leap second after it.
    assert!(key("40.999999999").unwrap().is_some());
    assert_eq!(key("39.999999999").unwrap_err().field(), Some("at"));
}

#[tokio::test]
async fn a_damaged_cursor_or_checkpoint_is_refused() {
    let table = table::<Shop>().await;
    for day in 1..4 {
        order("7", day, "o1").put().send(&table).await.unwrap();
    }
    let cursor = Order::query("7").page(1).send(&table).await.unwrap().cursor.unwrap().to_string();
    let checkpoint = table.scan().page_size(1).pages().next().await.unwrap().unwrap().checkpoint.to_string();
    let rng = &mut Rng::with_seed(13);
    for _ in 0..3000 {
        let damaged = mutated(rng, &cursor, FRAGMENTS);
        let refusal = damaged.parse::<Cursor>().err().map(|error| error.kind());
        assert_eq!(refusal, (damaged != cursor).then_some(ErrorKind::InvalidCursor), "{damaged}");
        let damaged = mutated(rng, &checkpoint, FRAGMENTS);
        let refusal = damaged.parse::<Checkpoint>().err().map(|error| error.kind());
        assert_eq!(refusal, (damaged != checkpoint).then_some(ErrorKind::InvalidCursor), "{damaged}");
    }
}
