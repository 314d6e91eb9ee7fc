//! What the last polls saw of each window.

use std::collections::HashMap;

use serde::Deserialize;
use tokio::time::Instant;

use crate::backend::WindowId;

#[derive(Default)]
pub struct WindowCache {
    pub windows: HashMap<WindowId, CachedWindow>,
    /// New windows whose opener is still being sought, and since when.
    pub unannounced: HashMap<WindowId, Instant>,
}

#[derive(Default)]
pub struct CachedWindow {
    pub place: Option<DocumentPlace>,
    /// Counts every sign of a navigation.
    pub movements: u64,
    /// The request of the navigation that has not ended.
    pub navigation: Option<String>,
    /// A navigation to something other than a blank page is under way.
    pub awaits_content: bool,
    /// Chrome refuses every request made from a crashed window.
    pub crashed: bool,
}

/// A document and its history entry.
#[derive(Clone, PartialEq, Deserialize)]
pub struct DocumentPlace {
    pub born: String,
    pub url: String,
    pub uri: String,
    pub entry: Option<String>,
}

impl WindowCache {
    pub fn usable_windows(&self) -> impl Iterator<Item = WindowId> {
        self.windows.iter().filter(|(_, cached)| !cached.crashed).map(|(window, _)| window.clone())
    }
}
