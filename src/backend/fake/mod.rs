//! A browser for tests in paused time. As with a real driver, each call takes a while, and has its effect even if its
//! caller has given up.

mod page;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
pub use page::FakePage;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::{
    BrowserDelegate, Capabilities, Capture, Cookie, Delegates, Destination, EventHub, FrameId, Input, NavigationEnd,
    Network, NodeId, Observer, PrintOptions, Rect, SessionDelegate, Setting, TabDelegate, Viewport, WindowEvent,
    WindowId, Wire, WireKind, World,
    browser::{Backend, BrowserDescription},
    connect::Connector,
};
use crate::{
    drivers::{Engine, Launch},
    error::{Code, Result},
};

pub const LAUNCH_TIME: Duration = Duration::from_millis(20);
pub const ROUND_TRIP: Duration = Duration::from_millis(2);
pub const LOAD_TIME: Duration = Duration::from_millis(30);
/// What the page takes over each step of input.
pub const STEP_TIME: Duration = Duration::from_millis(10);
/// No window can be narrower.
pub const MIN_WIDTH: u32 = 500;

pub struct FakeBrowsers {
    /// Else they are like a classic session: no user contexts, and events only when polled.
    pub concurrent: bool,
    pub launched: Mutex<Vec<FakeBrowser>>,
}

#[derive(Clone)]
pub struct FakeBrowser {
    pub record: Arc<Mutex<Record>>,
    events: Arc<EventHub>,
    concurrent: bool,
}

/// What a browser holds and has been sent.
#[derive(Default)]
pub struct Record {
    pub windows: BTreeSet<WindowId>,
    pub contexts: BTreeSet<String>,
    pub calls: Vec<String>,
    pub input: Vec<Input>,
    pub ended: bool,
    /// What every tab shows.
    pub page: FakePage,
    last_id: u32,
    unpolled: Vec<(WindowId, WindowEvent)>,
}

#[async_trait]
impl Connector for FakeBrowsers {
    async fn connect(&self, _: &Launch, observer: Arc<dyn Observer>) -> Result<Arc<Backend>> {
        sleep(LAUNCH_TIME).await;
        let (concurrent, events) = (self.concurrent, EventHub::new(observer));
        let browser = FakeBrowser { record: Arc::default(), events: events.clone(), concurrent };
        self.launched.lock().push(browser.clone());
        let capabilities =
            Capabilities { concurrent, user_contexts: concurrent, ..super::firefox::classic::CAPABILITIES };
        let description = BrowserDescription {
            engine: Engine::Chromium,
            version: "1".into(),
            wire: if concurrent { WireKind::Bidi } else { WireKind::Classic },
            wire_note: None,
            downloads: None,
            is_remote: false,
            is_joined: false,
        };
        let browser = Arc::new(browser);
        let delegates = Delegates { capabilities, wire: browser.clone(), browser: browser.clone() };
        Backend::new(description, browser, events, delegates).await
    }
}

impl FakeBrowser {
    pub fn die(&self) {
        self.events.disconnect("the fake browser died");
    }

    async fn call<T>(&self, name: &str, effect: impl FnOnce(&mut Record) -> T) -> Result<T> {
        let result = {
            let mut record = self.record.lock();
            record.calls.push(name.into());
            effect(&mut record)
        };
        sleep(ROUND_TRIP).await;
        Ok(result)
    }

    fn emit(&self, window: &WindowId, event: WindowEvent) {
        match self.concurrent {
            true => self.events.emit(window, event),
            false => self.record.lock().unpolled.push((window.clone(), event)),
        }
    }

    /// The URL's host says how the navigation ends.
    fn load(&self, window: &WindowId, url: String) {
        self.emit(window, WindowEvent::NavigationStarted);
        let (browser, window) = (self.clone(), window.clone());
        tokio::spawn(async move {
            sleep(LOAD_TIME).await;
            let event = match url.split('/').nth(2) {
                Some("hang.test") => return,
                Some("empty.test") => WindowEvent::NavigationEnded(NavigationEnd::NoContent),
                Some("file.test") => {
                    WindowEvent::DownloadStarted { key: "1".into(), url: None, filename: "a.csv".into() }
                }
                Some("crash.test") => WindowEvent::Crashed,
                _ => {
                    browser.record.lock().page.url.clone_from(&url);
                    WindowEvent::NavigationEnded(NavigationEnd::Committed(url))
                }
            };
            browser.emit(&window, event);
        });
    }
}

impl Record {
    fn new_id(&mut self) -> String {
        self.last_id += 1;
        self.last_id.to_string()
    }

    /// The steps that would let go of what is down.
    pub fn held(&self) -> Vec<Input> {
        let mut releases = Vec::new();
        for step in &self.input {
            step.track(&mut releases);
        }
        releases
    }
}

#[async_trait]
impl SessionDelegate for FakeBrowser {
    async fn lost(&self) -> String {
        std::future::pending().await
    }

    async fn driver_is_full(&self) -> bool {
        false
    }

    async fn end(&self, _: bool) -> Result<()> {
        self.call("end", |record| record.ended = true).await
    }
}

#[async_trait]
impl Wire for FakeBrowser {
    async fn first_window(&self) -> Result<WindowId> {
        self.open_window(None).await
    }

    async fn open_window(&self, _: Option<&str>) -> Result<WindowId> {
        let window = WindowId::from(self.record.lock().new_id());
        self.call("open_window", |record| record.windows.insert(window.clone())).await.map(|_| window)
    }

    async fn close_window(&self, window: &WindowId) -> Result<()> {
        self.call("close_window", |record| record.windows.remove(window)).await?;
        if self.record.lock().windows.is_empty() {
            self.die();
        }
        self.emit(window, WindowEvent::Closed);
        Ok(())
    }

    async fn activate(&self, _: &WindowId) -> Result<()> {
        self.call("activate", |_| ()).await
    }

    async fn create_context(&self) -> Result<Option<String>> {
        let id = Some(self.record.lock().new_id()).filter(|_| self.concurrent);
        self.call("create_context", |record| record.contexts.extend(id.clone())).await.map(|()| id)
    }

    async fn remove_context(&self, context: &str) -> Result<()> {
        self.call("remove_context", |record| _ = record.contexts.remove(context)).await
    }

    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>> {
        let Destination::Url(url) = destination else { unimplemented!("the fake has no history") };
        self.load(window, url.clone());
        self.call("navigate", |_| None).await
    }

    async fn evaluate(&self, _: &FrameId, _: World, expression: &str) -> Result<String> {
        let (function, request) = page::read_call(expression);
        let wait = self.call(&function, |record| record.page.wait(&function, &request)).await?;
        sleep(wait).await;
        Ok(format!("={}", self.record.lock().page.answer(&function, &request)))
    }

    async fn poll(&self, _: &[WindowId]) -> Result<()> {
        if !self.concurrent {
            self.call("poll", |_| ()).await?;
            let events = std::mem::take(&mut self.record.lock().unpolled);
            for (window, event) in events {
                self.events.emit(&window, event);
            }
        }
        Ok(())
    }

    async fn visit(&self, _: &WindowId, _: &str) -> Result<()> {
        unsupported()
    }

    async fn url(&self, _: &FrameId) -> Result<String> {
        unsupported()
    }

    async fn node(&self, _: &FrameId, _: World, _: &str) -> Result<Option<NodeId>> {
        unsupported()
    }

    async fn child_frame(&self, _: &FrameId, _: World, _: &str) -> Result<Option<FrameId>> {
        unsupported()
    }

    async fn set_files(&self, _: &FrameId, _: &NodeId, _: &[PathBuf]) -> Result<()> {
        unsupported()
    }

    async fn print(&self, _: &WindowId, _: PrintOptions) -> Result<Vec<u8>> {
        unsupported()
    }
}

fn unsupported<T>() -> Result<T> {
    Err(Code::Unsupported.error("the fake browser cannot do this"))
}

#[async_trait]
impl BrowserDelegate for FakeBrowser {
    fn tab(&self, _: &WindowId) -> Arc<dyn TabDelegate> {
        Arc::new(self.clone())
    }

    fn network(&self) -> Option<Arc<dyn Network>> {
        None
    }

    async fn cookies(&self, _: Option<&str>) -> Result<Vec<Cookie>> {
        self.call("cookies", |_| Vec::new()).await
    }

    async fn set_cookies(&self, _: Option<&str>, _: &[Cookie]) -> Result<()> {
        unsupported()
    }

    async fn clear_cookies(&self, _: Option<&str>) -> Result<()> {
        unsupported()
    }

    async fn keep_downloads(&self, _: Option<&str>, _: &Path) -> Result<()> {
        unsupported()
    }

    async fn emulate(&self, _: &str, _: &Setting) -> Result<bool> {
        unsupported()
    }

    async fn grant(&self, _: Option<&str>, _: &str, _: &str) -> Result<()> {
        unsupported()
    }
}

#[async_trait]
impl TabDelegate for FakeBrowser {
    async fn set_up(&self) -> Result<()> {
        self.call("set_up", |_| ()).await
    }

    async fn release(&self) -> Result<()> {
        self.call("release", |_| ()).await
    }

    async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.call("set_viewport", |_| ()).await?;
        if viewport.size.width < MIN_WIDTH { unsupported() } else { Ok(()) }
    }

    async fn stop_loading(&self) -> Result<()> {
        self.call("stop_loading", |_| ()).await
    }

    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        let (browser, window, steps) = (self.clone(), frame.window.clone(), steps.to_vec());
        let performing = tokio::spawn(async move {
            browser.call("perform", |_| ()).await?;
            for step in steps {
                sleep(STEP_TIME).await;
                browser.record.lock().input.push(step);
                let link = browser.record.lock().page.receive(step);
                if let Some(url) = link {
                    browser.load(&window, url);
                }
            }
            Ok(())
        });
        performing.await.unwrap()
    }

    async fn emulate(&self, _: &Setting) -> Result<()> {
        unsupported()
    }

    async fn insert_text(&self, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn capture(&self, _: Option<Rect>) -> Result<Capture> {
        unsupported()
    }
}
