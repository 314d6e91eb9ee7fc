//! Makes events for a wire that has none: from the list of windows, the identity of each document, Chrome's
//! performance log and the Firefox extension.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::turn::Turn;
use crate::{
    backend::{Event, FrameId, NavigationEnd, WindowEvent, WindowId, devtools, text},
    drivers::VendorCommand,
    error::{Code, Result},
    json::parse_lossy,
};

/// Firefox names a new window's opener only once that window has a document.
const OPENER_TIMEOUT: Duration = Duration::from_secs(3);

const ASK_DOCUMENT: &str = "
const entry = window.navigation?.currentEntry?.key;
const born = (document[Symbol.for('tabwire.born')] ??= String(Math.random()));
const place = { born, url: location.href, uri: document.documentURI, entry };
if (dispatchEvent(new CustomEvent('tabwire:poll', { cancelable: true, detail: arguments[0] }))) return { place };
return new Promise((done) => addEventListener('tabwire:news', (event) => done({ place, news: event.detail }), { once: true }));";

#[derive(Default)]
pub struct Known {
    pub windows: HashMap<WindowId, KnownWindow>,
    /// New windows whose opener is still being sought, and since when.
    unannounced: HashMap<WindowId, Instant>,
    pub download_behavior: Option<Value>,
    /// The window through which it was set.
    pub download_window: Option<WindowId>,
}

#[derive(Default)]
pub struct KnownWindow {
    pub preload_scripts: Vec<Value>,
    /// The document and history entry last seen.
    pub place: Value,
    /// Counts every sign of a navigation.
    pub movements: u64,
    /// The request of the navigation that has not ended.
    navigation: Value,
    /// A navigation to something other than a blank page is under way.
    pub awaits_content: bool,
    /// Chrome refuses every request made from a crashed window.
    pub crashed: bool,
    extension_tab: Value,
    /// The number of the last event from the extension.
    last_news: u64,
}

impl Turn {
    pub async fn poll_windows(&mut self) -> Result<()> {
        let handles = self.send(VendorCommand::get("window/handles")).await?;
        let open: Vec<WindowId> = handles.as_array().into_iter().flatten().map(|handle| text(handle).into()).collect();
        let closed: Vec<_> = self.known().windows.extract_if(|window, _| !open.contains(window)).collect();
        closed.iter().for_each(|(window, _)| self.emit(window, WindowEvent::Closed));
        if !closed.is_empty() {
            // A window that fails here is closing too, which brings another try.
            let _ = self.renew_download_behavior().await;
        }
        self.known().unannounced.retain(|window, _| open.contains(window));
        for window in open {
            if self.known().windows.contains_key(&window) {
                continue;
            }
            let since = *self.known().unannounced.entry(window.clone()).or_insert_with(Instant::now);
            let opener = self.find_opener(&window).await;
            if opener.is_some() || since.elapsed() > OPENER_TIMEOUT {
                self.known().unannounced.remove(&window);
                self.known().windows.entry(window.clone()).or_default();
                self.shared.observer.event(Event::WindowOpened { window, opener: opener.flatten() });
            }
        }
        Ok(())
    }

    /// `None` while it cannot be told; `Some(None)` if there is no opener.
    async fn find_opener(&mut self, window: &WindowId) -> Option<Option<WindowId>> {
        if self.shared.session.engine.has_devtools() {
            self.enter_any_window().await.ok()?;
            let target = self.devtools("Target.getTargetInfo", json!({"targetId": **window})).await.ok()?;
            return Some(target["targetInfo"]["openerId"].as_str().map(WindowId::from));
        }
        self.enter(&FrameId::top(window)).await.ok()?;
        let news: Value = parse_lossy(self.ask_document(window).await.ok()?["news"].as_str()?).ok()?;
        let opener = news.get("opener").filter(|opener| !opener.is_null())?;
        let mut windows = self.known().windows.iter();
        Some(windows.find(|(_, known)| known.extension_tab == *opener).map(|(window, _)| window.clone()))
    }

    /// Some requests need a current window, whichever it is.
    pub async fn enter_any_window(&mut self) -> Result<()> {
        let current = self.current_window().filter(|window| self.known().windows.contains_key(window));
        let others: Vec<_> = self.known().windows.keys().cloned().collect();
        for window in current.into_iter().chain(others) {
            let crashed = self.known().windows.get(&window).is_some_and(|known| known.crashed);
            if !crashed && self.enter(&FrameId::top(&window)).await.is_ok() {
                return Ok(());
            }
        }
        Err(Code::BrowserCrashed.error("the browser has no window left"))
    }

    async fn ask_document(&mut self, window: &WindowId) -> Result<Value> {
        let last_news = self.known().windows.get(window).map_or(0, |known| known.last_news);
        self.post("execute/sync", json!({"script": ASK_DOCUMENT, "args": [last_news]})).await
    }

    pub async fn poll_document(&mut self, window: &WindowId) -> Result<()> {
        self.enter(&FrameId::top(window)).await?;
        let mut answer = match self.ask_document(window).await {
            Ok(answer) if answer.is_object() => answer,
            // Interrupted by a dialog or a navigation, or held until one commits: the next poll will tell.
            Ok(_) => return Ok(()),
            Err(error) if matches!(error.code, Code::ActionTimeout | Code::PageNavigating) => return Ok(()),
            Err(error) => return Err(error),
        };
        if self.shared.session.engine.has_devtools() {
            self.read_performance_log().await;
        } else if let Ok(news) = parse_lossy::<Value>(text(&answer["news"])) {
            self.read_extension_news(window, &news);
        }
        let place = answer["place"].take();
        let Some(known) = self.known().windows.get_mut(window) else { return Ok(()) };
        // While Firefox moves a tab to another process, the tab shows a blank document that is not the destination.
        if known.awaits_content && place["uri"] == "about:blank" {
            return Ok(());
        }
        known.crashed = false;
        let before = std::mem::replace(&mut known.place, place.clone());
        let url = text(&place["url"]).to_owned();
        if text(&place["uri"]).starts_with("about:tabcrashed") {
            self.emit(window, WindowEvent::Crashed);
        } else if before["born"] != place["born"] {
            self.note(window, WindowEvent::NavigationEnded(NavigationEnd::Committed(url)), &Value::Null);
        } else if before != place {
            self.note(window, WindowEvent::UrlChanged(url), &Value::Null);
        }
        Ok(())
    }

    /// Passes an event on, unless it ends a navigation that another has replaced.
    fn note(&mut self, window: &WindowId, event: WindowEvent, request: &Value) {
        let Some(known) = self.known().windows.get_mut(window) else { return };
        match event {
            WindowEvent::NavigationEnded(NavigationEnd::Aborted) if known.navigation != *request => return,
            WindowEvent::NavigationStarted => (known.navigation, known.awaits_content) = (request.clone(), true),
            WindowEvent::NavigationEnded(_) | WindowEvent::DownloadStarted { .. } | WindowEvent::UrlChanged(_) => {
                known.awaits_content = false;
            }
            _ => {}
        }
        if !matches!(event, WindowEvent::LoadStarted { .. } | WindowEvent::LoadEnded { .. }) {
            known.movements += 1;
        }
        self.emit(window, event);
    }

    async fn read_performance_log(&mut self) {
        // A session that was opened for BiDi has no such log.
        let Ok(log) = self.post("se/log", json!({"type": "performance"})).await else { return };
        for entry in log.as_array().into_iter().flatten() {
            let Ok(entry) = parse_lossy::<Value>(text(&entry["message"])) else { continue };
            let window: WindowId = text(&entry["webview"]).into();
            let (method, params) = (text(&entry["message"]["method"]), &entry["message"]["params"]);
            let is_document = params["type"] == "Document";
            let event = match method {
                "Network.requestWillBeSent" if is_document && params["frameId"] == *window => {
                    Some(WindowEvent::NavigationStarted)
                }
                "Page.frameNavigated" if params["frame"]["id"] == *window => {
                    Some(WindowEvent::NavigationEnded(NavigationEnd::Committed(text(&params["frame"]["url"]).into())))
                }
                "Network.loadingFailed" if is_document && params["errorText"] == "net::ERR_ABORTED" => {
                    Some(WindowEvent::NavigationEnded(NavigationEnd::Aborted))
                }
                "Page.downloadProgress" => {
                    devtools::download_end(params).into_iter().for_each(|end| self.shared.observer.event(end));
                    None
                }
                "Page.downloadWillBegin" => Some(WindowEvent::DownloadStarted {
                    key: text(&params["guid"]).into(),
                    url: Some(text(&params["url"]).into()),
                    filename: text(&params["suggestedFilename"]).into(),
                }),
                _ => devtools::load_event(method, params),
            };
            event.into_iter().for_each(|event| self.note(&window, event, &params["requestId"]));
        }
    }

    fn read_extension_news(&mut self, window: &WindowId, news: &Value) {
        let items = news["events"].as_array().map_or(&[][..], Vec::as_slice);
        if let Some(known) = self.known().windows.get_mut(window) {
            known.extension_tab = news["tab"].clone();
            known.last_news = items.last().and_then(|item| item["seq"].as_u64()).unwrap_or(known.last_news);
        }
        // A commit shows in the document's identity. Word of that navigation's start may come after it was seen, since
        // a document without the relay passes no news on.
        let committed = items.iter().rposition(|item| item["kind"] == "navigationCommitted").unwrap_or(0);
        for (position, item) in items.iter().enumerate() {
            let request = text(&item["requestId"]).to_owned();
            let event = match text(&item["kind"]) {
                "navigationStarted" if position >= committed => WindowEvent::NavigationStarted,
                "navigationAborted" => WindowEvent::NavigationEnded(NavigationEnd::Aborted),
                "loadStarted" => WindowEvent::LoadStarted { request, script: item["type"] == "script" },
                "loadEnded" => WindowEvent::LoadEnded { request },
                "download" => {
                    WindowEvent::DownloadStarted { key: request, url: None, filename: text(&item["filename"]).into() }
                }
                "downloadEnded" => {
                    let file = item["filename"].as_str().map(str::to_owned);
                    self.shared.observer.event(Event::DownloadEnded { key: request, file });
                    continue;
                }
                _ => continue,
            };
            self.note(window, event, &item["requestId"]);
        }
    }
}
