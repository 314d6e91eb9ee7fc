//! A running browser: its session and wire, which task owns each window, and the windows that no task owns.

use std::{
    collections::{HashMap, VecDeque},
    fs::File,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{BrowserSpec, Profile, Task, profile};
use crate::{
    config::{Config, WireChoice},
    drivers::{Launch, Session},
    error::{Code, Error, Result},
    page::{Host, hooks_function},
    wire::{self, CookieJar, Event, Observer, Viewport, WindowEvent, WindowId, Wire},
};

/// How many pages of closed tasks a headless browser keeps.
const RETAINED_PAGES: usize = 16;

const CLOSING_INTERVAL: Duration = Duration::from_millis(100);
const CLOSING_PATIENCE: Duration = Duration::from_secs(10);

/// Browsers keep some memory for each page that they have shown, and this many times as much for a tab.
const WEAR_OF_A_TAB: u64 = 100;

/// A blank window that is ready for a task.
pub(super) struct Prepared {
    pub window: WindowId,
    pub jar: Option<CookieJar>,
    pub viewport: Viewport,
}

/// Takes the wire's events to the tasks that they concern.
#[derive(Default)]
pub(super) struct Switchboard {
    headless: bool,
    owners: Mutex<HashMap<WindowId, Weak<Task>>>,
    retained: Mutex<VecDeque<WindowId>>,
    /// A renderer has died since the spare window was last taken, and may have been that window's too.
    saw_crash: AtomicBool,
    /// In pages loaded.
    wear: AtomicU64,
    death: OnceLock<Error>,
    died: CancellationToken,
}

impl Switchboard {
    fn owner(&self, window: &WindowId) -> Option<Arc<Task>> {
        self.owners.lock().get(window)?.upgrade()
    }

    fn tasks(&self) -> Vec<Arc<Task>> {
        self.owners.lock().values().filter_map(Weak::upgrade).collect()
    }

    pub fn assign(&self, window: &WindowId, task: &Arc<Task>) {
        self.owners.lock().insert(window.clone(), Arc::downgrade(task));
    }

    pub fn unassign(&self, window: &WindowId) {
        self.owners.lock().remove(window);
    }

    fn die(&self, reason: &str) {
        let death = || Code::BrowserCrashed.error(format!("{reason}; `start` the task again"));
        let death = self.death.get_or_init(death);
        self.died.cancel();
        self.tasks().iter().for_each(|task| task.end_pages(death));
    }

    /// The one task that is acting, for a window whose opener the wire cannot name.
    fn sole_actor(&self) -> Option<Arc<Task>> {
        let actors: Vec<_> = self.tasks().into_iter().filter(|task| task.is_acting()).collect();
        actors.first().filter(|first| actors.iter().all(|task| Arc::ptr_eq(task, first))).cloned()
    }
}

impl Observer for Switchboard {
    fn event(&self, event: Event) {
        match event {
            Event::WindowOpened { window, opener } => {
                let owner = opener.as_ref().map_or_else(|| self.sole_actor(), |opener| self.owner(opener));
                owner.iter().for_each(|task| task.claim_popup(&window, opener.as_ref()));
            }
            Event::Window(window, event) => {
                self.owner(&window).iter().for_each(|task| task.observe(&window, &event));
                self.saw_crash.fetch_or(matches!(event, WindowEvent::Crashed), Ordering::Relaxed);
                self.wear.fetch_add(matches!(event, WindowEvent::NavigationEnded(_)).into(), Ordering::Relaxed);
                if matches!(event, WindowEvent::Closed) {
                    self.wear.fetch_add(WEAR_OF_A_TAB, Ordering::Relaxed);
                    self.unassign(&window);
                    self.retained.lock().retain(|retained| *retained != window);
                }
            }
            Event::DownloadEnded { key, file } => {
                _ = self.tasks().iter().any(|task| task.download_ended(&key, file.as_deref()))
            }
            Event::Disconnected(reason) => self.die(&reason),
        }
    }

    fn accepts_dialog(&self, window: &WindowId) -> Option<bool> {
        // Nobody can answer in a headless browser, where an open dialog may block other pages.
        self.owner(window).map(|task| task.accepts_dialogs()).or(self.headless.then_some(false))
    }
}

pub struct Browser {
    pub spec: BrowserSpec,
    pub session: Arc<Session>,
    pub host: Arc<Host>,
    /// Why `--wire auto` settled for classic.
    pub wire_note: Option<String>,
    pub(super) switchboard: Arc<Switchboard>,
    /// Whether one preload covers every window.
    hooked_throughout: bool,
    default_viewport: Viewport,
    spare: tokio::sync::Mutex<Option<Prepared>>,
    tending: tokio::sync::Mutex<()>,
    /// The window that the browser started with, until a task takes it.
    first_window: Mutex<Option<WindowId>>,
    profile_lock: Mutex<Option<File>>,
}

impl Browser {
    pub(super) async fn launch(config: &Config, spec: BrowserSpec) -> Result<Arc<Self>> {
        let choice = match (&spec.profile, config.browsers.wire) {
            (Profile::Attached, WireChoice::Bidi) => {
                let message = "a running Chrome is joined over classic WebDriver only, because BiDi would blank one of \
                               its tabs and hook the others; use --wire auto";
                return Err(Code::Unsupported.error(message).not_executed());
            }
            (Profile::Attached, _) => WireChoice::Classic,
            (_, choice) => choice,
        };
        if choice != config.browsers.wire {
            return Self::open(config, spec, choice, Some("BiDi would touch the tabs that were already open".into()))
                .await;
        }
        // A session that was made for BiDi lacks what the classic wire needs, so `auto` settles for a new one.
        let reason = match Self::open(config, spec.clone(), choice, None).await {
            Ok(browser) => match browser.wire_note.clone() {
                Some(reason) => (browser.end().await, reason).1,
                None => return Ok(browser),
            },
            Err(error) if choice == WireChoice::Auto && error.message.contains("webSocketUrl") => error.message,
            Err(error) => return Err(error),
        };
        Self::open(config, spec, WireChoice::Classic, Some(reason)).await
    }

    async fn open(
        config: &Config,
        spec: BrowserSpec,
        choice: WireChoice,
        why_classic: Option<String>,
    ) -> Result<Arc<Self>> {
        let profile_lock = spec.profile.folder().map(profile::lock).transpose()?;
        let attach = spec.profile == Profile::Attached;
        let launch = Launch {
            kind: spec.kind,
            headless: spec.headless,
            profile: spec.profile.folder().map(Into::into),
            profile_directory: spec.profile.directory().map(Into::into),
            attach,
        };
        let session = Arc::new(Session::open(&config.browsers, &launch, choice != WireChoice::Classic).await?);
        let switchboard = Arc::new(Switchboard { headless: spec.headless && !attach, ..Default::default() });
        let connected = async {
            let (wire, note) = wire::connect(&session, choice, switchboard.clone()).await?;
            // Where a person can open tabs, only the tasks' tabs are hooked, if the wire can tell them apart.
            let throughout = switchboard.headless || wire.kind() == wire::WireKind::Classic;
            let hook = async { Ok(throughout && wire.preload(None, hooks_function()).await?) };
            let (first_window, hooked) = tokio::try_join!(wire.first_window(), hook)?;
            Ok((wire, note.or(why_classic), first_window, hooked))
        };
        let (wire, wire_note, first_window, hooked_throughout) = match connected.await {
            Ok(connected) => connected,
            Err(error) => {
                session.end(true).await;
                return Err(error);
            }
        };
        tracing::info!(browser = %spec.kind, version = session.version(), wire = ?wire.kind(), wire_note, "browser started");
        profile::restore_session_cookies(&spec.profile, &*wire).await;
        Ok(Arc::new(Self {
            host: Arc::new(Host::new(wire, session.engine, session.link().is_some(), config.limits.max_result_chars)),
            default_viewport: Viewport { size: config.browsers.viewport, pixel_ratio: None },
            first_window: Mutex::new((!attach).then_some(first_window)),
            profile_lock: Mutex::new(profile_lock),
            spare: Default::default(),
            tending: Default::default(),
            spec,
            session,
            wire_note,
            switchboard,
            hooked_throughout,
        }))
    }

    pub fn wire(&self) -> &dyn Wire {
        self.host.wire.as_ref()
    }

    /// Why the browser is gone.
    pub fn death(&self) -> Option<Error> {
        self.switchboard.death.get().cloned()
    }

    /// Whether it should give way to a new browser. One that a person may be using never does.
    pub(super) fn is_worn(&self, config: &Config) -> bool {
        self.switchboard.headless && self.switchboard.wear.load(Ordering::Relaxed) >= config.limits.recycle_after
    }

    pub async fn died(&self) {
        tokio::select! {
            () = self.switchboard.died.cancelled() => {}
            reason = self.session.lost() => self.switchboard.die(&reason),
        }
    }

    /// A new task's first window, with cookies of its own in an isolated browser.
    pub(super) async fn take_window(&self) -> Result<Prepared> {
        let spare = self.spare.lock().await.take();
        match spare {
            Some(spare) if self.switchboard.saw_crash.swap(false, Ordering::Relaxed) => {
                let fresh = self.prepare_window().await?;
                let _ = match &spare.jar {
                    Some(jar) => self.wire().remove_jar(jar).await,
                    None => self.wire().close_window(&spare.window).await,
                };
                Ok(fresh)
            }
            Some(spare) => Ok(spare),
            None => self.prepare_window().await,
        }
    }

    /// Called now and then, to hear of windows on a wire without events and to ready the next task's window.
    pub(super) async fn tend(&self, spare: bool) {
        let Ok(_only) = self.tending.try_lock() else { return };
        let tended = async { if spare { self.keep_spare().await } else { Ok(()) } };
        if let Err(error) = tended.await.and(self.wire().poll(None).await) {
            tracing::debug!("tending {}: {error}", self.spec.kind);
        }
    }

    /// Opening a window is slow, so one is kept ready.
    async fn keep_spare(&self) -> Result<()> {
        let mut spare = self.spare.lock().await;
        if spare.is_none() {
            *spare = Some(self.prepare_window().await?);
        }
        Ok(())
    }

    async fn prepare_window(&self) -> Result<Prepared> {
        let wire = self.wire();
        let jar = if self.spec.profile == Profile::Isolated { wire.create_jar().await? } else { None };
        // Classic Chrome keeps its first window: it may still be loading the driver's start page, and a new window can
        // be opened only from one that has not crashed.
        let keeps_first = wire.kind() == wire::WireKind::Classic && self.session.engine.has_devtools();
        let first = if jar.is_none() && !keeps_first { self.first_window.lock().take() } else { None };
        let window = match first {
            Some(window) => window,
            None => wire.open_window(jar.as_ref()).await?,
        };
        if let Some(folder) = self.session.downloads() {
            wire.keep_downloads(jar.as_ref(), &folder).await?;
        }
        tokio::try_join!(self.adopt(&window), wire.set_viewport(&window, self.default_viewport))?;
        Ok(Prepared { window, jar, viewport: self.default_viewport })
    }

    pub(super) async fn adopt(&self, window: &WindowId) -> Result<()> {
        self.wire().adopt(window).await?;
        if !self.hooked_throughout {
            self.wire().preload(Some(window), hooks_function()).await?;
        }
        Ok(())
    }

    /// Closes windows, but never the browser's last, which would end it.
    pub(super) async fn close_windows(&self, windows: &[WindowId]) -> Result<()> {
        let board = &self.switchboard;
        windows.iter().for_each(|window| board.unassign(window));
        let anchored =
            self.first_window.lock().is_some() || !board.owners.lock().is_empty() || !board.retained.lock().is_empty();
        if !anchored && self.spec.profile != Profile::Attached {
            self.keep_spare().await?;
        }
        join_all(windows.iter().map(|window| self.close_window(window))).await.into_iter().collect()
    }

    /// Firefox refuses to close a window that it is still setting up.
    async fn close_window(&self, window: &WindowId) -> Result<()> {
        let (began, mut tries) = (Instant::now(), tokio::time::interval(CLOSING_INTERVAL));
        loop {
            tries.tick().await;
            match self.wire().close_window(window).await {
                Err(error) if error.code == Code::PageNavigating => return Ok(()),
                Err(error) if error.code == Code::ActionFailed && began.elapsed() < CLOSING_PATIENCE => {}
                outcome => return outcome,
            }
        }
    }

    /// Leaves windows open for no task.
    pub(super) async fn retain(&self, windows: &[WindowId]) -> Result<()> {
        for window in windows {
            self.wire().release(window).await?;
            self.switchboard.unassign(window);
        }
        let surplus: Vec<_> = {
            let mut retained = self.switchboard.retained.lock();
            retained.extend(windows.iter().cloned());
            let surplus = if self.switchboard.headless { retained.len().saturating_sub(RETAINED_PAGES) } else { 0 };
            retained.drain(..surplus).collect()
        };
        self.close_windows(&surplus).await
    }

    pub fn retained_pages(&self) -> usize {
        self.switchboard.retained.lock().len()
    }

    pub(super) async fn end(&self) {
        // A temporary profile has nothing to flush.
        let flush =
            self.death().is_none() && (self.spec.profile.folder().is_some() || self.spec.profile == Profile::Attached);
        if flush {
            profile::keep_session_cookies(&self.spec.profile, self.wire()).await;
        }
        self.switchboard.die("the browser was closed");
        self.session.end(flush).await;
        self.profile_lock.lock().take();
    }
}
