//! Reads what drivers complain of. Both wires use the error names of the WebDriver specification.

use std::fmt::Display;

use crate::error::{Code, Effect, Error};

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
    "No frame for given id",
    "does not belong to the document",
    // Firefox's own code trips over a document that is being torn down.
    "evalInSandbox",
    "dead object",
    "currentWindowGlobal",
];

pub fn driver_error(name: &str, message: &str) -> Error {
    let message = message.split("\n  (Session info").next().unwrap_or_default();
    // Firefox shows a crashed tab's notice from its main process.
    if message.contains("parent process browsing context") {
        return Code::BrowserCrashed.error("the page's renderer crashed");
    }
    let code = match name {
        "no such history entry" => return no_history_entry(),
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

pub fn no_history_entry() -> Error {
    Code::ActionFailed.error("this tab's history has no entry in that direction").with_effect(Effect::NotRun)
}

/// For an answer that lacks a field, or has one of the wrong type.
pub fn unreadable(cause: impl Display) -> Error {
    Code::ActionFailed.error(format!("the driver's answer could not be read: {cause}"))
}
