//! What a tab's main document is doing, whoever caused it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::{Page, script::LIBRARY};
use crate::error::Result;

#[derive(Deserialize)]
pub struct Progress {
    pub url: String,
    pub parsing: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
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
    pub async fn progress(self: &Arc<Self>) -> Result<Progress> {
        self.top().read(&LIBRARY, "progress", Value::Null).await
    }

    pub async fn activity(self: &Arc<Self>) -> Result<Activity> {
        self.poll().await?;
        self.top().read(&LIBRARY, "activity", Value::Null).await
    }
}
