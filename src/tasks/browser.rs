//! A running browser as its tasks share it: its profile, and the tabs that no task owns.

use std::{
    collections::VecDeque,
    fs::File,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::{
    BrowserSpec, Profile, checkpoint::Checkpoint, profile, router::WindowRouter, state::ScratchWindow,
    traffic::purge_cache,
};
use crate::{
    backend::{Backend, Connector, Tab, UserContext, Viewport},
    config::Config,
    drivers::Launch,
    error::{Error, Result},
    page::PageLimits,
};

/// How many pages of closed tasks a headless browser keeps.
const RETAINED_PAGES: usize = 16;

/// A blank tab that is ready for a task. Dropping it closes the tab and removes its private context.
pub(super) struct BlankTab {
    pub tab: Arc<Tab>,
    pub context: UserContext,
    pub viewport: Viewport,
}

pub struct Browser {
    pub spec: BrowserSpec,
    pub backend: Arc<Backend>,
    pub(super) router: Arc<WindowRouter>,
    /// Present on a stored profile.
    pub(super) checkpoint: Option<Arc<Checkpoint>>,
    /// What went wrong when it was ended.
    pub(super) ending_fault: Mutex<Option<Error>>,
    default_viewport: Viewport,
    spare: tokio::sync::Mutex<Option<BlankTab>>,
    /// The last blank tab could not be set up, so none is made until a task asks.
    set_up_failed: AtomicBool,
    retained: Mutex<VecDeque<Arc<Tab>>>,
    profile_lock: Mutex<Option<File>>,
}

impl Browser {
    pub(super) async fn launch(config: &Config, connector: &dyn Connector, spec: BrowserSpec) -> Result<Arc<Self>> {
        let profile_lock = spec.profile.folder().map(profile::lock).transpose()?;
        if let Some(folder) = spec.profile.own_folder() {
            purge_cache(config, &folder).await;
        }
        let launch = Launch {
            kind: spec.kind,
            headless: spec.headless,
            profile: spec.profile.folder().map(Into::into),
            profile_is_shared: spec.profile.folder().is_some_and(|folder| !folder.starts_with(&config.data_dir)),
            profile_directory: spec.profile.directory().map(Into::into),
            attach: spec.profile == Profile::Attached,
        };
        let router = Arc::new(WindowRouter { headless: spec.headless && !launch.attach, ..Default::default() });
        let backend = connector.connect(&launch, router.clone()).await?;
        let about = &backend.description;
        tracing::info!(browser = %spec.kind, version = about.version, wire = ?about.wire, wire_note = about.wire_note, "browser started");
        let default_viewport = Viewport { size: config.browsers.viewport, pixel_ratio: None };
        let checkpoint = spec
            .profile
            .own_folder()
            .map(|folder| Arc::new(Checkpoint::new(&folder, UserContext::default_of(&backend))));
        if let Some(checkpoint) = &checkpoint {
            let (context, limits) =
                (UserContext::default_of(&backend), PageLimits::new(config.limits.max_result_chars));
            if let Err(error) = checkpoint.restore(ScratchWindow::new(&context, limits, default_viewport)).await {
                tracing::warn!("the profile's latest logins were not restored: {error}");
            }
        }
        Ok(Arc::new(Self {
            spec,
            backend,
            router,
            checkpoint,
            ending_fault: Mutex::default(),
            default_viewport,
            spare: Default::default(),
            set_up_failed: AtomicBool::new(false),
            retained: Mutex::default(),
            profile_lock: Mutex::new(profile_lock),
        }))
    }

    /// Why the browser is gone.
    pub fn death(&self) -> Option<Error> {
        self.backend.death()
    }

    /// Whether it should give way to a new browser. One that a person may be using never does.
    pub(super) fn is_worn(&self, config: &Config) -> bool {
        self.router.headless && self.router.wear.load(Ordering::Relaxed) >= config.limits.recycle_after
    }

    /// A new task's first tab, with cookies of its own in an isolated browser. A spare has the default viewport.
    pub(super) async fn take_blank_tab(&self, viewport: Viewport) -> Result<BlankTab> {
        let spare = self.spare.lock().await.take();
        match spare {
            Some(spare) if !self.router.saw_crash.swap(false, Ordering::Relaxed) => Ok(spare),
            // A doubtful spare closes only once the new tab is open.
            _ => self.open_blank_tab(viewport).await,
        }
    }

    /// Opening a window is slow, so one is kept ready.
    pub(super) async fn keep_spare(&self) {
        let Ok(mut spare) = self.spare.try_lock() else { return };
        if spare.is_none() && !self.set_up_failed.load(Ordering::Relaxed) {
            let opened = self.open_blank_tab(self.default_viewport).await;
            *spare = opened.inspect_err(|error| tracing::debug!("no spare tab: {error}")).ok();
        }
    }

    async fn open_blank_tab(&self, viewport: Viewport) -> Result<BlankTab> {
        let context = match self.spec.profile {
            Profile::Isolated => UserContext::create(&self.backend).await?,
            _ => UserContext::default_of(&self.backend),
        };
        let tab = context.open_tab().await?;
        context.keep_downloads().await?;
        let set_up = tokio::try_join!(tab.set_up(), tab.set_viewport(viewport));
        self.set_up_failed.store(set_up.is_err(), Ordering::Relaxed);
        set_up.map(|_| BlankTab { tab, context, viewport })
    }

    pub(super) async fn close_tabs(&self, tabs: &[Arc<Tab>]) -> Result<()> {
        for tab in tabs {
            self.router.unassign(&tab.window);
        }
        join_all(tabs.iter().map(|tab| tab.close())).await.into_iter().collect()
    }

    /// Leaves tabs open for no task.
    pub(super) async fn retain(&self, tabs: &[Arc<Tab>]) -> Result<()> {
        for tab in tabs {
            tab.release().await?;
            self.router.unassign(&tab.window);
        }
        let surplus: Vec<_> = {
            let mut retained = self.retained.lock();
            retained.retain(|tab| tab.has_window());
            retained.extend(tabs.iter().cloned());
            let surplus = if self.router.headless { retained.len().saturating_sub(RETAINED_PAGES) } else { 0 };
            retained.drain(..surplus).collect()
        };
        self.close_tabs(&surplus).await
    }

    pub fn retained_pages(&self) -> usize {
        self.retained.lock().iter().filter(|tab| tab.has_window()).count()
    }

    pub(super) async fn end(&self) {
        let was_alive = self.death().is_none();
        // A temporary profile has nothing to flush.
        let flush = was_alive && (self.checkpoint.is_some() || self.spec.profile == Profile::Attached);
        let mut outcome = match self.checkpoint.as_ref().filter(|_| flush) {
            Some(checkpoint) => checkpoint.read_cookies().await,
            None => Ok(()),
        };
        outcome = outcome.and(self.backend.end(flush).await);
        if let Some(checkpoint) = &self.checkpoint {
            let flushed = flush && outcome.is_ok();
            outcome = outcome.and(checkpoint.finish(flushed).await);
        }
        if let Some(error) = outcome.err().filter(|_| was_alive) {
            tracing::warn!("{} did not end properly: {error}", self.spec.kind);
            *self.ending_fault.lock() = Some(error);
        }
        self.profile_lock.lock().take();
    }
}
