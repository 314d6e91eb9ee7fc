//! A task's downloads. The browser writes each into a folder that all its tasks share, and it is moved out when whole.

use std::{
    collections::VecDeque,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use schemars::JsonSchema;
use serde::Serialize;
use tokio::{sync::watch, time::timeout};

use super::{Feature, Task, epoch_ms, files, storage::Storage};
use crate::error::{Code, Context, Error, Result};

const KEPT_DOWNLOADS: usize = 1000;
/// How long a command that may have begun a download is given to show it.
const LATE_START: Duration = Duration::from_secs(2);
/// How long `close` waits for a download.
const LAST_CHANCE: Duration = Duration::from_secs(2);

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
    /// Whether `get_download` has given it to the client.
    #[serde(skip)]
    fetched: bool,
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
                fetched: false,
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

    /// The lowest index that a request for the newest `wanted` download can mean. If the last command has begun none
    /// so far, its download is still to come, and an earlier one would be the wrong file.
    pub async fn first_meant(
        &self,
        wanted: impl Fn(&Transfer) -> bool,
        is_named: bool,
        patience: Duration,
    ) -> Result<u64> {
        let all = self.downloads().await?;
        let Some(newest) = all.last() else { return Ok(0) };
        let (acted_since, gave_input_since) = {
            let history = self.history.lock();
            let since = || history.since(0).rev().take_while(|entry| entry.started_at > newest.started_at);
            (since().any(|entry| entry.acts), since().any(|entry| entry.gave_input))
        };
        let (next, earlier) = (newest.index + 1, all.iter().rfind(|transfer| wanted(transfer)));
        if !acted_since {
            return Ok(0);
        } else if earlier.is_none_or(|earlier| earlier.fetched) || (gave_input_since && !is_named) {
            return Ok(next);
        }
        // A file that nobody has fetched is likely the one meant, unless another begins soon.
        let begun =
            |all: &VecDeque<Transfer>| all.iter().any(|later| later.index >= next && wanted(later)).then_some(());
        let downloads = self.feature::<Downloads>();
        let awaited = self.browser.backend.wait_for(|| self.windows(), &downloads.0, begun);
        timeout(patience.min(LATE_START), awaited).await.ok().transpose().map(|_| 0)
    }

    pub fn note_fetched(&self, index: u64) {
        self.feature::<Downloads>().0.send_modify(|all| {
            all.iter_mut().filter(|transfer| transfer.index == index).for_each(|transfer| transfer.fetched = true);
        });
    }

    /// Gives downloads that are about to end the time to, and names those that do not.
    pub(super) async fn finish_downloads(&self) -> Vec<String> {
        let downloads = self.feature::<Downloads>();
        let unfinished = |all: &VecDeque<Transfer>| -> Vec<_> {
            let running = all.iter().filter(|transfer| transfer.state == DownloadState::InProgress);
            running.map(|transfer| transfer.filename.clone()).collect()
        };
        let ended = |all: &VecDeque<Transfer>| unfinished(all).is_empty().then_some(());
        let _ = timeout(LAST_CHANCE, self.browser.backend.wait_for(|| self.windows(), &downloads.0, ended)).await;
        unfinished(&downloads.0.borrow())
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
