//! The folder that an export writes, in which no file has its name until all are whole.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Result, admin::file_error};

const UNFINISHED: &str = ".partial";

pub(super) struct Folder {
    path: PathBuf,
    /// Those that have yet to get their names, which are removed if the export fails.
    files: Vec<Output>,
}

struct Output {
    name: String,
    path: PathBuf,
    writer: BufWriter<File>,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(file_error("create", path))?;
        if fs::read_dir(path).map_err(file_error("list", path))?.next().is_some() {
            return Err(Error::invalid(format_args!(
                "`{}` is not empty: export to a new folder, or empty this one",
                path.display()
            )));
        }
        Ok(Self { path: path.to_owned(), files: Vec::new() })
    }

    /// Starts a file named after `stem`, and gives its number and its name.
    pub fn add(&mut self, stem: &str, extension: &str) -> Result<(usize, String)> {
        let stem = portable(stem);
        let mut name = format!("{stem}.{extension}");
        for copy in 2.. {
            // Some file systems ignore case.
            if self.files.iter().all(|file| file.name.to_lowercase() != name.to_lowercase()) {
                break;
            }
            name = format!("{stem}-{copy}.{extension}");
        }
        let path = self.path.join(format!("{name}{UNFINISHED}"));
        let file = File::create_new(&path).map_err(file_error("create", &path))?;
        self.files.push(Output { name: name.clone(), path, writer: BufWriter::with_capacity(1 << 16, file) });
        Ok((self.files.len() - 1, name))
    }

    pub fn write(&mut self, file: usize, bytes: &[u8]) -> Result<()> {
        let Output { writer, path, .. } = &mut self.files[file];
        writer.write_all(bytes).map_err(file_error("write", path))
    }

    /// Names the files in the order in which they were added.
    pub fn finish(mut self) -> Result<()> {
        for Output { writer, path, .. } in &mut self.files {
            writer.flush().and_then(|()| writer.get_ref().sync_all()).map_err(file_error("write", path))?;
        }
        for Output { name, path, .. } in &self.files {
            fs::rename(path, self.path.join(name)).map_err(file_error("rename", path))?;
        }
        self.files.clear();
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for Output { path, writer, .. } in self.files.drain(..) {
            drop(writer);
            // One that stays behind still says that it is partial.
            let _ = fs::remove_file(path);
        }
    }
}

/// A stem that every common file system takes, and that cannot leave its folder.
fn portable(stem: &str) -> String {
    let mut stem: String =
        stem.chars().take(56).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    let lower = stem.to_ascii_lowercase();
    let is_device = matches!(
        lower.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    stem.extend(is_device.then_some('_'));
    stem
}
