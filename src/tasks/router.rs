//! Knows which task owns each of a browser's windows, and takes its events to the tasks that they concern.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use super::Task;
use crate::backend::{DialogAnswer, Event, Observer, WindowEvent, WindowId};

/// Browsers keep some memory for each page that they have shown, and this many times as much for a tab.
const WEAR_OF_A_TAB: u64 = 100;

#[derive(Default)]
pub(super) struct WindowRouter {
    pub headless: bool,
    pub owners: Mutex<HashMap<WindowId, Weak<Task>>>,
    /// A renderer has died since the spare window was last taken, and may have been that window's too.
    pub saw_crash: AtomicBool,
    /// In pages loaded.
    pub wear: AtomicU64,
}

impl WindowRouter {
    fn owner(&self, window: &WindowId) -> Option<Arc<Task>> {
        self.owners.lock().get(window)?.upgrade()
    }

    pub fn tasks(&self) -> Vec<Arc<Task>> {
        self.owners.lock().values().filter_map(Weak::upgrade).collect()
    }

    pub fn assign(&self, window: &WindowId, task: &Arc<Task>) {
        self.owners.lock().insert(window.clone(), Arc::downgrade(task));
    }

    pub fn unassign(&self, window: &WindowId) {
        self.owners.lock().remove(window);
    }

    /// The one task that is acting, for a window whose opener the browser hides.
    fn sole_actor(&self) -> Option<Arc<Task>> {
        let actors: Vec<_> = self.tasks().into_iter().filter(|task| task.is_acting()).collect();
        actors.first().filter(|first| actors.iter().all(|task| Arc::ptr_eq(task, first))).cloned()
    }
}

impl Observer for WindowRouter {
    fn event(&self, event: &Event) {
        match event {
            Event::WindowOpened { window, opener } => {
                if let Some(task) = opener.as_ref().map_or_else(|| self.sole_actor(), |opener| self.owner(opener)) {
                    task.claim_popup(window, opener.as_ref());
                }
            }
            Event::Window(window, event) => {
                if let Some(task) = self.owner(window) {
                    task.observe(window, event);
                }
                match event {
                    WindowEvent::Crashed => self.saw_crash.store(true, Ordering::Relaxed),
                    WindowEvent::NavigationEnded(_) => _ = self.wear.fetch_add(1, Ordering::Relaxed),
                    WindowEvent::Closed => {
                        self.wear.fetch_add(WEAR_OF_A_TAB, Ordering::Relaxed);
                        self.unassign(window);
                    }
                    _ => {}
                }
            }
            Event::DownloadEnded { key, file } => {
                for task in self.tasks() {
                    task.download_ended(key, file.as_deref());
                }
            }
        }
    }

    fn dialog_answer(&self, window: &WindowId) -> Option<DialogAnswer> {
        // Nobody can answer in a headless browser, where an open dialog may block other pages.
        self.owner(window)
            .map(|task| task.dialog_answer.lock().clone())
            .or(self.headless.then_some(DialogAnswer::Dismiss))
    }
}
