use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use dynamo_entity::{Result, admin::export_files, prelude::*};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{file_names, json_lines, model::*};

fn line(number: u32) -> String {
    json!({ "Item": serde_dynamo::Item::from(Ledger::to_item(&entry("a", number)).unwrap()) }).to_string()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// A bucket's copy that holds one export, of the entries 1 to 4.
struct Bucket {
    root: TempDir,
    export: PathBuf,
}

impl Bucket {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let bucket = Self { export: root.path().join("AWSDynamoDB/0171-ab"), root };
        let two_members =
            [gzip(&format!("{}\n", line(1))), gzip(&format!("{}\n{}\n", line(2), line(3)))].concat();
        let files =
            [("a", 3, two_members), ("b", 0, gzip("")), ("c", 0, Vec::new()), ("d", 1, gzip(&line(4)))];
        let mut manifest = String::new();
        for (name, count, bytes) in files {
            bucket.write(&format!("data/{name}.json.gz"), bytes);
            let key = format!("prefix/AWSDynamoDB/0171-ab/data/{name}.json.gz");
            manifest += &format!("{}\r\n", json!({"itemCount": count, "etag": "e", "dataFileS3Key": key}));
        }
        bucket.write("manifest-files.json", manifest);
        bucket.write("manifest-summary.json", r#"{"itemCount": 4, "outputFormat": "DYNAMODB_JSON"}"#);
        bucket.write("_started", "");
        bucket
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.export.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.export.join(name)).unwrap();
    }
}

/// The text of `Entry.jsonl`. A failure must leave no file.
fn entries(source: &Path) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    export_files::<Ledger>(source, folder.path(), |_| {})
        .inspect_err(|_| assert!(file_names(folder.path()).is_empty()))?;
    Ok(fs::read_to_string(folder.path().join("Entry.jsonl")).unwrap())
}

fn numbers(source: &Path) -> Vec<u64> {
    let number = |line| serde_json::from_str::<Value>(line).unwrap()["number"].as_u64().unwrap();
    entries(source).unwrap().lines().map(number).collect()
}

#[test]
fn reads_an_export_from_any_of_its_folders() {
    let bucket = Bucket::new();
    bucket.write("data/unlisted.json.gz", gzip(&line(9)));
    for source in [bucket.root.path(), &bucket.export, &bucket.export.join("data")] {
        assert_eq!(numbers(source), [1, 2, 3, 4]);
    }
    assert_eq!(numbers(&bucket.export.join("data/a.json.gz")), [1, 2, 3]);
    let alone = entries(&bucket.export.join("data/c.json.gz"));
    assert!(alone.unwrap_err().to_string().contains("holds no items"));
}

#[test]
fn reads_files_that_were_unzipped_and_saved_on_windows() {
    let bucket = Bucket::new();
    bucket.remove("data/a.json.gz");
    bucket.write("data/a.json", format!("\u{feff}{}\r\n\r\n  \r\n{}\r\n{}", line(1), line(2), line(3)));
    assert_eq!(numbers(&bucket.export), [1, 2, 3, 4]);

    for manifest in ["manifest-files.json", "manifest-summary.json", "_started"] {
        bucket.remove(manifest);
    }
    bucket.write("data/._a.json", [0, 5, 22]);
    assert_eq!(numbers(&bucket.export), [1, 2, 3, 4]);
    bucket.write("data/d.json", line(4));
    assert!(entries(&bucket.export).unwrap_err().to_string().contains("would count twice"));
}

#[test]
fn a_damaged_or_unfinished_export_fails_with_its_cause() {
    let refuses = |damage: &dyn Fn(&Bucket), cause: &str| {
        let bucket = Bucket::new();
        damage(&bucket);
        let error = entries(bucket.root.path()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    };
    let (last, summary, whole) = ("data/d.json.gz", "manifest-summary.json", gzip(&line(4)));
    for length in [1, 20, whole.len() - 8, whole.len() - 1] {
        refuses(&|it| it.write(last, &whole[..length]), "d.json.gz` is cut short");
    }
    refuses(&|it| it.write(last, ""), "holds 0 items, but the manifest says 1");
    refuses(&|it| it.write(last, gzip(&format!("\n{}", &line(4)[..40]))), "line 2 is not");
    refuses(&|it| it.write(last, gzip(r#"{"Keys": {}, "NewImage": {}}"#)), "line 1 is not");
    refuses(&|it| it.remove(last), "d.json.gz` is in the manifest, but is missing");
    refuses(&|it| it.remove("manifest-files.json"), "did not finish");
    refuses(&|it| it.write("manifest-files.json", r#"{"itemCount": 3, "#), "malformed at line 1");
    refuses(&|it| it.write(summary, r#"{"itemCount": 5}"#), "has 5 items");
    refuses(&|it| it.write(summary, r#"{"outputFormat": "ION"}"#), "not in DynamoDB JSON");
    refuses(&|it| it.write(summary, r#"{"exportType": "INCREMENTAL_EXPORT"}"#), "incremental");
    refuses(&|it| it.write("../0172-cd/_started", ""), "several exports");
    refuses(&|it| fs::remove_dir_all(&it.export).unwrap(), "holds no manifest");
}

#[test]
fn an_older_untyped_item_is_written_as_its_entity_reads_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let stored = json!({"Item": {
        "PK": {"S": "ACCOUNT#a"}, "SK": {"S": "ENTRY#0000000005"}, "FlagsPK": {"S": "FLAG#red"},
        "amount": {"N": "1.5"}, "note": {"S": "old"}, "tags": {"NULL": true},
        "extra": {"L": [{"B": "AQI="}, {"BOOL": true}, {"M": {}}, {"NS": ["+1", ".5", "007", "1E+2", "-0.10"]}]},
    }});
    fs::write(&file, stored.to_string()).unwrap();
    let expected = concat!(
        r#"{"account":"a","number":5,"amount":1.5,"Memo":"old","flag":"red","tags":[],"copies":1,"splits":{},"#,
        r#""extra":["AQI=",true,{},[1,0.5,7,100,-0.10]]}"#,
    );
    assert_eq!(entries(file.path()).unwrap().trim_end(), expected);
}

#[test]
fn a_malformed_number_is_rejected_and_never_written_as_json() {
    let (file, folder) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
    let mut stored: Value = serde_json::from_str(&line(1)).unwrap();
    stored["Item"]["extra"] = json!({"N": "1,\"amount\":9"});
    fs::write(&file, format!("{stored}\n{}", line(2))).unwrap();
    let mut counted = 0;
    let report = export_files::<Ledger>(&file, &folder, |items| counted += items).unwrap();
    assert_eq!((report.broken, counted), (1, 2));
    assert_eq!(json_lines(folder.path().join("Entry.jsonl"))[0]["number"], 2);
}

#[test]
fn any_text_comes_back_from_a_json_reader() {
    let (mut random, file) = (fastrand::Rng::with_seed(6), tempfile::NamedTempFile::new().unwrap());
    let letters =
        ['"', '\\', '\n', '\0', '\u{1f}', '\u{7f}', ',', '}', '#', '$', ' ', 'a', 'é', '\u{2028}', '🦀'];
    let mut text = || (0..random.usize(1..9)).map(|_| random.choice(letters).unwrap()).collect::<String>();
    let written: Vec<_> = (0..300)
        .map(|number| Entry {
            memo: text(),
            tags: [text()].into(),
            splits: [(text(), vec![])].into(),
            ..entry(&text(), number)
        })
        .collect();
    for entry in &written {
        writeln!(&file, "{}", json!({ "Item": serde_dynamo::Item::from(Ledger::to_item(entry).unwrap()) }))
            .unwrap();
    }
    let read: Vec<Entry> =
        entries(file.path()).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(read, written);
}

#[test]
fn a_fields_own_attribute_wins_over_its_alias_in_either_order() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (whole, alias) = (line(1), r#""note":{"S":"old"}"#);
    let members = &whole[r#"{"Item":{"#.len()..whole.len() - 2];
    fs::write(&file, format!("{{\"Item\":{{{alias},{members}}}}}\n{{\"Item\":{{{members},{alias}}}}}"))
        .unwrap();
    assert_eq!(entries(file.path()).unwrap().matches(r#""Memo":"","#).count(), 2);
}
