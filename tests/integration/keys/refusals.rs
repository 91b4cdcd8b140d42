//! Values that no key can hold.

use dynamo_entity::{Error, ErrorKind, prelude::*};
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

use super::sample::Ksuid;
use crate::support::engine::table;

#[derive(Debug, Clone, Serialize, Deserialize, Entity)]
#[entity(pk = "<id>", sk = "S#<n:02>#<name>")]
#[entity(index(by_path, on = "GSI1", pk = "<path:raw>/<ksuid>", sk = "<day>"))]
#[entity(index(by_title, on = "GSI2", pk = title))]
struct File {
    id: String,
    n: i32,
    name: String,
    path: String,
    ksuid: Ksuid,
    day: Date,
    title: String,
}

#[derive(Debug, Schema)]
enum Files {
    File(File),
}

#[derive(Debug, Schema)]
#[table(raw)]
enum RawFiles {
    File(File),
}

fn file(change: impl FnOnce(&mut File)) -> File {
    let (text, ksuid) = (|| "private".to_owned(), Ksuid("0".repeat(27)));
    let mut file =
        File { id: text(), n: 1, name: text(), path: text(), ksuid, day: date(2026, 4, 19), title: text() };
    change(&mut file);
    file
}

#[track_caller]
fn assert_blames(error: Error, field: &str) {
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some(field)), "{error}");
    assert!(error.to_string().contains(&format!("`{field}`")), "{error}");
    assert!(!format!("{error} {error:?}").contains("private"), "{error:?}");
}

#[tokio::test]
async fn a_bad_key_is_refused_by_its_field_and_nothing_is_sent() {
    let (table, log) = table::<Files>().await.logged();
    let cases = [
        ("id", file(|file| file.id.clear())),
        ("id", file(|file| file.id += &"x".repeat(2042))),
        ("name", file(|file| file.name += &"x".repeat(1013))),
        ("name", file(|file| file.name += &" ".repeat(338))),
        ("n", file(|file| file.n = 100)),
        ("n", file(|file| file.n = -101)),
        ("path", file(|file| file.path += "/x")),
        ("ksuid", file(|file| file.ksuid.0 = "private".into())),
        ("day", file(|file| file.day = date(-1, 12, 31))),
        ("title", file(|file| file.title.clear())),
        ("title", file(|file| file.title = "é".repeat(1025))),
    ];
    for (field, file) in cases {
        assert_blames(file.put().send(&table).await.unwrap_err(), field);
    }
    let long = "private".repeat(200);
    assert_blames(File::key("", 1, "a").get().send(&table).await.unwrap_err(), "id");
    assert_blames(File::key("a", 1, &long).delete().send(&table).await.unwrap_err(), "name");
    assert_blames(File::query("").send(&table).await.unwrap_err(), "id");
    assert_blames(File::query("a").n_in(..100).send(&table).await.unwrap_err(), "n");
    assert_blames(File::query("a").n_eq(1).name_in(&long..).send(&table).await.unwrap_err(), "name");
    assert_blames(File::query("a").n_eq(1).name_starts_with(&long).send(&table).await.unwrap_err(), "name");
    assert!(log.take().is_empty());
}

#[tokio::test]
async fn keys_at_their_limits_are_stored() {
    let table = table::<Files>().await;
    let longest = file(|file| (file.id, file.name) = ("é".repeat(1024), "x".repeat(1019)));
    longest.put().send(&table).await.unwrap();
    assert_eq!(File::query(&longest.id).send(&table).await.unwrap()[0].name, longest.name);
}

#[tokio::test]
async fn a_raw_table_refuses_a_range_that_would_not_be_exact() {
    #[derive(Debug, Serialize, Deserialize, Entity)]
    #[entity(pk = "ROWS", sk = "R#<n>")]
    struct Row {
        n: u32,
    }
    #[derive(Debug, Schema)]
    #[table(raw)]
    enum Foreign {
        Row(Row),
    }
    let (table, log) = table::<Foreign>().await.logged();
    assert_blames(Row::query().n_in(9..11).send(&table).await.unwrap_err(), "n");
    assert!(log.take().is_empty());
    let item = RawFiles::to_item(&file(|file| file.name = "a #$".into())).unwrap();
    assert_eq!(super::text(&item, "SK"), "S#01#a #$");
}
