//! An index added to a full table, with each job in a process of its own and the engine in this one.
//!
//! `DYNAMO_ENTITY_TEST_ITEMS` sets the table's size. With `--nocapture`, each job prints its CPU time and peak memory.

use std::{
    collections::BTreeMap,
    env,
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use aws_sdk_dynamodb::{Client, types::*};
use dynamo_entity::{
    admin::{self, FindingKind, ScanOptions},
    batch_write,
    prelude::*,
};
use futures_util::{TryStreamExt, future::join_all};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::engine::{Engine, TestTable, table};

const JOB: &str = "DYNAMO_ENTITY_TEST_JOB";
const ANSWER: &str = "answer: ";
const WRITERS: u32 = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(type = "Account", pk = "ACCOUNT#<id>", sk = "ACCOUNT")]
struct OldAccount {
    id: u32,
    plan: String,
    balance: u64,
    legacy: String,
}

#[derive(Schema)]
enum Before {
    Account(OldAccount),
}

/// It has gained an index, and no longer knows `legacy`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ACCOUNT#<id>", sk = "ACCOUNT")]
#[entity(index(by_plan, on = "GSI1", pk = "PLAN#<plan>#<shard>", sk = "<balance>", shards = 4))]
struct Account {
    id: u32,
    plan: String,
    balance: u64,
}

#[derive(Schema)]
enum After {
    Account(Account),
}

fn size() -> u32 {
    env::var("DYNAMO_ENTITY_TEST_ITEMS").map_or(240, |items| items.parse().unwrap())
}

fn first_account(id: u32) -> OldAccount {
    OldAccount { id, plan: "free".into(), balance: id.into(), legacy: format!("{id:0>120}") }
}

async fn table_with_a_new_index() -> (TestTable<Before>, Table<After>) {
    let old = table::<Before>().await;
    batch_write((0..size()).map(|id| first_account(id).put())).send(&old).await.unwrap();

    let mut index = CreateGlobalSecondaryIndexAction::builder()
        .index_name("GSI1")
        .projection(Projection::builder().projection_type(ProjectionType::All).build());
    let mut update = old.client().update_table().table_name(old.name());
    for (name, role) in [("GSI1PK", KeyType::Hash), ("GSI1SK", KeyType::Range)] {
        index = index
            .key_schema(KeySchemaElement::builder().attribute_name(name).key_type(role).build().unwrap());
        let attribute =
            AttributeDefinition::builder().attribute_name(name).attribute_type(ScalarAttributeType::S);
        update = update.attribute_definitions(attribute.build().unwrap());
    }
    let change = GlobalSecondaryIndexUpdate::builder().create(index.build().unwrap()).build();
    update.global_secondary_index_updates(change).send().await.unwrap();
    let new = Table::new(old.client().clone(), old.name());
    (old, new)
}

#[derive(Serialize, Deserialize)]
enum Job {
    Audit,
    /// It stops dead, to be killed, once it has dealt with `stop_after` items.
    Backfill {
        checkpoint: String,
        stop_after: Option<u64>,
    },
}

impl Job {
    fn backfill(folder: &Path, stop_after: Option<u64>) -> Self {
        Self::Backfill { checkpoint: folder.join("progress.json").display().to_string(), stop_after }
    }

    /// Runs `test` again in a new process, which does this job instead, and kills it once it has answered.
    async fn in_a_process(self, test: &str, engine: &Engine) -> Value {
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", "--nocapture", &format!("audit::large::{test}")])
            .env(JOB, json!([engine.endpoint, engine.table_name, self]).to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answer = tokio::task::spawn_blocking(move || {
            let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
            let answer = lines.find_map(|line| Some(line.split_once(ANSWER)?.1.to_owned()));
            child.kill().unwrap();
            child.wait().unwrap();
            answer
        });
        serde_json::from_str(&answer.await.unwrap().expect("the job failed")).unwrap()
    }

    /// Does the job that this process was started for, if it was.
    async fn do_if_asked() {
        let Ok(job) = env::var(JOB) else { return };
        let (endpoint, name, job): (String, String, Self) = serde_json::from_str(&job).unwrap();
        let client = Client::from_conf(Engine::start().await.config().endpoint_url(endpoint).build());
        let (table, options) = (Table::<After>::new(client, name), ScanOptions::default());
        match job {
            Self::Audit => {
                let report = admin::audit(&table, options).await.unwrap();
                let missing = report.count(FindingKind::MissingIndexKey);
                answer(json!({"items": report.items, "missing": missing, "clean": report.is_clean()}))
            }
            Self::Backfill { checkpoint, stop_after } => {
                let done = AtomicU64::new(0);
                let options = options.on_progress(move |items| {
                    if stop_after.is_some_and(|limit| done.fetch_add(items, Relaxed) + items >= limit) {
                        answer(json!("stopped"));
                    }
                });
                let options = options.page_size((size() as usize / 24).clamp(1, 500));
                let report =
                    admin::backfill(&table, options).apply().checkpoint(checkpoint).run().await.unwrap();
                let missing = report.count(FindingKind::MissingIndexKey);
                answer(json!({"items": report.items, "missing": missing, "clean": report.is_clean()}))
            }
        }
    }
}

/// Prints what this process has used, where Linux tells it, and waits to be killed.
fn answer(answer: Value) -> ! {
    let read = |file| std::fs::read_to_string(file).unwrap_or_default();
    let (stat, status) = (read("/proc/self/stat"), read("/proc/self/status"));
    let ticks: f64 = stat
        .rsplit(") ")
        .take(1)
        .flat_map(|rest| rest.split(' ').skip(11).take(2))
        .flat_map(str::parse::<f64>)
        .sum();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default().trim();
    println!("{ANSWER}{}", json!({"result": answer, "cpu_seconds": ticks / 100.0, "peak_memory": peak}));
    // This ends by itself only if the test's process has.
    io::stdin().read_line(&mut String::new()).unwrap();
    std::process::exit(1)
}

/// Updates and deletes the accounts that are this writer's, and gives what each must be at the end.
async fn write(table: &Table<After>, writer: u32, stop: &AtomicBool) -> BTreeMap<u32, Option<OldAccount>> {
    let (mut random, mut written) = (fastrand::Rng::with_seed(writer.into()), BTreeMap::new());
    while !stop.load(Relaxed) {
        tokio::time::sleep(Duration::from_millis(40)).await;
        let id = random.u32(..size() / WRITERS) * WRITERS + writer;
        let slot = written.entry(id).or_insert_with(|| Some(first_account(id)));
        let (Some(account), key) = (slot.as_mut(), Account::key(id)) else { continue };
        match random.u8(..5) {
            0 => {
                key.delete().send(table).await.unwrap();
                *slot = None;
            }
            1 => {
                account.plan = format!("paid{}", random.u8(..));
                key.update().set(Account::PLAN, &account.plan).send(table).await.unwrap();
            }
            _ => {
                account.balance += 7;
                key.update().add(Account::BALANCE, 7).send(table).await.unwrap();
            }
        }
    }
    written
}

#[tokio::test]
async fn a_backfill_beside_writers_survives_two_kills_and_loses_no_write() {
    const TEST: &str = "a_backfill_beside_writers_survives_two_kills_and_loses_no_write";
    Job::do_if_asked().await;
    let ((old, table), folder) = (table_with_a_new_index().await, tempfile::tempdir().unwrap());
    let stop = AtomicBool::new(false);
    let backfills = async {
        let mut saved = 0;
        for _ in 0..2 {
            let job = Job::backfill(folder.path(), Some((size() * 3 / 10).into()));
            assert_eq!(job.in_a_process(TEST, &old.engine).await["result"], "stopped");
            let file: Value =
                serde_json::from_slice(&std::fs::read(folder.path().join("progress.json")).unwrap()).unwrap();
            let before = std::mem::replace(&mut saved, file["report"]["items"].as_u64().unwrap());
            assert!(before < saved && saved < size().into());
            println!("killed with {saved} items in its checkpoint");
        }
        let last = Job::backfill(folder.path(), None).in_a_process(TEST, &old.engine).await;
        let audit = Job::Audit.in_a_process(TEST, &old.engine).await;
        stop.store(true, Relaxed);
        println!("backfill {last}\naudit {audit}");
        assert_eq!((&last["result"]["clean"], &audit["result"]["clean"]), (&json!(true), &json!(true)));
    };
    let (written, ()) =
        tokio::join!(join_all((0..WRITERS).map(|writer| write(&table, writer, &stop))), backfills);

    let mut written: BTreeMap<_, _> = written.into_iter().flatten().collect();
    let deleted = written.values().filter(|account| account.is_none()).count();
    println!("the writers changed {} accounts, and deleted {deleted} of them", written.len());
    assert!(!written.is_empty());
    let accounts =
        (0..size()).filter_map(|id| written.remove(&id).unwrap_or_else(|| Some(first_account(id))));
    let expected: Vec<_> = accounts.collect();
    // The index projects every attribute, so it shows both what is stored and that all of it is indexed.
    let mut indexed = Vec::new();
    let mut pages =
        old.client().scan().table_name(old.name()).index_name("GSI1").into_paginator().items().send();
    while let Some(item) = pages.try_next().await.unwrap() {
        let Some(Before::Account(account)) = Before::from_item(&item).unwrap() else {
            panic!("not an account")
        };
        assert!(item["GSI1PK"].as_s().unwrap().starts_with(&format!("PLAN#{}#", account.plan)));
        assert_eq!(item["GSI1SK"].as_s().unwrap(), &format!("{:020}", account.balance));
        indexed.push(account);
    }
    indexed.sort_by_key(|account| account.id);
    assert!(indexed == expected, "the index differs from what the writers left");
    let stored = table.scan().stream().try_fold(0, async |count, _| Ok(count + 1)).await.unwrap();
    assert_eq!(stored, expected.len());
}

#[tokio::test]
async fn every_item_is_found_and_repaired() {
    const TEST: &str = "every_item_is_found_and_repaired";
    Job::do_if_asked().await;
    let ((old, _), folder) = (table_with_a_new_index().await, tempfile::tempdir().unwrap());
    let jobs = [
        ("audit, every item faulty", Job::Audit, size(), false),
        ("backfill, every item written", Job::backfill(folder.path(), None), size(), true),
        ("audit, no faults", Job::Audit, 0, true),
        ("backfill, nothing to write", Job::backfill(folder.path(), None), 0, true),
    ];
    for (name, job, missing, clean) in jobs {
        let answer = job.in_a_process(TEST, &old.engine).await;
        println!("{name}: {answer}");
        assert_eq!(answer["result"], json!({"items": size(), "missing": missing, "clean": clean}));
    }
}
