//! One task: its browser, settings and records. Its tabs are in tabs.rs.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tokio::{
    sync::{OwnedSemaphorePermit, watch},
    time::Instant,
};

use super::{
    Ability, Browser, Feature, Service, TaskId, TaskSpec,
    clipboard::TaskClipboard,
    epoch_ms,
    events::{EventKind, Events},
    features::ByType,
    history,
    journal::{DialogRecord, Journal, Recent},
    passwords::Passwords,
    pool::Lease,
    state::Visited,
    storage::TaskFiles,
    tabs::Tabs,
};
use crate::{
    backend::{DialogAnswer, Download, NavigationEnd, UserContext, Viewport, WindowEvent, WindowId},
    config::{Config, Recording},
    error::Result,
    page::{ConsoleLine, PageLimits},
};

pub struct Task {
    pub id: TaskId,
    pub config: Arc<Config>,
    pub files: TaskFiles,
    pub browser: Arc<Browser>,
    /// Its cookies and storage, which are the browser's unless it is isolated.
    pub context: Arc<UserContext>,
    pub recording: Recording,
    /// Made by a `browser_action` launch, which a later launch may replace.
    pub launched: bool,
    /// What new tabs get.
    pub viewport: Mutex<Viewport>,
    pub dialog_answer: Mutex<DialogAnswer>,
    pub journal: Mutex<Journal>,
    pub history: Mutex<Recent<history::Entry>>,
    /// What it has typed into password fields, which no reply shows.
    pub passwords: Passwords,
    /// Those, and what it has typed into fields that are labelled as credentials, which its history does not show.
    pub credentials: Passwords,
    pub(super) clipboard: TaskClipboard,
    pub(super) last_used: Mutex<Instant>,
    pub(super) tabs: watch::Sender<Tabs>,
    pub(super) holdings: Mutex<Option<(Lease, OwnedSemaphorePermit)>>,
    pub(super) listeners: Mutex<Vec<Arc<dyn Feature>>>,
    features: ByType,
    events: Events,
    pub(super) page_limits: Arc<PageLimits>,
}

impl Task {
    pub(super) fn new(
        service: &Service,
        id: TaskId,
        spec: &TaskSpec,
        browser: Arc<Browser>,
        context: UserContext,
    ) -> Self {
        let recording = if browser.can(Ability::Traffic) { spec.recording } else { Recording::Off };
        let limits = &service.config.limits;
        Self {
            files: TaskFiles::new(&service.storage, &id),
            id,
            config: service.config.clone(),
            browser,
            context: Arc::new(context),
            recording,
            launched: spec.launched,
            viewport: Mutex::new(spec.viewport),
            dialog_answer: Mutex::default(),
            journal: Mutex::new(Journal::new(limits.max_log_lines)),
            history: Mutex::new(Recent::new(limits.max_history)),
            passwords: Passwords::default(),
            credentials: Passwords::default(),
            clipboard: TaskClipboard::default(),
            last_used: Mutex::new(Instant::now()),
            tabs: watch::Sender::default(),
            holdings: Mutex::default(),
            listeners: Mutex::default(),
            features: ByType::default(),
            events: service.events.clone(),
            page_limits: service.page_limits.clone(),
        }
    }

    /// Begins what must be in place before the first page.
    pub(super) async fn set_up(&self) -> Result<()> {
        self.feature::<Visited>();
        if self.recording == Recording::On {
            self.monitor()?.record().await?;
        }
        Ok(())
    }

    pub fn feature<T: Feature + Default>(&self) -> Arc<T> {
        self.features.get_or_make(|made: Arc<T>| self.listeners.lock().push(made))
    }

    pub(super) fn features(&self) -> Vec<Arc<dyn Feature>> {
        self.listeners.lock().clone()
    }

    pub fn emit(&self, event: EventKind, data: impl Serialize) {
        self.events.emit(event, &self.id, data);
    }

    /// Starts the idle timeout anew.
    pub fn touch(&self) {
        *self.last_used.lock() = Instant::now();
    }

    pub(super) fn is_acting(&self) -> bool {
        self.tabs().iter().any(|tab| tab.page.is_acting())
    }

    pub(super) fn log(&self, mut line: ConsoleLine) {
        if self.is_private() {
            return;
        }
        line.text = self.passwords.mask(&line.text);
        self.emit(EventKind::Console, &line);
        self.journal.lock().log(line);
    }

    pub(super) fn observe(self: &Arc<Self>, window: &WindowId, event: &WindowEvent) {
        let Some((index, tab)) = self.locate(window) else { return };
        match event {
            WindowEvent::Closed => self.forget_tab(window),
            WindowEvent::UrlChanged(url) | WindowEvent::NavigationEnded(NavigationEnd::Committed(url)) => {
                self.emit(
                    EventKind::Navigated,
                    json!({"index": index, "tabId": tab.id(), "url": self.passwords.mask(url)}),
                );
            }
            WindowEvent::Dialog(dialog) => {
                let dialogs = &mut self.journal.lock().dialogs;
                let record = DialogRecord { dialog: dialog.clone(), seq: dialogs.count() + 1, timestamp: epoch_ms() };
                self.emit(EventKind::Dialog, &record);
                dialogs.push(record);
            }
            WindowEvent::DownloadStarted { key, url, filename } => {
                self.download_started(key, url.clone(), filename.clone());
                self.journal.lock().downloads.push(Download { filename: filename.clone(), url: url.clone() });
            }
            WindowEvent::Message(message) => tab.page.receive(message),
            _ => {}
        }
        for feature in self.features() {
            feature.observe(self, &tab.page, event);
        }
    }
}
