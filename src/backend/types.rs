//! The plain values that calls to a browser take and give.

use std::sync::Arc;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Size;

/// A window handle, which is also the id of a top-level BiDi context.
pub type WindowId = Arc<str>;

/// A window's document, or a frame beneath it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameId {
    pub window: WindowId,
    /// From the top down: context ids on BiDi, element references on classic.
    pub(super) path: Vec<String>,
}

impl FrameId {
    pub fn top(window: &WindowId) -> Self {
        Self { window: window.clone(), path: Vec::new() }
    }

    pub fn is_top(&self) -> bool {
        self.path.is_empty()
    }

    pub(super) fn bidi_context(&self) -> &str {
        self.path.last().map_or(&self.window, String::as_str)
    }

    pub(super) fn child(&self, step: String) -> Self {
        let mut child = self.clone();
        child.path.push(step);
        child
    }
}

/// The driver's reference to an element.
#[derive(Clone, Debug)]
pub struct NodeId(pub String);

/// Whose globals a script sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum World {
    Page,
    /// The page's DOM with globals of its own. Without `Capabilities::isolated_world`, it is the page's world.
    Isolated,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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

/// As both specifications spell them.
#[derive(Clone, Copy, Serialize)]
pub struct PrintOptions {
    pub page: PaperSize,
    pub background: bool,
    pub scale: f64,
    /// `portrait` or `landscape`.
    pub orientation: &'static str,
}

/// In centimetres.
#[derive(Clone, Copy, Serialize)]
pub struct PaperSize {
    pub width: f64,
    pub height: f64,
}

/// Bytes that a driver sends as base64.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Base64(pub Vec<u8>);

impl TryFrom<String> for Base64 {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

/// A picture or a PDF, as BiDi and DevTools give it.
#[derive(Deserialize)]
pub struct Data {
    pub data: Base64,
}
