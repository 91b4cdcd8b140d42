use std::{fs, time::Duration};

use dynamo_entity::{
    ErrorKind,
    admin::{ScanOptions, export},
    prelude::*,
};
use futures_util::FutureExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{file_names, json_lines, model::*, run};
use crate::support::{
    engine::{TestTable, item, table},
    faults::Fault,
};

async fn with_entries(count: u32) -> TestTable<Ledger> {
    let table = table::<Ledger>().await;
    for number in 0..count {
        entry(&format!("a{number}"), number).put().send(&table).await.unwrap();
    }
    table
}

#[tokio::test]
async fn writes_plain_exact_values_with_key_only_fields_filled_in() {
    let (table, folder) = (table::<Ledger>().await, tempfile::tempdir().unwrap());
    account("a#1").create().send(&table).await.unwrap();
    Session { account: "a#1".into(), until: Timestamp::from_second(1000).unwrap() }
        .put()
        .send(&table)
        .await
        .unwrap();
    let mut entry = Entry { memo: "\"é\"\n\\".into(), ..entry("a#1", 7) };
    entry.amount = "12345678901234567890.12345678".parse().unwrap();
    entry.splits = [("tax".to_owned(), vec![i64::MIN, 0])].into();
    entry.put().send(&table).await.unwrap();

    let report = export(&table, folder.path(), ScanOptions::default()).await.unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        read("Entry.jsonl"),
        concat!(
            r#"{"account":"a#1","number":7,"amount":12345678901234567890.12345678,"Memo":"\"é\"\n\\","#,
            r#""flag":null,"tags":[],"copies":1,"splits":{"tax":[-9223372036854775808,0]}}"#,
            "\n"
        )
    );
    assert_eq!(read("Account.jsonl"), "{\"id\":\"a#1\",\"email\":\"a#1@example.com\",\"bio\":\"\"}\n");
    assert_eq!(read("Session.jsonl"), "{\"account\":\"a#1\",\"until\":1000}\n");
    assert_eq!((report.markers, report.is_clean(), &*read("_rejected.jsonl")), (1, true, ""));
    assert_eq!(serde_json::from_str::<Value>(&read("manifest.json")).unwrap(), json!(report));
    assert_eq!(file_names(folder.path()).len(), 5);
}

#[tokio::test]
async fn unknown_and_broken_items_go_whole_to_a_file_with_their_causes() {
    let (table, folder) = (with_entries(1).await, tempfile::tempdir().unwrap());
    let strays = [
        json!({"PK": {"S": "1"}, "SK": {"S": "X"}, "Type": {"S": "Coupon"}, "raw": {"B": "AQI="}}),
        json!({"PK": {"S": "2"}, "SK": {"S": "X"}}),
        json!({"PK": {"S": "ACCOUNT#b"}, "SK": {"S": "ACCOUNT"}, "Type": {"S": "Account"}, "email": {"N": "1"}}),
    ];
    for stray in &strays {
        table.put_raw(item(stray.clone())).await;
    }
    let (status, printed) = run(&table, &["export", folder.path().to_str().unwrap()]).await;
    assert!(status == 1 && printed.contains("3  _rejected.jsonl (2 unknown, 1 broken)"), "{printed}");
    let rejected = json_lines(folder.path().join("_rejected.jsonl"));
    for (stray, cause) in strays.iter().zip(["Type is not in the schema", "keys fit no entity", "`email`"]) {
        let line = rejected.iter().find(|line| line["Item"] == *stray).unwrap();
        assert!(line["cause"].as_str().unwrap().contains(cause), "{line}");
    }
    assert_eq!(json_lines(folder.path().join("Entry.jsonl")).len(), 1);
    assert!(json_lines(folder.path().join("Account.jsonl")).is_empty());
}

#[tokio::test]
async fn shares_hold_every_item_once() {
    let (table, folder) = (with_entries(40).await, tempfile::tempdir().unwrap());
    let mut numbers = Vec::new();
    for machine in 0..3 {
        let folder = folder.path().join(machine.to_string());
        let options = ScanOptions::default().segments(2).share(machine, 3).page_size(4);
        assert_eq!(export(&table, &folder, options).await.unwrap().share, Some((machine, 3)));
        numbers.extend(
            json_lines(folder.join("Entry.jsonl")).iter().map(|line| line["number"].as_u64().unwrap()),
        );
    }
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter(0..40));
}

#[tokio::test]
async fn an_interrupted_export_never_looks_complete() {
    let (table, folder) = (with_entries(6).await, tempfile::tempdir().unwrap());
    let options = ScanOptions::default().segments(1).page_size(2);
    let second_request = |fault: fn() -> Fault| {
        table.faulty(
            move |request| if request.body["ExclusiveStartKey"].is_null() { Fault::None } else { fault() },
        )
    };

    let (failing, _) = second_request(|| Fault::error(400, "AccessDeniedException", json!({})));
    let error = export(&failing, folder.path(), options.clone()).await.unwrap_err();
    assert_eq!((error.code(), file_names(folder.path())), (Some("AccessDeniedException"), vec![]));

    let (stalling, log) = second_request(|| Fault::After(std::future::pending().boxed()));
    let mut running = Box::pin(export(&stalling, folder.path(), options));
    let mut requests = 0;
    while requests < 2 {
        assert!(tokio::time::timeout(Duration::from_millis(5), &mut running).await.is_err());
        requests += log.take().len();
    }
    let left_by_a_kill = file_names(folder.path());
    assert!(left_by_a_kill.len() == 4 && left_by_a_kill.iter().all(|name| name.ends_with(".partial")));
    drop(running);
    assert!(file_names(folder.path()).is_empty());
}

#[tokio::test]
async fn a_folder_with_files_is_refused_and_left_alone() {
    let (table, folder) = (with_entries(1).await, tempfile::tempdir().unwrap());
    fs::write(folder.path().join("Entry.jsonl"), "mine").unwrap();
    let error = export(&table, folder.path(), ScanOptions::default()).await.unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidInput && error.to_string().contains("is not empty"));
    assert_eq!(fs::read_to_string(folder.path().join("Entry.jsonl")).unwrap(), "mine");
}

#[tokio::test]
async fn file_names_are_safe_and_distinct_on_every_file_system() {
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(type = "/etc/con", pk = "A")]
    struct Con {}
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(type = "..", pk = "B")]
    struct LogIn {}
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "C")]
    struct Login {}
    #[derive(Schema)]
    enum Names {
        Con(Con),
        LogIn(LogIn),
        Login(Login),
    }
    let (table, folder) = (table::<Names>().await, tempfile::tempdir().unwrap());
    Login {}.put().send(&table).await.unwrap();
    export(&table, folder.path(), ScanOptions::default()).await.unwrap();
    assert_eq!(
        file_names(folder.path()),
        ["Con_.jsonl", "LogIn.jsonl", "Login-2.jsonl", "_rejected.jsonl", "manifest.json"]
    );
    assert_eq!(json_lines(folder.path().join("Login-2.jsonl")), [json!({})]);
}
