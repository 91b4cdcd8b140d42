//! Layouts that none of the sample tables has.

use dynamo_entity::{ErrorKind, Result, batch_get, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{assert_same_items, loaded};
use crate::support::engine::{item, table};

#[tokio::test]
async fn keys_can_be_the_items_own_numbers_and_text() -> Result<()> {
    #[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
    #[entity(pk = year, sk = title, index(by_rating, on = "Ratings", pk = genre, sk = rating))]
    struct Film {
        year: u16,
        title: String,
        genre: Option<String>,
        rating: f64,
    }
    #[derive(Schema)]
    #[table(untyped)]
    enum Films {
        Film(Film),
    }
    let stored = |title: &str, rating: &str| {
        item(
            json!({"year": {"N": "1999"}, "title": {"S": title}, "genre": {"S": "drama"}, "rating": {"N": rating}}),
        )
    };
    let table = loaded::<Films>(&[stored("A #1", "9.5"), stored("B", "10"), stored("C", "-2")]).await;
    let titles = |films: Vec<Film>| films.into_iter().map(|film| film.title).collect::<Vec<_>>();

    assert_eq!(titles(Film::query(1999).title_starts_with("A #").send(&table).await?), ["A #1"]);
    assert_eq!(titles(Film::by_rating("drama").latest(3).send(&table).await?), ["B", "A #1", "C"]);
    assert_eq!(titles(Film::by_rating("drama").rating_in(-2.0..10.0).send(&table).await?), ["C", "A #1"]);
    let (logged, log) = table.logged();
    let best = Film::key(1999, "C").update().add(Film::RATING, 12.5).send(&logged).await?;
    assert_eq!(log.operations(), ["UpdateItem"]);
    assert_eq!(Film::by_rating("drama").latest(1).send(&table).await?, std::slice::from_ref(&best));
    Film { title: "D".into(), ..best }.save().send(&table).await?;
    assert_same_items(
        table.raw_items().await,
        &[stored("A #1", "9.5"), stored("B", "10"), stored("C", "10.5"), stored("D", "10.5")],
    );

    let refused = Film::key(1999, "B").update().set(Film::GENRE, "").send(&table).await.unwrap_err();
    assert_eq!((refused.kind(), refused.field()), (ErrorKind::InvalidInput, Some("genre")));
    let refused = Film::by_rating("drama").filter(Film::RATING.gt(1.0)).send(&table).await.unwrap_err();
    assert_eq!((refused.kind(), refused.field()), (ErrorKind::InvalidInput, Some("rating")));
    Ok(())
}

#[tokio::test]
async fn a_table_and_an_index_can_do_without_a_sort_key() -> Result<()> {
    #[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
    #[entity(
        pk = "link|<code>",
        index(by_owner, on = "owners", pk = "<owner>"),
        unique(with_url, key = "url|<url>")
    )]
    struct Link {
        #[entity(key_only)]
        code: String,
        owner: String,
        url: String,
    }
    #[derive(Schema)]
    #[table(pk = "id", type = "kind", index("owners", pk = "ownerKey"))]
    enum Links {
        Link(Link),
    }
    let table = table::<Links>().await;
    let links = ["a", "b", "c"].map(|code| Link {
        code: code.into(),
        owner: "fe".into(),
        url: format!("https://example.com/{code}"),
    });
    for link in &links {
        link.create().send(&table).await?;
    }

    let expected = json!({"id": {"S": "link|a"}, "kind": {"S": "Link"}, "ownerKey": {"S": "fe"}, "owner": {"S": "fe"}, "url": {"S": "https://example.com/a"}});
    assert!(table.raw_items().await.contains(&item(expected)));
    assert_eq!(Link::with_url("https://example.com/b").send(&table).await?, Some(links[1].clone()));
    assert_eq!(Link::query("c").page(1).send(&table).await?.cursor, None);
    let (mut paged, mut cursor) = (Vec::new(), None);
    for _ in 0..=links.len() {
        let page = Link::by_owner("fe").page(1).after(cursor).send(&table).await?;
        paged.extend(page.items);
        let Some(next) = page.cursor else { break };
        cursor = Some(next);
    }
    paged.sort_by(|a, b| a.code.cmp(&b.code));
    assert_eq!(paged, links);
    Ok(())
}

#[tokio::test]
async fn a_key_can_be_binary() -> Result<()> {
    #[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
    #[entity(pk = digest as binary)]
    struct Blob {
        digest: Digest,
        size: u64,
    }
    #[derive(Schema)]
    #[table(untyped)]
    enum Blobs {
        Blob(Blob),
    }
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    struct Digest(std::ffi::CString);
    let table = loaded::<Blobs>(&[item(json!({"digest": {"B": "/wE="}, "size": {"N": "7"}}))]).await;
    let digest = Digest(c"\xff\x01".into());

    let found = batch_get([Blob::key(&digest)]).send(&table).await?;

    assert_eq!(found, [Some(Blob { digest, size: 7 })]);
    Ok(())
}

#[tokio::test]
async fn entities_that_share_a_key_never_touch_each_other() -> Result<()> {
    #[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
    #[entity(pk = "ACCOUNT#<name>", sk = "ACCOUNT", shares_key)]
    struct Person {
        name: String,
        age: u8,
    }
    #[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
    #[entity(pk = "ACCOUNT#<name>", sk = "ACCOUNT", shares_key)]
    struct Company {
        name: String,
        seats: u8,
    }
    #[derive(Schema)]
    enum Accounts {
        Person(Person),
        Company(Company),
    }
    let table = table::<Accounts>().await;
    let (person, company) = (Person { name: "fe".into(), age: 30 }, Company { name: "fe".into(), seats: 5 });
    person.put().send(&table).await?;

    let failures = [
        company.put().send(&table).await.unwrap_err(),
        company.create().send(&table).await.unwrap_err(),
        company.save().send(&table).await.unwrap_err(),
        company.update().add(Company::SEATS, 1).send(&table).await.unwrap_err(),
    ];
    company.delete().send(&table).await?;

    let exists = ErrorKind::AlreadyExists;
    assert_eq!(failures.map(|error| error.kind()), [exists, exists, exists, ErrorKind::NotFound]);
    assert_eq!(Company::key("fe").get().send(&table).await?, None);
    assert_eq!(Company::query("fe").delete_all().send(&table).await?, 0);
    assert_eq!(Person::key("fe").get().send(&table).await?, Some(person));
    Ok(())
}

#[tokio::test]
async fn a_key_that_the_template_would_not_write_is_an_error_and_never_an_empty_result() {
    #[derive(Debug, Deserialize, Entity)]
    #[entity(pk = "BOOK", sk = "NOTE#<number>")]
    struct Note {
        #[entity(key_only)]
        number: u32,
    }
    #[derive(Schema)]
    enum Notes {
        Note(Note),
    }
    let table = loaded::<Notes>(&[item(json!({"PK": {"S": "BOOK"}, "SK": {"S": "NOTE#7"}}))]).await;

    let error = Note::query().send(&table).await.unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Decode);
    assert!(error.to_string().contains("`raw`"), "{error}");
}
