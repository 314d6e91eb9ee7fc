//! The primitives that classic WebDriver and BiDi both provide. This layer follows the specs, not the product.

mod bidi;
mod classic;
mod devtools;
mod emulation;
mod event;
mod files;
mod input;
mod network;
mod storage;

use std::sync::Arc;

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
pub use emulation::{Emulation, Position, Setting};
pub use event::{Dialog, Event, NavigationEnd, Observer, WindowEvent};
pub use files::Files;
pub use input::{Button, Input, Point};
pub use network::{Header, Hold, Network, Purpose, Response, Side, Stage, Subscription, Traffic, Verdict};
use serde_json::Value;
pub use storage::{Cookie, SameSite, Storage};

use crate::{
    config::{Size, WireChoice},
    drivers::Session,
    error::{Code, Context, Effect, Error, Result},
};

/// A window handle, which is also the id of a top-level BiDi context.
pub type WindowId = Arc<str>;

/// A window's document, or a frame beneath it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameId {
    pub window: WindowId,
    /// From the top down: context ids on BiDi, element references on classic.
    path: Vec<String>,
}

impl FrameId {
    pub fn top(window: &WindowId) -> Self {
        Self { window: window.clone(), path: Vec::new() }
    }

    pub fn is_top(&self) -> bool {
        self.path.is_empty()
    }

    fn child(&self, step: &str) -> Self {
        let mut child = self.clone();
        child.path.push(step.to_owned());
        child
    }
}

/// The driver's reference to an element.
#[derive(Clone, Debug)]
pub struct NodeId(pub String);

/// A BiDi user context: cookies and storage apart from the browser's others.
#[derive(Clone, Debug)]
pub struct UserContext(pub String);

#[derive(Clone, Debug)]
pub enum Destination {
    Url(String),
    Reload,
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub size: Size,
    pub pixel_ratio: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub struct Capture {
    pub png: Vec<u8>,
    /// The driver could not clip, so this shows the whole document.
    pub unclipped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WireKind {
    Bidi,
    Classic,
}

/// A call whose document or frame went away fails with `PAGE_NAVIGATING`. No call has a deadline of its own.
#[async_trait]
pub trait Wire: Emulation + Files + Storage + Send + Sync {
    fn kind(&self) -> WireKind;
    /// `None` on a wire without events.
    fn network(&self) -> Option<Arc<dyn Network>>;

    /// The window that the browser started with.
    async fn first_window(&self) -> Result<WindowId>;
    async fn open_window(&self, jar: Option<&UserContext>) -> Result<WindowId>;
    /// Readies a window for automation: its events flow, and it renders even when covered.
    async fn adopt(&self, window: &WindowId) -> Result<()>;
    /// Undoes `adopt` and `preload` for a window that stays open.
    async fn release(&self, window: &WindowId) -> Result<()>;
    async fn close_window(&self, window: &WindowId) -> Result<()>;
    async fn activate(&self, window: &WindowId) -> Result<()>;
    async fn set_viewport(&self, window: &WindowId, viewport: Viewport) -> Result<()>;

    /// `None` where a session has only one set of cookies.
    async fn create_jar(&self) -> Result<Option<UserContext>>;
    /// Also closes the jar's windows.
    async fn remove_jar(&self, jar: &UserContext) -> Result<()>;

    /// Has `function` called before each later document's own scripts, in one window or in all of them, and says
    /// whether the wire can do so at that scope. Where the wire has events, its argument sends a `Message`.
    async fn preload(&self, window: Option<&WindowId>, function: &str) -> Result<bool>;

    /// Begins a navigation. Its end is returned if the driver tells it, and else comes as an event.
    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>>;
    /// Abandons a navigation that has not committed.
    async fn stop_loading(&self, window: &WindowId) -> Result<()>;
    /// Turns the `LoadStarted` and `LoadEnded` events on or off, where they cost anything.
    async fn watch_loads(&self, window: &WindowId, on: bool) -> Result<()>;

    /// The URL of a frame's document, asked so that the page's scripts have no say in it.
    async fn url(&self, frame: &FrameId) -> Result<String>;
    /// Evaluates an expression that yields a string or a promise of one, in the page's own world.
    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<String>;
    /// Evaluates an expression that yields an element or null.
    async fn node(&self, frame: &FrameId, expression: &str) -> Result<Option<NodeId>>;
    /// Evaluates an expression that yields a frame element or null.
    async fn child_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>>;

    /// Sends trusted input. Points are relative to `frame`.
    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()>;
    /// Inserts text at the caret as an input method does, and says whether the browser can.
    async fn insert_text(&self, window: &WindowId, text: &str) -> Result<bool>;

    /// Captures the viewport, or a region of the document.
    async fn capture(&self, window: &WindowId, region: Option<Rect>) -> Result<Capture>;

    /// On a wire without events of its own, finds out what has happened and tells the observer: which windows opened
    /// and closed, and what went on in `window`.
    async fn poll(&self, window: Option<&WindowId>) -> Result<()>;
}

/// Connects the wire that `choice` asks for. When `auto` settles for classic, the reason comes with it.
pub async fn connect(
    session: &Arc<Session>,
    choice: WireChoice,
    observer: Arc<dyn Observer>,
) -> Result<(Arc<dyn Wire>, Option<String>)> {
    let mut reason = None;
    if choice != WireChoice::Classic {
        match bidi::Bidi::connect(session, observer.clone()).await {
            Ok(wire) => return Ok((Arc::new(wire), None)),
            Err(error) if choice == WireChoice::Bidi => return Err(error),
            Err(error) => reason = Some(error.message),
        }
    }
    Ok((Arc::new(classic::Classic::new(session.clone(), observer)), reason))
}

/// Gives a driver's error its code. Both wires use the error names of the WebDriver spec.
fn driver_error(name: &str, message: &str) -> Error {
    const DOCUMENT_GONE: &[&str] = &[
        "context was destroyed",
        "Cannot find context",
        "uniqueContextId not found",
        "target navigated or closed",
        "execution contexts cleared",
        "Document was unloaded",
        "destroyed before query",
        "has been discarded",
        "no longer exists",
        "aborted by navigation",
        "no such execution context",
        "Not attached to an active page",
        "Session with given id not found",
        "Promise was collected",
        // Firefox's own code trips over a document that is being torn down.
        "evalInSandbox",
        "dead object",
        "currentWindowGlobal",
    ];
    let message = message.split("\n  (Session info").next().unwrap_or_default();
    // Firefox shows a crashed tab's notice from its main process.
    if message.contains("parent process browsing context") {
        return Code::BrowserCrashed.error("the page's renderer crashed");
    }
    let code = match name {
        "no such frame" | "no such window" | "stale element reference" | "no such element" => Code::PageNavigating,
        _ if DOCUMENT_GONE.iter().any(|text| message.contains(text)) => Code::PageNavigating,
        "unsupported operation" | "unknown command" => Code::Unsupported,
        "unable to capture screen" => Code::CaptureFailed,
        "move target out of bounds" | "invalid argument" => Code::InvalidArgument,
        _ if message.contains("Unable to capture screenshot") => Code::CaptureFailed,
        _ => Code::ActionFailed,
    };
    code.error(format!("{name}: {message}"))
}

fn no_history_entry() -> Error {
    Code::ActionFailed.error("this tab's history has no entry in that direction").with_effect(Effect::NotRun)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Drivers refuse a null where a field is optional.
fn without_nulls(mut params: Value) -> Value {
    params.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    params
}

fn decode_capture(data: &Value, unclipped: bool) -> Result<Capture> {
    let png = BASE64_STANDARD.decode(text(data)).context(Code::CaptureFailed, "decoding the driver's picture")?;
    Ok(Capture { png, unclipped })
}
