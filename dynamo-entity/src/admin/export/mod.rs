//! A table, or DynamoDB's export of one, as a JSON Lines file for each entity.

mod folder;
mod json;
mod source;

use std::{fmt, path::Path};

use serde::Serialize;

use self::folder::Folder;
use super::{
    ScanOptions,
    plain::{Identity, Reader, cause, unreadable},
};
use crate::{
    Error, ErrorKind, Result, Schema, Table,
    item::{Reply, Value},
    plan::read::{Needs, ScanSpec},
    read::scanner::Scanner,
};

/// What an export wrote. It is also saved, last of all, as `manifest.json`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExportReport {
    /// Every entity of the schema, in its order.
    pub entities: Vec<ExportedEntity>,
    /// The markers of unique values, which are left out.
    pub markers: u64,
    /// Items that are none of the schema's entities.
    pub unknown: u64,
    /// Items of a known entity that do not decode.
    pub broken: u64,
    /// The file that holds the unknown and broken items, each with its cause.
    pub rejected_file: String,
    /// This machine's number and how many there are, if only a share of the table was read.
    pub share: Option<(u32, u32)>,
}

/// One entity's file.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExportedEntity {
    /// The struct's name.
    pub entity: &'static str,
    /// The file's name in the folder.
    pub file: String,
    /// How many lines it has.
    pub items: u64,
}

impl ExportReport {
    /// Whether no item was unknown or broken.
    pub fn is_clean(&self) -> bool {
        self.unknown + self.broken == 0
    }
}

impl fmt::Display for ExportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ExportedEntity { file, items, .. } in &self.entities {
            writeln!(f, "{items:>10}  {file}")?;
        }
        let Self { unknown, broken, markers, rejected_file, .. } = self;
        writeln!(f, "{:>10}  {rejected_file} ({unknown} unknown, {broken} broken)", unknown + broken)?;
        if *markers > 0 {
            writeln!(f, "{markers:>10}  unique markers, left out")?;
        }
        Ok(())
    }
}

/// Scans `table` into `folder`, which must be new or empty. Expired items are included.
///
/// # Errors
///
/// After an error, or if the future is dropped, the folder is empty. After a kill it holds only `.partial` files.
pub async fn export<S: Schema>(
    table: &Table<S>,
    folder: impl AsRef<Path>,
    options: ScanOptions,
) -> Result<ExportReport> {
    let spec = ScanSpec { include_expired: true, ..options.spec.clone() };
    let mut scanner = Scanner::new(table.core.clone(), &spec, Needs::Whole)?;
    let mut sorter = Sorter::new(Reader::of::<S>(), folder.as_ref())?;
    sorter.report.share = Some(spec.share).filter(|(_, machines)| *machines > 1);
    while let Some(page) = scanner.next().await? {
        sorter.take(&page.reply)?;
        options.advance(page.reply.items.len());
    }
    sorter.finish()
}

/// As [`export`], from a local copy of a full DynamoDB export to S3, or from one of its data files.
///
/// It blocks, and calls `progress` with the number of items read since the last call.
///
/// # Errors
///
/// A file that is missing, cut short, or holds another number of items than the manifest says fails the export.
pub fn export_files<S: Schema>(
    source: impl AsRef<Path>,
    folder: impl AsRef<Path>,
    mut progress: impl FnMut(u64),
) -> Result<ExportReport> {
    convert(Reader::of::<S>(), source.as_ref(), folder.as_ref(), &mut progress)
}

fn convert(
    reader: Reader,
    source: &Path,
    folder: &Path,
    progress: &mut dyn FnMut(u64),
) -> Result<ExportReport> {
    let source = source::Source::open(source)?;
    let mut sorter = Sorter::new(reader, folder)?;
    source.read(|line| sorter.take(line).map(|()| progress(1)))?;
    sorter.finish()
}

/// Sends each item to its file. An entity's file has the entity's position as its number.
struct Sorter {
    reader: Reader,
    folder: Folder,
    rejected: usize,
    report: ExportReport,
    line: Vec<u8>,
}

/// With the item under `Item`, the file of these can be exported from again once the schema knows them.
#[derive(Serialize)]
struct Rejected<'a> {
    entity: Option<&'static str>,
    cause: &'a str,
    #[serde(rename = "Item")]
    item: serde_dynamo::Item,
}

impl Sorter {
    fn new(reader: Reader, path: &Path) -> Result<Self> {
        let (mut folder, mut entities) = (Folder::create(path)?, Vec::new());
        for entity in reader.layout.schema.entities {
            entities.push(ExportedEntity {
                entity: entity.name,
                file: folder.add(entity.name, "jsonl")?.1,
                items: 0,
            });
        }
        let (rejected, rejected_file) = folder.add("_rejected", "jsonl")?;
        let report = ExportReport { entities, markers: 0, unknown: 0, broken: 0, rejected_file, share: None };
        Ok(Self { reader, folder, rejected, report, line: Vec::new() })
    }

    fn take(&mut self, reply: &Reply) -> Result<()> {
        reply.items.iter().try_for_each(|item| self.sort(reply.tape.at(*item)))
    }

    fn sort(&mut self, item: Value<'_>) -> Result<()> {
        let entity = match self.reader.identify(item) {
            Identity::Entity(entity) => entity,
            Identity::Marker(_) => {
                self.report.markers += 1;
                return Ok(());
            }
            Identity::Unknown(cause) => {
                self.report.unknown += 1;
                return self.reject(item, None, cause);
            }
        };
        let line = &mut self.line;
        line.clear();
        line.push(b'{');
        let member =
            |name: &str, value: Value<'_>| json::member(name, value, line).ok_or_else(|| unreadable(name));
        if let Err(error) = self.reader.fields(entity, item, member) {
            self.report.broken += 1;
            return self.reject(item, Some(entity.desc.name), &cause(&error));
        }
        json::close(b'}', line);
        line.push(b'\n');
        self.report.entities[entity.position].items += 1;
        self.folder.write(entity.position, line)
    }

    fn reject(&mut self, item: Value<'_>, entity: Option<&'static str>, cause: &str) -> Result<()> {
        let line = serde_json::to_string(&Rejected { entity, cause, item: item.to_item().into() });
        self.write_line(self.rejected, line)
    }

    fn write_line(&mut self, file: usize, json: serde_json::Result<String>) -> Result<()> {
        let json = json.map_err(|cause| Error::new(ErrorKind::Io, "cannot write JSON").with_source(cause))?;
        self.folder.write(file, (json + "\n").as_bytes())
    }

    fn finish(mut self) -> Result<ExportReport> {
        let (manifest, _) = self.folder.add("manifest", "json")?;
        self.write_line(manifest, serde_json::to_string_pretty(&self.report))?;
        self.folder.finish()?;
        Ok(self.report)
    }
}
