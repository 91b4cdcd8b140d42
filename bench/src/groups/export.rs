//! The CPU of turning DynamoDB's export files into plain JSON Lines, inflating and writing included.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Write},
    path::PathBuf,
};

use dynamo_entity::admin::export_files;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::Deserialize;
use serde_dynamo::AttributeValue;

use super::reads::wire;
use crate::{
    Result,
    contenders::Shape,
    measure::{Contenders, check, cpu_row},
    model::{Order, Sample, Shop},
    replies::TypeAt,
    report::{Report, Target},
};

struct Files {
    source: PathBuf,
    folder: PathBuf,
}

pub async fn run(report: &mut Report) -> Result {
    report.group("CPU of an export", &["dynamo-entity", "serde_json + serde_dynamo"]);
    let name = "20,000 items from a gzipped export file";
    if !report.wants(name) {
        return Ok(());
    }
    let scratch = std::env::current_exe()?.with_file_name("export-files");
    fs::create_dir_all(&scratch)?;
    let files = Files { source: scratch.join("data.json.gz"), folder: scratch.join("plain") };
    let orders = Order::samples(20_000);
    let mut source = GzEncoder::new(File::create(&files.source)?, Compression::default());
    for item in wire(&orders, TypeAt::Anywhere)? {
        writeln!(source, r#"{{"Item":{item}}}"#)?;
    }
    source.finish()?;

    let all: Contenders<'_, (), Files> = &[&ours, &obvious_loop];
    for (position, contender) in all.iter().enumerate() {
        contender.run(&files).await?;
        let written = fs::read_to_string(files.folder.join("Order.jsonl"))?;
        let read: Vec<Order> =
            written.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?;
        check(name, position, &read, &orders)?;
    }
    cpu_row(report, name, Target::AtLeast(2.0), &files, all).await?;
    Ok(fs::remove_dir_all(scratch)?)
}

impl Files {
    fn empty_folder(&self) -> Result {
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        Ok(fs::create_dir(&self.folder)?)
    }
}

async fn ours(files: &Files) -> Result {
    files.empty_folder()?;
    export_files::<Shop>(&files.source, &files.folder, |_| {})?;
    Ok(())
}

async fn obvious_loop(files: &Files) -> Result {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Item")]
        item: serde_dynamo::Item,
    }

    files.empty_folder()?;
    let mut out = BufWriter::new(File::create(files.folder.join("Order.jsonl"))?);
    for line in BufReader::new(GzDecoder::new(File::open(&files.source)?)).lines() {
        let Line { item } = serde_json::from_str(&line?)?;
        if matches!(item.get("Type"), Some(AttributeValue::S(name)) if name == Order::TYPE) {
            serde_json::to_writer(&mut out, &serde_dynamo::from_item::<_, Order>(item)?)?;
            out.write_all(b"\n")?;
        }
    }
    Ok(out.into_inner()?.sync_all()?)
}
