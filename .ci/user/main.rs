//! A lending library on an embedded table, written against the public API as a dependent crate sees it.

use std::time::{Duration, SystemTime};

use dynamo_entity::prelude::*;
use dynamo_entity::{Condition, Cursor, ErrorKind, Page, Result, Transaction, batch_get, batch_write};
use jiff::civil::{Date, date};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<card>", sk = "MEMBER", collection(loans: Loan, holds: Hold))]
#[entity(unique(with_email, key = "EMAIL#<email:lower>"))]
struct Member {
    card: u64,
    email: String,
    name: String,
    borrowed: u8,
    #[entity(version)]
    version: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
enum Genre {
    Fiction,
    Science,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "BOOK#<isbn>", sk = "BOOK")]
#[entity(index(
    by_genre,
    on = "GSI1",
    pk = "GENRE#<genre>#<shard>",
    sk = "<title:lower>#<isbn>",
    shards = 4
))]
struct Book {
    isbn: String,
    title: String,
    genre: Genre,
    on_shelf: u32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<card>", sk = "LOAN#<taken>#<isbn>")]
#[entity(index(outstanding, on = "GSI1", pk = "OUTSTANDING", sk = "<due>", when(returned = None)))]
struct Loan {
    card: u64,
    taken: Date,
    isbn: String,
    due: Date,
    returned: Option<Date>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<card>", sk = "HOLD#<isbn>")]
struct Hold {
    card: u64,
    isbn: String,
    #[entity(expires)]
    until: Timestamp,
}

#[derive(Debug, Schema)]
enum Records {
    Member(Member),
    Book(Book),
    Loan(Loan),
    Hold(Hold),
}

#[derive(Debug, PartialEq)]
enum Lending {
    Lent(Loan),
    NoCopy,
    AtLimit,
}

const MAX_LOANS: u8 = 2;

#[derive(Clone)]
struct Library(Table<Records>);

impl Library {
    async fn join(&self, card: u64, name: &str, email: &str) -> Result<()> {
        let member = Member { card, email: email.into(), name: name.into(), borrowed: 0, version: 0 };
        member.create().send(&self.0).await?;
        Ok(())
    }

    async fn browse(&self, genre: Genre, cursor: Option<&str>) -> Result<Page<Book>> {
        let cursor: Option<Cursor> = cursor.map(str::parse).transpose()?;
        Book::by_genre(genre).page(2).after(cursor).send(&self.0).await
    }

    async fn hold(&self, card: u64, isbn: &str) -> Result<()> {
        let hold = Hold { card, isbn: isbn.into(), until: Timestamp::now() + SignedDuration::from_hours(48) };
        let known = Book::key(isbn).check(Condition::exists());
        Transaction::new().and(known).and(hold.create()).send(&self.0).await?;
        Ok(())
    }

    async fn lend(&self, card: u64, isbn: &str, taken: Date) -> Result<Lending> {
        let loan = Loan { card, taken, isbn: isbn.into(), due: taken + 21.days(), returned: None };
        let member = Member::key(card).update().add(Member::BORROWED, 1);
        let lending = Transaction::new()
            .and(Book::key(isbn).update().subtract(Book::ON_SHELF, 1))
            .and(member.only_if(Member::BORROWED.lt(MAX_LOANS)))
            .and(loan.create());
        match lending.send(&self.0).await {
            Ok(_) => Ok(Lending::Lent(loan)),
            Err(error) => match (error.kind(), error.operation()) {
                (ErrorKind::OutOfRange, Some(0)) => Ok(Lending::NoCopy),
                (ErrorKind::ConditionFailed, Some(1)) => Ok(Lending::AtLimit),
                _ => Err(error),
            },
        }
    }

    async fn give_back(&self, loan: &Loan, today: Date) -> Result<()> {
        Transaction::new()
            .and(loan.update().set(Loan::RETURNED, today).only_if(Loan::RETURNED.is_none()))
            .and(Book::key(&loan.isbn).update().add(Book::ON_SHELF, 1))
            .and(Member::key(loan.card).update().subtract(Member::BORROWED, 1))
            .send(&self.0)
            .await?;
        Ok(())
    }

    async fn renew(&self, loan: &Loan, today: Date) -> Result<Loan> {
        let renewal = loan.update().set(Loan::DUE, today + 21.days());
        renewal.only_if(Loan::DUE.ge(today).and(Loan::RETURNED.is_none())).send(&self.0).await
    }

    async fn overdue(&self, today: Date) -> Result<Vec<Loan>> {
        Loan::outstanding().due_in(..today).send(&self.0).await
    }
}

fn failure<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[tokio::main]
async fn main() -> Result<()> {
    let table = Table::<Records>::local().await?;
    let library = Library(table.clone());

    // A unique value and a version.
    library.join(1, "Zoë", "Zoe@example.com").await?;
    library.join(u64::MAX, "Max", "max@example.com").await?;
    assert_eq!(failure(library.join(1, "Ann", "ann@example.com").await), Some(ErrorKind::AlreadyExists));
    assert_eq!(failure(library.join(2, "Zed", "ZOE@example.com").await), Some(ErrorKind::ValueTaken));
    let zoe = Member::with_email("zoe@example.com").send(&table).await?.expect("she has joined");
    let renamed = zoe.update().set(Member::NAME, "Zoë O'Neill").send(&table).await?;
    assert_eq!(renamed.version, zoe.version + 1);
    assert_eq!(failure(zoe.put().send(&table).await), Some(ErrorKind::VersionConflict));

    // Batches, and pages of a sharded index.
    let titles = ["C", "C# in Depth", "cosmos", "On Growth and Form", "Éléments"];
    let books = titles.iter().enumerate().map(|(n, &title)| Book {
        isbn: format!("978-{n}"),
        title: title.into(),
        genre: Genre::Science,
        on_shelf: 1,
    });
    batch_write(books.map(|book| book.put())).send(&table).await?;
    let found = batch_get(["978-1", "unknown"].map(Book::key)).send(&table).await?;
    assert!(matches!(&found[..], [Some(book), None] if book.title == titles[1]));

    let (mut seen, mut cursor) = (Vec::new(), None::<String>);
    loop {
        let page = library.browse(Genre::Science, cursor.as_deref()).await?;
        seen.extend(page.items.into_iter().map(|book| book.title));
        let Some(next) = page.cursor else { break };
        cursor = Some(next.to_string());
    }
    assert_eq!(seen, titles);
    let foreign = library.browse(Genre::Fiction, cursor.as_deref()).await;
    assert_eq!(failure(foreign), Some(ErrorKind::InvalidCursor));

    // Transactions, conditions, and a range on a sparse index.
    let march = |day| date(2026, 3, day);
    let Lending::Lent(first) = library.lend(1, "978-0", march(1)).await? else { panic!("it is in") };
    let Lending::Lent(second) = library.lend(1, "978-1", march(5)).await? else { panic!("it is in") };
    assert_eq!(library.lend(u64::MAX, "978-0", march(6)).await?, Lending::NoCopy);
    assert_eq!(library.lend(1, "978-2", march(6)).await?, Lending::AtLimit);
    assert_eq!(library.overdue(march(31)).await?.len(), 2);
    assert_eq!(failure(library.renew(&first, march(25)).await), Some(ErrorKind::ConditionFailed));
    let second = library.renew(&second, march(25)).await?;
    assert_eq!(library.overdue(march(31)).await?, std::slice::from_ref(&first));
    library.give_back(&first, march(31)).await?;
    assert_eq!(failure(library.give_back(&first, march(31)).await), Some(ErrorKind::ConditionFailed));
    assert_eq!(library.overdue(march(31)).await?, []);

    // A collection, and expiry.
    let recent = Member::collection(1).loans().taken_in(march(2)..);
    let (member, loans) = recent.with_parent().send(&table).await?;
    assert_eq!((member.map(|member| member.borrowed), loans), (Some(1), vec![second]));
    assert_eq!(failure(library.hold(1, "unknown").await), Some(ErrorKind::ConditionFailed));
    let desk = library.clone();
    tokio::spawn(async move { desk.hold(1, "978-3").await }).await.expect("no panic")?;
    let account = Member::collection(1).send(&table).await?;
    assert!(matches!(&account[..], [MemberCollection::Hold(_), _, _, MemberCollection::Member(_)]));
    let next_week = table.clone().with_clock(|| SystemTime::now() + Duration::from_secs(7 * 86_400));
    assert_eq!(Member::collection(1).holds().count().send(&next_week).await?, 0);

    println!("ok");
    Ok(())
}
