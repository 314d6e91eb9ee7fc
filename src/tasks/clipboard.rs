//! What a task has copied, and the origins that may read it without a paste.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;

use super::Task;
use crate::{
    config::Origin,
    page::{Clipboard, Page},
};

#[derive(Default)]
pub(super) struct TaskClipboard {
    pub content: Clipboard,
    pub readers: Mutex<HashSet<Origin>>,
}

impl Task {
    /// Comes before a command, which may make the page read the clipboard.
    pub async fn offer_clipboard(&self, page: &Arc<Page>) {
        let readers = self.clipboard.readers.lock().clone();
        let may_read =
            !readers.is_empty() && Origin::of(&page.state().url).is_some_and(|origin| readers.contains(&origin));
        if may_read && !page.state().navigating && self.clipboard.content.lock().is_some() {
            // A page that has missed it reads nothing.
            let _ = page.offer_clipboard(&page.top(), false).await;
        }
    }
}
