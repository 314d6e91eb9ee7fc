//! One window over BiDi, and what the session holds for it.

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{
    Bidi, add_preload_script,
    commands::{Clip, Command, DocumentRegion, Scope, Target},
};
use crate::{
    backend::{
        Capture, Data, FrameId, Input, Rect, Setting, Subscription, TabDelegate, Viewport, WindowId, World, actions,
    },
    error::{Code, Result},
};

pub struct BidiTab {
    bidi: Bidi,
    pub window: WindowId,
    /// The events that tell of the page's loads.
    load_events: &'static [&'static str],
    loads: Mutex<Option<Subscription>>,
    preload: Mutex<Option<Subscription>>,
}

impl BidiTab {
    pub fn new(bidi: &Bidi, window: &WindowId, load_events: &'static [&'static str]) -> Self {
        Self { bidi: bidi.clone(), window: window.clone(), load_events, loads: None.into(), preload: None.into() }
    }

    /// Whether the browser finds the document's realm by its context, as its input commands do. Calls are answered in
    /// order, so one that a later call overtakes is waiting for a realm.
    pub async fn finds_realm(&self) -> Result<bool> {
        let (target, top) = (Target::Context { context: &self.window }, FrameId::top(&self.window));
        let ask = Command::Evaluate { target, expression: "0", await_promise: false, serialization_options: json!({}) };
        tokio::select! {
            biased;
            _ = self.bidi.connection.call::<IgnoredAny>(ask) => Ok(true),
            overtaken = self.bidi.remote_value(&top, World::Page, "0") => overtaken.map(|_| false),
        }
    }

    fn scope(&self) -> Scope<'_> {
        Scope::Window([&self.window])
    }
}

#[async_trait]
impl TabDelegate for BidiTab {
    async fn set_up(&self) -> Result<()> {
        let Some(function) = self.bidi.tab_preload else { return Ok(()) };
        let (add, mut preload) = (add_preload_script(function, Some(self.scope())), Subscription::default());
        self.bidi.connection.create(&mut preload, add, |script| Command::RemovePreloadScript { script }).await?;
        *self.preload.lock() = Some(preload);
        Ok(())
    }

    async fn release(&self) -> Result<()> {
        self.forget();
        Ok(())
    }

    fn forget(&self) {
        self.loads.lock().take();
        self.preload.lock().take();
    }

    async fn set_viewport(&self, Viewport { size, pixel_ratio }: Viewport) -> Result<()> {
        let command = Command::SetViewport { context: &self.window, viewport: size, device_pixel_ratio: pixel_ratio };
        self.bidi.connection.run(command).await
    }

    async fn emulate(&self, setting: &Setting) -> Result<()> {
        match self.bidi.emulate_in(self.scope(), setting).await? {
            true => Ok(()),
            false => Err(Code::Unsupported.error("BiDi has no command for this setting")),
        }
    }

    async fn stop_loading(&self) -> Result<()> {
        self.bidi.remote_value(&FrameId::top(&self.window), World::Page, "window.stop()").await.map(drop)
    }

    async fn watch_loads(&self, on: bool) -> Result<()> {
        if !on {
            self.loads.lock().take();
        } else if self.loads.lock().is_none() {
            let mut loads = Subscription::default();
            self.bidi.connection.subscribe(&mut loads, self.load_events, Some(self.scope())).await?;
            *self.loads.lock() = Some(loads);
        }
        Ok(())
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        let command = Command::PerformActions { context: frame.bidi_context(), actions: actions(steps, "") };
        self.bidi.connection.run(command).await
    }

    async fn insert_text(&self, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn capture(&self, region: Option<Rect>) -> Result<Capture> {
        let region = region.map(|region| DocumentRegion { clip: Clip::Box(region) });
        let Data { data } =
            self.bidi.connection.call(Command::CaptureScreenshot { context: &self.window, region }).await?;
        Ok(Capture { png: data.0, unclipped: false })
    }
}
