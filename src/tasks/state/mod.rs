//! A login as data, in the format of Playwright's `storageState` with session storage added.

mod loading;
mod saving;
mod scratch;

pub use saving::Omissions;
pub(super) use saving::Visited;
use schemars::JsonSchema;
pub(super) use scratch::ScratchWindow;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::backend::Cookie;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SavedState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Store>,
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    pub unknown: Map<String, Value>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Store {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<Item>,
    /// Databases as Playwright writes them.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub databases: Vec<Value>,
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub name: String,
    pub value: String,
}

impl SavedState {
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        crate::json::parse_lossy(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'))
    }

    pub fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.origins.is_empty()
    }
}

impl Store {
    fn is_empty(&self) -> bool {
        self.local_storage.is_empty() && self.session_storage.is_empty() && self.databases.is_empty()
    }
}
