//! Entities can be declared anywhere, and need no trait but `Deserialize`.

use std::collections::{BTreeSet, HashSet};

use dynamo_entity::{Result, prelude::*};
use serde::Deserialize;
use serde_json::json;

use super::{stored, text};
use crate::support::engine::{item, table};

#[test]
fn inside_a_function_as_a_schemas_only_variant() {
    #[derive(Deserialize, Entity)]
    #[entity(pk = "CONFIG", collection(all: Self))]
    struct Config {}

    #[derive(Schema)]
    enum App {
        Config(Config),
    }

    let written = stored::<App, _>(&Config {});
    assert_eq!(written, item(json!({"PK": {"S": "CONFIG"}, "Type": {"S": "Config"}})));
    assert!(matches!(App::from_item(&written), Ok(Some(App::Config(_)))));
    assert_eq!(Config::key_fields(&Config::key()), Some(()));
}

macro_rules! flagged {
    ($vis:vis $name:ident, $key:literal, $field:ident: $type:ty, $index:ident when $value:expr, $version:ident, $member:path) => {
        #[derive(Deserialize, Entity)]
        #[entity(pk = $key, sk = "FLAG#<id>#<rank>", collection(members: $member))]
        #[entity(index($index, on = "GSI1", pk = "FLAGGED", sk = $field, when($field = $value)))]
        $vis struct $name {
            id: String,
            rank: $type,
            $field: $type,
            #[entity(version)]
            $version: u64,
        }
    };
}

flagged!(Flag, "BOARD#<id>", level: u8, raised when 1 + 2, revision, Pin);

#[derive(Deserialize, Entity)]
#[entity(pk = "BOARD#<id>", sk = "PIN")]
struct Pin {
    id: String,
}

#[derive(Schema)]
enum Board {
    Flag(Flag),
    Pin(Pin),
}

#[test]
fn through_a_declarative_macro() {
    let flag = |level| stored::<Board, _>(&Flag { id: "a".into(), rank: 1, level, revision: 0 });
    assert_eq!([text(&flag(3), "SK"), text(&flag(3), "GSI1PK")], ["FLAG#a#001", "FLAGGED"]);
    assert!(!flag(2).contains_key("GSI1PK"));
}

#[test]
fn aliases_are_seen_through() {
    type Maybe<T> = Option<T>;
    type Tags = BTreeSet<String>;
    type Id = u16;

    #[derive(Debug, PartialEq, Deserialize, Entity)]
    #[entity(pk = "A", sk = "<id>", index(by_owner, on = "GSI1", pk = "<owner>", sk = rank))]
    struct Note {
        id: Id,
        owner: Maybe<String>,
        rank: Maybe<Id>,
        tags: Tags,
        seen: Maybe<HashSet<Id>>,
    }

    #[derive(Debug, PartialEq, Schema)]
    enum App {
        Note(Note),
    }

    let note = Note { id: 7, owner: None, rank: None, tags: Tags::new(), seen: Some([1].into()) };
    let written = stored::<App, _>(&note);
    let expected = json!({
        "PK": {"S": "A"}, "SK": {"S": "00007"}, "Type": {"S": "Note"}, "id": {"N": "7"}, "seen": {"NS": ["1"]},
    });
    assert_eq!(written, item(expected));
    assert_eq!(App::from_item(&written).unwrap(), Some(App::Note(note)));
}

mod authors {
    #[derive(serde::Deserialize, dynamo_entity::Entity)]
    #[entity(pk = "AUTHOR#<id>", sk = "AUTHOR", collection(books: super::books::Book))]
    pub(super) struct Author {
        pub id: u32,
    }
}

mod books {
    use super::authors::Author as Writer;

    #[derive(serde::Deserialize, dynamo_entity::Entity)]
    #[entity(pk = "AUTHOR#<author>", sk = "BOOK#<title>", collection(shelf, enum = Shelf, writer: Writer))]
    pub(super) struct Book {
        pub author: u64,
        pub title: String,
    }
}

#[tokio::test]
async fn collections_can_hold_each_other_across_modules() -> Result<()> {
    use authors::Author;
    use books::{Book, Shelf};

    #[derive(Schema)]
    enum Library {
        Author(authors::Author),
        Book(books::Book),
    }

    let table = table::<Library>().await;
    Author { id: 1 }.put().send(&table).await?;
    Book { author: 1, title: "Emma".into() }.put().send(&table).await?;

    let found = Author::collection(1).books().title_starts_with("E").send(&table).await?;
    assert!(matches!(&found[..], [book] if book.title == "Emma"));
    assert!(matches!(Book::shelf(1).writer().send(&table).await?[..], [Author { id: 1 }]));
    assert!(matches!(Book::shelf(1).send(&table).await?[..], [Shelf::Writer(_), Shelf::Book(_)]));
    Ok(())
}
