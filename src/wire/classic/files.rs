//! File inputs, downloads and printing over classic WebDriver.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::Classic;
use crate::{
    error::Result,
    wire::{CookieJar, Files, FrameId, NodeId, WindowId, files},
};

#[async_trait]
impl Files for Classic {
    async fn set_files(&self, frame: &FrameId, input: &NodeId, paths: &[PathBuf]) -> Result<()> {
        let lines: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        self.at(frame)
            .await?
            .post(&format!("element/{}/value", input.0), json!({"text": lines.join("\n")}))
            .await
            .map(drop)
    }

    async fn keep_downloads(&self, _: Option<&CookieJar>, folder: &Path) -> Result<()> {
        if self.has_devtools() {
            self.browser_devtools("Browser.setDownloadBehavior", files::download_behavior(folder)).await?;
        }
        Ok(())
    }

    async fn print(&self, window: &WindowId, options: Value) -> Result<Vec<u8>> {
        files::decode_pdf(&self.at_window(window).await?.post("print", options).await?)
    }
}
