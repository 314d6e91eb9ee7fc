//! What a tab's main document is doing, whoever caused it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::{Page, libraries::SCRIPT};
use crate::error::Result;

#[derive(Deserialize)]
pub struct Parsing {
    pub url: String,
    pub parsing: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageActivity {
    pub url: String,
    /// Differs between documents.
    pub document: f64,
    pub loading: bool,
    /// Rises with each change to the DOM, from the first question on.
    pub mutations: u64,
    /// The URL of each `fetch` and XHR in flight.
    pub requests: Vec<String>,
    pub requests_begun: u64,
    /// Whether requests have been counted from the document's start.
    pub tracked: bool,
}

impl Page {
    pub async fn parsing(self: &Arc<Self>) -> Result<Parsing> {
        self.top().read(&SCRIPT, "progress", Value::Null).await
    }

    pub async fn activity(self: &Arc<Self>) -> Result<PageActivity> {
        self.tab.current_state().await?;
        self.top().read(&SCRIPT, "activity", Value::Null).await
    }
}
