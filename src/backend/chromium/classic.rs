//! Chromium over classic WebDriver. Its driver relays DevTools commands, and keeps DevTools' events in a log.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::modifiers::{self, Held};
use crate::{
    backend::{
        BrowserDelegate, Capabilities, Capture, Cookie, Delegates, Dialog, FrameId, Input, NavigationEnd, Network,
        Parts, Rect, Setting, TabDelegate, Tile, Viewport, WindowEvent, WindowId,
        cdp::{DevTools, Transport, events::Event},
        classic::{Classic, EventSource, Opener, RawCommand, SessionGuard},
    },
    error::{Code, Result},
    json::parse_lossy,
};

pub const CAPABILITIES: Capabilities = Capabilities {
    concurrent: false,
    user_contexts: false,
    isolated_world: false,
    reports_history_moves: true,
    emulation: true,
    color_scheme: true,
    locale_per_process: true,
    input_per_frame: false,
    hooks_in_foreign_frames: false,
    single_focus: false,
    html_drag: true,
    // chromedriver forgets the held button between two requests.
    drag_spans_calls: false,
    capture_resizes_tab: true,
    // It may still be loading the driver's start page, and a new window can be opened only from one that has not crashed.
    first_window_usable: false,
    downloads_named_by_key: true,
};

/// How js/hooks/trace.js begins its lines.
const TRACE: &str = "tabwire:trace ";
const KEPT_TRACES: usize = 256;

pub fn connect(Parts { session, events, preload }: Parts) -> Delegates {
    let log = Arc::<PerformanceLog>::default();
    let classic = Classic::new(session, events, log.clone());
    let browser = Arc::new(Chromium { classic: classic.clone(), log, preload, held: Arc::default() });
    Delegates { capabilities: CAPABILITIES, wire: Arc::new(classic), browser }
}

/// The DevTools session of the current window.
#[async_trait]
impl Transport for &mut SessionGuard {
    async fn send(&mut self, method: &str, params: Value) -> Result<Value> {
        let path = format!("{}/cdp/execute", super::launch::vendor_prefix(self.launch().kind));
        let command = RawCommand::post(path, json!({"cmd": method, "params": params}));
        self.call(|| command.clone()).await
    }
}

struct Chromium {
    classic: Classic,
    log: Arc<PerformanceLog>,
    preload: &'static str,
    held: Arc<Held>,
}

#[async_trait]
impl BrowserDelegate for Chromium {
    fn tab(&self, window: &WindowId) -> Arc<dyn TabDelegate> {
        let (classic, window) = (self.classic.clone(), window.clone());
        Arc::new(ChromiumTab {
            classic,
            window,
            log: self.log.clone(),
            preload: self.preload,
            preload_ids: Mutex::default(),
            held_in_session: self.held.clone(),
            held: Held::default(),
        })
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        None
    }

    async fn cookies(&self, _: Option<&str>) -> Result<Vec<Cookie>> {
        DevTools(&mut self.classic.at_any_window().await?).cookies(None).await
    }

    async fn set_cookies(&self, _: Option<&str>, cookies: &[Cookie]) -> Result<()> {
        for cookie in cookies {
            DevTools(&mut self.classic.at_any_window().await?).set_cookie(None, cookie).await?;
        }
        Ok(())
    }

    async fn clear_cookies(&self, _: Option<&str>) -> Result<()> {
        DevTools(&mut self.classic.at_any_window().await?).clear_cookies(None).await
    }

    async fn keep_downloads(&self, _: Option<&str>, folder: &Path) -> Result<()> {
        self.log.downloads.lock().folder = Some(folder.into());
        self.log.renew_download_behavior(&mut self.classic.lock().await).await
    }

    async fn emulate(&self, _: &str, _: &Setting) -> Result<bool> {
        Ok(false)
    }

    async fn grant(&self, _: Option<&str>, origin: &str, permission: &str) -> Result<()> {
        DevTools(&mut self.classic.at_any_window().await?).grant(origin, permission).await
    }
}

struct ChromiumTab {
    classic: Classic,
    window: WindowId,
    log: Arc<PerformanceLog>,
    preload: &'static str,
    preload_ids: Mutex<Vec<String>>,
    held_in_session: Arc<Held>,
    held: Held,
}

impl ChromiumTab {
    async fn enter(&self) -> Result<SessionGuard> {
        self.classic.at_window(&self.window).await
    }
}

#[async_trait]
impl TabDelegate for ChromiumTab {
    async fn set_up(&self) -> Result<()> {
        let mut session = self.enter().await?;
        DevTools(&mut session).emulate_focus(true).await?;
        session.poll_document(&self.window).await?;
        let id = DevTools(&mut session).add_preload_script(self.preload).await?;
        self.preload_ids.lock().push(id);
        Ok(())
    }

    async fn release(&self) -> Result<()> {
        let (mut session, ids) = (self.enter().await?, std::mem::take(&mut *self.preload_ids.lock()));
        for id in ids {
            DevTools(&mut session).remove_preload_script(&id).await?;
        }
        DevTools(&mut session).emulate_focus(false).await
    }

    async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        DevTools(&mut self.enter().await?).set_viewport(viewport).await
    }

    async fn emulate(&self, setting: &Setting) -> Result<()> {
        let mut session = self.enter().await?;
        if let Setting::Locale(Some(locale)) = setting {
            let user_agent: String = session.script("return navigator.userAgent").await?;
            DevTools(&mut session).set_language(&user_agent, locale).await?;
        }
        DevTools(&mut session).emulate(setting).await
    }

    async fn tile(&self, tile: Tile) -> Result<()> {
        // Any window will do, and switching to this one would raise it.
        DevTools(&mut self.classic.at_any_window().await?).tile(&self.window, tile).await
    }

    async fn stop_loading(&self) -> Result<()> {
        DevTools(&mut self.enter().await?).stop_loading().await
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        modifiers::perform(&self.classic, [&self.held_in_session, &self.held], frame, steps).await
    }

    async fn has_trace(&self, trace: u64) -> Result<bool> {
        let read_log = || RawCommand::post("se/log", json!({"type": "browser"}));
        let entries: Vec<LogEntry> = self.enter().await?.call(read_log).await?;
        // Reading empties the log of every tab.
        let mut traces = self.log.traces.lock();
        let trace_in = |entry: &LogEntry| entry.message.split_once(TRACE)?.1.trim_end_matches('"').parse::<u64>().ok();
        traces.extend(entries.iter().filter_map(trace_in));
        let surplus = traces.len().saturating_sub(KEPT_TRACES);
        traces.drain(..surplus);
        Ok(traces.contains(&trace))
    }

    async fn insert_text(&self, text: &str) -> Result<bool> {
        DevTools(&mut self.enter().await?).insert_text(text).await.map(|()| true)
    }

    async fn capture(&self, region: Option<Rect>) -> Result<Capture> {
        let mut session = self.enter().await?;
        // A capture that a navigation overtakes would block the session for good. A script waits for the commit.
        session.script::<()>("").await.map_err(|error| match error.code {
            Code::ActionTimeout => Code::PageNavigating.error("the page is awaiting its next document"),
            _ => error,
        })?;
        DevTools(&mut session).capture(region).await
    }
}

#[derive(Default)]
struct PerformanceLog {
    downloads: Mutex<DownloadBehavior>,
    traces: Mutex<Vec<u64>>,
}

#[derive(Clone, Default)]
struct DownloadBehavior {
    folder: Option<PathBuf>,
    /// Chrome forgets the behaviour when the window through which it was set closes.
    set_through: Option<WindowId>,
}

#[derive(Deserialize)]
struct LogEntry {
    /// In the performance log, a `LoggedEvent` as JSON.
    message: String,
}

#[derive(Deserialize)]
struct LoggedEvent {
    webview: String,
    message: LoggedMessage,
}

#[derive(Deserialize)]
struct LoggedMessage {
    method: String,
    params: Value,
}

impl PerformanceLog {
    async fn renew_download_behavior(&self, session: &mut SessionGuard) -> Result<()> {
        let DownloadBehavior { folder, set_through } = self.downloads.lock().clone();
        let holds = set_through.is_some_and(|window| session.knows(&window));
        let Some(folder) = folder.filter(|_| !holds) else { return Ok(()) };
        let window = session.enter_any_window().await?;
        DevTools(session).keep_downloads(None, &folder).await?;
        self.downloads.lock().set_through = Some(window);
        Ok(())
    }
}

#[async_trait]
impl EventSource for PerformanceLog {
    async fn opener(&self, session: &mut SessionGuard, window: &WindowId) -> Option<Opener> {
        session.enter_any_window().await.ok()?;
        let target = DevTools(session).target_info(Some(window)).await.ok()?;
        Some(target.opener_id.map_or(Opener::Hidden, |opener| Opener::Window(opener.into())))
    }

    async fn read_events(&self, session: &mut SessionGuard, _: &WindowId, _: Option<&str>) {
        let read_log = || RawCommand::post("se/log", json!({"type": "performance"}));
        for entry in session.call::<Vec<LogEntry>, _>(read_log).await.unwrap_or_default() {
            match parse_lossy(&entry.message) {
                Ok(LoggedEvent { webview, message }) => report(session, &webview.into(), message),
                Err(cause) => tracing::warn!("unreadable entry in the performance log: {cause}"),
            }
        }
    }

    async fn windows_closed(&self, session: &mut SessionGuard, _: &[WindowId]) {
        // A window that fails here is closing too, which brings another try.
        let _ = self.renew_download_behavior(session).await;
    }
}

/// A prompt that the launch options or the driver's surroundings kept from opening.
fn prompt_in(event: &Event) -> Option<Dialog> {
    match event {
        Event::RequestWillBeSent(sending) if sending.r#type.as_deref() == Some("Document") => {
            Dialog::external_protocol(&sending.request.url)
        }
        Event::ResponseReceived { response, .. } if response.asks_for_password() => {
            Some(Dialog::authentication(&response.url))
        }
        _ => None,
    }
}

fn report(session: &mut SessionGuard, window: &WindowId, LoggedMessage { method, params }: LoggedMessage) {
    let Some(event) = Event::read(&method, params) else { return };
    if let Some(prompt) = prompt_in(&event) {
        session.report(window, WindowEvent::Dialog(prompt));
    }
    match event {
        Event::RequestWillBeSent(sending)
            if sending.r#type.as_deref() == Some("Document") && sending.frame_id.as_deref() == Some(window) =>
        {
            session.navigation_started(window, sending.request_id);
        }
        Event::FrameNavigated { frame } if frame.id == **window => {
            session.report(window, WindowEvent::NavigationEnded(NavigationEnd::Committed(frame.url)));
        }
        Event::LoadingFailed { request_id, r#type, error_text }
            if r#type == "Document" && error_text == "net::ERR_ABORTED" =>
        {
            session.navigation_aborted(window, &request_id);
        }
        Event::DownloadWillBegin { guid, url, suggested_filename } => {
            session.report(
                window,
                WindowEvent::DownloadStarted { key: guid, url: Some(url), filename: suggested_filename },
            );
        }
        Event::DownloadProgress { guid, state } if state != "inProgress" => {
            session.events().download_ended(guid.clone(), (state == "completed").then_some(guid));
        }
        other => {
            if let Some(load) = other.as_load() {
                session.report(window, load);
            }
        }
    }
}
