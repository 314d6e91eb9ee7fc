//! One tab: its frames, navigation, input, settling and pictures, written once against the wire's primitives.

mod action;
mod activity;
mod capture;
mod console;
pub mod dom;
mod focus;
mod frame;
pub mod keys;
mod navigation;
mod picture;
mod poll;
mod script;
mod settle;
mod state;
mod upload;

use std::{sync::Arc, time::Duration};

pub use action::{Action, Aim, Focused, Scrolled};
pub use console::{ConsoleBatch, ConsoleLine};
pub use frame::{Frame, HOOKS, Library, hooks_function};
pub use navigation::{Arrival, NAVIGATION_TIMEOUT, WaitUntil};
use parking_lot::Mutex;
pub use picture::{Encoding, Format, Picture};
pub use poll::{LOOK_TIME, Poll};
pub use script::{MAX_SCRIPT_BYTES, Reading, Script};
use serde::Deserialize;
use serde_json::Value;
pub use settle::{Settle, Settled};
pub use state::{Download, PageState};
use tokio::sync::watch;
pub use upload::Upload;

use crate::{
    backend::{FrameId, Point, Viewport, WindowEvent, WindowId, Wire, WireKind},
    drivers::Engine,
    error::{Code, Error, Result},
    json::parse_lossy,
};

/// How often a wire without events is asked for news while something is awaited.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// What the pages of one browser share.
pub struct Host {
    pub wire: Arc<dyn Wire>,
    pub engine: Engine,
    /// Whether the browser runs behind `--driver`.
    pub is_remote: bool,
    pub max_result_chars: usize,
    focus: focus::Focus,
}

impl Host {
    pub fn new(wire: Arc<dyn Wire>, engine: Engine, is_remote: bool, max_result_chars: usize) -> Self {
        Self { wire, engine, is_remote, max_result_chars, focus: focus::Focus::default() }
    }
}

pub struct Page {
    pub host: Arc<Host>,
    pub window: WindowId,
    state: watch::Sender<PageState>,
    viewport: Mutex<Viewport>,
    pointer: Mutex<Option<Point>>,
    console: console::Console,
    capturing: tokio::sync::Mutex<()>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Description {
    pub url: String,
    pub title: String,
}

impl Page {
    /// `on_console` gets each console line once.
    pub fn new(
        host: Arc<Host>,
        window: WindowId,
        viewport: Viewport,
        on_console: impl Fn(ConsoleLine) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (state, console) = (watch::Sender::default(), console::Console::new(on_console));
        Arc::new(Self {
            host,
            window,
            state,
            viewport: Mutex::new(viewport),
            pointer: Mutex::default(),
            console,
            capturing: Default::default(),
        })
    }

    pub fn wire(&self) -> &dyn Wire {
        self.host.wire.as_ref()
    }

    pub fn top(self: &Arc<Self>) -> Frame {
        Frame { page: self.clone(), id: FrameId::top(&self.window) }
    }

    /// Holds a lock: read what is needed and let go.
    pub fn state(&self) -> watch::Ref<'_, PageState> {
        self.state.borrow()
    }

    pub fn viewport(&self) -> Viewport {
        *self.viewport.lock()
    }

    /// Where the pointer last went in this tab.
    pub fn pointer(&self) -> Option<Point> {
        *self.pointer.lock()
    }

    /// Closed by the page, a command or a person, as opposed to crashed.
    pub fn is_closed(&self) -> bool {
        self.state().gone.as_ref().is_some_and(|reason| reason.code != Code::BrowserCrashed)
    }

    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        let _alone = self.after_captures().await;
        self.across_navigations(|| self.while_alive(self.wire().set_viewport(&self.window, viewport))).await?;
        *self.viewport.lock() = viewport;
        Ok(())
    }

    pub async fn describe(self: &Arc<Self>) -> Result<Description> {
        let description: Description = self.top().read(&HOOKS, "describePage", Value::Null).await?;
        self.update(|state| (state.url, state.title) = (description.url.clone(), description.title.clone()));
        Ok(description)
    }

    /// Fetches the console lines that the page still holds.
    pub async fn collect_console(self: &Arc<Self>) -> Result<()> {
        self.console.receive(self.top().read(&HOOKS, "takeLines", Value::Null).await?);
        Ok(())
    }

    pub fn observe(&self, event: &WindowEvent) {
        match event {
            WindowEvent::Message(text) => parse_lossy(text).into_iter().for_each(|batch| self.console.receive(batch)),
            _ => self.update(|state| state.apply(event)),
        }
    }

    pub fn note_popup(&self) {
        self.update(|state| state.popups += 1);
    }

    /// Fails every present and later call with `reason`.
    pub fn end(&self, reason: Error) {
        self.update(|state| _ = state.gone.get_or_insert(reason));
    }

    fn update(&self, change: impl FnOnce(&mut PageState)) {
        self.state.send_modify(change);
    }

    /// Brings the state up to date on a wire without events.
    pub async fn poll(&self) -> Result<()> {
        self.wire().poll(Some(&self.window)).await
    }

    /// Waits until `holds` is true of the state, or the page is gone.
    pub async fn until(&self, holds: impl Fn(&PageState) -> bool) -> Result<()> {
        let mut changes = self.state.subscribe();
        let mut check = || {
            let state = changes.borrow_and_update();
            if holds(&state) { Ok(true) } else { state.fault().map_or(Ok(false), Err) }
        };
        match self.wire().kind() {
            WireKind::Bidi => {
                _ = self.state.subscribe().wait_for(|state| holds(state) || state.fault().is_some()).await
            }
            WireKind::Classic => {
                let mut polls = tokio::time::interval(POLL_INTERVAL);
                polls.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
                while !check()? {
                    polls.tick().await;
                    self.poll().await?;
                }
            }
        }
        check().map(drop)
    }

    /// Runs a wire call, which would hang if the page closed or crashed meanwhile.
    pub async fn while_alive<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let mut changes = self.state.subscribe();
        let died =
            async { changes.wait_for(|state| state.fault().is_some()).await.ok().and_then(|state| state.fault()) };
        tokio::select! {
            biased;
            Some(fault) = died => Err(fault),
            outcome = call => outcome.map_err(|error| self.state().fault().unwrap_or(error)),
        }
    }

    /// Repeats a call that is safe to repeat while the document is being replaced.
    pub async fn across_navigations<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        for _ in 0..50 {
            let mut changes = self.state.subscribe();
            match call().await {
                Err(error) if error.code == Code::PageNavigating => {}
                outcome => return outcome,
            }
            let _ = tokio::time::timeout(POLL_INTERVAL, changes.changed()).await;
        }
        call().await
    }
}
