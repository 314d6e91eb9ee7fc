//! Classic WebDriver has one current frame and one request in flight, so callers lock the session: switch, then act.

use std::{sync::Arc, time::Duration};

use fantoccini::{error::CmdError, wd::WebDriverCompatibleCommand};
use hyper::Method;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use tokio::sync::{Mutex, OwnedMutexGuard};
use url::Url;
use webdriver::{
    command::{
        JavascriptCommandParameters, SendKeysParameters, SwitchToFrameParameters, SwitchToWindowParameters,
        VoidWebDriverExtensionCommand, WebDriverCommand,
    },
    common::{self, WebElement},
};

use super::{EventSource, cache::WindowCache};
use crate::{
    backend::{Dialog, EventHub, FrameId, WindowEvent, WindowId, driver_error, unreadable},
    drivers::{Launch, Session},
    error::{Code, Error, Result},
};

/// How long a request may block the session once its caller has given up.
const BLOCKED_GRACE: Duration = Duration::from_secs(4);

/// The driver tells only a dialog's text; a preload script leaves the rest here.
const SHOWN_DIALOGS: &str = "return window['tabwire.dialogs'] ?? []";
const MAX_DIALOG_SERIES: usize = 20;

const BROWSER_GONE: &[&str] = &[
    "disconnected",
    "invalid session id",
    "chrome not reachable",
    "without establishing a connection",
    "Failed to decode response from marionette",
    // A Grid's hub has lost the node.
    "Unable to execute request for an existing session",
];

/// The specification's commands, as fantoccini sends them.
pub type Command = WebDriverCommand<VoidWebDriverExtensionCommand>;

/// A request beneath `/session/{id}/`: a vendor's, or one whose body is shared with BiDi.
#[derive(Clone, Debug)]
pub struct RawCommand {
    path: String,
    body: Option<String>,
}

impl RawCommand {
    pub fn get(path: impl Into<String>) -> Self {
        Self { path: path.into(), body: None }
    }

    pub fn post(path: impl Into<String>, body: Value) -> Self {
        Self { path: path.into(), body: Some(body.to_string()) }
    }
}

impl WebDriverCompatibleCommand for RawCommand {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.path))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (if self.body.is_some() { Method::POST } else { Method::GET }, self.body.clone())
    }
}

fn execute(script: &str) -> Command {
    Command::ExecuteScript(JavascriptCommandParameters { script: script.into(), args: Some(Vec::new()) })
}

#[derive(Clone)]
pub struct Classic {
    session: Arc<Session>,
    events: Arc<EventHub>,
    pub(super) source: Arc<dyn EventSource>,
    cursor: Arc<Mutex<Cursor>>,
}

#[derive(Default)]
struct Cursor {
    /// `None` when it is in doubt.
    frame: Option<FrameId>,
    cache: WindowCache,
}

impl Classic {
    pub fn new(session: Arc<Session>, events: Arc<EventHub>, source: Arc<dyn EventSource>) -> Self {
        Self { session, events, source, cursor: Arc::default() }
    }

    pub async fn lock(&self) -> SessionGuard {
        let cursor = self.cursor.clone().lock_owned().await;
        let window = cursor.frame.as_ref().map(|frame| frame.window.clone());
        SessionGuard { classic: self.clone(), cursor: Some(cursor), window, in_flight: false }
    }

    pub async fn at(&self, frame: &FrameId) -> Result<SessionGuard> {
        let mut session = self.lock().await;
        if let Err(error) = session.enter(frame).await {
            // The window may have closed, which only the list of windows tells.
            session.poll_windows().await?;
            return Err(error);
        }
        Ok(session)
    }

    pub async fn at_window(&self, window: &WindowId) -> Result<SessionGuard> {
        self.at(&FrameId::top(window)).await
    }

    pub async fn at_any_window(&self) -> Result<SessionGuard> {
        let mut session = self.lock().await;
        session.enter_any_window().await?;
        Ok(session)
    }
}

/// Exclusive use of the session.
pub struct SessionGuard {
    pub(super) classic: Classic,
    cursor: Option<OwnedMutexGuard<Cursor>>,
    window: Option<WindowId>,
    in_flight: bool,
}

impl SessionGuard {
    fn cursor(&mut self) -> &mut Cursor {
        self.cursor.as_mut().expect("held until the guard is dropped")
    }

    pub(super) fn cache(&mut self) -> &mut WindowCache {
        &mut self.cursor().cache
    }

    pub fn launch(&self) -> &Launch {
        &self.classic.session.launch
    }

    pub fn events(&self) -> &EventHub {
        &self.classic.events
    }

    /// Makes the next `enter` switch anew.
    pub(super) fn doubt_position(&mut self) {
        self.cursor().frame = None;
    }

    pub async fn enter(&mut self, frame: &FrameId) -> Result<()> {
        let from = self.cursor().frame.take().filter(|from| from.window == frame.window);
        self.window = Some(frame.window.clone());
        let to_frame = |id| Command::SwitchToFrame(SwitchToFrameParameters { id });
        let to_window = || Command::SwitchToWindow(SwitchToWindowParameters { handle: frame.window.to_string() });
        let mut entered = 0;
        match from {
            Some(from) if frame.path.starts_with(&from.path) => entered = from.path.len(),
            Some(_) => self.run(|| to_frame(common::FrameId::Top)).await?,
            None => self.run(to_window).await?,
        }
        for element in &frame.path[entered..] {
            self.run(|| to_frame(common::FrameId::Element(WebElement(element.clone())))).await?;
        }
        self.cursor().frame = Some(frame.clone());
        Ok(())
    }

    /// Some requests need a current window, whichever it is.
    pub async fn enter_any_window(&mut self) -> Result<WindowId> {
        let current = self.cursor().frame.as_ref().map(|frame| frame.window.clone());
        let mut usable = Vec::from_iter(self.cache().usable_windows());
        usable.sort_by_key(|window| Some(window) != current.as_ref());
        for window in usable {
            if self.enter(&FrameId::top(&window)).await.is_ok() {
                return Ok(window);
            }
        }
        Err(Code::BrowserCrashed.error("the browser has no window left"))
    }

    pub async fn script<R: DeserializeOwned>(&mut self, body: &str) -> Result<R> {
        self.call(|| execute(body)).await
    }

    /// Like `call`, for a request whose result is empty.
    pub async fn run<C: WebDriverCompatibleCommand + Send + 'static>(&mut self, command: impl Fn() -> C) -> Result<()> {
        self.call::<IgnoredAny, _>(command).await.map(drop)
    }

    /// Sends a request, and sends it again after answering each dialog that stands in its way.
    pub async fn call<R: DeserializeOwned, C: WebDriverCompatibleCommand + Send + 'static>(
        &mut self,
        command: impl Fn() -> C,
    ) -> Result<R> {
        let mut answered = Vec::new();
        let outcome = loop {
            match self.issue(command()).await {
                Err(error) if error.is_unexpected_alert_open() => {
                    if !self.answer_dialog(&mut answered).await {
                        break Err(Code::ActionFailed.error("a dialog is open in a tab that no task owns"));
                    }
                }
                outcome => break outcome.map_err(|error| self.explain(&error)),
            }
        };
        if !answered.is_empty() {
            self.report_dialogs(answered).await;
        }
        serde_json::from_value(outcome?).map_err(unreadable)
    }

    async fn issue(&mut self, command: impl WebDriverCompatibleCommand + Send + 'static) -> Result<Value, CmdError> {
        // The rest may hold what a person typed.
        tracing::trace!(target: "classic", "{}", format!("{command:?}").split(['(', ',']).next().unwrap_or_default());
        self.in_flight = true;
        let outcome = self.classic.session.client.issue_cmd(command).await;
        self.in_flight = false;
        outcome
    }

    /// False if the dialog is not ours to answer, or stays open.
    async fn answer_dialog(&mut self, answered: &mut Vec<Dialog>) -> bool {
        let answer = self.window.as_ref().and_then(|window| self.events().observer.dialog_answer(window));
        let Some(answer) = answer else { return false };
        let accepted = answer.accepts();
        // It may have closed by itself.
        let Ok(text) = self.issue(Command::GetAlertText).await else { return true };
        if let Some(text) = answer.text() {
            // Only a `prompt()` takes text, and the refusal is the one way to learn that this is none.
            let _ = self.issue(Command::SendAlertText(SendKeysParameters { text: text.into() })).await;
        }
        if self.issue(if accepted { Command::AcceptAlert } else { Command::DismissAlert }).await.is_err() {
            return false;
        }
        // The specification allows null.
        let message = text.as_str().unwrap_or_default().into();
        answered.push(Dialog { kind: "unknown".into(), message, default_value: String::new(), accepted });
        true
    }

    async fn report_dialogs(&mut self, mut answered: Vec<Dialog>) {
        let mut shown = Vec::<Dialog>::new();
        // The next dialog of a series may interrupt the question.
        for _ in 0..MAX_DIALOG_SERIES {
            match self.issue(execute(SHOWN_DIALOGS)).await {
                Ok(Value::Null) => {}
                Err(error) if error.is_unexpected_alert_open() => _ = self.answer_dialog(&mut answered).await,
                outcome => {
                    shown = outcome.ok().and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default();
                    break;
                }
            }
        }
        let Some(window) = &self.window else { return };
        for dialog in answered {
            let described = shown.iter().rfind(|shown| shown.message == dialog.message).cloned();
            let dialog = Dialog { accepted: dialog.accepted, ..described.unwrap_or(dialog) };
            self.events().emit(window, WindowEvent::Dialog(dialog));
        }
    }

    fn explain(&mut self, error: &CmdError) -> Error {
        let (name, message) = match error {
            CmdError::Standard(error) => (error.error(), error.message.to_string()),
            CmdError::Failed(_) | CmdError::FailedC(_) | CmdError::Lost(_) => {
                ("disconnected".into(), error.to_string())
            }
            // fantoccini keeps only the name of an error that the spec does not list.
            CmdError::NotW3C(Value::String(name)) => (name.clone(), name.clone()),
            _ => ("unknown error".into(), error.to_string()),
        };
        // A script's own exception may say anything.
        let says = |texts: &[&str]| {
            name != "javascript error" && texts.iter().any(|text| name == *text || message.contains(text))
        };
        if says(&["tab crashed", "page crash", "parent process browsing context"]) {
            if let Some(window) = self.window.clone() {
                self.report(&window, WindowEvent::Crashed);
            }
            return Code::BrowserCrashed.error("the page's renderer crashed");
        }
        if says(BROWSER_GONE) {
            let reason = format!("the driver lost the browser ({})", message.lines().next().unwrap_or_default());
            self.events().disconnect(&reason);
            return Code::BrowserCrashed.error(reason);
        }
        if name.ends_with("timeout") {
            return Code::ActionTimeout.error(message);
        }
        let error = driver_error(&name, &message);
        if error.code == Code::PageNavigating {
            self.doubt_position();
        }
        error
    }
}

impl Drop for SessionGuard {
    /// A request cannot be withdrawn, so an abandoned one keeps the session until it is answered or proves stuck.
    fn drop(&mut self) {
        if !self.in_flight {
            return;
        }
        self.doubt_position();
        let (Classic { session, events, .. }, cursor, window) =
            (self.classic.clone(), self.cursor.take(), self.window.take());
        tokio::spawn(async move {
            let answers = || tokio::time::timeout(BLOCKED_GRACE, session.client.session_id());
            if answers().await.is_err() {
                if let Some(window) = window {
                    let _ = tokio::time::timeout(BLOCKED_GRACE, session.close_blocked_tab(&window)).await;
                }
                if answers().await.is_err() {
                    events.disconnect("a frozen page blocked the classic WebDriver session, so the browser was ended");
                }
            }
            drop(cursor);
        });
    }
}
