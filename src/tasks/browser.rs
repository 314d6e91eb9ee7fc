//! A running browser: its session and wire, and the windows that no task owns.

use std::{
    fs::File,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::{BrowserSpec, Profile, profile, router::WindowRouter};
use crate::{
    backend::{self, UserContext, Viewport, WindowId, Wire},
    config::{Config, WireChoice},
    drivers::{Launch, Session},
    error::{Code, Error, Result},
    page::{Host, Poll, hooks_function},
};

/// How many pages of closed tasks a headless browser keeps.
const RETAINED_PAGES: usize = 16;

const CLOSING_TIMEOUT: Duration = Duration::from_secs(10);

/// A blank window that is ready for a task.
pub(super) struct Prepared {
    pub window: WindowId,
    pub jar: Option<UserContext>,
    pub viewport: Viewport,
}

pub struct Browser {
    pub spec: BrowserSpec,
    pub session: Arc<Session>,
    pub host: Arc<Host>,
    /// Why `--wire auto` settled for classic.
    pub wire_note: Option<String>,
    pub(super) router: Arc<WindowRouter>,
    /// Whether one preload covers every window.
    hooked_throughout: bool,
    default_viewport: Viewport,
    spare: tokio::sync::Mutex<Option<Prepared>>,
    maintaining: tokio::sync::Mutex<()>,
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
                return Err(Code::Unsupported.error(message));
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
        let router = Arc::new(WindowRouter { headless: spec.headless && !attach, ..Default::default() });
        let connected = async {
            let (wire, note) = backend::connect(&session, choice, router.clone()).await?;
            // Where a person can open tabs, only the tasks' tabs are hooked, if the wire can tell them apart.
            let throughout = router.headless || wire.kind() == backend::WireKind::Classic;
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
            maintaining: Default::default(),
            spec,
            session,
            wire_note,
            router,
            hooked_throughout,
        }))
    }

    pub fn wire(&self) -> &dyn Wire {
        self.host.wire.as_ref()
    }

    /// Why the browser is gone.
    pub fn death(&self) -> Option<Error> {
        self.router.death.get().cloned()
    }

    /// Whether it should give way to a new browser. One that a person may be using never does.
    pub(super) fn is_worn(&self, config: &Config) -> bool {
        self.router.headless && self.router.wear.load(Ordering::Relaxed) >= config.limits.recycle_after
    }

    pub async fn died(&self) {
        tokio::select! {
            () = self.router.died.cancelled() => {}
            reason = self.session.lost() => self.router.die(&reason),
        }
    }

    /// A new task's first window, with cookies of its own in an isolated browser.
    pub(super) async fn take_window(&self) -> Result<Prepared> {
        let spare = self.spare.lock().await.take();
        match spare {
            Some(spare) if self.router.saw_crash.swap(false, Ordering::Relaxed) => {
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
    pub(super) async fn maintain(&self, spare: bool) {
        let Ok(_only) = self.maintaining.try_lock() else { return };
        let tended = async { if spare { self.keep_spare().await } else { Ok(()) } };
        if let Err(error) = tended.await.and(self.wire().poll(None).await) {
            tracing::debug!("maintaining {}: {error}", self.spec.kind);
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
        let keeps_first = wire.kind() == backend::WireKind::Classic && self.session.engine.has_devtools();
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
        let board = &self.router;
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
        let mut poll = Poll::new(CLOSING_TIMEOUT);
        poll.is_due().await;
        loop {
            match self.wire().close_window(window).await {
                Err(error) if error.code == Code::PageNavigating => return Ok(()),
                Err(error) if error.code == Code::ActionFailed && poll.is_due().await => {}
                outcome => return outcome,
            }
        }
    }

    /// Leaves windows open for no task.
    pub(super) async fn retain(&self, windows: &[WindowId]) -> Result<()> {
        for window in windows {
            self.wire().release(window).await?;
            self.router.unassign(window);
        }
        let surplus: Vec<_> = {
            let mut retained = self.router.retained.lock();
            retained.extend(windows.iter().cloned());
            let surplus = if self.router.headless { retained.len().saturating_sub(RETAINED_PAGES) } else { 0 };
            retained.drain(..surplus).collect()
        };
        self.close_windows(&surplus).await
    }

    pub fn retained_pages(&self) -> usize {
        self.router.retained.lock().len()
    }

    pub(super) async fn end(&self) {
        // A temporary profile has nothing to flush.
        let flush =
            self.death().is_none() && (self.spec.profile.folder().is_some() || self.spec.profile == Profile::Attached);
        if flush {
            profile::keep_session_cookies(&self.spec.profile, self.wire()).await;
        }
        self.router.die("the browser was closed");
        self.session.end(flush).await;
        self.profile_lock.lock().take();
    }
}
