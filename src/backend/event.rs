//! What a browser reports, the same on both wires.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{network::Traffic, types::WindowId};
use crate::config::Origin;

/// Hears a browser. It is called in the order that things happened, and must not block.
pub trait Observer: Send + Sync {
    fn event(&self, event: &Event);
    /// How to answer a dialog in this window; `None` leaves it, and the browser's own prompts, to a person.
    fn dialog_answer(&self, window: &WindowId) -> Option<DialogAnswer>;
}

#[derive(Clone, Debug, Default)]
pub enum DialogAnswer {
    /// A `prompt()` gets its default value.
    #[default]
    Accept,
    /// Accept, and give a `prompt()` this text.
    Reply(String),
    Dismiss,
}

impl DialogAnswer {
    pub(super) fn accepts(&self) -> bool {
        !matches!(self, Self::Dismiss)
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Reply(text) = self { Some(text) } else { None }
    }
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
    /// `alert`, `confirm`, `prompt` or `beforeunload`; or a prompt of the browser's own, which is always dismissed:
    /// `authentication`, `externalProtocol`, `fileChooser`, `permission` or `print`.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub default_value: String,
    #[serde(default)]
    pub accepted: bool,
}

impl Dialog {
    /// A prompt of the browser's own, which was kept from opening.
    pub fn dismissed(kind: &str, message: &str) -> Self {
        Self { kind: kind.into(), message: message.into(), default_value: String::new(), accepted: false }
    }

    pub fn authentication(url: &str) -> Self {
        let origin = Origin::of(url).map_or_else(|| "a server".to_owned(), |origin| origin.as_str().to_owned());
        Self::dismissed("authentication", &format!("{origin} asks for a password; see set_credentials"))
    }

    /// `None` for a URL that the browser shows itself.
    pub(super) fn external_protocol(url: &str) -> Option<Self> {
        const OWN: &[&str] = &[
            "http",
            "https",
            "about",
            "blob",
            "data",
            "file",
            "filesystem",
            "javascript",
            "view-source",
            "moz-extension",
        ];
        let scheme = url.split_once(':')?.0.to_ascii_lowercase();
        let is_own = OWN.contains(&&*scheme) || scheme.starts_with("chrome");
        (!is_own).then(|| Self::dismissed("externalProtocol", &format!("{url:.4000}")))
    }
}
