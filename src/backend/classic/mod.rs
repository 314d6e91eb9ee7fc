//! [Classic WebDriver](https://w3c.github.io/webdriver/), which every endpoint speaks. It has no events, emulation or
//! preload scripts, so an engine adds what its driver offers.

mod cache;
mod events;
mod session;
mod wire;

use async_trait::async_trait;
pub use session::{Classic, Command, RawCommand, SessionGuard};

use super::WindowId;

/// An engine's own way to learn what the specification does not tell.
#[async_trait]
pub trait EventSource: Send + Sync {
    /// `None` while it cannot be told.
    async fn opener(&self, session: &mut SessionGuard, window: &WindowId) -> Option<Opener>;
    /// An expression that is evaluated with each look at a document. It yields null, or a promise of text.
    fn question(&self, _window: &WindowId) -> String {
        "null".into()
    }
    /// Reports loads, downloads and the starts of navigations. `answer` is the text that `question` yielded.
    async fn read_events(&self, session: &mut SessionGuard, window: &WindowId, answer: Option<&str>);
    async fn windows_closed(&self, session: &mut SessionGuard, windows: &[WindowId]);
}

pub enum Opener {
    Window(WindowId),
    Hidden,
}
