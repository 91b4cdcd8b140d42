//! Replies read from their bytes: every way to spell one reads alike, and a broken one is an error.

use std::collections::BTreeMap;

use dynamo_entity::{Table, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::{
    engine::{TestTable, item, table},
    faults::Fault,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "NOTE#<id>", sk = "NOTE")]
struct Note {
    id: String,
    #[serde(alias = "body")]
    text: String,
    fifteen_letters: u8,
    sixteen_letters_: u8,
    sixteen_letters_and_more: u8,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

macro_rules! wide {
    ($($field:ident)+) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
        #[entity(pk = "WIDE", sk = "WIDE")]
        struct Wide { $($field: Option<String>),+ }

        /// Each field that is present holds its own name.
        fn wide(mut is_present: impl FnMut() -> bool) -> Wide {
            Wide { $($field: is_present().then(|| stringify!($field).to_owned())),+ }
        }
    };
}

wide!(a b c d e f g h i j k l m n o p q r s t u v w x y z aa bb cc dd ee ff gg hh ii jj);

#[derive(Debug, Schema)]
#[expect(clippy::large_enum_variant, reason = "one entity is wide on purpose")]
enum Notes {
    Note(Note),
    Wide(Wide),
}

/// Names that differ from a field's only in their length, their last byte or a zero byte.
const NEAR_MISSES: [&str; 6] =
    ["i", "id\0", "fifteen_letter", "fifteen_letterz", "sixteen_letters", "sixteen_letters!"];

fn note() -> Note {
    Note {
        id: "7".into(),
        text: "a \"café\"\n\\ 🦀".into(),
        fifteen_letters: 1,
        sixteen_letters_: 2,
        sixteen_letters_and_more: 3,
        rest: NEAR_MISSES.map(|name| (name.to_owned(), name.to_owned())).into(),
    }
}

/// The note as DynamoDB's JSON, with its attributes shuffled, and with escapes and spaces at random.
fn spelled(random: &mut fastrand::Rng) -> String {
    let stored = serde_dynamo::Item::from(Notes::to_item(&note()).unwrap());
    let stored: BTreeMap<String, BTreeMap<String, String>> = serde_json::from_value(json!(stored)).unwrap();
    let mut attributes: Vec<_> = stored.into_iter().collect();
    random.shuffle(&mut attributes);
    let mut string = |text: &str| match random.u8(..3) {
        0 => format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>()),
        1 => format!(" {}\n", json!(text)),
        _ => json!(text).to_string(),
    };
    let members = attributes.into_iter().map(|(name, mut value)| {
        let (tag, content) = value.pop_first().unwrap();
        format!("{}:{{\"{tag}\":{}}}", string(&name), string(&content))
    });
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

fn answering(table: &TestTable<Notes>, body: &str) -> Table<Notes> {
    let body = body.to_owned();
    table.faulty(move |_| Fault::Answer(200, body.clone())).0
}

#[tokio::test]
async fn order_escapes_and_spaces_make_no_difference() {
    let (table, random) = (table::<Notes>().await, &mut fastrand::Rng::with_seed(1));
    let items: Vec<String> = (0..300).map(|_| spelled(random)).collect();
    let page = answering(&table, &format!(r#"{{"Items":[{}]}}"#, items.join(",")));
    assert_eq!(Note::query("7").send(&page).await.unwrap(), vec![note(); 300]);
    for item in &items[..20] {
        let one = answering(&table, &format!(r#"{{"Item":{item}}}"#));
        assert_eq!(Note::key("7").get().send(&one).await.unwrap(), Some(note()), "{item}");
    }
}

#[tokio::test]
async fn a_get_tells_no_item_from_a_broken_reply() {
    let table = table::<Notes>().await;
    for body in ["{}", r#"{"Item":null}"#, r#"{"Item":{}}"#, r#"{"ConsumedCapacity":{"CapacityUnits":0.5}}"#]
    {
        assert_eq!(Note::key("7").get().send(&answering(&table, body)).await.unwrap(), None, "{body}");
    }
    let whole = format!(r#"{{"Item":{}}}"#, spelled(&mut fastrand::Rng::with_seed(2)));
    let cuts = (0..whole.len()).step_by(61).filter_map(|length| whole.get(..length));
    let misshapen = [
        r#"{"Item":[]}"#,
        r#"{"Item":{"id":{}}}"#,
        r#"{"Item":{"id":{"S":7}}}"#,
        r#"{"Item":{"id":{"S":"7","N":"7"}}}"#,
        r#"{"Item":{"id":{"S":"\ud800"}}}"#,
        r#"{"Item":{"id":{"B":"?"}}}"#,
        "{}{}",
    ];
    for body in cuts.chain(misshapen) {
        let error = Note::key("7").get().send(&answering(&table, body)).await.unwrap_err();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        assert!(
            causes.into_iter().any(|cause| cause.to_string().contains("the reply is")),
            "{body}: {error:?}"
        );
    }
}

#[test]
fn an_attribute_wins_over_its_alias() {
    // Each new map has another order.
    for _ in 0..20 {
        let mut stored = item(json!({"body": {"S": "older"}}));
        stored.extend(Notes::to_item(&note()).unwrap());
        assert!(matches!(Notes::from_item(&stored), Ok(Some(Notes::Note(read))) if read == note()));
        stored.remove("text");
        assert!(matches!(Notes::from_item(&stored), Ok(Some(Notes::Note(read))) if read.text == "older"));
    }
}

#[tokio::test]
async fn an_entity_of_many_fields_reads_whichever_are_present() {
    let (table, random) = (table::<Notes>().await, &mut fastrand::Rng::with_seed(3));
    for _ in 0..10 {
        let entity = wide(|| random.bool());
        entity.put().send(&table).await.unwrap();
        assert_eq!(Wide::key().get().send(&table).await.unwrap(), Some(entity));
    }
}
