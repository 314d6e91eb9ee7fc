//! A tab's page: its frames, navigation, elements, actions and pictures, written once for every browser.

pub mod action;
mod activity;
mod capture;
mod clipboard;
mod console;
pub mod dom;
mod frame;
pub mod keys;
mod libraries;
mod navigation;
mod picture;
mod progress;
mod script;

use std::{sync::Arc, thread::available_parallelism};

pub use clipboard::Clipboard;
pub use console::ConsoleLine;
pub use frame::Frame;
pub use libraries::{DATABASES, DIAGNOSTICS, HOOKS, STORAGE, hooks_function};
pub use navigation::{Arrival, NAVIGATION_TIMEOUT, WaitUntil};
use parking_lot::Mutex;
pub use picture::{Encoding, Format, Picture};
pub use progress::Progress;
pub use script::{MAX_SCRIPT_BYTES, Reading, Script};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{OnceCell, Semaphore, watch};

use crate::{
    backend::{Dialog, FrameId, Point, Tab, TabState, Viewport},
    error::Result,
    json::parse_lossy,
};

/// What a service's pages share.
pub struct PageLimits {
    max_result_chars: usize,
    /// More encoders than cores would finish no sooner, and each thread keeps its buffers' memory.
    encoders: Semaphore,
}

impl PageLimits {
    pub fn new(max_result_chars: usize) -> Arc<Self> {
        Arc::new(Self { max_result_chars, encoders: Semaphore::new(available_parallelism().map_or(1, usize::from)) })
    }
}

pub struct Page {
    pub tab: Arc<Tab>,
    limits: Arc<PageLimits>,
    viewport: Mutex<Viewport>,
    pointer: Mutex<Option<Point>>,
    /// The frame that was last found with its scripts disabled, where the isolated world need not be tried.
    scriptless: Mutex<Option<FrameId>>,
    /// Set once a popup's first document has been checked for a prompt.
    first_document: OnceCell<()>,
    console: console::Console,
    /// Has other owners while a command acts on the page.
    acting: Arc<()>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Description {
    pub url: String,
    pub title: String,
}

impl Page {
    /// `on_console` gets each console line once.
    pub fn new(
        tab: Arc<Tab>,
        limits: Arc<PageLimits>,
        viewport: Viewport,
        on_console: impl Fn(ConsoleLine) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let prompted = Arc::downgrade(&tab);
        let console = console::Console::new(move |line| match (&line.prompt, prompted.upgrade()) {
            (Some(kind), Some(tab)) => tab.report_prompt(Dialog::dismissed(kind, &line.text)),
            _ => on_console(line),
        });
        Arc::new(Self {
            tab,
            limits,
            viewport: viewport.into(),
            pointer: None.into(),
            scriptless: None.into(),
            first_document: OnceCell::new(),
            console,
            acting: Arc::default(),
        })
    }

    pub fn top(self: &Arc<Self>) -> Frame {
        Frame { page: self.clone(), id: FrameId::top(&self.tab.window) }
    }

    /// Holds a lock: read what is needed and let go.
    pub fn state(&self) -> watch::Ref<'_, TabState> {
        self.tab.last_state()
    }

    pub fn viewport(&self) -> Viewport {
        *self.viewport.lock()
    }

    /// Where the pointer last went in this tab.
    pub fn pointer(&self) -> Option<Point> {
        *self.pointer.lock()
    }

    /// Marks the page as acted on until the result is dropped, so that it gets a window whose opener is hidden.
    pub fn acting(&self) -> Arc<()> {
        self.acting.clone()
    }

    pub fn is_acting(&self) -> bool {
        Arc::strong_count(&self.acting) > 1
    }

    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.tab.set_viewport(viewport).await?;
        *self.viewport.lock() = viewport;
        Ok(())
    }

    pub async fn describe(self: &Arc<Self>) -> Result<Description> {
        let description: Description = self.top().read(&HOOKS, "describePage", Value::Null).await?;
        self.tab.update(|state| (state.url, state.title) = (description.url.clone(), description.title.clone()));
        Ok(description)
    }

    /// Returns once each dialog that the page has opened so far is answered and recorded.
    pub async fn notice_dialogs(self: &Arc<Self>) -> Result<()> {
        let navigating = self.tab.current_state().await?.navigating;
        // Without events, word of the browser's own prompts waits in the page.
        if self.tab.capabilities().concurrent || navigating { Ok(()) } else { self.collect_console().await }
    }

    /// Fetches the console lines that the page still holds.
    pub async fn collect_console(self: &Arc<Self>) -> Result<()> {
        self.console.receive(self.top().read(&HOOKS, "takeLines", Value::Null).await?);
        Ok(())
    }

    pub fn share_clipboard(&self, clipboard: &Clipboard) {
        self.console.clipboard.join(clipboard);
    }

    /// Tells a document what the task copied last. With `pasting`, that is all that the next keys can paste there.
    pub async fn offer_clipboard(&self, frame: &Frame, pasting: bool) -> Result<()> {
        let request = serde_json::json!({"copy": self.console.clipboard.latest(), "pasting": pasting});
        frame.call::<Value>(&HOOKS, "offerClipboard", request).await.map(drop)
    }

    /// Takes a message of the hooks: console lines.
    pub fn receive(&self, message: &str) {
        if let Ok(batch) = parse_lossy(message) {
            self.console.receive(batch);
        }
    }
}
