//! `KEYS_ONLY` and `INCLUDE` indexes, and reading only some fields.

use dynamo_entity::{ErrorKind, Result, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::helpers::{failure, paged, pages, reversed};
use crate::support::{
    engine::{TestTable, table},
    faults::Fault,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "SHELF#<shelf>", sk = "BOOK#<isbn>")]
#[entity(index(by_author, on = "Keys", pk = "BY#<author>", sk = "<year>", projection = BookRef))]
#[entity(index(by_year, on = "Titles", pk = "ALL", sk = "<year>", projection = BookCard))]
struct Book {
    shelf: String,
    isbn: u32,
    author: String,
    year: u16,
    title: String,
    blurb: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Projection)]
#[projection(of = Book)]
struct BookRef {
    isbn: u32,
    author: String,
    year: u16,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Projection)]
#[projection(of = Book)]
struct BookCard {
    isbn: u32,
    title: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Projection)]
#[projection(of = Book)]
struct Blurb {
    blurb: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "FILM#<id>", sk = "META")]
#[entity(index(by_director, on = "Keys", pk = "BY#<director>", sk = "<year>"))]
struct Film {
    id: u32,
    director: String,
    year: u16,
}

#[derive(Debug, PartialEq, Schema)]
#[table(index("Keys", keys_only), index("Titles", include("title")))]
enum Library {
    Book(Book),
    Film(Film),
}

/// Five books by year, which is the reverse of the table's order, and a film among them.
async fn library() -> (TestTable<Library>, Vec<Book>) {
    let table = table::<Library>().await;
    let book = |at: u16| Book {
        shelf: "a".into(),
        isbn: 9 - u32::from(at),
        author: "Ann Lee".into(),
        year: 2000 + 2 * at,
        title: format!("Title {at}"),
        blurb: format!("Blurb {at}"),
    };
    let books: Vec<_> = (0..5).map(book).collect();
    fill!(table, books, [Film { id: 1, director: "Ann Lee".into(), year: 2003 }]);
    (table, books)
}

fn blurbs(books: &[Book]) -> Vec<Blurb> {
    books.iter().map(|book| Blurb { blurb: book.blurb.clone() }).collect()
}

#[tokio::test]
async fn a_keys_only_index_gives_what_its_keys_hold_though_it_has_no_type() -> Result<()> {
    let (table, books) = library().await;
    let (logged, log) = table.logged();
    let refs: Vec<_> = books
        .iter()
        .map(|book| BookRef { isbn: book.isbn, author: book.author.clone(), year: book.year })
        .collect();

    assert_eq!(Book::by_author("Ann Lee").send(&logged).await?, refs);
    assert_eq!(Book::by_author("Ann Lee").count().send(&logged).await?, 5);
    let film = Film { id: 1, director: "Ann Lee".into(), year: 2003 };
    assert_eq!(Film::by_director("Ann Lee").send(&logged).await?, [film]);
    assert_eq!(log.operations(), ["Query"; 3]);
    Ok(())
}

#[tokio::test]
async fn an_include_index_gives_and_filters_its_attributes() -> Result<()> {
    let (table, _) = library().await;
    let (logged, log) = table.logged();
    let cards = Book::by_year().filter(Book::TITLE.ge("Title 3")).latest(5).send(&logged).await?;

    let card = |isbn, title: &str| BookCard { isbn, title: title.into() };
    assert_eq!(cards, [card(5, "Title 4"), card(6, "Title 3")]);
    assert!(log.operations().iter().all(|operation| operation == "Query"));
    Ok(())
}

#[tokio::test]
async fn full_items_keep_the_index_order_and_the_cursor() -> Result<()> {
    let (table, books) = library().await;
    let (logged, log) = table.logged();

    assert_eq!(Book::by_author("Ann Lee").full().send(&logged).await?, books);
    let requests = log.take();
    assert_eq!(requests[1].body["RequestItems"][table.name()]["Keys"].as_array().map(Vec::len), Some(5));
    let full = pages(Book::by_author("Ann Lee").full(), 2, &table).await;
    assert_eq!(
        full.iter().map(|page| &page.items[..]).collect::<Vec<_>>(),
        books.chunks(2).collect::<Vec<_>>()
    );
    let next = Book::by_author("Ann Lee").page(1).after(full[0].cursor.clone()).send(&table).await?;
    assert_eq!(next.items[0].isbn, books[2].isbn);
    assert_eq!(Book::by_year().project::<Blurb>().latest(5).send(&table).await?, reversed(&blurbs(&books)));
    Ok(())
}

#[tokio::test]
async fn an_item_that_changed_after_the_index_listed_it_is_left_out() -> Result<()> {
    let (table, books) = library().await;
    let (direct, changing) = ((*table).clone(), books.clone());
    let (lagging, _) = table.faulty(move |request| {
        let (table, books) = (direct.clone(), changing.clone());
        if request.operation != "BatchGetItem" {
            return Fault::None;
        }
        Fault::After(Box::pin(async move {
            Book::key("a", books[0].isbn).delete().send(&table).await.unwrap();
            let (moved, renamed) = (books[1].clone(), books[2].clone());
            fill!(table, [Book { year: 1900, ..moved }, Book { title: "Other".into(), ..renamed }]);
        }))
    });
    let titled = || Book::TITLE.starts_with("Title");

    assert_eq!(Book::by_year().filter(titled()).full().send(&lagging).await?, books[3..]);
    fill!(table, books);
    let mut scanned =
        lagging.scan().index("Titles").only::<Book>().filter(titled()).segments(1).send().await?;
    scanned.sort_by_key(|book| book.year);
    assert_eq!(scanned, books[3..]);
    Ok(())
}

#[tokio::test]
async fn a_filter_on_an_attribute_that_the_index_lacks_is_refused() {
    let (table, _) = library().await;
    let (logged, log) = table.logged();
    let lacking = || !Book::BLURB.eq("x");

    let outcome = Book::by_year().filter(lacking()).full().send(&logged).await;
    assert_eq!(failure(outcome, ErrorKind::InvalidInput, "does not hold it").field(), Some("blurb"));
    let outcome = logged.scan().index("Keys").only::<Book>().filter(lacking()).send().await;
    failure(outcome, ErrorKind::InvalidInput, "does not hold it");
    assert_eq!(log.take().len(), 0);
}

#[tokio::test]
async fn a_projection_without_key_fields_pages_through_every_item_once() -> Result<()> {
    let (table, books) = library().await;
    let (logged, log) = table.logged();

    assert_eq!(paged(Book::query("a").project::<Blurb>(), 1, &logged).await, reversed(&blurbs(&books)));
    let body = &log.take()[0].body;
    let mut names: Vec<_> = body["ExpressionAttributeNames"].as_object().unwrap().values().collect();
    names.sort_by_key(|name| name.as_str());
    assert_eq!(json!(names), json!(["PK", "SK", "Type", "blurb"]));
    assert_eq!(Book::key("a", 9).get().project::<Blurb>().send(&table).await?, blurbs(&books[..1]).pop());
    assert_eq!(Book::key("a", 1).get().project::<Blurb>().send(&table).await?, None);
    Ok(())
}

#[tokio::test]
async fn a_scan_of_a_keys_only_index_fetches_only_when_it_must() -> Result<()> {
    let (table, books) = library().await;
    let (logged, log) = table.logged();
    let scan = || logged.scan().index("Keys").segments(1);

    assert_eq!(scan().only::<BookRef>().send().await?.len(), 5);
    assert_eq!(log.operations(), ["Scan"]);
    assert_eq!(scan().explain()?, "Scan Keys segment 0 of 1\nBatchGetItem of the items found");
    let everything = scan().send().await?;
    assert_eq!(everything.len(), 6);
    assert!(books.into_iter().all(|book| everything.contains(&Library::Book(book))));
    Ok(())
}
