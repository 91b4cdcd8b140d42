//! The two commands, and what their output makes of users' text.

use dynamo_entity::{Table, admin};
use serde_json::Value;

use super::model::*;

async fn run(table: &Table<Club>, arguments: &[&str]) -> (u8, String) {
    let mut output = Vec::new();
    let exit = admin::run([&["admin"], arguments].concat(), table, &mut output).await;
    (exit.code(), String::from_utf8(output).unwrap())
}

#[tokio::test]
async fn the_commands_exit_with_one_until_the_table_is_repaired() {
    let (table, folder) = (club(unindexed_scores(3)).await, tempfile::tempdir().unwrap());
    let file = folder.path().join("progress.json").display().to_string();

    let (code, json) = run(&table, &["audit", "--json"]).await;
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((code, &json["findings"][0]["kind"]), (1, &"missing_index_key".into()));
    assert_eq!(json["findings"][0]["examples"][0]["differences"]["RanksPK"]["expected"], "GAME#go");

    let (code, output) = run(&table, &["backfill", "--checkpoint", &file]).await;
    assert!(
        code == 1 && output.contains("dry run") && output.contains("missing index key: 3 Score"),
        "{output}"
    );
    let (code, output) = run(&table, &["backfill", "--apply", "--checkpoint", &file, "--rate", "900"]).await;
    assert!(code == 0 && output.contains("Repaired"), "{output}");
    let (code, output) = run(&table, &["audit"]).await;
    assert!(code == 0 && output.contains("No faults."), "{output}");

    let nowhere = folder.path().join("absent/page.html").display().to_string();
    assert_eq!(run(&table, &["audit", "--html", &nowhere]).await.0, 2);
}

#[tokio::test]
async fn users_text_stays_text() {
    const MARKUP: &str = "secret</code><script>alert(1)</script><img src=x>\"'{{7*7}}\u{1b}[2J";
    let table = club([
        stored(&note(MARKUP, 1)).with("GSI1SK", text(MARKUP)),
        stored(&score("a", 1)).with("SK", text(MARKUP)).with("Type", text(MARKUP)),
        marker("b", MARKUP),
    ])
    .await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let (code, output) = run(&table, &["audit", "--html", file.to_str().unwrap()]).await;
    assert!(code == 1 && output.contains(r"\u{1b}[2J") && !output.contains('\u{1b}'), "{output}");

    let page = std::fs::read_to_string(file).unwrap();
    assert!(page.matches("&lt;script&gt;").count() >= 6 && page.contains("{{7*7}}"), "{page}");
    for markup in ["<script", "<img", "<link", "url(", "http:", "https:"] {
        assert!(!page.contains(markup), "{markup}");
    }
    for part in ["TOPIC#<var>topic</var>", "orphan marker", "up to 4 KB", "Largest partitions"] {
        assert!(page.contains(part), "{part} in {page}");
    }
    assert!(!format!("{:?} {:?}", audit(&table).await, apply(&table).await).contains("secret"));
}

#[tokio::test]
async fn an_empty_table_has_a_report_and_a_page() {
    let table = club([]).await;
    let report = tokio::spawn(async move { audit(&table).await }).await.unwrap();
    assert!(report.to_string().contains("0 items") && report.to_html().unwrap().contains("Member"));
}
