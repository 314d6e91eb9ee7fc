//! File inputs, downloads and printing over BiDi.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Bidi, context};
use crate::{
    backend::{Files, FrameId, NodeId, UserContext, WindowId, files},
    error::Result,
};

#[async_trait]
impl Files for Bidi {
    async fn set_files(&self, frame: &FrameId, input: &NodeId, paths: &[PathBuf]) -> Result<()> {
        let params = json!({"context": context(frame), "element": {"sharedId": input.0}, "files": paths});
        self.call("input.setFiles", params).await.map(drop)
    }

    async fn keep_downloads(&self, jar: Option<&UserContext>, folder: &Path) -> Result<()> {
        if self.engine.has_devtools() {
            self.browser_devtools(jar, "Browser.setDownloadBehavior", files::download_behavior(folder)).await?;
        }
        Ok(())
    }

    async fn print(&self, window: &WindowId, mut options: Value) -> Result<Vec<u8>> {
        options["context"] = json!(**window);
        files::decode_pdf(&self.call("browsingContext.print", options).await?["data"])
    }
}
