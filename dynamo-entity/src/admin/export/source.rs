//! The files of a DynamoDB export to S3, once they are on a local disk.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Error, ErrorKind, Result, admin::file_error, item::Reply};

const FILES_MANIFEST: &str = "manifest-files.json";
const SUMMARY_MANIFEST: &str = "manifest-summary.json";
const STARTED: &str = "_started";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Far more than an item of 400 KB takes as JSON.
const MAX_LINE_BYTES: u64 = 32 << 20;

struct DataFile {
    path: PathBuf,
    /// What the manifest says, if there is one.
    items: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    item_count: u64,
    data_file_s3_key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    item_count: Option<u64>,
    output_format: Option<String>,
    export_type: Option<String>,
}

pub(super) struct Source<'a> {
    path: &'a Path,
    files: Vec<DataFile>,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        Ok(Self { path, files: data_files(path)? })
    }

    /// Visits each item, as a reply of its own.
    pub fn read(&self, mut visit: impl FnMut(&Reply) -> Result<()>) -> Result<()> {
        let items = self.files.iter().map(|file| file.read(&mut visit)).sum::<Result<u64>>()?;
        // A failed download also leaves empty files.
        if items == 0 && self.files.iter().all(|file| file.items.is_none()) {
            return Err(refused(self.path, "holds no items, and no manifest says that the table was empty"));
        }
        Ok(())
    }
}

/// The data files that `source` is or holds: those that its manifest lists, or without one all.
fn data_files(source: &Path) -> Result<Vec<DataFile>> {
    if !fs::metadata(source).map_err(file_error("read", source))?.is_dir() {
        return Ok(vec![DataFile { path: source.to_owned(), items: None }]);
    }
    if let Some(export) = source.parent().filter(|_| source.ends_with("data"))
        && export.join(FILES_MANIFEST).exists()
    {
        return listed_files(export);
    }
    let mut paths = Vec::new();
    walk(source, &mut paths)?;
    let is_sign =
        |path: &&PathBuf| [FILES_MANIFEST, SUMMARY_MANIFEST, STARTED].iter().any(|name| path.ends_with(name));
    let mut exports: Vec<&Path> = paths.iter().filter(is_sign).filter_map(|path| path.parent()).collect();
    exports.sort();
    exports.dedup();
    match exports[..] {
        [] => {}
        [export] => return listed_files(export),
        _ => return Err(refused(source, "holds several exports: name the folder of one")),
    }
    paths.retain(|path| {
        path.extension().is_some_and(|ending| {
            ["gz", "json", "jsonl"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        })
    });
    paths.sort();
    if let Some(twice) = paths.iter().find(|path| is_gzipped(path) && path.with_extension("").is_file()) {
        return Err(refused(twice, "is there both gzipped and not, so its items would count twice"));
    }
    if paths.is_empty() {
        return Err(refused(source, "holds no manifest, and no `.gz`, `.json` or `.jsonl` file"));
    }
    Ok(paths.into_iter().map(|path| DataFile { path, items: None }).collect())
}

fn walk(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(file_error("list", folder))? {
        let entry = entry.map_err(file_error("list", folder))?;
        match entry.path() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            path if path.is_dir() => walk(&path, found)?,
            path => found.push(path),
        }
    }
    Ok(())
}

fn listed_files(export: &Path) -> Result<Vec<DataFile>> {
    let listed: Vec<Listed> = manifest(&export.join(FILES_MANIFEST))?.ok_or_else(|| {
        refused(export, format_args!("has no `{FILES_MANIFEST}`: the export or its download did not finish"))
    })?;
    let total = listed.iter().fold(0, |total: u64, file| total.saturating_add(file.item_count));
    for summary in manifest::<Summary>(&export.join(SUMMARY_MANIFEST))?.into_iter().flatten() {
        if summary.export_type.is_some_and(|kind| kind != "FULL_EXPORT") {
            return Err(refused(export, "is an incremental export, and only a full one can be read"));
        }
        if summary.output_format.is_some_and(|format| format != "DYNAMODB_JSON") {
            return Err(refused(export, "is not in DynamoDB JSON, the only format that can be read"));
        }
        if let Some(count) = summary.item_count.filter(|count| *count != total) {
            return Err(refused(
                export,
                format_args!("has {count} items, but `{FILES_MANIFEST}` lists {total}"),
            ));
        }
    }
    if listed.is_empty() {
        return Err(refused(export, format_args!("has a `{FILES_MANIFEST}` that lists no files")));
    }
    let locate = |file: Listed| {
        // Only the name is taken, so that a manifest cannot lead out of its folder.
        let path =
            export.join("data").join(Path::new(&file.data_file_s3_key).file_name().unwrap_or_default());
        let found = [path.clone(), path.with_extension("")].into_iter().find(|path| path.is_file());
        let path = found.ok_or_else(|| refused(&path, "is in the manifest, but is missing"))?;
        Ok(DataFile { path, items: Some(file.item_count) })
    };
    listed.into_iter().map(locate).collect()
}

/// The JSON values in the file at `path`, if there is one.
fn manifest<T: DeserializeOwned>(path: &Path) -> Result<Option<Vec<T>>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(file_error("read", path))?,
    };
    let values = serde_json::Deserializer::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes));
    (values.into_iter().collect::<Result<_, _>>().map(Some))
        .map_err(|cause| refused(path, format_args!("is cut short or malformed at line {}", cause.line())))
}

impl DataFile {
    /// Visits each line and counts them. A damaged one fails the file, as nobody knows what went with it.
    fn read(&self, mut visit: impl FnMut(&Reply) -> Result<()>) -> Result<u64> {
        let (path, mut items) = (&self.path, 0);
        let mut lines = self.open().map_err(file_error("read", path))?;
        for number in 1u64.. {
            let mut line = Vec::new();
            let read = lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            if read.map_err(|cause| refused(path, format_args!("is cut short or damaged: {cause}")))? == 0 {
                break;
            }
            if line.starts_with(BYTE_ORDER_MARK) {
                line.drain(..BYTE_ORDER_MARK.len());
            }
            if line.trim_ascii().is_empty() {
                continue;
            }
            let reply = Reply::parse(line).ok().filter(|reply| reply.items.len() == 1).ok_or_else(|| {
                let expected = r#"one whole `{"Item": ..}` of DynamoDB JSON in UTF-8"#;
                refused(
                    path,
                    format_args!("is cut short or in another format: line {number} is not {expected}"),
                )
            })?;
            items += 1;
            visit(&reply)?;
        }
        match self.items {
            Some(listed) if listed != items => {
                Err(refused(path, format_args!("holds {items} items, but the manifest says {listed}")))
            }
            _ => Ok(items),
        }
    }

    fn open(&self) -> io::Result<BufReader<Box<dyn Read>>> {
        let file = File::open(&self.path)?;
        // An empty partition's file can have no gzip header.
        let inflate = is_gzipped(&self.path) && file.metadata()?.len() > 0;
        let bytes: Box<dyn Read> = if inflate { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        Ok(BufReader::with_capacity(1 << 17, bytes))
    }
}

fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
}

fn refused(path: &Path, problem: impl Display) -> Error {
    Error::new(ErrorKind::Decode, format_args!("`{}` {problem}", path.display()))
}
