//! A task's ordered tabs, and which of them is current.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::{sync::OnceCell, time::Instant};

use super::{Task, events::EventKind};
use crate::{
    backend::{Tab, Tile, Viewport, WindowEvent, WindowId},
    error::{Code, Result},
    page::Page,
};

/// A busy or frozen tab is listed as it was last seen.
const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct TaskTab {
    pub page: Arc<Page>,
    /// How many tabs the task had opened before this one.
    pub serial: u64,
    pub opened_at: Instant,
    ready: Arc<OnceCell<()>>,
}

impl TaskTab {
    /// Text, so that it is never mistaken for an index.
    pub fn id(&self) -> String {
        format!("tab{}", self.serial + 1)
    }
}

#[derive(Default)]
pub(super) struct Tabs {
    list: Vec<TaskTab>,
    /// `None` means the first.
    current: Option<u64>,
    opened: u64,
    /// The newest popup, until a command has turned to it.
    unvisited: Option<u64>,
    last_popup_at: i64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TabInfo {
    pub index: usize,
    /// Stays the same while other tabs open and close, and is never given to another tab of the task.
    pub tab_id: String,
    pub url: String,
    pub title: String,
    pub current: bool,
}

impl Task {
    pub fn tabs(&self) -> Vec<TaskTab> {
        self.tabs.borrow().list.clone()
    }

    pub(super) fn windows(&self) -> Vec<WindowId> {
        self.tabs.borrow().list.iter().map(|tab| tab.page.tab.window.clone()).collect()
    }

    /// The newest tab, if it opened after `time`.
    pub fn tab_opened_since(&self, time: Instant) -> Option<TaskTab> {
        self.tabs.borrow().list.last().filter(|tab| tab.opened_at >= time).cloned()
    }

    pub fn last_popup_at(&self) -> i64 {
        self.tabs.borrow().last_popup_at
    }

    /// The newest popup, if no command has turned to it yet.
    pub fn unvisited_popup(&self) -> Option<TaskTab> {
        let tabs = self.tabs.borrow();
        tabs.list.iter().find(|tab| Some(tab.serial) == tabs.unvisited).cloned()
    }

    pub fn current_index(&self) -> usize {
        let tabs = self.tabs.borrow();
        tabs.list.iter().position(|tab| Some(tab.serial) == tabs.current).unwrap_or(0)
    }

    /// The current tab as it is, without waiting for anything.
    pub fn current_tab(&self) -> Option<TaskTab> {
        let index = self.current_index();
        self.tabs.borrow().list.get(index).cloned()
    }

    /// The current tab, ready for commands. A task whose tabs have all closed gets a blank one.
    pub async fn page(self: &Arc<Self>) -> Result<Arc<Page>> {
        self.browser.backend.check_alive()?;
        let page = match self.current_tab() {
            Some(tab) => self.ready(&tab).await?,
            None => self.open_tab().await?.page,
        };
        page.tab.input_ended_or_frozen().await;
        Ok(page)
    }

    /// The tabs, with every one that has opened or closed by now.
    pub async fn current_tabs(&self) -> Result<Vec<TaskTab>> {
        self.browser.backend.flush_events(&[]).await?;
        Ok(self.tabs())
    }

    /// The tab at `index`, or without one the current tab.
    pub async fn tab(self: &Arc<Self>, index: Option<i64>) -> Result<(usize, TaskTab)> {
        if self.current_tabs().await?.is_empty() {
            self.open_tab().await?;
        }
        let (tabs, index) = (self.tabs(), index.unwrap_or(self.current_index() as i64));
        let found = usize::try_from(index).ok().and_then(|index| Some((index, tabs.get(index)?.clone())));
        let range =
            format!("pageIndex {index} is out of range: this task's tabs are 0 to {}", tabs.len().saturating_sub(1));
        found.ok_or_else(|| Code::StaleElement.error(range))
    }

    pub async fn tab_by_id(&self, id: &str) -> Result<TaskTab> {
        let tabs = self.current_tabs().await?;
        tabs.iter().find(|tab| tab.id() == id).cloned().ok_or_else(|| {
            let open = Vec::from_iter(tabs.iter().map(TaskTab::id)).join(", ");
            Code::StaleElement.error(format!("no open tab has the tabId {id:?}: this task's tabs are {open}"))
        })
    }

    pub fn locate(&self, window: &WindowId) -> Option<(usize, TaskTab)> {
        let tabs = self.tabs.borrow();
        tabs.list
            .iter()
            .enumerate()
            .find(|(_, tab)| tab.page.tab.window == *window)
            .map(|(index, tab)| (index, tab.clone()))
    }

    /// Waits for the tab's set-up, which for a popup runs behind its opening.
    pub async fn ready(self: &Arc<Self>, tab: &TaskTab) -> Result<Arc<Page>> {
        let page = &tab.page;
        let set_up = || async {
            page.tab.set_up().await?;
            self.tile_windows().await;
            for feature in self.features() {
                feature.prepare(self, page).await?;
            }
            page.set_viewport(page.viewport()).await
        };
        tab.ready.get_or_try_init(set_up).await?;
        Ok(page.clone())
    }

    /// Gives each task of a visible browser its own part of the screen. A click raises its window, and if that covered
    /// another under the real pointer, both pages would see that pointer move, which ends a hover or a drag.
    pub(super) async fn tile_windows(&self) {
        if self.browser.router.headless || self.browser.backend.description.is_joined {
            return;
        }
        let mut tasks = self.browser.router.tasks();
        tasks.sort_by(|first, second| first.id.cmp(&second.id));
        tasks.dedup_by(|first, second| Arc::ptr_eq(first, second));
        let count = tasks.len();
        for (number, task) in tasks.iter().enumerate().filter(|_| count > 1) {
            for tab in task.tabs() {
                // A person may have maximized it, or its page may be frozen.
                let moved = tokio::time::timeout(DESCRIBE_TIMEOUT, tab.page.tab.tile(Tile { number, count })).await;
                if !matches!(moved, Ok(Ok(()))) {
                    tracing::debug!("a window stays where it is: {moved:?}");
                }
            }
        }
    }

    pub async fn open_tab(self: &Arc<Self>) -> Result<TaskTab> {
        let most = self.config.limits.max_tabs;
        if self.tabs().len() >= most {
            return Err(Code::LimitExceeded.error(format!("a task has at most {most} tabs (--max-tabs)")));
        }
        let tab = self.add_tab(self.context.open_tab().await?, None, false);
        if let Err(error) = self.ready(&tab).await {
            self.forget_tab(&tab.page.tab.window);
            return Err(error);
        }
        self.make_current(&tab);
        Ok(tab)
    }

    /// `prepared` is the viewport of a tab that the browser has already set up.
    pub(super) fn add_tab(self: &Arc<Self>, tab: Arc<Tab>, prepared: Option<Viewport>, popup: bool) -> TaskTab {
        let (task, window) = (Arc::downgrade(self), tab.window.clone());
        let log = move |line| {
            if let Some(task) = task.upgrade() {
                task.log(line);
            }
        };
        let page = Page::new(tab, self.page_limits.clone(), prepared.unwrap_or(*self.viewport.lock()), log);
        page.share_clipboard(&self.clipboard.content);
        let ready = Arc::new(OnceCell::new_with(prepared.map(drop)));
        let (mut tab, mut index) = (TaskTab { page, serial: 0, opened_at: Instant::now(), ready }, 0);
        self.tabs.send_modify(|tabs| {
            (tab.serial, index) = (tabs.opened, tabs.list.len());
            tabs.opened += 1;
            tabs.list.push(tab.clone());
            if popup {
                (tabs.unvisited, tabs.last_popup_at) = (Some(tab.serial), super::epoch_ms());
            }
        });
        self.browser.router.assign(&window, self);
        self.emit(EventKind::TabOpened, json!({"index": index, "tabId": tab.id(), "popup": popup}));
        tab
    }

    /// A popup past the limit of tabs is dropped, which closes it.
    pub(super) fn claim_popup(self: &Arc<Self>, window: &WindowId, opener: Option<&WindowId>) {
        let opener = opener.and_then(|opener| self.locate(opener)).map(|(_, tab)| tab).or_else(|| self.current_tab());
        let popup = Tab::own(&self.browser.backend, window.clone());
        if self.tabs().len() < self.config.limits.max_tabs {
            let (task, tab) = (self.clone(), self.add_tab(popup, None, true));
            tokio::spawn(async move {
                if let Err(error) = async { task.ready(&tab).await?.await_first_document().await }.await {
                    tracing::debug!("setting up a popup: {error}");
                }
            });
        }
        if let Some(opener) = opener {
            opener.page.tab.update(|state| state.popups += 1);
        }
    }

    pub fn make_current(&self, tab: &TaskTab) {
        self.tabs.send_modify(|tabs| {
            tabs.current = Some(tab.serial);
            tabs.unvisited.take_if(|serial| *serial == tab.serial);
        });
    }

    /// Makes the tab current, and raises it.
    pub async fn switch_to(self: &Arc<Self>, tab: &TaskTab) -> Result<Arc<Page>> {
        let page = self.raise(tab).await?;
        self.make_current(tab);
        Ok(page)
    }

    pub async fn raise(self: &Arc<Self>, tab: &TaskTab) -> Result<Arc<Page>> {
        let page = self.ready(tab).await?;
        page.tab.activate().await?;
        Ok(page)
    }

    /// A task that closes its last tab gets a blank one.
    pub async fn close_tabs(self: &Arc<Self>, closing: &[TaskTab]) -> Result<()> {
        if closing.len() >= self.tabs().len() {
            self.open_tab().await?;
        }
        let tabs: Vec<_> = closing.iter().map(|tab| tab.page.tab.clone()).collect();
        for tab in &tabs {
            self.observe(&tab.window, &WindowEvent::Closed);
        }
        self.browser.close_tabs(&tabs).await
    }

    pub(super) fn forget_tab(&self, window: &WindowId) {
        let Some((index, closed)) = self.locate(window) else { return };
        self.tabs.send_modify(|tabs| tabs.list.retain(|tab| tab.page.tab.window != *window));
        self.emit(EventKind::TabClosed, json!({"index": index, "tabId": closed.id()}));
    }

    /// Waits until the task has more than `count` tabs, and gives the last.
    pub async fn more_tabs_than(&self, count: usize) -> Result<TaskTab> {
        self.browser
            .backend
            .wait_for(Vec::new, &self.tabs, |tabs| tabs.list.iter().skip(count).next_back().cloned())
            .await
    }

    /// The tabs with the URLs and titles that they have now.
    pub async fn describe_tabs(&self) -> Result<Vec<TabInfo>> {
        let tabs = self.current_tabs().await?;
        let settled = tabs.iter().filter(|tab| !tab.page.state().navigating);
        join_all(settled.map(|tab| tokio::time::timeout(DESCRIBE_TIMEOUT, tab.page.describe()))).await;
        Ok(self.tabs_as_last_seen())
    }

    pub fn tabs_as_last_seen(&self) -> Vec<TabInfo> {
        let current = self.current_index();
        let info = |(index, tab): (usize, &TaskTab)| {
            let state = tab.page.state();
            let url = if state.url.is_empty() { "about:blank" } else { &state.url };
            TabInfo {
                index,
                tab_id: tab.id(),
                url: url.to_owned(),
                title: state.title.clone(),
                current: index == current,
            }
        };
        self.tabs().iter().enumerate().map(info).collect()
    }
}
