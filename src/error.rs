//! The one error type, and the closed set of codes that clients see.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// A malformed message, an unknown method, or a missing or mistyped parameter. Nothing ran.
    InvalidParams,
    /// A parameter of the right type with a value that cannot be used.
    InvalidArgument,
    /// No live task has this id.
    TaskNotFound,
    /// A live task already has this id.
    TaskAlreadyExists,
    /// A window was asked for where there is no display.
    DisplayUnavailable,
    /// A browser or driver is missing, does not start or cannot be reached.
    BrowserUnavailable,
    /// The page's renderer, the browser or its driver died.
    BrowserCrashed,
    /// Another browser holds the profile.
    ProfileInUse,
    /// This engine or wire cannot do it.
    Unsupported,
    /// The operator's guards forbid this URL.
    UrlBlocked,
    /// A stated limit was passed.
    LimitExceeded,
    /// A navigation got no response. Pages with an HTTP error status are successes.
    NetworkError,
    /// A navigation or a wait ran out of time.
    ActionTimeout,
    /// The document was replaced while the command ran.
    PageNavigating,
    /// An index names an element or a tab that is not there.
    StaleElement,
    /// `snapshotVersion` is not that of the task's latest snapshot.
    StaleSnapshot,
    /// The selector matched nothing.
    ElementNotFound,
    /// Several elements match equally well.
    AmbiguousLocator,
    /// The target is not visible.
    ElementHidden,
    /// Another element covers the target.
    ElementObscured,
    /// The target is disabled.
    ElementDisabled,
    /// The target is read-only.
    ElementReadOnly,
    /// The target takes no text.
    ElementNotEditable,
    /// The precondition did not hold, so nothing ran.
    PreconditionFailed,
    /// An expected tab never opened.
    PopupNotOpened,
    /// The page stayed empty.
    ContentNotReady,
    /// A script ran out of time.
    EvalTimeout,
    /// The command's deadline passed.
    CommandTimeout,
    /// `cancel_command`, a forced `close` or `shutdown` ended the command.
    CommandCancelled,
    /// The browser gave no picture.
    CaptureFailed,
    /// An internal fault; the action may have run.
    ActionUncertain,
    /// Any other failure; `msg` has the cause.
    ActionFailed,
}

/// What a failed command did to the page or the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    NotRun,
    Ran,
    Unknown,
}

impl Code {
    /// What the code says by itself, for a command that does not track its effect.
    fn usual_effect(self) -> Option<Effect> {
        use Code::*;
        match self {
            InvalidParams | InvalidArgument | TaskNotFound | TaskAlreadyExists | DisplayUnavailable | ProfileInUse
            | Unsupported | UrlBlocked | LimitExceeded | StaleElement | StaleSnapshot | ElementNotFound
            | AmbiguousLocator | ElementHidden | ElementObscured | ElementDisabled | ElementReadOnly
            | ElementNotEditable | PreconditionFailed => Some(Effect::NotRun),
            EvalTimeout | CommandTimeout | CommandCancelled | ActionUncertain => Some(Effect::Unknown),
            BrowserUnavailable | BrowserCrashed | NetworkError | ActionTimeout | PageNavigating | PopupNotOpened
            | ContentNotReady | CaptureFailed | ActionFailed => None,
        }
    }

    fn retry_after_ms(self) -> Option<u64> {
        match self {
            Self::NetworkError => Some(5000),
            Self::ActionTimeout => Some(1500),
            Self::PageNavigating => Some(1000),
            Self::StaleElement => Some(300),
            _ => None,
        }
    }

    /// Makes an error with this code.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), effect: None, details: Box::default() }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub effect: Option<Effect>,
    /// Further fields of the reply's `data`.
    pub details: Box<Map<String, Value>>,
}

impl Error {
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.details.insert(name.to_owned(), json!(value));
        self
    }

    pub fn retry_after(self, milliseconds: u64) -> Self {
        self.with("retryable", true).with("retryAfterMs", milliseconds)
    }

    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// The `data` of a failure reply.
    pub fn data(&self) -> Map<String, Value> {
        let effect = self.effect.or(self.code.usual_effect());
        let retry_after = self.code.retry_after_ms().filter(|_| effect != Some(Effect::Unknown));
        let mut data = Map::new();
        data.insert("errorCode".into(), json!(self.code));
        data.insert("retryable".into(), retry_after.is_some().into());
        data.extend(retry_after.map(|wait| ("retryAfterMs".into(), wait.into())));
        if self.code == Code::InvalidArgument {
            data.insert("invalidArgument".into(), true.into());
        }
        match effect {
            Some(Effect::Unknown) => _ = data.insert("outcomeUnknown".into(), true.into()),
            Some(known) => _ = data.insert("actionExecuted".into(), (known == Effect::Ran).into()),
            None => {}
        }
        data.extend(self.details.as_ref().clone());
        data
    }
}

/// Turns a library's error into ours, saying what was being done.
pub trait Context<T> {
    fn context(self, code: Code, doing: impl std::fmt::Display) -> Result<T>;
}

impl<T, E: std::fmt::Display> Context<T> for Result<T, E> {
    fn context(self, code: Code, doing: impl std::fmt::Display) -> Result<T> {
        self.map_err(|cause| code.error(format!("{doing}: {cause}")))
    }
}
