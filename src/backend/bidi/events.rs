//! Turns BiDi's events into the wire's, each addressed to a window.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    connection::{Connection, Listener},
    network::{self, chrome_holds, chrome_records},
    popups::{self, Popups},
};
use crate::backend::{
    Dialog, Event, Header, NavigationEnd, Observer, Traffic, Verdict, WindowEvent, WindowId, devtools, text,
};

pub const DEVTOOLS_PREFIX: &str = "goog:cdp.";

#[derive(Default)]
pub struct WindowState {
    pub devtools_session: Option<String>,
    pub preload_scripts: Vec<String>,
    pub load_subscription: Option<String>,
    pub mouse: super::mouse::Mouse,
    /// The navigation that has started and not ended.
    pub navigation: Option<String>,
    /// Its held requests are all answered with an empty page.
    pub stubbed: bool,
    /// Dropped when the window closes.
    pub open: Option<tokio::sync::oneshot::Sender<()>>,
}

#[derive(Default)]
pub struct Contexts {
    pub windows: HashMap<WindowId, WindowState>,
    /// The window above each frame.
    frames: HashMap<String, WindowId>,
    /// Each context's own realm, on Chrome. Addressed by context, a script never runs in a popup or frame that has kept
    /// the realm of its first, blank document.
    pub realms: HashMap<String, String>,
    popups: Popups,
}

impl Contexts {
    fn window_of(&self, context: &str) -> WindowId {
        self.frames.get(context).cloned().unwrap_or_else(|| context.into())
    }

    /// The window that a DevTools event is about.
    fn window_of_session(&self, session: &str) -> Option<WindowId> {
        let found = self.windows.iter().find(|(_, state)| state.devtools_session.as_deref() == Some(session));
        found.map(|(window, _)| window.clone())
    }

    fn translate_devtools(&mut self, method: &str, event: &Value, session: &str) -> Option<Event> {
        let event = match method {
            popups::EVENT => {
                let (window, opener) = self.popups.announce(event)?;
                return Some(Event::WindowOpened { window, opener: Some(self.window_of(opener)) });
            }
            "Page.frameAttached" => {
                self.frames.insert(text(&event["frameId"]).into(), self.window_of(text(&event["parentFrameId"])));
                return None;
            }
            "Inspector.targetCrashed" => WindowEvent::Crashed,
            _ => devtools::load_event(method, event)?,
        };
        Some(Event::Window(self.window_of_session(session)?, event))
    }

    fn translate(&mut self, method: &str, params: &Value) -> Option<Event> {
        if let Some(method) = method.strip_prefix(DEVTOOLS_PREFIX) {
            return self.translate_devtools(method, &params["params"], text(&params["session"]));
        }
        if method == "script.realmDestroyed" {
            self.realms.retain(|_, realm| params["realm"] != *realm);
        }
        let context = params["context"].as_str().or(params["source"]["context"].as_str())?;
        let window = self.window_of(context);
        let is_top = *window == *context;
        let event = match method {
            "browsingContext.contextCreated" => {
                if let Some(parent) = params["parent"].as_str() {
                    self.frames.insert(context.to_owned(), self.window_of(parent));
                    return None;
                }
                let opener = self.window_of(params["originalOpener"].as_str()?);
                return Some(Event::WindowOpened { window, opener: Some(opener) });
            }
            "browsingContext.contextDestroyed" if params["parent"].is_null() && is_top => {
                self.windows.remove(&window);
                self.popups.forget(&window);
                self.frames.retain(|_, top| *top != window);
                WindowEvent::Closed
            }
            "browsingContext.contextDestroyed" => {
                self.forget_frames(params);
                return None;
            }
            "script.realmCreated" if params["sandbox"].is_null() => {
                self.realms.insert(context.to_owned(), text(&params["realm"]).to_owned());
                return None;
            }
            "script.message" => WindowEvent::Message(text(&params["data"]["value"]).to_owned()),
            "browsingContext.downloadEnd" => {
                let file = params["filepath"].as_str().filter(|_| params["status"] == "complete").map(str::to_owned);
                return Some(Event::DownloadEnded { key: download_key(params), file });
            }
            "browsingContext.downloadWillBegin" => WindowEvent::DownloadStarted {
                key: download_key(params),
                url: params["url"].as_str().map(str::to_owned),
                filename: text(&params["suggestedFilename"]).to_owned(),
            },
            _ if method.starts_with("network.") && params["navigation"].is_null() => load_event(method, params)?,
            _ if is_top => self.navigation_event(&window, method, params)?,
            _ => return None,
        };
        Some(Event::Window(window, event))
    }

    fn forget_frames(&mut self, context: &Value) {
        self.frames.remove(text(&context["context"]));
        context["children"].as_array().into_iter().flatten().for_each(|child| self.forget_frames(child));
    }

    fn navigation_event(&mut self, window: &WindowId, method: &str, params: &Value) -> Option<WindowEvent> {
        let url = text(&params["url"]).to_owned();
        let id = params["navigation"].as_str();
        // An earlier navigation's failure may be reported after the next one has started.
        let is_current = self.windows.get(window).is_some_and(|state| state.navigation.as_deref() == id);
        let no_content = matches!(params["response"]["status"].as_u64(), Some(204 | 205));
        let end = match method {
            "browsingContext.navigationStarted" => {
                // A scheme that another program handles, such as mailto:, reports no end.
                let shown = ["http:", "https:", "data:", "about:", "blob:", "file:"];
                shown.iter().find(|scheme| url.starts_with(*scheme))?;
                self.windows.entry(window.clone()).or_default().navigation = id.map(str::to_owned);
                return Some(WindowEvent::NavigationStarted);
            }
            "browsingContext.fragmentNavigated" | "browsingContext.historyUpdated" => {
                return Some(WindowEvent::UrlChanged(url));
            }
            "browsingContext.navigationCommitted" if url.starts_with("about:tabcrashed") => {
                return Some(WindowEvent::Crashed);
            }
            "browsingContext.navigationCommitted" => NavigationEnd::Committed(url),
            "browsingContext.navigationFailed" if is_current => NavigationEnd::Aborted,
            // Firefox reports no end of its own for a navigation that leaves the page in place.
            "network.responseStarted" if is_current && no_content => NavigationEnd::NoContent,
            "network.fetchError" if is_current && params["errorText"] == "NS_BINDING_ABORTED" => NavigationEnd::Aborted,
            _ => return None,
        };
        if let Some(state) = self.windows.get_mut(window) {
            state.navigation = None;
        }
        Some(WindowEvent::NavigationEnded(end))
    }
}

/// Firefox gives a download no id.
fn download_key(params: &Value) -> String {
    let described = || format!("{} {} {:.2000}", params["context"], params["navigation"], text(&params["url"]));
    params["download"].as_str().map_or_else(described, str::to_owned)
}

fn load_event(method: &str, params: &Value) -> Option<WindowEvent> {
    let request = text(&params["request"]["request"]).to_owned();
    match (method, text(&params["request"]["destination"])) {
        ("network.beforeRequestSent", kind @ ("script" | "style" | "image" | "font")) => {
            Some(WindowEvent::LoadStarted { request, script: kind == "script" })
        }
        ("network.responseCompleted" | "network.fetchError", _) => Some(WindowEvent::LoadEnded { request }),
        _ => None,
    }
}

pub struct Translator {
    pub observer: Arc<dyn Observer>,
    pub contexts: Mutex<Contexts>,
    pub requests: Mutex<chrome_records::Requests>,
}

impl Translator {
    pub fn keep_lookout(&self, connection: &Connection) {
        let Contexts { popups, windows, .. } = &mut *self.contexts.lock();
        popups.keep_lookout(connection, windows);
    }

    fn report_traffic(&self, traffic: Traffic, context: &str) {
        let contexts = self.contexts.lock();
        let window = contexts.window_of(context);
        if contexts.windows.get(&window).is_some_and(|state| state.stubbed) {
            let headers = vec![Header::new("Content-Type", "text/html"), Header::new("Cache-Control", "no-store")];
            return traffic.hold.decide(Verdict::Respond { status: 200, headers, body: "<!doctype html>".into() });
        }
        drop(contexts);
        self.observer.event(Event::Window(window, WindowEvent::Traffic(Arc::new(traffic))));
    }

    fn answer_dialog(&self, connection: &Connection, params: &Value) {
        let window = self.contexts.lock().window_of(text(&params["context"]));
        let Some(accepts) = self.observer.accepts_dialog(&window) else { return };
        let Ok(mut dialog) = serde_json::from_value::<Dialog>(params.clone()) else { return };
        // Refusing to leave would fail the navigation that the client asked for.
        dialog.accepted = accepts || dialog.kind == "beforeunload";
        let mut answer = json!({"context": params["context"], "accept": dialog.accepted});
        if dialog.kind == "prompt" {
            answer["userText"] = dialog.default_value.as_str().into();
        }
        connection.notify("browsingContext.handleUserPrompt", answer);
        self.observer.event(Event::Window(window, WindowEvent::Dialog(dialog)));
    }
}

impl Listener for Translator {
    fn event(&self, connection: &Connection, method: &str, params: &Value) {
        if method == "browsingContext.userPromptOpened" {
            return self.answer_dialog(connection, params);
        }
        let traffic = match method.strip_prefix(DEVTOOLS_PREFIX) {
            Some(chrome_holds::NESTED_MESSAGE) => Vec::from_iter(chrome_holds::held(connection, params)),
            Some(method) => self.requests.lock().follow(method, params),
            None => {
                Vec::from_iter(network::traffic(connection, method, params).zip(Some(text(&params["context"]).into())))
            }
        };
        traffic.into_iter().for_each(|(traffic, context)| self.report_traffic(traffic, &context));
        let event = self.contexts.lock().translate(method, params);
        if matches!(event, Some(Event::Window(_, WindowEvent::Closed))) {
            self.keep_lookout(connection);
        }
        event.into_iter().for_each(|event| self.observer.event(event));
    }

    fn disconnected(&self, reason: &str) {
        self.observer.event(Event::Disconnected(reason.to_owned()));
    }
}
