//! One window over BiDi, and what the session holds for it.

use async_trait::async_trait;
use parking_lot::Mutex;

use super::{
    Bidi, add_preload_script,
    commands::{Clip, Command, DocumentRegion, Scope},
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
