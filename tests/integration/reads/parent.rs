//! `with_parent`, in one request where the keys allow and otherwise in two.

use dynamo_entity::{Result, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::helpers::{in_step, limits, reversed};
use crate::support::engine::{TestTable, item, table};

// In key order: ALERT#, INVOICE#, META, POST#, and VISIT# last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "A#<id>", sk = "META", collection(alerts: Alert, invoices: Invoice, posts: Post, visits: Visit))]
struct Account {
    id: u8,
}

macro_rules! children {
    ($($name:ident $sk:literal),+) => {
        $(
            #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
            #[entity(pk = "A#<id>", sk = $sk)]
            struct $name {
                id: u8,
                n: u8,
                size: u8,
            }

            impl $name {
                fn all(id: u8) -> Vec<Self> {
                    (0..5).map(|n| Self { id, n, size: n }).collect()
                }
            }
        )+
    };
}

children!(Alert "ALERT#<n>", Invoice "INVOICE#<n>", Post "POST#<n>", Visit "VISIT#<n>");

/// Its sort key lies between, but never in an account's partition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "B#<id>", sk = "LOG#<id>")]
struct Elsewhere {
    id: u8,
}

#[derive(Debug, Schema)]
enum Accounts {
    Account(Account),
    Alert(Alert),
    Invoice(Invoice),
    Post(Post),
    Visit(Visit),
    Elsewhere(Elsewhere),
}

const PARENT: Option<Account> = Some(Account { id: 1 });

/// Account 1 with five of each child, and the invoices of an account 2 that does not exist.
async fn accounts() -> TestTable<Accounts> {
    let table = table::<Accounts>().await;
    fill!(
        table,
        [Account { id: 1 }],
        Alert::all(1),
        Invoice::all(1),
        Post::all(1),
        Visit::all(1),
        Invoice::all(2)
    );
    table
}

/// Checks the parent, the children's numbers, and that just those items were read, in so many requests.
macro_rules! check {
    ($table:expr, $query:expr, $numbers:expr, requests = $requests:expr) => {{
        let (metered, meter) = $table.metered();
        let (parent, children) = $query.with_parent().send(&metered).await?;
        let numbers: Vec<u8> = children.iter().map(|child| child.n).collect();
        let wanted: &[u8] = &$numbers;
        assert_eq!((parent, &numbers[..]), (PARENT, wanted), stringify!($query));
        let usage = meter.usage();
        assert_eq!(
            (usage.requests, usage.items_read),
            ($requests, wanted.len() as u64 + 1),
            stringify!($query)
        );
        assert_eq!($query.with_parent().explain(&$table)?.lines().count(), $requests, stringify!($query));
    }};
}

#[tokio::test]
async fn a_read_that_starts_at_the_parent_or_has_no_limit_is_one_request() -> Result<()> {
    let (table, account) = (accounts().await, Account::collection(1));
    check!(table, account.invoices().latest(2), [4, 3], requests = 1);
    check!(table, account.invoices().latest(9), [4, 3, 2, 1, 0], requests = 1);
    check!(table, account.invoices(), [0, 1, 2, 3, 4], requests = 1);
    check!(table, account.invoices().n_in(3..), [3, 4], requests = 1);
    check!(table, account.invoices().n_in(9..).latest(1), [], requests = 1);
    check!(table, account.posts().earliest(2), [0, 1], requests = 1);
    check!(table, account.posts().descending(), [4, 3, 2, 1, 0], requests = 1);
    check!(table, account.posts().n_in(..2), [0, 1], requests = 1);
    Ok(())
}

#[tokio::test]
async fn any_other_read_is_two_requests() -> Result<()> {
    let (table, account) = (accounts().await, Account::collection(1));
    // The limit would end it before the parent.
    check!(table, account.invoices().earliest(2), [0, 1], requests = 2);
    check!(table, account.posts().latest(2), [4, 3], requests = 2);
    // The range is closed on the parent's side.
    check!(table, account.invoices().n_in(..2), [0, 1], requests = 2);
    check!(table, account.posts().n_in(3..), [3, 4], requests = 2);
    check!(table, account.posts().n_eq(0), [0], requests = 2);
    // Another entity sorts between.
    check!(table, account.alerts().latest(2), [4, 3], requests = 2);
    check!(table, account.visits(), [0, 1, 2, 3, 4], requests = 2);
    // The filter would drop the parent.
    check!(table, account.posts().filter(Post::SIZE.lt(9)).earliest(2), [0, 1], requests = 2);
    Ok(())
}

#[tokio::test]
async fn with_no_children_to_read_only_the_parent_is() -> Result<()> {
    let (table, account) = (accounts().await, Account::collection(1));
    check!(table, account.invoices().latest(0), [], requests = 1);
    check!(table, account.posts().filter(Post::SIZE.is_in([0; 0])), [], requests = 1);
    Ok(())
}

#[tokio::test]
async fn the_two_requests_run_at_once() -> Result<()> {
    let table = accounts().await;
    let waiting = in_step(&table, 2);
    assert_eq!(Account::collection(1).visits().with_parent().send(&waiting).await?, (PARENT, Visit::all(1)));
    Ok(())
}

#[tokio::test]
async fn without_a_parent_the_limit_still_holds() -> Result<()> {
    let table = accounts().await;
    let (logged, log) = table.logged();
    let family = Account::collection(2).invoices().latest(2).with_parent().send(&logged).await?;
    assert_eq!(family, (None, reversed(&Invoice::all(2)[3..])));
    assert_eq!(limits(&log), [3]);
    assert_eq!(Account::collection(3).alerts().with_parent().send(&table).await?, (None, vec![]));
    Ok(())
}

#[tokio::test]
async fn a_read_that_comes_up_short_goes_on_among_the_children() -> Result<()> {
    let table = accounts().await;
    table.put_raw(item(json!({"PK": {"S": "A#1"}, "SK": {"S": "LATER"}, "Type": {"S": "Unknown"}}))).await;
    let family = Account::collection(1).invoices().latest(5).with_parent().send(&table).await?;
    assert_eq!(family, (PARENT, reversed(&Invoice::all(1))));
    Ok(())
}
