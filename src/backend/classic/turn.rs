//! Classic WebDriver has one current frame and one request in flight, so callers take turns: switch, then act.

use std::{sync::Arc, time::Duration};

use fantoccini::error::CmdError;
use serde_json::{Value, json};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{ELEMENT_KEY, news::Known};
use crate::{
    backend::{Dialog, Event, FrameId, Observer, WindowEvent, WindowId, driver_error, text},
    drivers::{Session, VendorCommand},
    error::{Code, Error, Result},
};

/// How long a request may block the session once its caller has given up.
const BLOCKED_GRACE: Duration = Duration::from_secs(4);

/// The driver tells only a dialog's text; a preload script leaves the rest here.
const SHOWN_DIALOGS: &str = "return window[Symbol.for('tabwire.dialogs')] ?? []";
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

pub struct Shared {
    pub session: Arc<Session>,
    pub observer: Arc<dyn Observer>,
    pub cursor: Arc<Mutex<Cursor>>,
}

#[derive(Default)]
pub struct Cursor {
    /// `None` when it is in doubt.
    frame: Option<FrameId>,
    known: Known,
}

/// Exclusive use of the session.
pub struct Turn {
    pub shared: Arc<Shared>,
    cursor: Option<OwnedMutexGuard<Cursor>>,
    window: Option<WindowId>,
    in_flight: bool,
}

impl Turn {
    pub async fn take(shared: &Arc<Shared>) -> Self {
        let cursor = shared.cursor.clone().lock_owned().await;
        let window = cursor.frame.as_ref().map(|frame| frame.window.clone());
        Self { shared: shared.clone(), cursor: Some(cursor), window, in_flight: false }
    }

    fn cursor(&mut self) -> &mut Cursor {
        self.cursor.as_mut().expect("held until the turn is dropped")
    }

    pub fn known(&mut self) -> &mut Known {
        &mut self.cursor().known
    }

    pub fn current_window(&mut self) -> Option<WindowId> {
        self.cursor().frame.as_ref().map(|frame| frame.window.clone())
    }

    /// Makes the next `enter` switch anew.
    pub fn doubt_position(&mut self) {
        self.cursor().frame = None;
    }

    pub fn emit(&self, window: &WindowId, event: WindowEvent) {
        self.shared.observer.event(Event::Window(window.clone(), event));
    }

    pub async fn enter(&mut self, frame: &FrameId) -> Result<()> {
        let from = self.cursor().frame.take().filter(|from| from.window == frame.window);
        self.window = Some(frame.window.clone());
        let entered = match from {
            Some(from) if frame.path.starts_with(&from.path) => from.path.len(),
            Some(_) => self.post("frame", json!({"id": null})).await.map(|_| 0)?,
            None => self.post("window", json!({"handle": *frame.window})).await.map(|_| 0)?,
        };
        for element in &frame.path[entered..] {
            self.post("frame", json!({"id": {ELEMENT_KEY: element}})).await?;
        }
        self.cursor().frame = Some(frame.clone());
        Ok(())
    }

    pub async fn post(&mut self, path: &str, body: Value) -> Result<Value> {
        self.send(VendorCommand::post(path, body)).await
    }

    pub async fn script(&mut self, body: &str) -> Result<Value> {
        self.post("execute/sync", json!({"script": body, "args": []})).await
    }

    pub async fn devtools(&mut self, method: &str, params: Value) -> Result<Value> {
        let path = format!("{}/cdp/execute", self.shared.session.launch.vendor());
        self.post(&path, json!({"cmd": method, "params": params})).await
    }

    /// Sends a request, first answering any dialogs that stand in its way.
    pub async fn send(&mut self, command: VendorCommand) -> Result<Value> {
        let mut answered = Vec::new();
        let outcome = loop {
            match self.issue(command.clone()).await {
                Err(error) if error.is_unexpected_alert_open() => match self.answer_dialog().await {
                    Some(dialog) => answered.extend(dialog),
                    None => break Err(Code::ActionFailed.error("a dialog is open in a tab that no task owns")),
                },
                outcome => break outcome.map_err(|error| self.explain(&error)),
            }
        };
        if !answered.is_empty() {
            self.report_dialogs(answered).await;
        }
        outcome
    }

    async fn issue(&mut self, command: VendorCommand) -> Result<Value, CmdError> {
        // A body may hold what a person typed.
        tracing::trace!(target: "classic", "{}", format!("{command:?}").split(", body").next().unwrap_or_default());
        self.in_flight = true;
        let outcome = self.shared.session.client.issue_cmd(command).await;
        self.in_flight = false;
        outcome
    }

    /// `None` if the dialog is not ours to answer; `Some(None)` if it closed by itself.
    async fn answer_dialog(&mut self) -> Option<Option<Dialog>> {
        let accepted = self.shared.observer.accepts_dialog(self.window.as_ref()?)?;
        let Ok(message) = self.issue(VendorCommand::get("alert/text")).await else { return Some(None) };
        let answer = if accepted { "alert/accept" } else { "alert/dismiss" };
        self.issue(VendorCommand::post(answer, json!({}))).await.ok()?;
        let message = text(&message).into();
        Some(Some(Dialog { kind: "unknown".into(), message, default_value: String::new(), accepted }))
    }

    async fn report_dialogs(&mut self, mut answered: Vec<Dialog>) {
        let describe = VendorCommand::post("execute/sync", json!({"script": SHOWN_DIALOGS, "args": []}));
        let mut shown = Vec::<Dialog>::new();
        // The next dialog of a series may interrupt the question.
        for _ in 0..MAX_DIALOG_SERIES {
            match self.issue(describe.clone()).await {
                Ok(Value::Null) => continue,
                Ok(list) => shown = serde_json::from_value(list).unwrap_or_default(),
                Err(error) if error.is_unexpected_alert_open() => {
                    answered.extend(self.answer_dialog().await.flatten());
                    continue;
                }
                Err(_) => {}
            }
            break;
        }
        for dialog in answered {
            let described = shown.iter().rfind(|shown| shown.message == dialog.message).cloned();
            let dialog = Dialog { accepted: dialog.accepted, ..described.unwrap_or(dialog) };
            self.window.iter().for_each(|window| self.emit(window, WindowEvent::Dialog(dialog.clone())));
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
                self.known().windows.entry(window.clone()).and_modify(|known| known.crashed = true);
                self.emit(&window, WindowEvent::Crashed);
            }
            return Code::BrowserCrashed.error("the page's renderer crashed");
        }
        if says(BROWSER_GONE) {
            let reason = format!("the driver lost the browser ({})", message.lines().next().unwrap_or_default());
            self.shared.observer.event(Event::Disconnected(reason.clone()));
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

impl Drop for Turn {
    /// A request cannot be withdrawn, so an abandoned one keeps the session until it is answered or proves stuck.
    fn drop(&mut self) {
        if !self.in_flight {
            return;
        }
        self.doubt_position();
        let (shared, cursor, window) = (self.shared.clone(), self.cursor.take(), self.window.take());
        tokio::spawn(async move {
            let session = &shared.session;
            let answers = || tokio::time::timeout(BLOCKED_GRACE, session.client.session_id());
            if answers().await.is_err() {
                if let Some(window) = window {
                    let _ = tokio::time::timeout(BLOCKED_GRACE, session.close_blocked_tab(&window)).await;
                }
                if answers().await.is_err() {
                    let reason = "a frozen page blocked the classic WebDriver session, so the browser was ended";
                    shared.observer.event(Event::Disconnected(reason.into()));
                }
            }
            drop(cursor);
        });
    }
}
