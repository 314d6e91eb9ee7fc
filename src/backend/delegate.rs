//! What a wire and an engine provide. A call whose document or frame went away fails with `PAGE_NAVIGATING`, and no
//! call has a deadline of its own. `context` is the id of a user context, or `None` for the browser's default one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;

use super::{
    Capabilities, Capture, Cookie, Destination, EventHub, FrameId, Input, NavigationEnd, Network, NodeId, PrintOptions,
    Rect, Setting, Tile, Viewport, WindowId, World,
};
use crate::{drivers::Session, error::Result};

/// What an engine is connected from.
pub struct Parts {
    pub session: Arc<Session>,
    pub events: Arc<EventHub>,
    /// See `WebDriver::preload`.
    pub preload: &'static str,
}

/// One engine on one wire.
pub struct Delegates {
    pub capabilities: Capabilities,
    pub wire: Arc<dyn Wire>,
    pub browser: Arc<dyn BrowserDelegate>,
}

/// The WebDriver session, and whatever was started for it.
#[async_trait]
pub trait SessionDelegate: Send + Sync {
    /// Resolves with the reason once the session is lost.
    async fn lost(&self) -> String;
    /// Whether its driver says that there is no room for another session.
    async fn driver_is_full(&self) -> bool;
    /// `gracefully` lets the browser flush its profile.
    async fn end(&self, gracefully: bool) -> Result<()>;
}

/// What a specification gives every engine alike.
#[async_trait]
pub trait Wire: Send + Sync {
    /// The window that the browser started with.
    async fn first_window(&self) -> Result<WindowId>;
    async fn open_window(&self, context: Option<&str>) -> Result<WindowId>;
    async fn close_window(&self, window: &WindowId) -> Result<()>;
    async fn activate(&self, window: &WindowId) -> Result<()>;
    /// `None` where a session has only its default context.
    async fn create_context(&self) -> Result<Option<String>>;
    async fn remove_context(&self, context: &str) -> Result<()>;

    /// Begins a navigation. Its end is returned if the driver tells it, and else comes as an event.
    async fn navigate(&self, window: &WindowId, destination: &Destination) -> Result<Option<NavigationEnd>>;
    async fn visit(&self, window: &WindowId, origin: &str) -> Result<()>;
    async fn url(&self, frame: &FrameId) -> Result<String>;
    async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<String>;
    async fn node(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<NodeId>>;
    async fn child_frame(&self, frame: &FrameId, world: World, expression: &str) -> Result<Option<FrameId>>;
    async fn set_files(&self, frame: &FrameId, input: &NodeId, paths: &[PathBuf]) -> Result<()>;
    async fn print(&self, window: &WindowId, options: PrintOptions) -> Result<Vec<u8>>;

    /// Reports which windows have opened and closed, and what went on in `windows`, where that takes asking.
    async fn poll(&self, windows: &[WindowId]) -> Result<()>;
}

/// What an engine does its own way, for a whole browser.
#[async_trait]
pub trait BrowserDelegate: Send + Sync {
    fn tab(&self, window: &WindowId) -> Arc<dyn TabDelegate>;
    /// `None` where requests can be neither seen nor held.
    fn network(&self) -> Option<Arc<dyn Network>>;

    async fn cookies(&self, context: Option<&str>) -> Result<Vec<Cookie>>;
    /// The cookies that are partitioned under a top-level origin's site, where `cookies` does not tell partitions.
    async fn cookies_under(&self, _context: Option<&str>, _origin: &str) -> Result<Vec<Cookie>> {
        Ok(Vec::new())
    }
    /// A cookie that the browser dislikes is dropped without a word.
    async fn set_cookies(&self, context: Option<&str>, cookies: &[Cookie]) -> Result<()>;
    async fn clear_cookies(&self, context: Option<&str>) -> Result<()>;
    /// Makes downloads land in the folder that the browser was launched with, each under a name of its own.
    async fn keep_downloads(&self, context: Option<&str>, folder: &Path) -> Result<()>;
    /// Overrides a setting in a context's present and future windows, and says whether it can at that scope.
    async fn emulate(&self, context: &str, setting: &Setting) -> Result<bool>;
    async fn grant(&self, context: Option<&str>, origin: &str, permission: &str) -> Result<()>;
}

/// What an engine does its own way, for one tab.
#[async_trait]
pub trait TabDelegate: Send + Sync {
    /// From here on its events flow, it renders even when covered, and each new document gets the preload script.
    async fn set_up(&self) -> Result<()>;
    /// Undoes `set_up` for a window that stays open.
    async fn release(&self) -> Result<()>;
    /// Drops what the session holds for a window that is about to close.
    fn forget(&self) {}

    async fn set_viewport(&self, viewport: Viewport) -> Result<()>;
    /// Moves a visible window into its share of the screen, where input raises windows.
    async fn tile(&self, _tile: Tile) -> Result<()> {
        Ok(())
    }
    async fn emulate(&self, setting: &Setting) -> Result<()>;
    async fn stop_loading(&self) -> Result<()>;
    /// Turns `LoadStarted` and `LoadEnded` events on or off, where they cost anything.
    async fn watch_loads(&self, _on: bool) -> Result<()> {
        Ok(())
    }

    /// The cookies of the page that it shows, where listing all of the browser's would disturb its pages.
    async fn page_cookies(&self) -> Result<Option<Vec<Cookie>>> {
        Ok(None)
    }

    /// Sends trusted input. Points are relative to `frame`.
    async fn perform(&self, frame: &FrameId, steps: &[Input]) -> Result<()>;
    /// Whether a document, which may be gone, has left this trace (js/hooks/trace.js). Concurrent wires need none.
    async fn has_trace(&self, _trace: u64) -> Result<bool> {
        Ok(false)
    }
    /// Inserts text at the caret as an input method does, and says whether the browser can.
    async fn insert_text(&self, text: &str) -> Result<bool>;
    async fn capture(&self, region: Option<Rect>) -> Result<Capture>;
}
