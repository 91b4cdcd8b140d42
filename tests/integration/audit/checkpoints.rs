//! Resuming a backfill, dividing it among machines, and capping its rate.

use std::{fs, path::Path, time::Instant};

use dynamo_entity::{
    ErrorKind, Table,
    admin::{self, Backfill, FindingKind::*, ScanOptions, backfill},
};
use serde_json::json;

use super::model::*;
use crate::support::{engine::TestTable, faults::Fault, shop::Shop};

fn options() -> ScanOptions {
    ScanOptions::default().segments(1).page_size(5)
}

fn applying(table: &Table<Club>, file: &Path) -> Backfill<Club> {
    backfill(table, options()).apply().checkpoint(file)
}

/// Leaves `file` as it is after two pages.
async fn interrupt(table: &TestTable<Club>, file: &Path) {
    let mut scans = 0;
    let (failing, _) = table.faulty(move |request| {
        scans += u32::from(request.operation == "Scan");
        if scans > 2 { Fault::error(400, "ExpiredTokenException", json!({})) } else { Fault::None }
    });
    applying(&failing, file).run().await.unwrap_err();
}

#[tokio::test]
async fn a_resumed_backfill_reads_only_the_rest_and_reports_the_whole() {
    let broken = (0..14)
        .map(|id| stored(&score(&format!("broken{id}"), 1)).with("game", text("")).with("Type", text("?")));
    let (table, folder) = (club(unindexed_scores(8).chain(broken)).await, tempfile::tempdir().unwrap());
    let file = folder.path().join("progress.json");
    interrupt(&table, &file).await;

    let (logged, log) = table.logged();
    let report = applying(&logged, &file).run().await.unwrap();
    assert_eq!((report.items, report.count(MissingIndexKey), report.count(UnknownType)), (22, 8, 14));
    assert_eq!(log.operations().iter().filter(|name| *name == "Scan").count(), 3);
    assert_eq!(counts(&audit(&table).await.findings), [(UnknownType, 14)]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn another_jobs_checkpoint_is_refused_and_kept() {
    let (table, folder) = (club(unindexed_scores(12)).await, tempfile::tempdir().unwrap());
    let file = folder.path().join("progress.json");
    interrupt(&table, &file).await;
    let saved = fs::read_to_string(&file).unwrap();

    let other_schema = Table::<Shop>::new(table.client().clone(), table.name());
    let refusals = [
        ("mode", backfill(&table, options()).checkpoint(&file).run().await),
        ("number of segments", backfill(&table, options().segments(2)).apply().checkpoint(&file).run().await),
        ("share", backfill(&table, options().share(1, 2)).apply().checkpoint(&file).run().await),
        ("table", applying(&Table::new(table.client().clone(), "Other"), &file).run().await),
        ("schema", backfill(&other_schema, options()).apply().checkpoint(&file).run().await),
        ("set of migrations", applying(&table, &file).migrate(|_: &mut Score| ()).run().await),
    ];
    for (aspect, refusal) in refusals {
        let error = refusal.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidCursor);
        assert!(error.to_string().contains(&format!("another {aspect}")), "{error}");
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), saved);

    let newer = saved.replace(r#""version":1"#, r#""version":2"#);
    for (content, problem) in
        [(&*newer, "version"), (&saved[..saved.len() / 2], "is not a"), ("[]", "is not a")]
    {
        fs::write(&file, content).unwrap();
        let error = applying(&table, &file).run().await.unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), content);
    }
}

#[tokio::test]
async fn a_checkpoint_that_cannot_be_written_fails_before_any_request() {
    let (table, folder) = (club(unindexed_scores(1)).await, tempfile::tempdir().unwrap());
    let (logged, log) = table.logged();
    let error = applying(&logged, &folder.path().join("absent/progress.json")).run().await.unwrap_err();
    assert_eq!((error.kind(), log.operations().len()), (ErrorKind::Io, 0));
}

#[tokio::test]
async fn shares_cover_the_table_once() {
    let (table, mut repaired) = (club(unindexed_scores(30)).await, 0);
    for machine in 0..3 {
        let options = ScanOptions::default().segments(2).share(machine, 3);
        let audited = admin::audit(&table, options.clone()).await.unwrap().count(MissingIndexKey);
        let report = backfill(&table, options).apply().run().await.unwrap();
        assert!((1..30).contains(&audited));
        assert_eq!((report.items, report.count(MissingIndexKey)), (audited, audited));
        repaired += audited;
    }
    assert_eq!(repaired, 30);
    assert!(audit(&table).await.is_clean());
}

#[tokio::test]
async fn options_out_of_range_are_refused() {
    let (table, base) = (club([]).await, ScanOptions::default);
    let rates = [0.0, -1.0, f64::NAN].map(|rate| base().units_per_second(rate));
    for options in [base().segments(0), base().share(2, 2), base().page_size(0)].into_iter().chain(rates) {
        assert_eq!(admin::audit(&table, options.clone()).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(backfill(&table, options).run().await.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}

#[tokio::test]
async fn the_rate_holds_back_writes_as_well_as_reads() {
    let table = club(unindexed_scores(20)).await;
    let (started, rate) = (Instant::now(), 20.0);
    let options = ScanOptions::default().segments(1).units_per_second(rate);
    let report = backfill(&table, options).apply().run().await.unwrap();
    // One unit in the table and one in the index. A slow machine only makes the bound easier to meet.
    assert_eq!(report.write_units, 40.0);
    assert!(started.elapsed().as_secs_f64() * rate >= report.write_units + report.read_units - 1.0);
}
