//! A connected browser: its life, its windows and its events.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::watch, time::timeout};

use super::{
    BrowserDelegate, Capabilities, Delegates, EventHub, Network, SessionDelegate, WindowId, Wire, WireKind,
    focus::FocusLock,
};
use crate::{
    drivers::Engine,
    error::{Code, Error, Result},
    poll::Poll,
};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a browser that sends no events is asked for them while something is awaited, and while nothing is.
const WAITING_POLL_INTERVAL: Duration = Duration::from_millis(10);
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How often a wait looks for the end of a download that no event tells.
const DOWNLOAD_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What there is to say of a browser. Behaviour depends on `Capabilities`, never on `engine` or `wire`.
pub struct BrowserDescription {
    pub engine: Engine,
    pub version: String,
    pub wire: WireKind,
    /// Why `--wire auto` settled for classic.
    pub wire_note: Option<String>,
    /// Where its downloads land, if it shares this machine's disk.
    pub downloads: Option<PathBuf>,
    /// It runs behind `--driver`.
    pub is_remote: bool,
    /// It was open before, and has windows that are not ours.
    pub is_joined: bool,
}

pub struct Backend {
    pub description: BrowserDescription,
    pub capabilities: Capabilities,
    pub(super) wire: Arc<dyn Wire>,
    pub(super) delegate: Arc<dyn BrowserDelegate>,
    pub(super) events: Arc<EventHub>,
    pub(super) focus: FocusLock,
    session: Arc<dyn SessionDelegate>,
    /// A blank window that no tab owns. It keeps the browser open, until a tab takes it.
    anchor: Mutex<Option<WindowId>>,
    opening_anchor: tokio::sync::Mutex<()>,
}

impl Backend {
    pub(super) async fn new(
        description: BrowserDescription,
        session: Arc<dyn SessionDelegate>,
        events: Arc<EventHub>,
        Delegates { capabilities, wire, browser: delegate }: Delegates,
    ) -> Result<Arc<Self>> {
        let first_window = wire.first_window().await?;
        let anchor = Mutex::new((!description.is_joined).then_some(first_window));
        let (focus, opening_anchor) = Default::default();
        let backend = Arc::new(Self {
            description,
            capabilities,
            wire,
            delegate,
            events,
            focus,
            session,
            anchor,
            opening_anchor,
        });
        if !capabilities.concurrent {
            tokio::spawn(poll_windows(Arc::downgrade(&backend)));
        }
        Ok(backend)
    }

    /// `None` where requests can be neither seen nor held.
    pub fn network(&self) -> Option<Arc<dyn Network>> {
        self.delegate.network()
    }

    /// Why the browser is gone.
    pub fn death(&self) -> Option<Error> {
        self.events.death.get().cloned()
    }

    pub fn check_alive(&self) -> Result<()> {
        self.death().map_or(Ok(()), Err)
    }

    /// Resolves once the browser is gone. A remote session is kept alive for as long as this is awaited.
    pub async fn died(&self) {
        if let Some(reason) = self.events.died.run_until_cancelled(self.session.lost()).await {
            self.events.disconnect(&reason);
        }
    }

    pub async fn driver_is_full(&self) -> bool {
        self.session.driver_is_full().await
    }

    /// `gracefully` lets the browser flush its profile.
    pub async fn end(&self, gracefully: bool) -> Result<()> {
        self.events.disconnect("the browser was closed");
        self.session.end(gracefully).await
    }

    /// Returns once the observer has heard which windows opened and closed, and what went on in `windows`.
    pub async fn flush_events(&self, windows: &[WindowId]) -> Result<()> {
        self.check_alive()?;
        if let Some(folder) = &self.description.downloads
            && self.capabilities.downloads_named_by_key
        {
            let unfinished = self.events.downloads.lock().clone();
            for key in unfinished.into_iter().filter(|key| folder.join(key).exists()) {
                self.events.download_ended(key.clone(), Some(key));
            }
        }
        self.wire.poll(windows).await
    }

    /// Waits until `find` finds something in a value that events change, and keeps the events of `windows` coming.
    pub async fn wait_for<T, Found>(
        &self,
        windows: impl Fn() -> Vec<WindowId>,
        watched: &watch::Sender<T>,
        find: impl Fn(&T) -> Option<Found>,
    ) -> Result<Found> {
        let interval = if self.capabilities.concurrent { DOWNLOAD_POLL_INTERVAL } else { WAITING_POLL_INTERVAL };
        let mut changes = watched.subscribe();
        loop {
            if let Some(found) = find(&changes.borrow_and_update()) {
                return Ok(found);
            }
            self.flush_events(&windows()).await?;
            let _ = timeout(interval, changes.changed()).await;
        }
    }

    pub(super) async fn open_window(&self, context: Option<&str>) -> Result<WindowId> {
        let anchor = self.anchor.lock().take_if(|_| context.is_none() && self.capabilities.first_window_usable);
        match anchor {
            Some(window) => Ok(window),
            None => self.wire.open_window(context).await,
        }
    }

    /// Closing a browser's last window would end it, so a blank one is opened first.
    pub(super) async fn close_window(&self, window: &WindowId) -> Result<()> {
        {
            let _alone = self.opening_anchor.lock().await;
            let is_last = self.events.tabs.lock().is_empty() && self.anchor.lock().is_none();
            if is_last && !self.description.is_joined {
                let anchor = self.wire.open_window(None).await?;
                *self.anchor.lock() = Some(anchor);
            }
        }
        let mut poll = Poll::new(CLOSE_TIMEOUT);
        loop {
            match self.wire.close_window(window).await {
                Err(error) if error.code == Code::PageNavigating => return Ok(()),
                // Firefox refuses to close a window that it is still setting up.
                Err(error) if error.code == Code::ActionFailed && poll.again().await => {}
                outcome => return outcome,
            }
        }
    }
}

async fn poll_windows(backend: Weak<Backend>) {
    let mut ticks = tokio::time::interval(IDLE_POLL_INTERVAL);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let Some(backend) = backend.upgrade().filter(|backend| backend.death().is_none()) else { return };
        if let Err(error) = backend.flush_events(&[]).await {
            tracing::debug!("listing the windows: {error}");
        }
    }
}
