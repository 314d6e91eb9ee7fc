//! Writes the tasks' files and the uploads, within the quota. Nothing is ever deleted to make room.

use std::{
    collections::HashMap,
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::task::spawn_blocking;

use super::{TaskId, files};
use crate::{
    config::Config,
    error::{Code, Context, Result},
};

pub struct Storage {
    pub(super) config: Arc<Config>,
    /// The size at the last count, plus all that was written since. Deletions show at the next count.
    stored: Mutex<Option<u64>>,
}

impl Storage {
    pub(super) fn new(config: Arc<Config>) -> Self {
        Self { config, stored: Mutex::default() }
    }

    /// Takes room for a file that is about to be written at `path`. It may read the disk.
    pub(super) fn charge(&self, path: &Path, size: u64) -> Result<()> {
        let folders = [files::task_folders(&self.config), files::upload_folder(&self.config)];
        if !folders.iter().any(|folder| path.starts_with(folder)) {
            return Ok(());
        }
        let (mut stored, max) = (self.stored.lock(), self.config.limits.max_stored_bytes);
        let count = || folders.iter().map(|folder| size_of(folder)).sum::<u64>().saturating_sub(size_of(path));
        let before = stored.filter(|stored| stored + size <= max).unwrap_or_else(count);
        if before + size > max {
            let message = format!(
                "stored files take {before} bytes, so {size} more would pass the limit of {max} (--max-stored-bytes); \
                 make room with DELETE /data/ID or DELETE /upload"
            );
            return Err(Code::LimitExceeded.error(message));
        }
        *stored = Some(before + size);
        Ok(())
    }

    /// Writes a client's file at a resolved path, if the quota has room for it.
    pub(super) async fn write(
        self: &Arc<Self>,
        path: &Path,
        size: u64,
        content: impl io::Read + Send + 'static,
    ) -> Result<()> {
        let (storage, charged) = (self.clone(), path.to_owned());
        spawn_blocking(move || storage.charge(&charged, size)).await.expect("counting does not panic")?;
        files::write(path, content).await
    }
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(facts) if facts.is_dir() => {
            path.read_dir().into_iter().flatten().flatten().map(|entry| size_of(&entry.path())).sum()
        }
        facts => facts.map_or(0, |facts| facts.len()),
    }
}

/// A command's picture or document, in the reply or in a file or both.
#[derive(Serialize, JsonSchema)]
pub struct Delivered {
    /// In bytes.
    pub size: usize,
    pub base64: Option<String>,
    pub path: Option<PathBuf>,
    /// Where the service serves the file, if it is in the task's folder.
    pub url: Option<String>,
}

/// One task's files.
pub struct TaskFiles {
    pub(super) storage: Arc<Storage>,
    pub folder: PathBuf,
    /// The last number in a file name that the service made up, by its stem.
    numbers: Mutex<HashMap<String, u64>>,
}

impl TaskFiles {
    pub fn new(storage: &Arc<Storage>, id: &TaskId) -> Self {
        Self { storage: storage.clone(), folder: files::task_folder(&storage.config, id), numbers: Mutex::default() }
    }

    /// The real place of a client's path: in the task's folder, or beneath an `--allow-dir`.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        files::resolve(&self.storage.config, &self.folder, path)
    }

    pub async fn store(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.storage.write(path, bytes.len() as u64, Cursor::new(bytes.to_vec())).await
    }

    pub async fn copy(&self, from: &Path, to: &Path, size: u64) -> Result<()> {
        let file = std::fs::File::open(from).context(Code::ActionFailed, format!("reading {}", from.display()))?;
        self.storage.write(to, size, file).await
    }

    /// Writes `path` if it is given. Otherwise what is not `inline` gets a numbered file: `shot-1.png` for `shot.png`.
    pub async fn deliver(&self, bytes: &[u8], path: Option<&str>, inline: bool, name: &str) -> Result<Delivered> {
        let path = match path {
            Some(path) => Some(self.resolve(path)?),
            None => (!inline).then(|| self.numbered(name)),
        };
        if let Some(path) = &path {
            self.store(path, bytes).await?;
        }
        let url = path.as_ref().and_then(|path| self.served_at(path));
        Ok(Delivered { size: bytes.len(), base64: inline.then(|| BASE64_STANDARD.encode(bytes)), path, url })
    }

    fn numbered(&self, name: &str) -> PathBuf {
        let (stem, ending) = name.split_once('.').unwrap_or_default();
        let mut numbers = self.numbers.lock();
        let number = numbers.entry(stem.to_owned()).or_default();
        loop {
            *number += 1;
            let path = self.folder.join(format!("{stem}-{number}.{ending}"));
            // An earlier task with this id may have left files.
            if !path.exists() {
                return path;
            }
        }
    }

    /// The path at which the service serves a file, if it is in a task's folder.
    pub fn served_at(&self, path: &Path) -> Option<String> {
        let within = path.strip_prefix(files::task_folders(&self.storage.config)).ok()?;
        let mut url = url::Url::parse("http://host/data").ok()?;
        url.path_segments_mut().ok()?.extend(within.to_str()?.split('/'));
        Some(url.path().to_owned())
    }
}
