//! What a browser reports, the same on both wires.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{network::Traffic, types::WindowId};

/// Hears a browser. It is called in the order that things happened, and must not block.
pub trait Observer: Send + Sync {
    fn event(&self, event: &Event);
    /// Whether to accept or dismiss a dialog in this window; `None` leaves it open.
    fn accepts_dialog(&self, window: &WindowId) -> Option<bool>;
}

#[derive(Debug)]
pub enum Event {
    /// A window that the service did not open. Classic WebDriver cannot always name the opener.
    WindowOpened {
        window: WindowId,
        opener: Option<WindowId>,
    },
    Window(WindowId, WindowEvent),
    /// A download may outlast its window. `file` is where it is in the browser's download folder, unless it failed.
    DownloadEnded {
        key: String,
        file: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub enum WindowEvent {
    Closed,
    Crashed,
    NavigationStarted,
    NavigationEnded(NavigationEnd),
    /// The URL changed within the document.
    UrlChanged(String),
    /// The page began to load a script, style sheet, image or font.
    LoadStarted {
        request: String,
        script: bool,
    },
    LoadEnded {
        request: String,
    },
    /// A dialog, already answered.
    Dialog(Dialog),
    Traffic(Arc<Traffic>),
    DownloadStarted {
        /// What its end will call it.
        key: String,
        url: Option<String>,
        filename: String,
    },
    /// Text from a preload script.
    Message(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum NavigationEnd {
    /// The window shows another document, at this URL.
    Committed(String),
    /// The response had status 204 or 205.
    NoContent,
    /// The page stayed: the response is a download or has no content, or another navigation took over.
    Aborted,
    /// The browser's name for a network error.
    Failed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub default_value: String,
    #[serde(default)]
    pub accepted: bool,
}
