//! Takes a wire's events to the observer and to the state of the tab that they concern.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{
    event::{Event, Observer, WindowEvent},
    tab_state::TabState,
    types::WindowId,
};
use crate::error::{Code, Error};

pub struct EventHub {
    pub observer: Arc<dyn Observer>,
    /// The tabs whose windows are open.
    pub tabs: Mutex<HashMap<WindowId, watch::Sender<TabState>>>,
    /// The keys of the downloads that have not ended.
    pub downloads: Mutex<HashSet<String>>,
    pub death: OnceLock<Error>,
    pub died: CancellationToken,
}

impl EventHub {
    pub fn new(observer: Arc<dyn Observer>) -> Arc<Self> {
        let (tabs, downloads, death, died) = Default::default();
        Arc::new(Self { observer, tabs, downloads, death, died })
    }

    pub fn window_opened(&self, window: WindowId, opener: Option<WindowId>) {
        self.observer.event(&Event::WindowOpened { window, opener });
    }

    /// The observer hears first, since the tab's state is what wakes a waiting command.
    pub fn emit(&self, window: &WindowId, event: WindowEvent) {
        let state = match &event {
            WindowEvent::Closed => self.tabs.lock().remove(window),
            WindowEvent::Traffic(_) | WindowEvent::Message(_) => None,
            _ => self.tabs.lock().get(window).cloned(),
        };
        if let WindowEvent::DownloadStarted { key, .. } = &event {
            self.downloads.lock().insert(key.clone());
        }
        self.observer.event(&Event::Window(window.clone(), event.clone()));
        if let Some(state) = state {
            state.send_modify(|state| state.apply(&event));
        }
    }

    pub fn download_ended(&self, key: String, file: Option<String>) {
        self.downloads.lock().remove(&key);
        self.observer.event(&Event::DownloadEnded { key, file });
    }

    /// The browser is out of reach for good.
    pub fn disconnect(&self, reason: &str) {
        let death = self.death.get_or_init(|| Code::BrowserCrashed.error(format!("{reason}; `start` the task again")));
        for (_, state) in self.tabs.lock().drain() {
            state.send_modify(|state| state.end(death.clone()));
        }
        self.died.cancel();
    }
}
