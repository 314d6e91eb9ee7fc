//! A task's ordered tabs, and which of them is current.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::sync::OnceCell;

use super::{Task, events::EventKind};
use crate::{
    backend::{Viewport, WindowId, WireKind},
    error::{Code, Error, Result},
    page::Page,
};

/// A busy or frozen tab is listed as it was last seen.
const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Tab {
    pub page: Arc<Page>,
    /// How many tabs the task had opened before this one.
    pub serial: u64,
    ready: Arc<OnceCell<()>>,
}

#[derive(Default)]
pub(super) struct Tabs {
    list: Vec<Tab>,
    /// `None` means the first.
    current: Option<u64>,
    opened: u64,
    /// The newest popup, until a command has turned to it.
    unvisited: Option<u64>,
    last_popup_at: i64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TabInfo {
    pub index: usize,
    pub url: String,
    pub title: String,
    pub current: bool,
}

impl Task {
    pub fn tabs(&self) -> Vec<Tab> {
        self.tabs.borrow().list.clone()
    }

    /// How many tabs the task has had, which is the next one's serial.
    pub fn tabs_opened(&self) -> u64 {
        self.tabs.borrow().opened
    }

    pub fn last_popup_at(&self) -> i64 {
        self.tabs.borrow().last_popup_at
    }

    /// The newest popup, if no command has turned to it yet.
    pub fn unvisited_popup(&self) -> Option<Tab> {
        let tabs = self.tabs.borrow();
        tabs.list.iter().find(|tab| Some(tab.serial) == tabs.unvisited).cloned()
    }

    pub fn current_index(&self) -> usize {
        let tabs = self.tabs.borrow();
        tabs.list.iter().position(|tab| Some(tab.serial) == tabs.current).unwrap_or(0)
    }

    /// The current tab as it is, without waiting for anything.
    pub fn current_tab(&self) -> Option<Tab> {
        let index = self.current_index();
        self.tabs.borrow().list.get(index).cloned()
    }

    /// The current tab, ready for commands. A task whose tabs have all closed gets a blank one.
    pub async fn page(self: &Arc<Self>) -> Result<Arc<Page>> {
        self.browser.death().map_or(Ok(()), Err)?;
        match self.current_tab() {
            Some(tab) => self.ready(&tab).await,
            None => self.open_tab().await.map(|tab| tab.page),
        }
    }

    /// Brings the list of tabs up to date on a wire without events.
    pub async fn refresh_tabs(&self) -> Result<()> {
        self.browser.death().map_or(Ok(()), Err)?;
        self.browser.wire().poll(None).await
    }

    /// The tab at `index`, or without one the current tab.
    pub async fn tab(self: &Arc<Self>, index: Option<i64>) -> Result<(usize, Tab)> {
        self.refresh_tabs().await?;
        if self.current_tab().is_none() {
            self.open_tab().await?;
        }
        let (tabs, index) = (self.tabs(), index.unwrap_or(self.current_index() as i64));
        let found = usize::try_from(index).ok().and_then(|index| Some((index, tabs.get(index)?.clone())));
        let range =
            format!("pageIndex {index} is out of range: this task's tabs are 0 to {}", tabs.len().saturating_sub(1));
        found.ok_or_else(|| Code::StaleElement.error(range))
    }

    pub fn locate(&self, window: &WindowId) -> Option<(usize, Tab)> {
        let tabs = self.tabs.borrow();
        tabs.list
            .iter()
            .enumerate()
            .find(|(_, tab)| tab.page.window == *window)
            .map(|(index, tab)| (index, tab.clone()))
    }

    /// Waits for the tab's set-up, which for a popup runs behind its opening.
    pub async fn ready(self: &Arc<Self>, tab: &Tab) -> Result<Arc<Page>> {
        let page = &tab.page;
        let set_up = || async {
            page.across_navigations(|| page.while_alive(self.browser.adopt(&page.window))).await?;
            for feature in self.features() {
                feature.prepare(self, page).await?;
            }
            page.set_viewport(page.viewport()).await
        };
        tab.ready.get_or_try_init(set_up).await?;
        Ok(page.clone())
    }

    pub async fn open_tab(self: &Arc<Self>) -> Result<Tab> {
        let most = self.config.limits.max_tabs;
        if self.tabs().len() >= most {
            return Err(Code::LimitExceeded.error(format!("a task has at most {most} tabs (--max-tabs)")));
        }
        // Apart from the command, so that its cancellation leaves no window without an owner.
        let task = self.clone();
        let opening = tokio::spawn(async move {
            let window = task.browser.wire().open_window(task.jar.as_ref()).await?;
            Ok(task.add_tab(&window, None, false))
        });
        let tab: Result<Tab> = opening.await.expect("opening a window does not panic");
        let tab = tab?;
        self.ready(&tab).await?;
        self.make_current(&tab);
        Ok(tab)
    }

    /// `prepared` is the viewport of a window that the browser has already set up.
    pub(super) fn add_tab(self: &Arc<Self>, window: &WindowId, prepared: Option<Viewport>, popup: bool) -> Tab {
        let task = Arc::downgrade(self);
        let log = move |line| task.upgrade().into_iter().zip([line]).for_each(|(task, line)| task.log(line));
        let viewport = prepared.unwrap_or(*self.viewport.lock());
        let page = Page::new(self.browser.host.clone(), window.clone(), viewport, log);
        let mut tab = Tab { page, serial: 0, ready: Arc::new(OnceCell::new_with(prepared.map(drop))) };
        let mut index = 0;
        self.tabs.send_modify(|tabs| {
            (tab.serial, index) = (tabs.opened, tabs.list.len());
            tabs.opened += 1;
            tabs.list.push(tab.clone());
            if popup {
                (tabs.unvisited, tabs.last_popup_at) = (Some(tab.serial), super::epoch_ms());
            }
        });
        self.browser.router.assign(window, self);
        self.emit(EventKind::TabOpened, json!({"index": index, "popup": popup}));
        tab
    }

    pub(super) fn claim_popup(self: &Arc<Self>, window: &WindowId, opener: Option<&WindowId>) {
        let opener = opener.and_then(|opener| self.locate(opener)).map(|(_, tab)| tab).or_else(|| self.current_tab());
        let tab = (self.tabs().len() < self.config.limits.max_tabs).then(|| self.add_tab(window, None, true));
        let (task, window) = (self.clone(), window.clone());
        tokio::spawn(async move {
            let outcome = match tab {
                Some(tab) => async { task.ready(&tab).await?.await_first_document().await }.await,
                None => task.browser.close_windows(&[window]).await,
            };
            outcome.unwrap_or_else(|error| tracing::debug!("handling a popup: {error}"));
        });
        opener.iter().for_each(|opener| opener.page.note_popup());
    }

    pub fn make_current(&self, tab: &Tab) {
        self.tabs.send_modify(|tabs| {
            tabs.current = Some(tab.serial);
            tabs.unvisited.take_if(|serial| *serial == tab.serial);
        });
    }

    /// Makes the tab current, and raises it.
    pub async fn switch_to(self: &Arc<Self>, tab: &Tab) -> Result<Arc<Page>> {
        let page = self.raise(tab).await?;
        self.make_current(tab);
        Ok(page)
    }

    pub async fn raise(self: &Arc<Self>, tab: &Tab) -> Result<Arc<Page>> {
        let page = self.ready(tab).await?;
        page.across_navigations(|| page.wire().activate(&page.window)).await?;
        Ok(page)
    }

    /// A task that closes its last tab gets a blank one.
    pub async fn close_tabs(self: &Arc<Self>, closing: &[Tab]) -> Result<()> {
        if closing.len() >= self.tabs().len() {
            self.open_tab().await?;
        }
        let windows: Vec<_> = closing.iter().map(|tab| tab.page.window.clone()).collect();
        windows.iter().for_each(|window| self.observe(window, &crate::backend::WindowEvent::Closed));
        self.browser.close_windows(&windows).await
    }

    pub(super) fn forget_tab(&self, window: &WindowId) {
        let Some((index, _)) = self.locate(window) else { return };
        self.tabs.send_modify(|tabs| tabs.list.retain(|tab| tab.page.window != *window));
        self.emit(EventKind::TabClosed, json!({"index": index}));
    }

    pub(super) fn end_pages(&self, reason: &Error) {
        self.tabs().iter().for_each(|tab| tab.page.end(reason.clone()));
        self.tabs.send_modify(|_| ());
    }

    /// Waits until the task has more than `count` tabs, and gives the last.
    pub async fn more_tabs_than(&self, count: usize) -> Result<Tab> {
        let mut changes = self.tabs.subscribe();
        let look_again =
            if self.browser.wire().kind() == WireKind::Classic { Duration::from_millis(20) } else { Duration::MAX };
        loop {
            self.refresh_tabs().await?;
            if let Some(tab) = changes.borrow_and_update().list.iter().skip(count).next_back() {
                return Ok(tab.clone());
            }
            let _ = tokio::time::timeout(look_again, changes.changed()).await;
        }
    }

    /// The tabs with the URLs and titles that they have now.
    pub async fn describe_tabs(&self) -> Result<Vec<TabInfo>> {
        self.refresh_tabs().await?;
        let tabs = self.tabs();
        let settled = tabs.iter().filter(|tab| !tab.page.state().navigating);
        join_all(settled.map(|tab| tokio::time::timeout(DESCRIBE_TIMEOUT, tab.page.describe()))).await;
        Ok(self.tabs_as_last_seen())
    }

    pub fn tabs_as_last_seen(&self) -> Vec<TabInfo> {
        let current = self.current_index();
        let info = |(index, tab): (usize, &Tab)| {
            let state = tab.page.state();
            let url = if state.url.is_empty() { "about:blank" } else { &state.url };
            TabInfo { index, url: url.to_owned(), title: state.title.clone(), current: index == current }
        };
        self.tabs().iter().enumerate().map(info).collect()
    }
}
