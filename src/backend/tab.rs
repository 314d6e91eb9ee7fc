//! The one owner of a window. Its calls fail as soon as the window closes or crashes, and dropping it closes the window.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::{Mutex, MutexGuard, watch},
    time::timeout,
};

use super::{
    Capabilities, Capture, Destination, Dialog, FrameId, NavigationEnd, NodeId, PrintOptions, Rect, Setting,
    TabDelegate, Tile, Viewport, WindowEvent, WindowId, World, browser::Backend, tab_state::TabState,
};
use crate::{
    error::{Code, Result},
    poll::Poll,
};

const MAX_TRIES_ACROSS_NAVIGATIONS: usize = 50;
/// The next document usually announces itself sooner.
const RETRY_INTERVAL: Duration = Duration::from_millis(10);
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
/// Chrome is sometimes unable to capture just after a load.
const CAPTURE_ATTEMPTS: usize = 4;
/// A capture that takes longer is taken to be stuck, and holds up nothing.
const CAPTURE_LOCK_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Tab {
    pub window: WindowId,
    pub backend: Arc<Backend>,
    pub(super) delegate: Arc<dyn TabDelegate>,
    pub(super) state: watch::Sender<TabState>,
    /// How many ended actions still have input on its way, or something to let go of.
    pub(super) ending_inputs: watch::Sender<usize>,
    capturing: Mutex<()>,
    released: AtomicBool,
}

impl Tab {
    /// Takes a window that was just opened, by us or by a page.
    pub fn own(backend: &Arc<Backend>, window: WindowId) -> Arc<Self> {
        let state = watch::Sender::<TabState>::default();
        let mut tabs = backend.events.tabs.lock();
        match backend.death() {
            Some(death) => state.send_modify(|state| state.end(death)),
            None => _ = tabs.insert(window.clone(), state.clone()),
        }
        let (ending_inputs, capturing, released) = Default::default();
        let delegate = backend.delegate.tab(&window);
        Arc::new(Self { window, backend: backend.clone(), delegate, state, ending_inputs, capturing, released })
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.backend.capabilities
    }

    /// From here on its events flow, it renders even when covered, and each new document gets the preload script.
    pub async fn set_up(&self) -> Result<()> {
        self.repeatable(|| self.delegate.set_up()).await
    }

    /// Undoes `set_up`, and leaves the window open when this is dropped.
    pub async fn release(&self) -> Result<()> {
        self.released.store(true, Ordering::Relaxed);
        self.delegate.release().await
    }

    /// Begins to close the window at once. The result need not be awaited.
    pub fn close(&self) -> impl Future<Output = Result<()>> + use<> {
        self.update(|state| state.apply(&WindowEvent::Closed));
        let was_open = self.backend.events.tabs.lock().remove(&self.window).is_some();
        let closing = was_open.then(|| {
            self.delegate.forget();
            let (backend, window) = (self.backend.clone(), self.window.clone());
            tokio::spawn(async move { backend.close_window(&window).await })
        });
        async move {
            let Some(closing) = closing else { return Ok(()) };
            closing.await.expect("closing does not panic")
        }
    }

    pub fn has_window(&self) -> bool {
        self.backend.events.tabs.lock().contains_key(&self.window)
    }

    /// Closed by the page, a command or a person, as opposed to crashed.
    pub fn is_closed(&self) -> bool {
        self.last_state().gone.as_ref().is_some_and(|reason| reason.code != Code::BrowserCrashed)
    }

    /// The state after the events heard so far. It holds a lock: read what is needed and let go.
    pub fn last_state(&self) -> watch::Ref<'_, TabState> {
        self.state.borrow()
    }

    /// The state after everything that has happened.
    pub async fn current_state(&self) -> Result<TabState> {
        self.backend.flush_events(std::slice::from_ref(&self.window)).await?;
        Ok(self.last_state().clone())
    }

    /// Records what was learned from the page, and not from an event.
    pub fn update(&self, change: impl FnOnce(&mut TabState)) {
        self.state.send_modify(change);
    }

    /// Reports a prompt that the page code kept from opening.
    pub fn report_prompt(&self, prompt: Dialog) {
        self.backend.events.emit(&self.window, WindowEvent::Dialog(prompt));
    }

    /// Waits until `holds` is true of the state, or the page is gone.
    pub async fn until(&self, holds: impl Fn(&TabState) -> bool) -> Result<()> {
        let outcome = |state: &TabState| if holds(state) { Some(Ok(())) } else { state.fault().map(Err) };
        self.backend.wait_for(|| vec![self.window.clone()], &self.state, outcome).await?
    }

    /// Like `until`, but gives false once `limit` has passed.
    pub async fn within(&self, limit: Duration, holds: impl Fn(&TabState) -> bool) -> Result<bool> {
        Ok(timeout(limit, self.until(holds)).await.ok().transpose()?.is_some())
    }

    /// Runs a call to the browser, which would hang if the page closed or crashed meanwhile.
    pub(super) async fn while_alive<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let mut changes = self.state.subscribe();
        let died = async { changes.wait_for(|state| state.fault().is_some()).await.ok()?.fault() };
        tokio::select! {
            biased;
            Some(fault) = died => Err(fault),
            outcome = call => outcome.map_err(|error| self.last_state().fault().unwrap_or(error)),
        }
    }

    /// Repeats a call that is safe to repeat while the document is being replaced.
    pub async fn across_navigations<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        for _ in 0..MAX_TRIES_ACROSS_NAVIGATIONS {
            let mut changes = self.state.subscribe();
            match call().await {
                Err(error) if error.code == Code::PageNavigating => {}
                outcome => return outcome,
            }
            let _ = timeout(RETRY_INTERVAL, changes.changed()).await;
        }
        call().await
    }

    async fn repeatable<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        self.across_navigations(|| self.while_alive(call())).await
    }

    /// It works on a crashed tab too.
    pub async fn activate(&self) -> Result<()> {
        self.across_navigations(|| self.backend.wire.activate(&self.window)).await
    }

    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        let _alone = self.lock_captures().await;
        self.repeatable(|| self.delegate.set_viewport(viewport)).await
    }

    pub async fn tile(&self, tile: Tile) -> Result<()> {
        self.while_alive(self.delegate.tile(tile)).await
    }

    /// Overrides a setting in this tab and its frames. A tab that has closed needs none.
    pub async fn emulate(&self, setting: &Setting) -> Result<()> {
        match self.repeatable(|| self.delegate.emulate(setting)).await {
            Err(_) if self.is_closed() => Ok(()),
            outcome => outcome,
        }
    }

    /// Begins a navigation. Its end is returned if the driver tells it, and else comes as an event.
    pub async fn navigate(&self, destination: &Destination) -> Result<Option<NavigationEnd>> {
        let documents = self.last_state().documents;
        let end = self.while_alive(self.backend.wire.navigate(&self.window, destination)).await?;
        if let Some(end) = end.clone().filter(|_| self.last_state().documents == documents) {
            self.update(|state| state.end_navigation(end));
        }
        Ok(end)
    }

    /// Abandons a navigation that has not committed.
    pub async fn stop_loading(&self) {
        let _ = timeout(STOP_TIMEOUT, self.delegate.stop_loading()).await;
        self.update(|state| state.end_navigation(NavigationEnd::NoContent));
    }

    /// Shows some document of `origin`, to reach that origin's storage.
    pub async fn visit(&self, origin: &str) -> Result<()> {
        self.while_alive(self.backend.wire.visit(&self.window, origin)).await
    }

    /// Whether the state is to follow the page's loads, which slows them.
    pub async fn watch_loads(&self, on: bool) -> Result<()> {
        self.while_alive(self.delegate.watch_loads(on)).await
    }

    /// The URL of a frame's document, asked so that the page's scripts have no say in it.
    pub async fn url(&self, frame: &FrameId) -> Result<String> {
        self.while_alive(self.backend.wire.url(frame)).await
    }

    /// Evaluates an expression that yields a string or a promise of one.
    pub async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<String> {
        self.while_alive(self.backend.wire.evaluate(frame, world, expression)).await
    }

    /// Evaluates an expression that yields an element or null.
    pub async fn node(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<NodeId>> {
        self.while_alive(self.backend.wire.node(frame, world, expression)).await
    }

    /// Evaluates an expression that yields a frame element or null.
    pub async fn child_frame(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<FrameId>> {
        self.while_alive(self.backend.wire.child_frame(frame, world, expression)).await
    }

    /// Whether a document has left a trace, or does within `limit`.
    pub async fn has_trace(&self, trace: u64, limit: Duration) -> Result<bool> {
        let mut poll = Poll::new(limit);
        while poll.is_due().await {
            if self.repeatable(|| self.delegate.has_trace(trace)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts files of the browser's own disk into a file input.
    pub async fn set_files(&self, frame: &FrameId, input: &NodeId, paths: &[PathBuf]) -> Result<()> {
        self.while_alive(self.backend.wire.set_files(frame, input, paths)).await
    }

    pub async fn print(&self, options: PrintOptions) -> Result<Vec<u8>> {
        self.repeatable(|| self.backend.wire.print(&self.window, options)).await
    }

    /// Captures the viewport, or a region of the document.
    pub async fn capture(&self, region: Option<Rect>) -> Result<Capture> {
        let _alone = self.lock_captures().await;
        let attempt = || self.repeatable(|| self.capture_once(region));
        for _ in 1..CAPTURE_ATTEMPTS {
            match attempt().await {
                Err(error) if error.code == Code::CaptureFailed => tracing::debug!("capturing again: {error}"),
                outcome => return outcome,
            }
        }
        attempt().await
    }

    /// Chrome may never answer a capture that a navigation overtook.
    async fn capture_once(&self, region: Option<Rect>) -> Result<Capture> {
        let documents = self.last_state().documents;
        tokio::select! {
            outcome = self.delegate.capture(region) => outcome,
            Ok(()) = self.until(|state| state.documents != documents), if self.capabilities().concurrent => {
                Err(Code::PageNavigating.error("the page was replaced during a capture"))
            }
        }
    }

    /// Where a capture resizes the tab, it must overlap no other capture and no resize.
    async fn lock_captures(&self) -> Option<MutexGuard<'_, ()>> {
        if !self.capabilities().capture_resizes_tab {
            return None;
        }
        timeout(CAPTURE_LOCK_TIMEOUT, self.capturing.lock()).await.ok()
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        if !self.released.load(Ordering::Relaxed) {
            drop(self.close());
        }
    }
}
