//! A temporary extension that gives Firefox on classic WebDriver what BiDi has built in: a script that runs before
//! each page's own, word of requests, downloads and openers, and all sites' cookies.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    io::{Cursor, Write},
};

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    backend::{
        Cookie, Dialog, FrameId, ReportedCookie, WindowEvent, WindowId, Wire, World,
        classic::{Classic, EventSource, Opener, RawCommand, SessionGuard},
        unreadable,
    },
    error::{Code, Context, Result},
    json::parse_lossy,
};

/// Yields null in a document without the relay, which cancels the event.
const ASK_FOR_EVENTS: &str =
    "(detail) => dispatchEvent(new CustomEvent('tabwire:poll', { cancelable: true, detail })) ? null
  : new Promise((done) => addEventListener('tabwire:events', (event) => done(event.detail), { once: true }))";

/// Asks until the relay, which a new window gets a moment after it opens, is listening.
const ASK_FOR_COOKIES: &str = "(channel, detail) => new Promise((done) => {
  addEventListener(`${channel}:answer`, (event) => done(event.detail));
  const ask = () => dispatchEvent(new CustomEvent(channel, { detail, cancelable: true })) && setTimeout(ask, 10);
  ask();
})";

pub struct Extension {
    /// The type of the event that asks about cookies. No page can guess it, so none can ask.
    cookie_channel: String,
    tabs: Mutex<HashMap<WindowId, SeenTab>>,
}

#[derive(Default)]
struct SeenTab {
    /// The extension's id for it.
    id: i64,
    last_event: u64,
}

#[derive(Deserialize)]
struct TabReport {
    tab: i64,
    opener: Option<i64>,
    events: Vec<NumberedEvent>,
    traces: Vec<f64>,
}

#[derive(Deserialize)]
struct NumberedEvent {
    seq: u64,
    #[serde(flatten)]
    event: TabEvent,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum TabEvent {
    NavigationStarted { request_id: String },
    NavigationAborted { request_id: String },
    NavigationCommitted,
    LoadStarted { request_id: String, r#type: String },
    LoadEnded { request_id: String },
    Authentication,
    ExternalProtocol { scheme: String },
    Download { request_id: String, filename: String },
    DownloadEnded { request_id: String, filename: Option<String> },
}

/// The relay answers null when the background script did not.
fn read_report(answer: Option<&str>) -> Option<TabReport> {
    parse_lossy(answer?).inspect_err(|cause| tracing::warn!("unreadable events from the extension: {cause}")).ok()?
}

#[async_trait]
impl EventSource for Extension {
    async fn opener(&self, session: &mut SessionGuard, window: &WindowId) -> Option<Opener> {
        let opener = read_report(session.ask_document(window).await.ok()??.report.as_deref())?.opener?;
        let tabs = self.tabs.lock();
        let found = tabs.iter().find(|(_, tab)| tab.id == opener);
        Some(found.map_or(Opener::Hidden, |(window, _)| Opener::Window(window.clone())))
    }

    fn question(&self, window: &WindowId) -> String {
        format!("({ASK_FOR_EVENTS})({})", self.tabs.lock().get(window).map_or(0, |tab| tab.last_event))
    }

    async fn read_events(&self, session: &mut SessionGuard, window: &WindowId, answer: Option<&str>) {
        let Some(TabReport { tab, events, .. }) = read_report(answer) else { return };
        {
            let mut tabs = self.tabs.lock();
            let seen = tabs.entry(window.clone()).or_default();
            (seen.id, seen.last_event) = (tab, events.last().map_or(seen.last_event, |last| last.seq));
        }
        // A commit shows in the document's identity. Word of that navigation's start may come after it was seen, since
        // a document without the relay passes no events on.
        let committed = events.iter().rposition(|item| matches!(item.event, TabEvent::NavigationCommitted));
        for (position, NumberedEvent { event, .. }) in events.into_iter().enumerate() {
            match event {
                TabEvent::NavigationStarted { request_id } if Some(position) > committed => {
                    session.navigation_started(window, request_id);
                }
                TabEvent::NavigationStarted { .. } | TabEvent::NavigationCommitted => {}
                TabEvent::NavigationAborted { request_id } => session.navigation_aborted(window, &request_id),
                TabEvent::LoadStarted { request_id: request, r#type } => {
                    session.report(window, WindowEvent::LoadStarted { request, script: r#type == "script" });
                }
                TabEvent::LoadEnded { request_id: request } => {
                    session.report(window, WindowEvent::LoadEnded { request })
                }
                TabEvent::Authentication => session.report(window, WindowEvent::Dialog(Dialog::authentication(""))),
                TabEvent::ExternalProtocol { scheme } => {
                    if let Some(prompt) = Dialog::external_protocol(&scheme) {
                        session.report(window, WindowEvent::Dialog(prompt));
                    }
                }
                TabEvent::Download { request_id: key, filename } => {
                    session.report(window, WindowEvent::DownloadStarted { key, url: None, filename });
                }
                TabEvent::DownloadEnded { request_id, filename } => {
                    session.events().download_ended(request_id, filename)
                }
            }
        }
    }

    async fn windows_closed(&self, _: &mut SessionGuard, windows: &[WindowId]) {
        self.tabs.lock().retain(|window, _| !windows.contains(window));
    }
}

impl Extension {
    pub fn new() -> Self {
        // The standard library keys its hashers from the system's random source.
        let cookie_channel = [0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))).concat();
        Self { cookie_channel, tabs: Mutex::default() }
    }

    pub async fn install(&self, classic: &Classic, preload: &str) -> Result<()> {
        let addon = pack(&format!("({preload})()"), &self.cookie_channel)?;
        let install = RawCommand::post("moz/addon/install", json!({"addon": addon, "temporary": true}));
        classic.lock().await.run(|| install.clone()).await
    }

    pub async fn has_trace(&self, classic: &Classic, window: &WindowId, trace: u64) -> Result<bool> {
        let Some(answer) = classic.at_window(window).await?.ask_document(window).await? else { return Ok(false) };
        let traces = match read_report(answer.report.as_deref()) {
            Some(report) => report.traces,
            // Error pages and viewers have no relay.
            None => parse_lossy(&self.ask_in_blank_window(classic, "traces").await?).map_err(unreadable)?,
        };
        Ok(traces.contains(&(trace as f64)))
    }

    /// Gives all cookies, after the change that `request` asks for.
    pub async fn ask_for_cookies(&self, classic: &Classic, request: Value) -> Result<Vec<Cookie>> {
        let answer = self.ask_in_blank_window(classic, &request.to_string()).await?;
        let cookies: Vec<ReportedCookie<String>> = parse_lossy(&answer).map_err(unreadable)?;
        Ok(cookies.into_iter().map(Cookie::from).collect())
    }

    /// No page can overhear the channel's name or the answer there.
    async fn ask_in_blank_window(&self, classic: &Classic, request: &str) -> Result<String> {
        let ask = format!("({ASK_FOR_COOKIES})({}, {})", json!(self.cookie_channel), json!(request));
        let classic = classic.clone();
        // Spawned, so that the window is closed even if the caller gives up.
        let asked = tokio::spawn(async move {
            let frame = FrameId::top(&classic.open_window(None).await?);
            let mut answer = classic.evaluate(&frame, World::Page, &ask).await;
            if answer.as_ref().is_err_and(|error| error.code == Code::PageNavigating) {
                answer = classic.evaluate(&frame, World::Page, &ask).await;
            }
            classic.close_window(&frame.window).await.and(answer)
        });
        asked.await.context(Code::ActionFailed, "asking Firefox's extension")?
    }
}

/// The extension as a base64 archive.
fn pack(preload: &str, cookie_channel: &str) -> Result<String> {
    let content_script = |file: &str, world: &str, all_frames: bool| {
        json!({
            "js": [file], "world": world, "all_frames": all_frames, "matches": ["<all_urls>"],
            "run_at": "document_start", "match_about_blank": true, "match_origin_as_fallback": true,
        })
    };
    let manifest = json!({
        "manifest_version": 2, "name": "tabwire", "version": env!("CARGO_PKG_VERSION"),
        "permissions": ["browsingData", "cookies", "downloads", "webNavigation", "webRequest", "webRequestBlocking", "<all_urls>"],
        "background": {"scripts": ["background.js", "downloads.js", "cookies.js", "prompts.js"]},
        "content_scripts": [content_script("preload.js", "MAIN", true), content_script("relay.js", "ISOLATED", true)],
    });
    let files = [
        ("manifest.json", &*manifest.to_string()),
        ("background.js", include_str!("extension/background.js")),
        ("downloads.js", include_str!("extension/downloads.js")),
        ("cookies.js", include_str!("extension/cookies.js")),
        ("prompts.js", include_str!("extension/prompts.js")),
        ("relay.js", &include_str!("extension/relay.js").replace("COOKIE-CHANNEL", cookie_channel)),
        ("preload.js", preload),
    ];
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in files {
            archive.start_file(name, SimpleFileOptions::default())?;
            archive.write_all(text.as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    };
    Ok(BASE64_STANDARD.encode(write().context(Code::BrowserUnavailable, "packing the Firefox extension")?))
}
