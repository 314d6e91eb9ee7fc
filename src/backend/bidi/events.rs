//! Turns BiDi's events into the back end's, each addressed to a window.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;

use super::{
    commands::{Command, ContextId, Realm},
    connection::{Connection, Listener},
    network::RequestEvent,
};
use crate::{
    backend::{
        Dialog, EventHub, FrameId, Header, NavigationEnd, Stage, Traffic, Verdict, WindowEvent, WindowId, World,
    },
    error::Result,
    json::parse_lossy,
};

/// The name of the isolated world.
pub const SANDBOX: &str = "tabwire";

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
enum Event {
    #[serde(rename = "browsingContext.contextCreated")]
    ContextCreated(ContextInfo),
    #[serde(rename = "browsingContext.contextDestroyed")]
    ContextDestroyed(ContextInfo),
    /// Firefox leaves out a URL that it could not read.
    #[serde(rename = "browsingContext.navigationStarted")]
    NavigationStarted { context: String, navigation: Option<String>, url: Option<String> },
    #[serde(rename = "browsingContext.navigationCommitted")]
    NavigationCommitted(Navigation),
    #[serde(rename = "browsingContext.navigationFailed")]
    NavigationFailed { context: String, navigation: Option<String> },
    #[serde(rename = "browsingContext.fragmentNavigated", alias = "browsingContext.historyUpdated")]
    UrlChanged(Navigation),
    #[serde(rename = "browsingContext.downloadWillBegin")]
    DownloadWillBegin(Download),
    #[serde(rename = "browsingContext.downloadEnd")]
    DownloadEnd(Download),
    #[serde(rename = "browsingContext.userPromptOpened")]
    UserPromptOpened(Prompt),
    #[serde(rename = "network.beforeRequestSent")]
    BeforeRequestSent(RequestEvent),
    #[serde(rename = "network.authRequired")]
    AuthRequired(RequestEvent),
    #[serde(rename = "network.responseStarted")]
    ResponseStarted(RequestEvent),
    #[serde(rename = "network.responseCompleted")]
    ResponseCompleted(RequestEvent),
    #[serde(rename = "network.fetchError")]
    FetchError(RequestEvent),
    #[serde(rename = "script.message")]
    Message { source: ContextId, data: Text },
    #[serde(rename = "script.realmCreated")]
    RealmCreated(Realm),
    #[serde(rename = "script.realmDestroyed")]
    RealmDestroyed { realm: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextInfo {
    context: String,
    parent: Option<String>,
    original_opener: Option<String>,
    children: Option<Vec<ContextInfo>>,
}

#[derive(Deserialize)]
struct Navigation {
    context: String,
    navigation: Option<String>,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Download {
    #[serde(flatten)]
    origin: Navigation,
    download: Option<String>,
    suggested_filename: Option<String>,
    status: Option<String>,
    filepath: Option<String>,
}

impl Download {
    /// Firefox gives a download no id.
    fn key(&self) -> String {
        let Navigation { context, navigation, url } = &self.origin;
        self.download.clone().unwrap_or_else(|| format!("{context} {navigation:?} {url:.2000}"))
    }
}

#[derive(Deserialize)]
struct Prompt {
    context: String,
    #[serde(flatten)]
    dialog: Dialog,
}

#[derive(Deserialize)]
struct Text {
    value: String,
}

/// An engine's own BiDi module.
#[async_trait]
pub trait Vendor: Send + Sync {
    /// Gives a realm that no event has told of, where the browser would not find or make it when asked by context.
    async fn find_realm(&self, connection: &Connection, frame: &FrameId, world: World) -> Result<Option<String>>;
    /// Hears each event whose name has a colon.
    fn event(&self, translator: &Translator, connection: &Connection, message: &str);
    fn window_closed(&self, connection: &Connection, window: &WindowId);
}

#[derive(Default)]
pub struct Contexts {
    /// The window above each frame.
    frames: HashMap<String, WindowId>,
    /// Each window's navigation that has started and not ended.
    navigations: HashMap<WindowId, Option<String>>,
    /// Each context's realms, if the engine has subscribed to them.
    pub realms: HashMap<(String, World), String>,
    /// The windows whose held requests are all answered with an empty page.
    pub stubbed: HashSet<WindowId>,
}

pub struct Translator {
    pub events: Arc<EventHub>,
    pub contexts: Mutex<Contexts>,
    pub vendor: Option<Arc<dyn Vendor>>,
}

impl Listener for Translator {
    fn event(&self, connection: &Connection, method: &str, message: &str) {
        match &self.vendor {
            Some(vendor) if method.contains(':') => vendor.event(self, connection, message),
            // The vendor's event for it says more.
            Some(_) if method == "network.authRequired" => {}
            _ => match parse_lossy(message) {
                Ok(event) => self.translate(connection, event),
                Err(cause) => tracing::warn!("unreadable {method} event: {cause}"),
            },
        }
    }

    fn disconnected(&self, reason: &str) {
        self.events.disconnect(reason);
    }
}

impl Translator {
    pub fn window_of(&self, context: &str) -> WindowId {
        self.contexts.lock().frames.get(context).cloned().unwrap_or_else(|| context.into())
    }

    pub fn add_frame(&self, frame: String, parent: &str) {
        let window = self.window_of(parent);
        self.contexts.lock().frames.insert(frame, window);
    }

    /// A request with no context, such as a service worker's, belongs to no window and just proceeds.
    pub fn report_traffic(&self, traffic: Traffic, context: Option<&str>) {
        let Some(window) = context.map(|context| self.window_of(context)) else { return };
        if self.contexts.lock().stubbed.contains(&window) {
            let headers = vec![Header::new("Content-Type", "text/html"), Header::new("Cache-Control", "no-store")];
            traffic.interception.decide(Verdict::Respond { status: 200, headers, body: "<!doctype html>".into() });
            return;
        }
        let traffic = Arc::new(traffic);
        self.events.emit(&window, WindowEvent::Traffic(traffic.clone()));
        if matches!(traffic.stage, Stage::Challenged(_)) && self.events.observer.dialog_answer(&window).is_some() {
            // Unless the task has answered, the browser would ask a person.
            traffic.interception.decide(Verdict::Decline);
            if traffic.interception.was_declined() {
                self.emit(&window, WindowEvent::Dialog(Dialog::authentication(&traffic.url)));
            }
        }
    }

    fn emit(&self, context: &str, event: WindowEvent) {
        self.events.emit(&self.window_of(context), event);
    }

    fn is_top(&self, context: &str) -> bool {
        !self.contexts.lock().frames.contains_key(context)
    }

    fn translate(&self, connection: &Connection, event: Event) {
        match event {
            Event::ContextCreated(ContextInfo { context, parent: Some(parent), .. }) => {
                self.add_frame(context, &parent)
            }
            Event::ContextCreated(ContextInfo { context, original_opener: Some(opener), .. }) => {
                self.events.window_opened(context.into(), Some(self.window_of(&opener)));
            }
            Event::ContextCreated(_) => {}
            Event::ContextDestroyed(info) if info.parent.is_none() && self.is_top(&info.context) => {
                self.close_window(connection, info.context.into());
            }
            Event::ContextDestroyed(info) => self.forget_frames(&info),
            Event::NavigationStarted { context, navigation, url: Some(url) } => {
                // A scheme that another program handles, such as mailto:, reports no end.
                let shown = ["http:", "https:", "data:", "about:", "blob:", "file:"];
                if let Some(prompt) = Dialog::external_protocol(&url) {
                    self.emit(&context, WindowEvent::Dialog(prompt));
                } else if self.is_top(&context) && shown.iter().any(|scheme| url.starts_with(scheme)) {
                    self.contexts.lock().navigations.insert(context.as_str().into(), navigation);
                    self.emit(&context, WindowEvent::NavigationStarted);
                }
            }
            Event::NavigationStarted { url: None, .. } => {}
            Event::NavigationCommitted(at) | Event::UrlChanged(at) if !self.is_top(&at.context) => {}
            Event::NavigationCommitted(at) if at.url.starts_with("about:tabcrashed") => {
                self.emit(&at.context, WindowEvent::Crashed);
            }
            Event::NavigationCommitted(at) => {
                self.contexts.lock().navigations.remove(&*at.context);
                self.emit(&at.context, WindowEvent::NavigationEnded(NavigationEnd::Committed(at.url)));
            }
            Event::NavigationFailed { context, navigation } => {
                self.end_navigation(&context, &navigation, NavigationEnd::Aborted)
            }
            Event::UrlChanged(at) => self.emit(&at.context, WindowEvent::UrlChanged(at.url)),
            Event::DownloadWillBegin(download) => {
                let (key, Navigation { context, url, .. }) = (download.key(), download.origin);
                let filename = download.suggested_filename.unwrap_or_default();
                self.emit(&context, WindowEvent::DownloadStarted { key, url: Some(url), filename });
            }
            Event::DownloadEnd(download) => {
                let is_complete = download.status.as_deref() == Some("complete");
                self.events.download_ended(download.key(), download.filepath.filter(|_| is_complete));
            }
            Event::UserPromptOpened(prompt) => self.answer_dialog(connection, prompt),
            Event::BeforeRequestSent(event) => self.request(connection, Some(Stage::Sending), &event),
            Event::AuthRequired(event) => {
                self.request(connection, event.response().map(|response| Stage::Challenged(response.status)), &event);
            }
            Event::ResponseStarted(event) => self.request(connection, event.response().map(Stage::Responding), &event),
            Event::ResponseCompleted(event) => self.request(connection, event.response().map(Stage::Completed), &event),
            Event::FetchError(event) => self.request(connection, event.error_text.clone().map(Stage::Failed), &event),
            Event::Message { source, data } => self.emit(&source.context, WindowEvent::Message(data.value)),
            Event::RealmCreated(Realm { realm, context: Some(context), sandbox }) => {
                let world = match sandbox.as_deref() {
                    None => World::Page,
                    Some(SANDBOX) => World::Isolated,
                    Some(_) => return,
                };
                self.contexts.lock().realms.insert((context, world), realm);
            }
            Event::RealmCreated(_) => {}
            Event::RealmDestroyed { realm } => self.contexts.lock().realms.retain(|_, known| *known != realm),
        }
    }

    fn close_window(&self, connection: &Connection, window: WindowId) {
        {
            let mut contexts = self.contexts.lock();
            contexts.frames.retain(|_, top| *top != window);
            contexts.navigations.remove(&window);
            contexts.stubbed.remove(&window);
        }
        if let Some(vendor) = &self.vendor {
            vendor.window_closed(connection, &window);
        }
        self.events.emit(&window, WindowEvent::Closed);
    }

    fn forget_frames(&self, info: &ContextInfo) {
        self.contexts.lock().frames.remove(&info.context);
        for child in info.children.iter().flatten() {
            self.forget_frames(child);
        }
    }

    /// An earlier navigation's failure may be reported after the next one has started, so only the current one ends.
    fn end_navigation(&self, context: &str, navigation: &Option<String>, end: NavigationEnd) {
        let mut contexts = self.contexts.lock();
        if contexts.navigations.get(context).unwrap_or(&None) == navigation && !contexts.frames.contains_key(context) {
            contexts.navigations.remove(context);
            drop(contexts);
            self.emit(context, WindowEvent::NavigationEnded(end));
        }
    }

    fn request(&self, connection: &Connection, stage: Option<Stage>, event: &RequestEvent) {
        let Some(stage) = stage else { return tracing::warn!("a network event lacks its response or its error") };
        // Firefox reports no end of its own for a navigation that leaves the page in place.
        let end = match &stage {
            Stage::Responding(response) if matches!(response.status, 204 | 205) => Some(NavigationEnd::NoContent),
            Stage::Failed(cause) if cause == "NS_BINDING_ABORTED" => Some(NavigationEnd::Aborted),
            _ => None,
        };
        let load = event.load_event(&stage);
        if let (Stage::Responding(response), Some(context), Some(_)) = (&stage, &event.context, &event.navigation)
            && let Some(prompt) = response.redirect().and_then(Dialog::external_protocol)
        {
            self.emit(context, WindowEvent::Dialog(prompt));
            self.end_navigation(context, &event.navigation, NavigationEnd::NoContent);
        }
        self.report_traffic(event.traffic(connection, stage), event.context.as_deref());
        match (&event.context, &event.navigation, end, load) {
            (Some(context), Some(_), Some(end), _) => self.end_navigation(context, &event.navigation, end),
            (Some(context), None, _, Some(load)) => self.emit(context, load),
            _ => {}
        }
    }

    fn answer_dialog(&self, connection: &Connection, Prompt { context, mut dialog }: Prompt) {
        let Some(answer) = self.events.observer.dialog_answer(&self.window_of(&context)) else { return };
        // Refusing to leave would fail the navigation that the client asked for.
        dialog.accepted = answer.accepts() || dialog.kind == "beforeunload";
        let user_text = (dialog.kind == "prompt").then(|| answer.text().unwrap_or(&dialog.default_value));
        connection.notify(Command::HandleUserPrompt { context: &context, accept: dialog.accepted, user_text });
        self.emit(&context, WindowEvent::Dialog(dialog));
    }
}
