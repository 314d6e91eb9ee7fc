//! A task's own clipboard. js/hooks/clipboard.js reports copies, and puts the last one in the place of another task's.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::backend::{Button, CONTROL, Input, META, SHIFT};

const INSERT: char = '\u{e016}';

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Copied {
    /// In milliseconds, by the browser's clock.
    at: u64,
    /// By media type.
    data: BTreeMap<String, String>,
}

/// The last copy in any of a task's tabs.
pub type Clipboard = Arc<Mutex<Option<Copied>>>;

/// One tab's use of its task's clipboard.
#[derive(Default)]
pub struct ClipboardAccess {
    shared: OnceLock<Clipboard>,
    held: Mutex<BTreeSet<char>>,
}

impl ClipboardAccess {
    /// Call it before the tab shows a page.
    pub fn join(&self, clipboard: &Clipboard) {
        let _ = self.shared.set(clipboard.clone());
    }

    pub fn latest(&self) -> Option<Copied> {
        self.shared.get()?.lock().clone()
    }

    /// A copy may be reported twice, or after a later one.
    pub(super) fn receive(&self, copied: Copied) {
        let mut latest = self.shared.get_or_init(Clipboard::default).lock();
        if latest.as_ref().is_none_or(|latest| latest.at <= copied.at) {
            *latest = Some(copied);
        }
    }

    /// Follows input that is about to be sent, and says whether it may paste.
    pub(super) fn may_paste(&self, steps: &[Input]) -> bool {
        let (mut held, mut pastes) = (self.held.lock(), false);
        for step in steps {
            match *step {
                Input::KeyDown(key @ (CONTROL | META | SHIFT)) => _ = held.insert(key),
                Input::KeyUp(key) => _ = held.remove(&key),
                Input::KeyDown('v' | 'V') => pastes |= held.contains(&CONTROL) || held.contains(&META),
                Input::KeyDown(INSERT) => pastes |= held.contains(&SHIFT),
                // On Linux it pastes the last selection, whoever made it.
                Input::Down(Button::Middle) => pastes = true,
                _ => {}
            }
        }
        pastes
    }
}
