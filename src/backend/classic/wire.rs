//! Windows, navigation, scripts and input over classic WebDriver.

use std::{
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use webdriver::{
    command::{GetParameters, NewWindowParameters, SendKeysParameters},
    common::WebElement,
};

use super::session::{Classic, Command, RawCommand};
use crate::{
    backend::{
        Base64, Destination, FrameId, Input, NavigationEnd, NodeId, PrintOptions, WindowEvent, WindowId, Wire, World,
        actions, no_history_entry, unreadable,
    },
    error::{Code, Result},
    poll::Poll,
};

/// Classic WebDriver does not say that there is no history entry; nothing happens.
const TRAVERSAL_TIMEOUT: Duration = Duration::from_millis(1500);
/// A path that answers with a download or with no content brings no document.
const VISIT_TIMEOUT: Duration = Duration::from_secs(8);

/// Keeps call `id` in the page, so that its result can be collected by a later request. It follows a line that sets
/// `start` to an async function. The page may have replaced any global, so none is used.
const BEGIN: &str = "
const calls = (document['tabwire.calls'] ??= { __proto__: null });
for (const other in calls) if (now - calls[other].finishedAfter > 5000) delete calls[other];
for (const other in calls) if (calls[other].finished) calls[other].finishedAfter ??= now;
const started = (calls[id] = start());
(async () => { try { await started; } catch {} started.finished = true; })();";

/// Gives the result of call `id` if it is ready within a slice of time, true if it is not, and false if its document is
/// gone. Slices let other tasks use the session meanwhile, and let a call survive the dialog that interrupts its script.
const COLLECT: &str = "
const call = document['tabwire.calls']?.[id];
const wait = window['tabwire.hooks']?.native.setTimeout ?? setTimeout;
return call ? new call.constructor(async (done, fail) => {
  wait(() => done(true), 50);
  try { done(await call); } catch (error) { fail(error); }
}) : false;";

const MARK_AS_LEFT: &str = "window['tabwire.left'] = true";
/// Null in a document that has been left, and in the blank one that Firefox shows on the way to the next.
const NEXT_ORIGIN: &str = "return window['tabwire.left'] || location.href === 'about:blank' ? null : window.origin";

#[derive(Deserialize)]
#[serde(untagged)]
enum Collected {
    Result(String),
    Running(bool),
}

#[derive(Deserialize)]
struct NewWindow {
    handle: String,
}

fn go_to(url: &str) -> Command {
    Command::Get(GetParameters { url: url.into() })
}

impl Classic {
    pub async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()> {
        // A session has one input state, so each window gets devices of its own.
        let command = RawCommand::post("actions", json!({"actions": actions(steps, &frame.window)}));
        self.at(frame).await?.run(|| command.clone()).await
    }

    async fn await_traversal(&self, window: &WindowId, movements: u64) -> Result<()> {
        let mut poll = Poll::new(TRAVERSAL_TIMEOUT);
        while poll.is_due().await {
            let mut session = self.at_window(window).await?;
            session.poll_document(window).await?;
            if session.cache().windows.get(window).is_none_or(|cached| cached.movements != movements) {
                return Ok(());
            }
        }
        Err(no_history_entry())
    }

    /// `None` if no document came.
    async fn origin_after_opening(&self, window: &WindowId, url: &str) -> Result<Option<String>> {
        let mut session = self.at_window(window).await?;
        session.script::<()>(MARK_AS_LEFT).await?;
        session.run(|| go_to(url)).await?;
        drop(session);
        let mut poll = Poll::new(VISIT_TIMEOUT);
        while poll.is_due().await {
            match async { self.at_window(window).await?.script(NEXT_ORIGIN).await }.await {
                Ok(None) => {}
                Err(error) if matches!(error.code, Code::PageNavigating | Code::ActionTimeout) => {}
                outcome => return outcome,
            }
        }
        Ok(None)
    }
}

#[async_trait]
impl Wire for Classic {
    async fn first_window(&self) -> Result<WindowId> {
        let mut session = self.lock().await;
        let windows = session.window_handles().await?;
        session.cache().windows.extend(windows.iter().map(|window| (window.clone(), Default::default())));
        windows.into_iter().next().ok_or_else(|| unreadable("it lists no window"))
    }

    async fn open_window(&self, _: Option<&str>) -> Result<WindowId> {
        let mut session = self.at_any_window().await?;
        // In someone's own browser, a tab is less in the way than a window.
        let kind = if session.launch().attach { "tab" } else { "window" };
        let open = || Command::NewWindow(NewWindowParameters { type_hint: Some(kind.into()) });
        let window = WindowId::from(session.call::<NewWindow, _>(open).await?.handle);
        session.cache().windows.entry(window.clone()).or_default();
        Ok(window)
    }

    async fn close_window(&self, window: &WindowId) -> Result<()> {
        let mut session = self.at_window(window).await?;
        session.run(|| Command::CloseWindow).await?;
        session.doubt_position();
        session.poll_windows().await
    }

    async fn activate(&self, window: &WindowId) -> Result<()> {
        // Switching to a window raises it, even when it is already the current one.
        let mut session = self.lock().await;
        session.doubt_position();
        session.enter(&FrameId::top(window)).await
    }

    async fn create_context(&self) -> Result<Option<String>> {
        Ok(None)
    }

    async fn remove_context(&self, _: &str) -> Result<()> {
        Err(Code::Unsupported.error("classic WebDriver has no user contexts"))
    }

    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>> {
        let mut session = self.at_window(window).await?;
        let cached = session.cache().windows.entry(window.clone()).or_default();
        cached.awaits_content = matches!(destination, Destination::Url(url) if !url.starts_with("about:"));
        let (movements, here) = (cached.movements, cached.place.as_ref().map(|place| place.url.clone()));
        let command = || match destination {
            Destination::Url(url) => go_to(url),
            Destination::Reload => Command::Refresh,
            Destination::Back => Command::GoBack,
            Destination::Forward => Command::GoForward,
        };
        session.run(command).await?;
        match destination {
            // Going to the fragment that the page is at changes nothing that a poll could see.
            Destination::Url(url) if Some(url) == here.as_ref() && url.contains('#') => {
                session.events().emit(window, WindowEvent::UrlChanged(url.clone()));
            }
            Destination::Back | Destination::Forward => {
                drop(session);
                self.await_traversal(window, movements).await?;
            }
            _ => {}
        }
        Ok(None)
    }

    /// No response can be made up here, so the site is asked for the paths least likely to do anything.
    async fn visit(&self, window: &WindowId, origin: &str) -> Result<()> {
        for path in ["robots.txt", "favicon.ico", ""] {
            if self.origin_after_opening(window, &format!("{origin}/{path}")).await?.as_deref() == Some(origin) {
                return Ok(());
            }
        }
        Err(Code::NetworkError
            .error(format!("{origin} gave no page, which classic WebDriver needs to reach its local storage")))
    }

    async fn url(&self, frame: &FrameId) -> Result<String> {
        let mut session = self.at(frame).await?;
        match frame.is_top() {
            true => session.call(|| Command::GetCurrentUrl).await,
            false => session.script("return location.href").await,
        }
    }

    async fn evaluate(&self, frame: &FrameId, _: World, expression: &str) -> Result<String> {
        let id = format!("const id = {};", fastrand::u32(..));
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let start = format!("const now = {now}, start = async () => await ({expression}\n);");
        let mut script = format!("{id}{start}{BEGIN}{COLLECT}");
        loop {
            match self.at(frame).await?.script(&script).await {
                Ok(Some(Collected::Result(result))) => return Ok(result),
                Ok(Some(Collected::Running(false))) => {
                    return Err(Code::PageNavigating.error("the page was replaced during a script"));
                }
                Err(error) if error.code != Code::ActionTimeout => return Err(error),
                // It is still running, or a dialog or a pending navigation interrupted the request.
                _ => script = format!("{id}{COLLECT}"),
            }
        }
    }

    async fn node(&self, frame: &FrameId, _: World, expression: &str) -> Result<Option<NodeId>> {
        let element: Option<WebElement> = self.at(frame).await?.script(&format!("return {expression}")).await?;
        Ok(element.map(|element| NodeId(element.0)))
    }

    async fn child_frame(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<FrameId>> {
        Ok(self.node(frame, world, expression).await?.map(|element| frame.child(element.0)))
    }

    async fn set_files(&self, frame: &FrameId, input: &NodeId, paths: &[PathBuf]) -> Result<()> {
        let lines = paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join("\n");
        let send = || Command::ElementSendKeys(WebElement(input.0.clone()), SendKeysParameters { text: lines.clone() });
        self.at(frame).await?.run(send).await
    }

    async fn print(&self, window: &WindowId, options: PrintOptions) -> Result<Vec<u8>> {
        let Base64(pdf) = self.at_window(window).await?.call(|| RawCommand::post("print", json!(options))).await?;
        Ok(pdf)
    }

    async fn poll(&self, windows: &[WindowId]) -> Result<()> {
        let (mut session, mut outcome) = (self.lock().await, Ok(()));
        for window in windows {
            match session.poll_document(window).await {
                // The list of windows tells whether it has closed.
                Err(error) if error.code == Code::PageNavigating => {}
                polled => outcome = outcome.and(polled),
            }
        }
        session.poll_windows().await.and(outcome)
    }
}
