//! Chromium over BiDi. Where its BiDi is late or loses something, DevTools is asked through it.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use futures_util::{
    FutureExt,
    future::{join_all, try_join_all},
};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{
    network::ChromiumNetwork,
    relay::{Listener, Relay},
};
use crate::{
    backend::{
        BrowserDelegate, Capabilities, Capture, Cookie, Delegates, FrameId, Input, Network, Parts, Rect, Setting,
        TabDelegate, Tile, Viewport, WindowId,
        bidi::{Bidi, BidiTab, connection::Connection},
        cdp::{DevTools, mouse::Mouse},
    },
    drivers::Socket,
    error::{Code, Result},
};

const CAPABILITIES: Capabilities = Capabilities {
    concurrent: true,
    user_contexts: true,
    isolated_world: true,
    reports_history_moves: false,
    drag_spans_calls: true,
    hooks_in_foreign_frames: true,
    first_window_usable: true,
    ..super::classic::CAPABILITIES
};

const EVENTS: &[&str] = &[
    // BiDi's own event has no status, and so does not tell a proxy's challenge from a server's.
    "goog:cdp.Fetch.authRequired",
    "goog:cdp.Inspector.targetCrashed",
    "goog:cdp.Page.frameAttached",
    "goog:cdp.Page.frameRequestedNavigation",
    "goog:cdp.Target.targetCreated",
    // Addressed by context, a script never runs in a popup or frame that has kept the realm of its first, blank document.
    "script.realmCreated",
    "script.realmDestroyed",
];

/// These come in order with script results; BiDi's own are held back for their headers.
const LOAD_EVENTS: &[&str] =
    &["goog:cdp.Network.requestWillBeSent", "goog:cdp.Network.loadingFinished", "goog:cdp.Network.loadingFailed"];

pub async fn connect(parts: Parts, socket: Socket) -> Result<Delegates> {
    let listener = Arc::<Listener>::default();
    let bidi = Bidi::connect(parts, socket, EVENTS, Some(listener.clone())).await?;
    let network = ChromiumNetwork { connection: bidi.connection.clone(), listener, holding: Arc::default() };
    let browser = Arc::new(Chromium { bidi: bidi.clone(), network });
    Ok(Delegates { capabilities: CAPABILITIES, wire: Arc::new(bidi), browser })
}

struct Chromium {
    bidi: Bidi,
    network: ChromiumNetwork,
}

impl Chromium {
    fn devtools(&self) -> DevTools<Relay> {
        Relay::browser(&self.bidi.connection)
    }
}

#[async_trait]
impl BrowserDelegate for Chromium {
    fn tab(&self, window: &WindowId) -> Arc<dyn TabDelegate> {
        let (connection, listener) = (self.bidi.connection.clone(), self.network.listener.clone());
        let bidi = BidiTab::new(&self.bidi, window, LOAD_EVENTS);
        Arc::new(ChromiumTab { bidi, connection, listener, mouse: Mutex::default(), realm_checked: OnceCell::new() })
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        Some(Arc::new(self.network.clone()))
    }

    /// Its BiDi reports a cookie with no `SameSite` as `None`, and leaves out partitions.
    async fn cookies(&self, context: Option<&str>) -> Result<Vec<Cookie>> {
        self.devtools().cookies(context).await
    }

    async fn set_cookies(&self, context: Option<&str>, cookies: &[Cookie]) -> Result<()> {
        let set = |cookie| async move { self.devtools().set_cookie(context, cookie).await };
        join_all(cookies.iter().map(set)).await.into_iter().collect()
    }

    async fn clear_cookies(&self, context: Option<&str>) -> Result<()> {
        self.devtools().clear_cookies(context).await
    }

    async fn keep_downloads(&self, context: Option<&str>, folder: &Path) -> Result<()> {
        self.devtools().keep_downloads(context, folder).await
    }

    async fn emulate(&self, context: &str, setting: &Setting) -> Result<bool> {
        self.bidi.emulate(context, setting).await
    }

    async fn grant(&self, context: Option<&str>, origin: &str, permission: &str) -> Result<()> {
        self.bidi.grant(context, origin, permission).await
    }
}

struct ChromiumTab {
    bidi: BidiTab,
    connection: Connection,
    listener: Arc<Listener>,
    mouse: Mutex<Mouse>,
    realm_checked: OnceCell<()>,
}

impl ChromiumTab {
    fn devtools(&self) -> Result<DevTools<Relay>> {
        let session = self.listener.session(&self.bidi.window);
        Ok(Relay::session(&self.connection, &session.ok_or_else(|| Code::PageNavigating.error("the tab is closed"))?))
    }

    /// The answer is not awaited: a popup gives one only once its document has arrived.
    fn emulate_focus(&self, enabled: bool) {
        if let Ok(mut devtools) = self.devtools() {
            devtools.emulate_focus(enabled).now_or_never();
        }
    }

    /// In a popup that has kept the realm of its blank document, BiDi's input waits for another until it hears of it anew.
    async fn announce_kept_realm(&self) -> Result<()> {
        if self.listener.is_popup(&self.bidi.window) && !self.bidi.finds_realm().await? {
            self.devtools()?.announce_realms().await?;
        }
        Ok(())
    }

    /// A click's events go out together. Each of a drag's waits for the answer to the last, so that the page sees them all.
    async fn use_mouse(&self, steps: &[Input]) -> Result<()> {
        let (relay, mut sent) = (self.devtools()?.0, Vec::new());
        let is_click = matches!(steps, [.., Input::Down(_), Input::Up(_)]);
        for step in steps {
            let event = self.mouse.lock().follow(*step);
            sent.extend(event.map(|event| relay.start("Input.dispatchMouseEvent", event)));
            if !is_click {
                try_join_all(std::mem::take(&mut sent)).await?;
            }
        }
        try_join_all(sent).await.map(drop)
    }
}

#[async_trait]
impl TabDelegate for ChromiumTab {
    async fn set_up(&self) -> Result<()> {
        let session = Relay::session_of(&self.connection, &self.bidi.window).await?;
        self.listener.set_session(&self.connection, &self.bidi.window, Some(session));
        self.emulate_focus(true);
        self.bidi.set_up().await
    }

    async fn release(&self) -> Result<()> {
        self.emulate_focus(false);
        self.forget();
        Ok(())
    }

    fn forget(&self) {
        self.bidi.forget();
        self.listener.set_session(&self.connection, &self.bidi.window, None);
    }

    async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.bidi.set_viewport(viewport).await
    }

    async fn emulate(&self, setting: &Setting) -> Result<()> {
        match setting {
            Setting::ColorScheme(_) => self.devtools()?.emulate(setting).await,
            _ => self.bidi.emulate(setting).await,
        }
    }

    async fn tile(&self, tile: Tile) -> Result<()> {
        self.devtools()?.tile(&self.bidi.window, tile).await
    }

    async fn stop_loading(&self) -> Result<()> {
        self.devtools()?.stop_loading().await
    }

    async fn watch_loads(&self, on: bool) -> Result<()> {
        self.bidi.watch_loads(on).await
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        let is_mouse = |step: &Input| matches!(step, Input::Move(_) | Input::Down(_) | Input::Up(_));
        self.mouse.lock().begin_call(steps);
        for run in steps.chunk_by(|first, second| is_mouse(first) == is_mouse(second)) {
            if is_mouse(&run[0]) {
                self.use_mouse(run).await?;
                continue;
            }
            for step in run {
                self.mouse.lock().follow(*step);
            }
            self.realm_checked.get_or_try_init(|| self.announce_kept_realm()).await?;
            self.bidi.perform(frame, run).await?;
        }
        Ok(())
    }

    async fn insert_text(&self, text: &str) -> Result<bool> {
        self.devtools()?.insert_text(text).await.map(|()| true)
    }

    async fn capture(&self, region: Option<Rect>) -> Result<Capture> {
        self.devtools()?.capture(region).await
    }
}
