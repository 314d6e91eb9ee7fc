//! A task's downloads. The browser writes each into a folder that all its tasks share, and it is moved out when whole.

use std::{
    collections::VecDeque,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::watch;

use super::{Feature, Task, epoch_ms, files, storage::Storage};
use crate::error::{Code, Context, Error, Result};

const KEPT_DOWNLOADS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DownloadState {
    InProgress,
    Complete,
    Failed,
    /// The browser has the file on a disk that the service cannot see.
    Elsewhere,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transfer {
    /// Counts the task's downloads from 0.
    pub index: u64,
    /// The name that the site suggested.
    pub filename: String,
    pub source_url: Option<String>,
    pub started_at: i64,
    pub state: DownloadState,
    pub path: Option<PathBuf>,
    /// Where the service serves the file.
    pub url: Option<String>,
    pub size: Option<u64>,
    /// Why the service did not keep the file.
    #[serde(skip)]
    pub refusal: Option<Error>,
    /// The browser's name for it, until the browser has told its end.
    #[serde(skip)]
    key: Option<String>,
}

#[derive(Default)]
struct Downloads(watch::Sender<VecDeque<Transfer>>);

impl Feature for Downloads {}

impl Task {
    pub(super) fn download_started(&self, key: &str, url: Option<String>, filename: String) {
        let local = self.browser.backend.description.downloads.is_some();
        self.feature::<Downloads>().0.send_modify(|all| {
            let index = all.back().map_or(0, |last| last.index + 1);
            let (state, key) = if local {
                (DownloadState::InProgress, Some(key.to_owned()))
            } else {
                (DownloadState::Elsewhere, None)
            };
            // A data URL is the whole file.
            let source_url = url.filter(|url| !url.starts_with("data:"));
            all.push_back(Transfer {
                index,
                filename,
                source_url,
                started_at: epoch_ms(),
                state,
                path: None,
                url: None,
                size: None,
                refusal: None,
                key,
            });
            all.drain(..all.len().saturating_sub(KEPT_DOWNLOADS));
        });
    }

    /// `file` is its name in the browser's folder, unless it failed. It may be another task's download.
    pub(super) fn download_ended(self: &Arc<Self>, key: &str, file: Option<&str>) {
        let downloads = self.feature::<Downloads>();
        let mut ended = None;
        downloads.0.send_if_modified(|all| {
            ended =
                all.iter_mut().find_map(|transfer| transfer.key.take_if(|own| own == key).map(|_| transfer.clone()));
            false
        });
        let Some(mut transfer) = ended else { return };
        let source =
            self.browser.backend.description.downloads.as_ref().zip(file.and_then(|file| Path::new(file).file_name()));
        let (task, source) = (self.clone(), source.map(|(folder, name)| folder.join(name)));
        tokio::task::spawn_blocking(move || {
            let folder = task.files.folder.join("downloads");
            let kept =
                source.map(|source| keep(&task.files.storage, &source, &folder, &files::safe_name(&transfer.filename)));
            match kept.transpose() {
                Ok(path) => transfer.path = path,
                Err(refusal) => transfer.refusal = Some(refusal),
            }
            transfer.state = if transfer.path.is_some() { DownloadState::Complete } else { DownloadState::Failed };
            transfer.url = transfer.path.as_ref().and_then(|path| task.files.served_at(path));
            transfer.size = transfer.path.as_ref().and_then(|path| Some(path.metadata().ok()?.len()));
            downloads.0.send_modify(|all| {
                if let Some(own) = all.iter_mut().find(|own| own.index == transfer.index) {
                    *own = transfer;
                }
            });
        });
    }

    /// Oldest first.
    pub async fn downloads(&self) -> Result<Vec<Transfer>> {
        if self.browser.death().is_none() {
            self.browser.backend.flush_events(&self.windows()).await?;
        }
        Ok(self.feature::<Downloads>().0.borrow().iter().cloned().collect())
    }

    /// Waits until the newest download that is `wanted` has ended.
    pub async fn await_download(&self, wanted: impl Fn(&Transfer) -> bool) -> Result<Transfer> {
        // A newer one may have begun.
        self.downloads().await?;
        let ended = |all: &VecDeque<Transfer>| {
            all.iter()
                .rfind(|transfer| wanted(transfer))
                .filter(|newest| newest.state != DownloadState::InProgress)
                .cloned()
        };
        self.browser.backend.wait_for(|| self.windows(), &self.feature::<Downloads>().0, ended).await
    }
}

fn keep(storage: &Storage, source: &Path, folder: &Path, name: &str) -> Result<PathBuf> {
    let doing = format!("keeping the download {name}");
    let size = source.metadata().context(Code::ActionFailed, &doing)?.len();
    storage.charge(&folder.join(".new"), size).inspect_err(|_| _ = fs::remove_file(source))?;
    take(source, folder, name).context(Code::ActionFailed, &doing)
}

/// Moves a file into `folder`, numbering its name if that is taken.
fn take(source: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let target = files::reserve(&files::private_folder(folder)?, name)?;
    // The two folders may be on different disks.
    let moved =
        fs::rename(source, &target).or_else(|_| fs::copy(source, &target).and_then(|_| fs::remove_file(source)));
    moved.map(|()| target.clone()).inspect_err(|_| _ = fs::remove_file(&target))
}
