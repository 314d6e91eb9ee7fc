//! Makes events for a wire that has none: from the list of windows, each document's identity, and the engine's source.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::{
    Opener,
    cache::DocumentPlace,
    session::{Command, SessionGuard},
};
use crate::{
    backend::{FrameId, NavigationEnd, WindowEvent, WindowId},
    error::{Code, Result},
};

/// An engine may name a new window's opener only once that window has a document.
const OPENER_TIMEOUT: Duration = Duration::from_secs(3);

/// It follows a line that sets `ask` to a function that gives null or the engine's own report, and `fresh` to a new name.
const ASK_DOCUMENT: &str = "
const entry = window.navigation?.currentEntry?.key;
const born = (document['tabwire.born'] ??= fresh);
const place = { born, url: location.href, uri: document.documentURI, entry };
return (async () => { try { return { place, report: await ask() }; } catch { return { place }; } })();";

#[derive(Deserialize)]
pub struct DocumentAnswer {
    place: DocumentPlace,
    pub report: Option<String>,
}

impl SessionGuard {
    pub fn knows(&mut self, window: &WindowId) -> bool {
        self.cache().windows.contains_key(window)
    }

    pub(super) async fn window_handles(&mut self) -> Result<Vec<WindowId>> {
        Ok(self.call::<Vec<String>, _>(|| Command::GetWindowHandles).await?.into_iter().map(Into::into).collect())
    }

    pub(super) async fn poll_windows(&mut self) -> Result<()> {
        let (open, source) = (self.window_handles().await?, self.classic.source.clone());
        let closed = self.cache().windows.extract_if(|window, _| !open.contains(window));
        let closed: Vec<_> = closed.map(|(window, _)| window).collect();
        for window in &closed {
            self.events().emit(window, WindowEvent::Closed);
        }
        if !closed.is_empty() {
            source.windows_closed(self, &closed).await;
        }
        self.cache().unannounced.retain(|window, _| open.contains(window));
        for window in open {
            if self.knows(&window) {
                continue;
            }
            let since = *self.cache().unannounced.entry(window.clone()).or_insert_with(Instant::now);
            let opener = match source.opener(self, &window).await {
                Some(Opener::Window(opener)) => Some(opener),
                None if since.elapsed() < OPENER_TIMEOUT => continue,
                Some(Opener::Hidden) | None => None,
            };
            self.cache().unannounced.remove(&window);
            self.cache().windows.entry(window.clone()).or_default();
            self.events().window_opened(window, opener);
        }
        Ok(())
    }

    /// `None` if a dialog interrupted the question.
    pub async fn ask_document(&mut self, window: &WindowId) -> Result<Option<DocumentAnswer>> {
        self.enter(&FrameId::top(window)).await?;
        let question = self.classic.source.question(window);
        self.script(&format!("const ask = () => {question}, fresh = '{}';{ASK_DOCUMENT}", fastrand::u64(..))).await
    }

    pub async fn poll_document(&mut self, window: &WindowId) -> Result<()> {
        self.enter(&FrameId::top(window)).await?;
        let DocumentAnswer { place, report } = match self.ask_document(window).await {
            Ok(Some(answer)) => answer,
            // Interrupted by a dialog or a navigation, or held until one commits: the next poll will tell.
            Ok(None) => return Ok(()),
            Err(error) if matches!(error.code, Code::ActionTimeout | Code::PageNavigating) => return Ok(()),
            // The page has broken what the driver's own script needs. It must still be possible to leave it.
            Err(error) if error.message.starts_with("javascript error") => {
                self.classic.source.clone().read_events(self, window, None).await;
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        self.classic.source.clone().read_events(self, window, report.as_deref()).await;
        let Some(cached) = self.cache().windows.get_mut(window) else { return Ok(()) };
        // While Firefox moves a tab to another process, the tab shows a blank document that is not the destination.
        if cached.awaits_content && place.uri == "about:blank" {
            return Ok(());
        }
        cached.crashed = false;
        let event = match cached.place.replace(place.clone()) {
            _ if place.uri.starts_with("about:tabcrashed") => WindowEvent::Crashed,
            Some(before) if before == place => return Ok(()),
            Some(before) if before.born == place.born => WindowEvent::UrlChanged(place.url),
            _ => WindowEvent::NavigationEnded(NavigationEnd::Committed(place.url)),
        };
        self.report(window, event);
        Ok(())
    }

    pub fn navigation_started(&mut self, window: &WindowId, request: String) {
        if let Some(cached) = self.cache().windows.get_mut(window) {
            (cached.navigation, cached.awaits_content) = (Some(request), true);
        }
        self.report(window, WindowEvent::NavigationStarted);
    }

    /// It says nothing of a navigation that another has replaced.
    pub fn navigation_aborted(&mut self, window: &WindowId, request: &str) {
        if self.cache().windows.get(window).is_some_and(|cached| cached.navigation.as_deref() == Some(request)) {
            self.report(window, WindowEvent::NavigationEnded(NavigationEnd::Aborted));
        }
    }

    pub fn report(&mut self, window: &WindowId, event: WindowEvent) {
        let Some(cached) = self.cache().windows.get_mut(window) else { return };
        match event {
            WindowEvent::Crashed => cached.crashed = true,
            WindowEvent::NavigationStarted => cached.movements += 1,
            WindowEvent::NavigationEnded(_) | WindowEvent::DownloadStarted { .. } | WindowEvent::UrlChanged(_) => {
                cached.awaits_content = false;
                cached.movements += 1;
            }
            _ => {}
        }
        self.events().emit(window, event);
    }
}
