//! Designs that look as if they clashed, and do not.

use std::collections::HashSet;

use dynamo_entity::{ErrorKind, Result, prelude::*};
use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{stored, text};
use crate::support::engine::table;

#[derive(Default, Serialize, Deserialize, KeyPart)]
enum Status {
    #[default]
    Open,
    Closed,
}

#[derive(Default, Serialize, Deserialize, KeyPart)]
enum Event {
    #[default]
    Opened,
    Close,
}

macro_rules! one_table {
    ($($name:ident: $partition:literal, $sort:literal;)+) => {
        $(
            #[derive(Default, Deserialize, Entity)]
            #[entity(pk = $partition, sk = $sort)]
            struct $name {
                id: String,
                text: String,
                number: u32,
                signed: i32,
                day: Date,
                at: Timestamp,
                uuid: Uuid,
                status: Status,
                event: Event,
            }
        )+

        #[derive(Schema)]
        #[table(untyped)]
        enum Crowded {
            $($name($name),)+
        }

        #[test]
        fn similar_keys_are_told_apart() {
            let mut keys = HashSet::new();
            $(
                let written = stored::<Crowded, _>(&$name { id: "7".into(), text: "a#b".into(), ..$name::default() });
                assert!(keys.insert([text(&written, "PK").to_owned(), text(&written, "SK").to_owned()]));
                assert!(matches!(Crowded::from_item(&written), Ok(Some(Crowded::$name(_)))), stringify!($name));
            )+
        }
    };
}

one_table! {
    Note: "A#<id>", "NOTE#<text>";
    Notebook: "A#<id>", "NOTEBOOK#<text>";
    NoteTotals: "A#<id>", "NOTE";
    NoteLine: "A#<id>", "NOTE#<text>#LINE#<number>";
    NoteTag: "A#<id>", "NOTE#<text>#TAG#<id>";
    NoteInSubPartition: "A#<id>#ARCHIVE", "NOTE#<text>";
    Version: "B#<id>", "V#<number>";
    LatestVersion: "B#<id>", "V#LATEST";
    VersionZero: "B#<id>", "V#0";
    ShortVersion: "B#<id>", "V#<number:04>";
    VersionByUuid: "B#<id>", "V#<uuid>";
    Yearly: "C#<id>", "<at:year>";
    Monthly: "C#<id>", "<at:month>";
    Daily: "C#<id>", "<day>";
    Hourly: "C#<id>", "<at:hour>";
    Exact: "C#<id>", "<at>";
    Summary: "C#<id>", "SUMMARY";
    ByStatus: "D#<id>", "<status>#<text>";
    ByEvent: "D#<id>", "<event>#<text>";
    Cloned: "D#<id>", "Cloned#<text>";
    ByNumber: "E#<signed>", "E";
    ByWord: "E#all", "E";
    LongPrefix: "F#<id>", "A_PREFIX_OF_OVER_SIXTEEN_BYTES#ONE";
    LongerPrefix: "F#<id>", "A_PREFIX_OF_OVER_SIXTEEN_BYTES#TWO";
}

#[derive(Debug, PartialEq, Deserialize, Entity)]
#[entity(pk = "POST#<id>", sk = "POST", shares_key)]
#[entity(index(unassigned, on = "GSI1", pk = "UNASSIGNED", when(editor = None)))]
#[entity(index(by_editor, on = "GSI1", pk = "EDITOR#<editor>"))]
struct Draft {
    id: u8,
    editor: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize, Entity)]
#[entity(pk = "POST#<id>", sk = "POST", shares_key)]
#[entity(index(all, on = "ByType", pk = table_type, sk = "<id>"))]
#[entity(index(of_editor, on = "Editors", pk = "EDITOR#<editor>", sk = table_type))]
struct Published {
    id: u8,
    editor: Option<String>,
}

#[derive(Debug, Schema)]
#[table(type = "_et")]
enum Blog {
    Draft(Draft),
    Published(Published),
}

#[tokio::test]
async fn keys_and_indexes_can_be_shared_on_purpose() -> Result<()> {
    let table = table::<Blog>().await;
    let draft = |id, editor: Option<&str>| Draft { id, editor: editor.map(str::to_owned) };
    draft(1, None).put().send(&table).await?;
    draft(2, Some("ann")).put().send(&table).await?;
    let published = |editor: Option<&str>| Published { id: 3, editor: editor.map(str::to_owned) };
    published(Some("bo")).save().send(&table).await?;

    assert_eq!(Draft::unassigned().send(&table).await?, [draft(1, None)]);
    assert_eq!(Draft::by_editor("ann").send(&table).await?, [draft(2, Some("ann"))]);
    assert_eq!(Published::of_editor("bo").send(&table).await?, [published(Some("bo"))]);

    // Leaving a sparse index that is keyed by the Type does not take the Type away.
    Published::key(3).update().remove(Published::EDITOR).send(&table).await?;
    assert_eq!(Published::of_editor("bo").send(&table).await?, []);
    assert_eq!(Published::all().id_in(3..).send(&table).await?, [published(None)]);
    let description = table.client().describe_table().table_name(table.name()).send().await.unwrap();
    let mut indexes = description.table().unwrap().global_secondary_indexes().iter();
    let by_type = indexes.find(|index| index.index_name() == Some("ByType")).unwrap();
    assert_eq!(by_type.key_schema()[0].attribute_name(), "_et");
    Ok(())
}

#[derive(Debug, PartialEq, Deserialize, Entity)]
#[entity(pk = "ARTIST#<artist>", sk = "ALBUM#<album>")]
struct Album {
    artist: String,
    #[entity(key_only)]
    album: String,
}

#[derive(Debug, PartialEq, Deserialize, Entity)]
#[entity(pk = "ARTIST#<artist>", sk = "ALBUM#<album>#TRACK#<title>")]
struct Track {
    artist: String,
    album: String,
    title: String,
}

#[derive(Debug, Schema)]
#[table(raw, untyped)]
enum Music {
    Album(Album),
    Track(Track),
}

#[tokio::test]
async fn raw_keys_can_nest_and_a_value_cannot_take_the_inner_key() -> Result<()> {
    let table = table::<Music>().await;
    let album = |name: &str| Album { artist: "a".into(), album: name.into() };
    let track = || Track { artist: "a".into(), album: "One".into(), title: "Opus #9".into() };
    album("One").put().send(&table).await?;
    album("Opus #9").put().send(&table).await?;
    track().put().send(&table).await?;

    let impostor = album("One#TRACK#Opus #9");
    let errors = [impostor.put().send(&table).await.err(), impostor.delete().send(&table).await.err()];
    for error in errors.map(Option::unwrap) {
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains("`album`") && !error.to_string().contains("Opus"), "{error}");
    }
    assert_eq!(Album::query("a").send(&table).await?, [album("One"), album("Opus #9")]);
    assert_eq!(Track::query("a").send(&table).await?, [track()]);
    Ok(())
}
