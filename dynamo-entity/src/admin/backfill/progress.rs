//! How far a backfill has come, and the file that keeps it across a kill.

use std::{
    collections::BTreeMap,
    fmt::Write as _,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{BackfillReport, Job};
use crate::{Checkpoint, Error, ErrorKind, Result, Usage, admin::file_error};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u64,
    /// What a run must share with the one that it resumes, as the places mean nothing otherwise.
    job: BTreeMap<String, String>,
    /// The segments that have begun. All before a segment's place is done, and in `report`.
    places: BTreeMap<u32, Checkpoint>,
    report: BackfillReport,
}

pub(super) struct Progress {
    path: Option<PathBuf>,
    saved: Saved,
    /// How much of this run's meter is in the report.
    pub counted: Usage,
}

impl Progress {
    /// Writes the file at once, so that a bad path fails before any item is written.
    pub async fn open(job: &Job, path: Option<PathBuf>) -> Result<Self> {
        let (identity, report) = (identity(job), BackfillReport::new(job.applies));
        let saved = path.as_deref().map(|path| read(path, &identity)).transpose()?.flatten();
        let saved =
            saved.unwrap_or(Saved { version: VERSION, job: identity, places: BTreeMap::new(), report });
        let progress = Self { path, saved, counted: Usage::default() };
        progress.save().await?;
        Ok(progress)
    }

    pub fn checkpoint(&self, segment: u32) -> Option<Checkpoint> {
        self.saved.places.get(&segment).cloned()
    }

    pub async fn advance(&mut self, segment: u32, place: Checkpoint, done: BackfillReport) -> Result<()> {
        self.saved.places.insert(segment, place);
        self.saved.report.absorb(done);
        self.save().await
    }

    /// A finished job's file would make the next one skip the whole table.
    pub fn finish(self) -> Result<BackfillReport> {
        if let Some(path) = &self.path {
            std::fs::remove_file(path).map_err(file_error("delete", path))?;
        }
        Ok(self.saved.report)
    }

    async fn save(&self) -> Result<()> {
        let Some(path) = self.path.clone() else { return Ok(()) };
        let failed = file_error("write", &path);
        let json = serde_json::to_vec(&self.saved).map_err(|cause| failed(cause.into()))?;
        let target = path.clone();
        let writing = tokio::task::spawn_blocking(move || replace_file(&target, &json));
        writing.await.map_err(|cause| failed(cause.into()))?.map_err(&failed)
    }
}

/// A kill leaves the old file or the new one. Only its owner can read it, as it holds keys.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

fn read(path: &Path, job: &BTreeMap<String, String>) -> Result<Option<Saved>> {
    let refused = |problem: &str| {
        let message =
            format_args!("`{}` {problem}: name another file, or delete it to start again", path.display());
        Error::new(ErrorKind::InvalidCursor, message)
    };
    let bytes = match std::fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(file_error("read", path))?,
    };
    let garbled = |_| refused("is not a backfill's checkpoint");
    let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(garbled)?;
    if json["version"].as_u64().is_some_and(|version| version != VERSION) {
        return Err(refused("has a version of the checkpoint format that this program cannot read"));
    }
    let saved: Saved = serde_json::from_value(json).map_err(garbled)?;
    match job.iter().find(|(aspect, value)| saved.job.get(*aspect) != Some(value)) {
        Some((aspect, _)) => Err(refused(&format!("belongs to a backfill with another {aspect}"))),
        None => Ok(Some(saved)),
    }
}

fn identity(job: &Job) -> BTreeMap<String, String> {
    let (core, spec) = (&job.examiner.core, &job.examiner.options.spec);
    let region = core.transport.client.config().region().map_or(String::new(), ToString::to_string);
    let migrated: Vec<_> = job.migrations.iter().map(|migration| migration.entity.name).collect();
    let mut schema = format!("{:?} {}", core.layout.schema.type_attribute, core.layout.schema.raw);
    for entity in &core.layout.entities {
        let desc = entity.desc;
        let inputs: Vec<_> = desc.inputs.iter().map(|input| desc.fields[input.field].attribute).collect();
        let _ = write!(schema, "{:?}", (desc.type_name, inputs, &entity.paths, desc.uniques, desc.constants));
    }
    let aspects = [
        ("table", core.transport.table.clone()),
        ("region", region),
        ("schema", format!("{:016x}", xxhash_rust::xxh3::xxh3_64(schema.as_bytes()))),
        ("mode (dry run or apply)", job.applies.to_string()),
        ("number of segments", spec.segments.to_string()),
        ("share", format!("{}/{}", spec.share.0, spec.share.1)),
        ("set of migrations", migrated.join(" ")),
    ];
    aspects.into_iter().map(|(aspect, value)| (aspect.to_owned(), value)).collect()
}
