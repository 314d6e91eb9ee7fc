//! File inputs, downloads and printing over classic WebDriver.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Classic, turn::Turn};
use crate::{
    backend::{Files, FrameId, NodeId, UserContext, WindowId, files},
    error::Result,
};

impl Turn {
    /// Chrome forgets the download behaviour when the window through which it was set closes.
    pub async fn renew_download_behavior(&mut self) -> Result<()> {
        let known = self.known();
        let holds = known.download_window.as_ref().is_some_and(|window| known.windows.contains_key(window));
        let Some(behavior) = known.download_behavior.clone().filter(|_| !holds) else { return Ok(()) };
        self.enter_any_window().await?;
        self.devtools("Browser.setDownloadBehavior", behavior).await?;
        self.known().download_window = self.current_window();
        Ok(())
    }
}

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

    async fn keep_downloads(&self, _: Option<&UserContext>, folder: &Path) -> Result<()> {
        if self.has_devtools() {
            let mut turn = Turn::take(&self.shared).await;
            turn.known().download_behavior = Some(files::download_behavior(folder));
            turn.renew_download_behavior().await?;
        }
        Ok(())
    }

    async fn print(&self, window: &WindowId, options: Value) -> Result<Vec<u8>> {
        files::decode_pdf(&self.at_window(window).await?.post("print", options).await?)
    }
}
