//! The primitives over [classic WebDriver](https://w3c.github.io/webdriver/), which every endpoint speaks.

mod emulation;
mod files;
mod news;
mod storage;
mod turn;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use serde_json::{Value, json};
use turn::{Shared, Turn};

use super::{
    Capture, Destination, FrameId, Input, NavigationEnd, Network, NodeId, Observer, Rect, UserContext, Viewport,
    WindowEvent, WindowId, Wire, WireKind, decode_capture, devtools, input, no_history_entry, text,
};
use crate::{
    drivers::{Session, VendorCommand},
    error::{Code, Result},
};

const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";

/// Classic WebDriver does not say that there is no history entry; nothing happens.
const TRAVERSAL_TIMEOUT: Duration = Duration::from_millis(1500);

/// Keeps call `id` in the page, so that its result can be collected by a later request.
const BEGIN: &str = "
const calls = (document[Symbol.for('tabwire.calls')] ??= new Map());
for (const [other, { finished }] of calls) if (Date.now() - finished > 5000) calls.delete(other);
let run;
const started = new Promise((done) => (run = done));
const finish = () => (started.finished = Date.now());
started.then(finish, finish);
calls.set(id, started);";

/// Gives the result of call `id` if it is ready within a slice of time, 0 if it is not, and 1 if its document is gone.
/// Slices let other tasks use the session meanwhile, and let a call survive the dialog that interrupts its script.
const COLLECT: &str = "
const call = document[Symbol.for('tabwire.calls')]?.get(id);
const wait = window[Symbol.for('tabwire.hooks')]?.native.setTimeout ?? setTimeout;
return call ? new Promise((done, fail) => (call.then(done, fail), wait(() => done(0), 50))) : 1;";

const MEASURE_WINDOW: &str =
    "return { inner: [innerWidth, innerHeight], frame: [outerWidth - innerWidth, outerHeight - innerHeight] }";

pub struct Classic {
    shared: Arc<Shared>,
}

impl Classic {
    pub fn new(session: Arc<Session>, observer: Arc<dyn Observer>) -> Self {
        Self { shared: Arc::new(Shared { session, observer, cursor: Arc::default() }) }
    }

    fn has_devtools(&self) -> bool {
        self.shared.session.engine.has_devtools()
    }

    async fn at(&self, frame: &FrameId) -> Result<Turn> {
        let mut turn = Turn::take(&self.shared).await;
        if let Err(error) = turn.enter(frame).await {
            // The window may have closed, which only the list of windows tells.
            turn.poll_windows().await?;
            return Err(error);
        }
        Ok(turn)
    }

    async fn at_window(&self, window: &WindowId) -> Result<Turn> {
        self.at(&FrameId::top(window)).await
    }

    async fn resize_window(&self, window: &WindowId, Viewport { size, pixel_ratio }: Viewport) -> Result<()> {
        if pixel_ratio.is_some() {
            return Err(Code::Unsupported.error("Firefox takes a pixel ratio only over BiDi"));
        }
        let mut turn = self.at_window(window).await?;
        let wanted = json!([size.width, size.height]);
        // The page learns of a new size a little after the window has it.
        for _ in 0..4 {
            let now = turn.script(MEASURE_WINDOW).await?;
            if now["inner"] == wanted {
                return Ok(());
            }
            let outer = |side: usize| wanted[side].as_i64().unwrap_or(0) + now["frame"][side].as_i64().unwrap_or(0);
            turn.post("window/rect", json!({"width": outer(0), "height": outer(1)})).await?;
        }
        let message = format!("Firefox's window cannot hold a {size} viewport (500 px is its narrowest); BiDi can");
        Err(Code::Unsupported.error(message))
    }

    async fn await_traversal(&self, window: &WindowId, movements: u64) -> Result<()> {
        let began = Instant::now();
        loop {
            let overdue = began.elapsed() > TRAVERSAL_TIMEOUT;
            let mut turn = self.at_window(window).await?;
            turn.poll_document(window).await?;
            if turn.known().windows.get(window).is_none_or(|known| known.movements != movements) {
                return Ok(());
            } else if overdue {
                return Err(no_history_entry());
            }
        }
    }
}

#[async_trait]
impl Wire for Classic {
    fn kind(&self) -> WireKind {
        WireKind::Classic
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        None
    }

    async fn first_window(&self) -> Result<WindowId> {
        let mut turn = Turn::take(&self.shared).await;
        let handles = turn.send(VendorCommand::get("window/handles")).await?;
        for handle in handles.as_array().into_iter().flatten() {
            turn.known().windows.entry(text(handle).into()).or_default();
        }
        Ok(text(&handles[0]).into())
    }

    async fn open_window(&self, _: Option<&UserContext>) -> Result<WindowId> {
        let mut turn = Turn::take(&self.shared).await;
        turn.enter_any_window().await?;
        // In someone's own browser, a tab is less in the way than a window.
        let kind = if self.shared.session.launch.attach { "tab" } else { "window" };
        let window: WindowId = text(&turn.post("window/new", json!({"type": kind})).await?["handle"]).into();
        turn.known().windows.entry(window.clone()).or_default();
        Ok(window)
    }

    async fn adopt(&self, window: &WindowId) -> Result<()> {
        let mut turn = self.at_window(window).await?;
        if self.has_devtools() {
            turn.devtools("Emulation.setFocusEmulationEnabled", json!({"enabled": true})).await?;
        }
        turn.poll_document(window).await
    }

    async fn release(&self, window: &WindowId) -> Result<()> {
        if self.has_devtools() {
            let mut turn = self.at_window(window).await?;
            let scripts = turn.known().windows.get_mut(window).map(|known| std::mem::take(&mut known.preload_scripts));
            for script in scripts.into_iter().flatten() {
                turn.devtools("Page.removeScriptToEvaluateOnNewDocument", script).await?;
            }
            turn.devtools("Emulation.setFocusEmulationEnabled", json!({"enabled": false})).await?;
        }
        Ok(())
    }

    async fn close_window(&self, window: &WindowId) -> Result<()> {
        let mut turn = self.at_window(window).await?;
        turn.send(VendorCommand::delete("window")).await?;
        turn.doubt_position();
        turn.poll_windows().await
    }

    async fn activate(&self, window: &WindowId) -> Result<()> {
        // Switching to a window raises it, even when it is already the current one.
        let mut turn = Turn::take(&self.shared).await;
        turn.doubt_position();
        turn.enter(&FrameId::top(window)).await
    }

    async fn set_viewport(&self, window: &WindowId, viewport: Viewport) -> Result<()> {
        if !self.has_devtools() {
            return self.resize_window(window, viewport).await;
        }
        let (size, ratio) = (viewport.size, viewport.pixel_ratio.unwrap_or(0.0));
        let metrics = json!({"width": size.width, "height": size.height, "deviceScaleFactor": ratio, "mobile": false});
        self.at_window(window).await?.devtools("Emulation.setDeviceMetricsOverride", metrics).await.map(drop)
    }

    async fn create_jar(&self) -> Result<Option<UserContext>> {
        Ok(None)
    }

    async fn remove_jar(&self, _: &UserContext) -> Result<()> {
        Err(Code::Unsupported.error("classic WebDriver has no user contexts"))
    }

    async fn preload(&self, window: Option<&WindowId>, function: &str) -> Result<bool> {
        let source = format!("({function})()");
        match (window, self.has_devtools()) {
            (Some(window), true) => {
                let mut turn = self.at_window(window).await?;
                let script = turn.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": source})).await?;
                turn.known().windows.entry(window.clone()).or_default().preload_scripts.push(script);
            }
            (None, false) => _ = Turn::take(&self.shared).await.send(Session::firefox_extension(&source)?).await?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>> {
        let mut turn = self.at_window(window).await?;
        let known = turn.known().windows.entry(window.clone()).or_default();
        known.awaits_content = matches!(destination, Destination::Url(url) if !url.starts_with("about:"));
        let (movements, here) = (known.movements, text(&known.place["url"]).to_owned());
        let (path, body) = match destination {
            Destination::Url(url) => ("url", json!({"url": url})),
            Destination::Reload => ("refresh", json!({})),
            Destination::Back => ("back", json!({})),
            Destination::Forward => ("forward", json!({})),
        };
        turn.post(path, body).await?;
        match destination {
            // Going to the fragment that the page is at changes nothing that a poll could see.
            Destination::Url(url) if *url == here && url.contains('#') => {
                turn.emit(window, WindowEvent::UrlChanged(here))
            }
            Destination::Back | Destination::Forward => {
                drop(turn);
                self.await_traversal(window, movements).await?;
            }
            _ => {}
        }
        Ok(None)
    }

    async fn stop_loading(&self, window: &WindowId) -> Result<()> {
        let mut turn = self.at_window(window).await?;
        match self.has_devtools() {
            true => turn.devtools("Page.stopLoading", json!({})).await.map(drop),
            false => turn.script("window.stop()").await.map(drop),
        }
    }

    async fn watch_loads(&self, _: &WindowId, _: bool) -> Result<()> {
        Ok(())
    }

    async fn url(&self, frame: &FrameId) -> Result<String> {
        let mut turn = self.at(frame).await?;
        let url = if frame.is_top() {
            turn.send(VendorCommand::get("url")).await
        } else {
            turn.script("return location.href").await
        };
        Ok(text(&url?).into())
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<String> {
        let id = format!("const id = {};", fastrand::u32(..));
        let run = format!("try {{ run({expression}\n); }} catch (error) {{ run(Promise.reject(error)); }}");
        let mut script = format!("{id}{BEGIN}{run}{COLLECT}");
        loop {
            match self.at(frame).await?.script(&script).await {
                Ok(Value::String(result)) => return Ok(result),
                Ok(state) if state == 1 => {
                    return Err(Code::PageNavigating.error("the page was replaced during a script"));
                }
                Err(error) if error.code != Code::ActionTimeout => return Err(error),
                _ => script = format!("{id}{COLLECT}"),
            }
        }
    }

    async fn node(&self, frame: &FrameId, expression: &str) -> Result<Option<NodeId>> {
        let element = self.at(frame).await?.script(&format!("return {expression}")).await?;
        Ok(element[ELEMENT_KEY].as_str().map(|id| NodeId(id.to_owned())))
    }

    async fn child_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>> {
        Ok(self.node(frame, expression).await?.map(|element| frame.child(&element.0)))
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        // A session has one input state, so each window gets devices of its own.
        let actions = input::actions(steps, &frame.window);
        self.at(frame).await?.post("actions", json!({"actions": actions})).await.map(drop)
    }

    async fn insert_text(&self, window: &WindowId, text: &str) -> Result<bool> {
        if self.has_devtools() {
            self.at_window(window).await?.devtools("Input.insertText", json!({"text": text})).await?;
        }
        Ok(self.has_devtools())
    }

    async fn capture(&self, window: &WindowId, region: Option<Rect>) -> Result<Capture> {
        let mut turn = self.at_window(window).await?;
        if self.has_devtools() {
            // A capture that a navigation overtakes would block the session for good. A script waits for the commit.
            turn.script("").await.map_err(|error| match error.code {
                Code::ActionTimeout => Code::PageNavigating.error("the page is awaiting its next document"),
                _ => error,
            })?;
            let picture = turn.devtools("Page.captureScreenshot", devtools::capture(region)).await?;
            return decode_capture(&picture["data"], false);
        }
        let path = if region.is_some() { "moz/screenshot/full" } else { "screenshot" };
        decode_capture(&turn.send(VendorCommand::get(path)).await?, region.is_some())
    }

    async fn poll(&self, window: Option<&WindowId>) -> Result<()> {
        let mut turn = Turn::take(&self.shared).await;
        let polled = match window {
            Some(window) => turn.poll_document(window).await,
            None => Ok(()),
        };
        turn.poll_windows().await?;
        polled.or_else(|error| if error.code == Code::PageNavigating { Ok(()) } else { Err(error) })
    }
}
