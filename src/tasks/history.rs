//! The record of a command that a task ran.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::error::Code;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub method: &'static str,
    /// As validated, with passwords redacted and long text cut.
    pub params: Value,
    /// Whether the command changes the page, as opposed to reading it.
    pub acts: bool,
    /// Whether it gave the page input or navigated, as opposed to running a script or changing a setting.
    #[serde(skip)]
    pub gave_input: bool,
    pub ok: bool,
    pub error_code: Option<Code>,
    pub msg: Option<String>,
    /// A durable selector for what the command hit.
    pub locator: Option<String>,
    /// Likewise for a drag's destination, or for each field of a form.
    #[serde(skip)]
    pub other_locators: Vec<String>,
    pub started_at: i64,
    pub duration_ms: u64,
}
