use dynamo_entity::{admin::inspect, prelude::*};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{model::*, run};
use crate::support::engine::{item, table};

#[tokio::test]
async fn shows_each_item_as_what_it_is() {
    let table = table::<Ledger>().await;
    Account { bio: "\u{1b}[2J\u{9b}".into(), ..account("a") }.create().send(&table).await.unwrap();
    Session { account: "a".into(), until: Timestamp::UNIX_EPOCH }.put().send(&table).await.unwrap();
    let expected = r#"Account  PK="ACCOUNT#a"  SK="ACCOUNT"
    id: "a"
    email: "a@example.com"
    bio: "\u001b[2J\u{9b}"
Session (expired)  PK="ACCOUNT#a"  SK="SESSION"
    account: "a"
    until: 0
2 items
"#;
    assert_eq!(run(&table, &["inspect", "ACCOUNT#a"]).await, (0, expected.to_owned()));
    assert!(
        run(&table, &["inspect", "EMAIL#a@example.com"]).await.1.starts_with("marker of unique(with_email)")
    );

    table.put_raw(item(json!({"PK": {"S": "ACCOUNT#b"}, "SK": {"S": "ACCOUNT"}, "email": {"N": "1"}}))).await;
    let big = "12345678901234567890123456789012345678";
    table
        .put_raw(item(
            json!({"PK": {"S": "ACCOUNT#b"}, "SK": {"S": "Z"}, "n": {"L": [{"N": big}, {"N": "0.1"}]}}),
        ))
        .await;
    let (status, printed) = run(&table, &["inspect", "ACCOUNT#b", "--json"]).await;
    let items = &serde_json::from_str::<Value>(&printed).unwrap()["items"];
    assert_eq!(
        (status, &items[0]["entity"], &items[0]["fields"]),
        (1, &json!("Account"), &json!({"email": 1}))
    );
    assert!(items[0]["fault"].as_str().unwrap().contains("`email`"));
    assert_eq!((&items[1]["entity"], &items[1]["fields"]), (&json!(null), &json!({"n": [big, 0.1]})));
}

#[tokio::test]
async fn pages_up_to_the_limit_and_says_if_there_is_more() {
    let table = table::<Ledger>().await;
    for number in 0..102 {
        entry("a", number).put().send(&table).await.unwrap();
    }
    for (limit, shown, truncated) in
        [(0, 0, true), (101, 101, true), (102, 102, false), (usize::MAX, 102, false)]
    {
        let partition = inspect(&table, None, &["ACCOUNT#a"], limit).await.unwrap();
        assert_eq!((partition.items.len(), partition.truncated), (shown, truncated));
    }
}

#[tokio::test]
async fn an_index_that_holds_only_keys_shows_whole_items() {
    let table = table::<Ledger>().await;
    Account { bio: "Hello".into(), ..account("a") }.create().send(&table).await.unwrap();
    let (status, printed) = run(&table, &["inspect", "--index", "Slim", "EMAIL#a@example.com"]).await;
    assert!(status == 0 && printed.contains("bio: \"Hello\""), "{printed}");
    let (status, error) = run(&table, &["inspect", "--index", "slim", "x"]).await;
    assert!(status == 2 && error.contains("\"Slim\""), "{error}");
}

#[tokio::test]
async fn takes_a_typed_value_for_each_attribute_of_the_key() {
    let table = table::<Arcade>().await;
    let score = Score { game: "g".into(), player: "p".into(), league: "north".into(), season: 7, points: 3 };
    score.put().send(&table).await.unwrap();
    let league = async |key: &[&str]| inspect(&table, Some("League"), key, 9).await;
    assert_eq!(league(&["north", "7"]).await.unwrap().items[0].entity, Some("Score"));
    assert!(league(&["north", "8"]).await.unwrap().items.is_empty());
    assert_eq!(league(&["north", "x"]).await.unwrap_err().to_string(), "the key `season` takes a number");
    assert!(league(&["north"]).await.unwrap_err().to_string().contains("one value for each"));
}
