//! Knows which task owns each of a browser's windows, and takes the wire's events to the tasks that they concern.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Task;
use crate::{
    backend::{Event, Observer, WindowEvent, WindowId},
    error::{Code, Error},
};

/// Browsers keep some memory for each page that they have shown, and this many times as much for a tab.
const WEAR_OF_A_TAB: u64 = 100;

#[derive(Default)]
pub(super) struct WindowRouter {
    pub headless: bool,
    pub owners: Mutex<HashMap<WindowId, Weak<Task>>>,
    pub retained: Mutex<VecDeque<WindowId>>,
    /// A renderer has died since the spare window was last taken, and may have been that window's too.
    pub saw_crash: AtomicBool,
    /// In pages loaded.
    pub wear: AtomicU64,
    pub death: OnceLock<Error>,
    pub died: CancellationToken,
}

impl WindowRouter {
    fn owner(&self, window: &WindowId) -> Option<Arc<Task>> {
        self.owners.lock().get(window)?.upgrade()
    }

    fn tasks(&self) -> Vec<Arc<Task>> {
        self.owners.lock().values().filter_map(Weak::upgrade).collect()
    }

    pub fn assign(&self, window: &WindowId, task: &Arc<Task>) {
        self.owners.lock().insert(window.clone(), Arc::downgrade(task));
    }

    pub fn unassign(&self, window: &WindowId) {
        self.owners.lock().remove(window);
    }

    pub fn die(&self, reason: &str) {
        let death = || Code::BrowserCrashed.error(format!("{reason}; `start` the task again"));
        let death = self.death.get_or_init(death);
        self.died.cancel();
        self.tasks().iter().for_each(|task| task.end_pages(death));
    }

    /// The one task that is acting, for a window whose opener the wire cannot name.
    fn sole_actor(&self) -> Option<Arc<Task>> {
        let actors: Vec<_> = self.tasks().into_iter().filter(|task| task.is_acting()).collect();
        actors.first().filter(|first| actors.iter().all(|task| Arc::ptr_eq(task, first))).cloned()
    }
}

impl Observer for WindowRouter {
    fn event(&self, event: Event) {
        match event {
            Event::WindowOpened { window, opener } => {
                let owner = opener.as_ref().map_or_else(|| self.sole_actor(), |opener| self.owner(opener));
                owner.iter().for_each(|task| task.claim_popup(&window, opener.as_ref()));
            }
            Event::Window(window, event) => {
                self.owner(&window).iter().for_each(|task| task.observe(&window, &event));
                self.saw_crash.fetch_or(matches!(event, WindowEvent::Crashed), Ordering::Relaxed);
                self.wear.fetch_add(matches!(event, WindowEvent::NavigationEnded(_)).into(), Ordering::Relaxed);
                if matches!(event, WindowEvent::Closed) {
                    self.wear.fetch_add(WEAR_OF_A_TAB, Ordering::Relaxed);
                    self.unassign(&window);
                    self.retained.lock().retain(|retained| *retained != window);
                }
            }
            Event::DownloadEnded { key, file } => {
                _ = self.tasks().iter().any(|task| task.download_ended(&key, file.as_deref()))
            }
            Event::Disconnected(reason) => self.die(&reason),
        }
    }

    fn accepts_dialog(&self, window: &WindowId) -> Option<bool> {
        // Nobody can answer in a headless browser, where an open dialog may block other pages.
        self.owner(window).map(|task| task.accepts_dialogs()).or(self.headless.then_some(false))
    }
}
