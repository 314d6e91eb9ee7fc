//! Keeps a stored profile's fresh logins however its browser ends. Browsers drop session cookies on exit and write the
//! rest late, so the service writes both into the profile after each action, and puts them back at the next launch.

mod unflushed;

use std::{
    io::Cursor,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout};
use unflushed::Unflushed;
use url::Url;

use super::{
    Feature, Task, files,
    state::{SavedState, ScratchWindow, Store},
};
use crate::{
    backend::UserContext,
    config::Origin,
    error::{Code, Context, Result},
    page::{Page, STORAGE},
};

const FILE_NAME: &str = "tabwire-session.json";
/// A task that acts faster than this gets fewer checkpoints, after a first burst.
const INTERVAL: Duration = Duration::from_secs(1);
const BURST: u32 = 12;
/// Pages and people also set cookies between commands.
const IDLE_INTERVAL: Duration = Duration::from_secs(5);
const COOKIE_TIMEOUT: Duration = Duration::from_secs(8);
/// As long as a command, since giving up on a page may end a browser whose tasks take turns.
const PAGE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a reply may wait for a checkpoint.
const REPLY_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Checkpoint {
    file: PathBuf,
    context: UserContext,
    /// Held while cookies are read or the file is written, so that neither goes back in time.
    kept: tokio::sync::Mutex<Kept>,
    /// When the checkpoints so far will have been paid for, at one each `INTERVAL`.
    paid_at: Mutex<Instant>,
    refreshed_at: Mutex<Instant>,
}

#[derive(Default)]
struct Kept {
    unflushed: Unflushed,
    written: Option<String>,
    /// The browser has ended, and the file may be its successor's.
    is_final: bool,
}

#[derive(Deserialize)]
struct ChangedStore {
    digest: String,
    store: Store,
}

impl Checkpoint {
    pub(super) fn new(folder: &Path, context: UserContext) -> Self {
        let [paid_at, refreshed_at] = [Instant::now(); 2].map(Mutex::new);
        Self { file: folder.join(FILE_NAME), context, kept: Default::default(), paid_at, refreshed_at }
    }

    /// Puts back what the profile's last browser left.
    pub(super) async fn restore(&self, mut scratch: ScratchWindow<'_>) -> Result<()> {
        let Ok(bytes) = tokio::fs::read(&self.file).await else { return Ok(()) };
        let state = SavedState::parse(&bytes).context(Code::ActionFailed, self.file.display())?;
        let mut kept = self.kept.lock().await;
        kept.written = Some(String::new());
        self.context.set_cookies(&state.cookies).await?;
        kept.unflushed.note_cookies(state.cookies, |_| false);
        for store in state.origins {
            let origin = store.origin.parse().context(Code::ActionFailed, self.file.display())?;
            let replaced =
                async { scratch.visit(&origin).await?.call::<bool>(&STORAGE, "replace", json!(store)).await };
            match timeout(COOKIE_TIMEOUT, replaced).await {
                Ok(Ok(true)) => kept.unflushed.note_store(store, String::new()),
                _ => tracing::warn!("the latest local storage of {origin} was not restored"),
            }
        }
        Ok(())
    }

    fn may_run(&self) -> bool {
        let (mut paid_at, now) = (self.paid_at.lock(), Instant::now());
        let allowed = *paid_at < now + BURST * INTERVAL;
        if allowed {
            *paid_at = now.max(*paid_at) + INTERVAL;
        }
        allowed
    }

    pub(super) async fn read_cookies(&self) -> Result<()> {
        let mut kept = self.kept.lock().await;
        let cookies = timeout(COOKIE_TIMEOUT, self.context.cookies()).await;
        kept.unflushed.note_cookies(cookies.context(Code::ActionTimeout, "reading cookies")??, |_| true);
        self.write(&mut kept, false).await
    }

    async fn read_storage(&self, page: &Arc<Page>, origin: &Origin) -> Result<()> {
        let digest = self.kept.lock().await.unflushed.digests.get(origin.as_str()).cloned();
        let request = json!({"origin": origin, "digest": digest});
        // A page that has crashed or is leaving has nothing to tell.
        let Ok(Some(ChangedStore { digest, store })) = page.top().call(&STORAGE, "readChanged", request).await else {
            return Ok(());
        };
        let mut kept = self.kept.lock().await;
        if store.origin == origin.as_str() {
            kept.unflushed.note_store(store, digest);
        }
        self.write(&mut kept, false).await
    }

    async fn read_page(&self, page: &Arc<Page>) -> Result<()> {
        let (url, is_leaving) = (page.state().url.clone(), page.state().navigating);
        let cookies = async {
            match page.tab.page_cookies().await {
                Ok(None) => self.read_cookies().await,
                Ok(Some(cookies)) if !is_leaving && let Ok(url) = Url::parse(&url) => {
                    let mut kept = self.kept.lock().await;
                    kept.unflushed
                        .note_cookies(cookies, |cookie| cookie.partition_key.is_none() && cookie.goes_to(&url));
                    self.write(&mut kept, false).await
                }
                _ => Ok(()),
            }
        };
        let storage = async {
            let Some(origin) = Origin::of(&url).filter(|_| !is_leaving) else { return Ok(()) };
            self.read_storage(page, &origin).await
        };
        let (cookies, storage) = tokio::join!(cookies, storage);
        cookies.and(storage)
    }

    async fn write(&self, kept: &mut Kept, flushed: bool) -> Result<()> {
        let state = kept.unflushed.state(flushed);
        let text = (!state.is_empty()).then(|| json!(state).to_string());
        if kept.is_final || text == kept.written {
            return Ok(());
        }
        match &text {
            Some(text) => files::write(&self.file, Cursor::new(text.clone())).await?,
            None => tokio::fs::remove_file(&self.file).await.context(Code::ActionFailed, self.file.display())?,
        }
        kept.written = text;
        Ok(())
    }

    /// Drops from the file what the browser has written itself by now. `ask` also looks for new cookies.
    pub(super) fn maintain(self: &Arc<Self>, ask: bool) {
        if self.refreshed_at.lock().elapsed() < IDLE_INTERVAL {
            return;
        }
        *self.refreshed_at.lock() = Instant::now();
        let this = self.clone();
        tokio::spawn(async move {
            if ask { this.read_cookies().await } else { this.write(&mut *this.kept.lock().await, false).await }
        });
    }

    /// `flushed` says that the browser has ended properly. Otherwise the file stays as it is.
    pub(super) async fn finish(&self, flushed: bool) -> Result<()> {
        let mut kept = self.kept.lock().await;
        let written = if flushed { self.write(&mut kept, true).await } else { Ok(()) };
        kept.is_final = true;
        written
    }
}

/// Whether a task has acted since its last checkpoint.
#[derive(Default)]
struct Unsaved(AtomicBool);

impl Feature for Unsaved {}

impl Task {
    /// Follows a command that may have changed a login.
    pub async fn note_activity(self: &Arc<Self>) {
        self.feature::<Unsaved>().0.store(true, Ordering::Relaxed);
        // Where calls take turns, the next command would wait for it in any case.
        if let Some(saving) = self.catch_up().filter(|_| !self.browser.backend.capabilities.concurrent) {
            let _ = timeout(REPLY_TIMEOUT, saving).await;
        }
    }

    /// Begins a checkpoint if one is due and allowed. It need not be awaited.
    pub(super) fn catch_up(self: &Arc<Self>) -> Option<impl Future<Output = Result<()>> + use<>> {
        let checkpoint = self.browser.checkpoint.as_ref()?;
        let shows_site = || self.current_tab().is_some_and(|tab| Origin::of(&tab.page.state().url).is_some());
        (self.feature::<Unsaved>().0.load(Ordering::Relaxed) && shows_site() && checkpoint.may_run())
            .then(|| self.begin_checkpoint())
    }

    /// Before the task ends. A page that is slow to answer is left to the browser's own flush.
    pub(super) async fn last_checkpoint(self: &Arc<Self>) -> Result<()> {
        if !self.browser.backend.capabilities.concurrent && !self.feature::<Unsaved>().0.load(Ordering::Relaxed) {
            return Ok(());
        }
        timeout(REPLY_TIMEOUT, self.begin_checkpoint()).await.unwrap_or(Ok(()))
    }

    fn begin_checkpoint(self: &Arc<Self>) -> impl Future<Output = Result<()>> + use<> {
        self.feature::<Unsaved>().0.store(false, Ordering::Relaxed);
        let (checkpoint, tab) = (self.browser.checkpoint.clone(), self.current_tab());
        let saving = tokio::spawn(async move {
            let Some((checkpoint, tab)) = checkpoint.zip(tab) else { return Ok(()) };
            timeout(PAGE_TIMEOUT, checkpoint.read_page(&tab.page)).await.unwrap_or(Ok(()))
        });
        async { saving.await.expect("a checkpoint does not panic") }
    }
}
