//! The primitives over [WebDriver BiDi](https://w3c.github.io/webdriver-bidi/), where calls to different windows overlap.

mod connection;
mod emulation;
mod events;
mod files;
mod mouse;
mod network;
mod popups;
mod press;
mod storage;

use std::sync::Arc;

use async_trait::async_trait;
use connection::Connection;
use events::{DEVTOOLS_PREFIX, Translator, WindowState};
use futures_util::future::try_join_all;
use mouse::Route;
use serde_json::{Value, json};

use super::{
    Capture, Destination, FrameId, Input, NavigationEnd, Network, NodeId, Observer, Rect, UserContext, Viewport,
    WindowId, Wire, WireKind, decode_capture, devtools, input, no_history_entry, text,
};
use crate::{
    drivers::{Engine, Session},
    error::{Code, Result},
};

const EVENTS: &[&str] = &[
    "browsingContext.contextDestroyed",
    "browsingContext.navigationStarted",
    "browsingContext.navigationCommitted",
    "browsingContext.navigationFailed",
    "browsingContext.fragmentNavigated",
    "browsingContext.historyUpdated",
    "browsingContext.downloadWillBegin",
    "browsingContext.downloadEnd",
    "browsingContext.userPromptOpened",
    "script.message",
];

const NETWORK_EVENTS: &[&str] =
    &["network.beforeRequestSent", "network.responseStarted", "network.responseCompleted", "network.fetchError"];

#[derive(Clone)]
pub struct Bidi {
    connection: Connection,
    translator: Arc<Translator>,
    holding: Arc<network::chrome_holds::Holding>,
    engine: Engine,
}

impl Bidi {
    pub async fn connect(session: &Session, observer: Arc<dyn Observer>) -> Result<Self> {
        let translator = Arc::new(Translator { observer, contexts: Default::default(), requests: Default::default() });
        let connection = Connection::start(session.dial_bidi().await?, translator.clone());
        let mut events: Vec<String> = EVENTS.iter().map(|&event| event.into()).collect();
        if session.engine.has_devtools() {
            let relayed = ["Inspector.targetCrashed", "Page.frameAttached", popups::EVENT];
            events.extend(relayed.map(|event| format!("{DEVTOOLS_PREFIX}{event}")));
            events.extend(["script.realmCreated".into(), "script.realmDestroyed".into()]);
        } else {
            events.push("browsingContext.contextCreated".into());
        }
        connection.call("session.subscribe", json!({"events": events})).await?;
        Ok(Self { connection, translator, holding: Arc::default(), engine: session.engine })
    }

    async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.connection.call(method, params).await
    }

    fn state<T>(&self, window: &WindowId, access: impl FnOnce(&mut WindowState) -> T) -> Option<T> {
        self.translator.contexts.lock().windows.get_mut(window).map(access)
    }

    /// Sends a DevTools command to an adopted window, at once.
    fn devtools(&self, window: &WindowId, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let session = self.state(window, |state| state.devtools_session.clone()).flatten();
        let reply = session.map(|session| self.connection.devtools(Some(&session), method, params));
        async { reply.ok_or_else(|| Code::PageNavigating.error("the tab is closed"))?.await }
    }

    /// Sends a DevTools command that is about a whole jar.
    async fn browser_devtools(&self, jar: Option<&UserContext>, method: &str, mut params: Value) -> Result<Value> {
        if let Some(jar) = jar {
            params["browserContextId"] = jar.0.as_str().into();
        }
        self.connection.devtools(None, method, params).await
    }

    async fn remote_value(&self, frame: &FrameId, expression: &str) -> Result<Value> {
        let realm = self.translator.contexts.lock().realms.get(context(frame)).map(|realm| json!({"realm": realm}));
        let params = json!({
            "target": realm.unwrap_or_else(|| json!({"context": context(frame)})), "expression": expression, "awaitPromise": true,
            "serializationOptions": {"maxDomDepth": 0, "maxObjectDepth": 0},
        });
        let mut outcome = self.call("script.evaluate", params).await?;
        match outcome["exceptionDetails"]["text"].as_str() {
            Some(exception) => Err(super::driver_error("javascript error", exception)),
            None => Ok(outcome["result"].take()),
        }
    }

    /// Removes what the session holds for a window.
    fn forget(&self, window: &WindowId) {
        self.stop_watching_loads(window);
        let state = self.translator.contexts.lock().windows.remove(window).unwrap_or_default();
        self.translator.keep_lookout(&self.connection);
        for script in state.preload_scripts {
            self.connection.notify("script.removePreloadScript", json!({"script": script}));
        }
    }

    fn stop_watching_loads(&self, window: &WindowId) {
        if let Some(subscription) = self.state(window, |state| state.load_subscription.take()).flatten() {
            self.connection.notify("session.unsubscribe", json!({"subscriptions": [subscription]}));
        }
    }
}

fn user_context(jar: Option<&UserContext>) -> &str {
    jar.map_or("default", |jar| &jar.0)
}

fn context(frame: &FrameId) -> &str {
    frame.path.last().map_or(&frame.window, String::as_str)
}

/// Reads how a navigation ended from the driver's complaint. Without a network error in it, events must tell.
fn navigation_end(complaint: &str) -> Option<NavigationEnd> {
    let mut words = complaint.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    Some(match words.find(|word| word.starts_with("ERR_") || word.starts_with("NS_"))? {
        "ERR_ABORTED" | "NS_BINDING_ABORTED" | "NS_ERROR_ABORT" => NavigationEnd::Aborted,
        cause => NavigationEnd::Failed(cause.to_owned()),
    })
}

#[async_trait]
impl Wire for Bidi {
    fn kind(&self) -> WireKind {
        WireKind::Bidi
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        Some(Arc::new(self.clone()))
    }

    async fn first_window(&self) -> Result<WindowId> {
        Ok(text(&self.call("browsingContext.getTree", json!({"maxDepth": 0})).await?["contexts"][0]["context"]).into())
    }

    async fn open_window(&self, jar: Option<&UserContext>) -> Result<WindowId> {
        let params = json!({"type": "window", "userContext": user_context(jar)});
        Ok(text(&self.call("browsingContext.create", params).await?["context"]).into())
    }

    async fn adopt(&self, window: &WindowId) -> Result<()> {
        self.translator.contexts.lock().windows.entry(window.clone()).or_default();
        if self.engine.has_devtools() {
            let session = self.call("goog:cdp.getSession", json!({"context": **window})).await?;
            self.state(window, |state| state.devtools_session = session["session"].as_str().map(str::to_owned));
            self.translator.keep_lookout(&self.connection);
            // Not awaited: a popup answers only once its document has arrived.
            drop(self.devtools(window, "Emulation.setFocusEmulationEnabled", json!({"enabled": true})));
        }
        Ok(())
    }

    async fn release(&self, window: &WindowId) -> Result<()> {
        drop(self.devtools(window, "Emulation.setFocusEmulationEnabled", json!({"enabled": false})));
        self.forget(window);
        Ok(())
    }

    async fn close_window(&self, window: &WindowId) -> Result<()> {
        self.forget(window);
        self.call("browsingContext.close", json!({"context": **window})).await.map(drop)
    }

    async fn activate(&self, window: &WindowId) -> Result<()> {
        self.call("browsingContext.activate", json!({"context": **window})).await.map(drop)
    }

    async fn set_viewport(&self, window: &WindowId, viewport: Viewport) -> Result<()> {
        let params = json!({"context": **window, "viewport": viewport.size, "devicePixelRatio": viewport.pixel_ratio});
        self.call("browsingContext.setViewport", params).await.map(drop)
    }

    async fn create_jar(&self) -> Result<Option<UserContext>> {
        let created = self.call("browser.createUserContext", json!({})).await?;
        Ok(Some(UserContext(text(&created["userContext"]).to_owned())))
    }

    async fn remove_jar(&self, jar: &UserContext) -> Result<()> {
        self.call("browser.removeUserContext", json!({"userContext": jar.0})).await.map(drop)
    }

    async fn preload(&self, window: Option<&WindowId>, function: &str) -> Result<bool> {
        let channel = json!({"type": "channel", "value": {"channel": "tabwire"}});
        let mut params = json!({"functionDeclaration": function, "arguments": [channel]});
        if let Some(window) = window {
            params["contexts"] = json!([**window]);
        }
        let script = text(&self.call("script.addPreloadScript", params).await?["script"]).to_owned();
        window.and_then(|window| self.state(window, |state| state.preload_scripts.push(script)));
        Ok(true)
    }

    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>> {
        let (method, mut params) = match destination {
            Destination::Url(url) => ("browsingContext.navigate", json!({"url": url, "wait": "none"})),
            Destination::Reload => ("browsingContext.reload", json!({"wait": "none"})),
            Destination::Back => ("browsingContext.traverseHistory", json!({"delta": -1})),
            Destination::Forward => ("browsingContext.traverseHistory", json!({"delta": 1})),
        };
        params["context"] = json!(**window);
        match self.call(method, params).await {
            Ok(_) => Ok(None),
            Err(error) if error.message.starts_with("no such history entry") => Err(no_history_entry()),
            Err(error) if error.code == Code::ActionFailed => Ok(navigation_end(&error.message)),
            Err(error) => Err(error),
        }
    }

    async fn stop_loading(&self, window: &WindowId) -> Result<()> {
        if self.engine.has_devtools() {
            return self.devtools(window, "Page.stopLoading", json!({})).await.map(drop);
        }
        self.remote_value(&FrameId::top(window), "window.stop()").await.map(drop)
    }

    async fn watch_loads(&self, window: &WindowId, on: bool) -> Result<()> {
        if !on {
            self.stop_watching_loads(window);
        } else if self.state(window, |state| state.load_subscription.is_none()) == Some(true) {
            // DevTools' events come in order with script results; Chrome holds BiDi's own back for their headers.
            let events = match self.engine.has_devtools() {
                true => json!(devtools::LOAD_EVENTS.map(|event| format!("{DEVTOOLS_PREFIX}{event}"))),
                false => json!(NETWORK_EVENTS),
            };
            let made = self.call("session.subscribe", json!({"events": events, "contexts": [**window]})).await?;
            self.state(window, |state| state.load_subscription = Some(text(&made["subscription"]).to_owned()));
        }
        Ok(())
    }

    async fn url(&self, frame: &FrameId) -> Result<String> {
        Ok(text(&self.remote_value(frame, "location.href").await?["value"]).into())
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<String> {
        Ok(serde_json::from_value(self.remote_value(frame, expression).await?["value"].take()).unwrap_or_default())
    }

    async fn node(&self, frame: &FrameId, expression: &str) -> Result<Option<NodeId>> {
        Ok(self.remote_value(frame, expression).await?["sharedId"].as_str().map(|id| NodeId(id.to_owned())))
    }

    async fn child_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>> {
        let window = self.remote_value(frame, &format!("({expression})?.contentWindow")).await?;
        Ok(window["value"]["context"].as_str().map(|context| frame.child(context)))
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        let route =
            self.state(&frame.window, |state| state.devtools_session.is_some().then(|| state.mouse.route(steps)));
        let actions = match route.flatten() {
            Some(Route::DevTools(events)) => {
                let send = |event| self.devtools(&frame.window, "Input.dispatchMouseEvent", event);
                return try_join_all(events.into_iter().map(send)).await.map(drop);
            }
            Some(Route::DevToolsInTurn(events)) => {
                for event in events {
                    match event {
                        press::Paced::Event(event) => {
                            _ = self.devtools(&frame.window, "Input.dispatchMouseEvent", event).await?
                        }
                        press::Paced::Pause(time) => tokio::time::sleep(time).await,
                    }
                }
                return Ok(());
            }
            Some(Route::Actions(steps)) => input::actions(&steps, ""),
            None => input::actions(steps, ""),
        };
        let params = json!({"context": context(frame), "actions": actions});
        self.call("input.performActions", params).await.map(drop)
    }

    async fn insert_text(&self, window: &WindowId, text: &str) -> Result<bool> {
        if self.engine.has_devtools() {
            self.devtools(window, "Input.insertText", json!({"text": text})).await?;
        }
        Ok(self.engine.has_devtools())
    }

    async fn capture(&self, window: &WindowId, region: Option<Rect>) -> Result<Capture> {
        let picture = if self.engine.has_devtools() {
            self.devtools(window, "Page.captureScreenshot", devtools::capture(region)).await?
        } else {
            let mut params = json!({"context": **window});
            if let Some(region) = region {
                params["origin"] = "document".into();
                params["clip"] = json!(region);
                params["clip"]["type"] = "box".into();
            }
            self.call("browsingContext.captureScreenshot", params).await?
        };
        decode_capture(&picture["data"], false)
    }

    async fn poll(&self, _: Option<&WindowId>) -> Result<()> {
        Ok(())
    }
}
