//! Files on their way into and out of a browser.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{FrameId, NodeId, UserContext, WindowId, text};
use crate::error::{Code, Context, Result};

#[async_trait]
pub trait Files {
    /// Puts files of the browser's own disk into a file input.
    async fn set_files(&self, frame: &FrameId, input: &NodeId, paths: &[PathBuf]) -> Result<()>;
    /// Makes a jar's downloads land in the folder that the browser was launched with, each under a name of its own.
    async fn keep_downloads(&self, jar: Option<&UserContext>, folder: &Path) -> Result<()>;
    /// Makes a PDF. `options` are those that both specs give to their print commands.
    async fn print(&self, window: &WindowId, options: Value) -> Result<Vec<u8>>;
}

/// Parameters of `Browser.setDownloadBehavior`. Chrome would let two downloads of one name overwrite each other.
pub(super) fn download_behavior(folder: &Path) -> Value {
    json!({"behavior": "allowAndName", "downloadPath": folder, "eventsEnabled": true})
}

pub(super) fn decode_pdf(data: &Value) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(text(data)).context(Code::ActionFailed, "decoding the driver's PDF")
}
