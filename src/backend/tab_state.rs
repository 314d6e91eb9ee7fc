//! What is known of a tab from its events.

use std::collections::HashSet;

use super::event::{NavigationEnd, WindowEvent};
use crate::error::{Code, Error};

#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
pub struct Download {
    pub filename: String,
    pub url: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct TabState {
    /// The last URL and title seen; the page may have changed them since.
    pub url: String,
    pub title: String,
    /// A navigation has started and has not ended.
    pub navigating: bool,
    pub navigations_started: u64,
    pub navigations_ended: u64,
    pub last_end: Option<NavigationEnd>,
    pub documents: u64,
    pub url_changes: u64,
    /// Scripts, style sheets, images and fonts in flight, while loads are watched.
    pub loads: HashSet<String>,
    pub loads_started: u64,
    pub script_loads: u64,
    pub popups: u64,
    pub downloads: u64,
    pub last_download: Option<Download>,
    pub crashed: bool,
    pub gone: Option<Error>,
}

impl TabState {
    pub fn apply(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::Closed => self.end(Code::ActionFailed.error("the tab was closed")),
            WindowEvent::Crashed => (self.crashed, self.navigating) = (true, false),
            WindowEvent::NavigationStarted => {
                self.navigating = true;
                self.navigations_started += 1;
            }
            WindowEvent::NavigationEnded(end) => self.end_navigation(end.clone()),
            WindowEvent::UrlChanged(url) => {
                self.url.clone_from(url);
                self.url_changes += 1;
            }
            WindowEvent::LoadStarted { request, script } => {
                self.loads.insert(request.clone());
                self.loads_started += 1;
                self.script_loads += u64::from(*script);
            }
            WindowEvent::LoadEnded { request } => _ = self.loads.remove(request),
            WindowEvent::DownloadStarted { url, filename, .. } => {
                self.downloads += 1;
                self.last_download = Some(Download { filename: filename.clone(), url: url.clone() });
                if self.navigating {
                    self.end_navigation(NavigationEnd::Aborted);
                }
            }
            _ => {}
        }
    }

    pub fn end_navigation(&mut self, end: NavigationEnd) {
        if let NavigationEnd::Committed(url) = &end {
            self.url.clone_from(url);
            self.title.clear();
            self.documents += 1;
            self.crashed = false;
            // The old document's loads may never report an end, and the new one's hold up its load event.
            self.loads.clear();
        }
        self.navigating = false;
        self.navigations_ended += 1;
        self.last_end = Some(end);
    }

    /// Fails every present and later call with `reason`.
    pub fn end(&mut self, reason: Error) {
        self.gone.get_or_insert(reason);
    }

    /// Why calls to this page cannot succeed.
    pub fn fault(&self) -> Option<Error> {
        let crash = || Code::BrowserCrashed.error("the page's renderer crashed; navigate to revive the tab");
        self.gone.clone().or_else(|| self.crashed.then(crash))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{WindowEvent::*, *};

    fn event() -> impl Strategy<Value = WindowEvent> {
        prop::sample::select(vec![
            NavigationStarted,
            NavigationEnded(NavigationEnd::Committed("http://a/".into())),
            NavigationEnded(NavigationEnd::Aborted),
            UrlChanged("http://a/#b".into()),
            DownloadStarted { key: "1".into(), url: None, filename: "a".into() },
            LoadStarted { request: "1".into(), script: true },
            Crashed,
            Closed,
        ])
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_navigation_is_pending_until_something_ends_it(events in prop::collection::vec(event(), 0..12)) {
            let mut state = TabState::default();
            events.iter().for_each(|event| state.apply(event));
            let decisive = events.iter().rfind(|event| !matches!(event, UrlChanged(_) | LoadStarted { .. } | Closed));
            prop_assert_eq!(state.navigating, matches!(decisive, Some(NavigationStarted)));
            prop_assert_eq!(state.gone.is_some(), events.iter().any(|event| matches!(event, Closed)));
        }
    }
}
