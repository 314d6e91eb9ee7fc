//! Starts and closes tasks.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{BrowserSpec, Profile, Service, Task, TaskId, events::EventKind, pool::Disposition};
use crate::{
    backend::{Destination, Tab, Viewport},
    config::Recording,
    error::{Code, Context, Effect, Result},
    page::{NAVIGATION_TIMEOUT, Page, WaitUntil},
};

const MAINTENANCE_INTERVAL: Duration = Duration::from_millis(500);
/// A browser that takes longer to let go of a task's tabs is left to it.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(15);

/// The browser or the window that a start is given may have died unnoticed.
const START_ATTEMPTS: usize = 3;
const FROZEN_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct TaskSpec {
    pub browser: BrowserSpec,
    pub viewport: Viewport,
    pub recording: Recording,
    pub launched: bool,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Closed {
    /// Whether the browser still runs.
    pub browser_retained: bool,
    /// Whether the task's pages stay open in it.
    pub pages_retained: bool,
    pub remaining_tasks: usize,
    #[serde(flatten)]
    pub losses: Losses,
}

/// What went wrong as tasks ended. They are gone all the same.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Losses {
    /// The names of downloads that had not ended, and are lost.
    pub lost_downloads: Option<Vec<String>>,
    /// What could not be saved, closed or removed.
    pub cleanup_errors: Option<Vec<String>>,
}

impl Losses {
    fn add(&mut self, downloads: impl IntoIterator<Item = String>, errors: impl IntoIterator<Item = String>) {
        downloads.into_iter().for_each(|name| self.lost_downloads.get_or_insert_default().push(name));
        errors.into_iter().for_each(|error| self.cleanup_errors.get_or_insert_default().push(error));
    }
}

/// Closes a task whose start fails or is abandoned, unless it is kept.
pub struct Starting {
    service: Arc<Service>,
    pub task: Arc<Task>,
    kept: bool,
}

impl Starting {
    pub fn keep(mut self) -> Arc<Task> {
        self.kept = true;
        self.task.clone()
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        if !self.kept {
            tokio::spawn(self.service.dismantle(&self.task, "its start failed", false, true));
        }
    }
}

impl Service {
    /// The caller holds the id's queue. A task whose browser has died gives way to the new one.
    pub async fn start(self: &Arc<Self>, id: &TaskId, spec: TaskSpec) -> Result<Starting> {
        match self.find(id) {
            Some(task) if task.browser.death().is_some() || (task.launched && spec.launched) => {
                // The new task's claim on the browser comes first, so that the browser outlives the old task.
            }
            Some(_) => {
                return Err(Code::TaskAlreadyExists.error(format!("task {id} is live; `close` it first")));
            }
            None => {}
        }
        for _ in 1..START_ATTEMPTS {
            match self.try_start(id, spec.clone()).await {
                Err(error) if matches!(error.code, Code::BrowserCrashed | Code::PageNavigating) => {
                    tracing::debug!("starting again: {error}")
                }
                outcome => return outcome,
            }
        }
        self.try_start(id, spec).await
    }

    async fn try_start(self: &Arc<Self>, id: &TaskId, spec: TaskSpec) -> Result<Starting> {
        let (lease, browser) = self.pool.acquire(&spec.browser).await?;
        if let Some(replaced) = self.find(id) {
            tokio::spawn(self.dismantle(&replaced, "it was replaced", false, true));
        }
        let full = || {
            Code::LimitExceeded.error(format!("there are already {} tasks (--max-tasks)", self.config.limits.max_tasks))
        };
        let permit = self.room.clone().try_acquire_owned().map_err(|_| full().retry_after(1000))?;
        let blank = browser.take_blank_tab(spec.viewport).await.map_err(|error| browser.death().unwrap_or(error))?;
        let task = Arc::new(Task::new(self, id.clone(), &spec, browser, blank.context));
        *task.holdings.lock() = Some((lease, permit));
        self.tasks.lock().insert(task.id.clone(), task.clone());
        task.emit(EventKind::TaskStarted, json!({"browser": spec.browser.kind}));
        let page = task.add_tab(blank.tab, Some(blank.viewport), false).page;
        let starting = Starting { service: self.clone(), task, kept: false };
        // Asking also shows that the window and the browser are still there.
        if page.describe().await?.url != "about:blank" {
            page.navigate(&Destination::Url("about:blank".into()), WaitUntil::Commit, NAVIGATION_TIMEOUT).await?;
        }
        starting.task.set_up().await?;
        starting.task.tile_windows().await;
        if spec.viewport != blank.viewport {
            page.set_viewport(spec.viewport).await?;
        }
        Ok(starting)
    }

    pub async fn close(self: &Arc<Self>, task: &Arc<Task>, reason: &str, close_browser: bool) -> Result<Closed> {
        if close_browser && task.holdings.lock().as_ref().is_some_and(|(lease, _)| lease.is_shared()) {
            let message = "other tasks use this browser; close them first, or close without `closeBrowser`";
            return Err(Code::ActionFailed.error(message).with_effect(Effect::NotRun));
        }
        Ok(tokio::spawn(self.dismantle(task, reason, close_browser, false)).await.expect("closing does not panic"))
    }

    /// Unlists the task at once. The future lets go of what it holds.
    fn dismantle(
        self: &Arc<Self>,
        task: &Arc<Task>,
        reason: &str,
        end: bool,
        discard: bool,
    ) -> impl Future<Output = Closed> + use<> {
        let remaining_tasks = {
            let mut tasks = self.tasks.lock();
            tasks.retain(|_, listed| !Arc::ptr_eq(listed, task));
            tasks.len()
        };
        let lease = task.holdings.lock().take().map(|(lease, _)| lease);
        if lease.is_some() {
            task.emit(EventKind::TaskClosed, json!({"reason": reason}));
        }
        let task = task.clone();
        async move {
            let Some(lease) = lease else { return Closed { remaining_tasks, ..Closed::default() } };
            let lost = task.finish_downloads().await;
            let disposition = lease.decide(end);
            let pages_retained = disposition == Disposition::Retained && !discard;
            let leaving = tokio::time::timeout(CLOSE_TIMEOUT, task.leave(&disposition, pages_retained)).await;
            let left = leaving.context(Code::ActionTimeout, "closing the task's tabs").flatten();
            // A dead browser leaves nothing to clean up.
            let fault = left.err().filter(|_| task.browser.death().is_none());
            task.end_pages();
            lease.release().await;
            let faults = fault.into_iter().chain(task.browser.ending_fault.lock().take());
            let (errors, mut losses) = (faults.map(|error| error.message).collect::<Vec<_>>(), Losses::default());
            if !lost.is_empty() || !errors.is_empty() {
                tracing::warn!(task = %task.id, lost_downloads = ?lost, ?errors, "the task did not close cleanly");
            }
            losses.add(lost, errors);
            Closed { browser_retained: task.browser.death().is_none(), pages_retained, remaining_tasks, losses }
        }
    }

    /// Ends every task and browser. Unless it is `for_good`, the service goes on.
    pub async fn shutdown(self: &Arc<Self>, for_good: bool) -> (Vec<TaskId>, Losses) {
        let mut ids = self.queues.busy_ids();
        ids.extend(self.tasks.lock().keys().cloned());
        ids.sort();
        ids.dedup();
        let close = async |id: TaskId| {
            let ticket = self.queues.clear(&id);
            ticket.reach_front("shutdown").await;
            let task = self.find(&id)?;
            tokio::spawn(self.dismantle(&task, "the service was shut down", true, true))
                .await
                .ok()
                .map(|closed| (id, closed.losses))
        };
        let closed = join_all(ids.into_iter().map(close)).await;
        self.pool.end_idle(for_good).await;
        let (mut ids, mut all) = (Vec::new(), Losses::default());
        for (id, losses) in closed.into_iter().flatten() {
            ids.push(id);
            all.add(losses.lost_downloads.unwrap_or_default(), losses.cleanup_errors.unwrap_or_default());
        }
        (ids, all)
    }

    pub async fn end_idle_browsers(&self) {
        self.pool.end_idle(false).await;
    }

    pub(super) async fn maintain(service: Weak<Self>) {
        let mut ticks = tokio::time::interval(MAINTENANCE_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            let Some(service) = service.upgrade() else { return };
            service.pool.maintain();
            for (browser, _) in service.pool.browsers() {
                browser
                    .checkpoint
                    .iter()
                    .for_each(|checkpoint| checkpoint.maintain(browser.backend.capabilities.concurrent));
            }
            let timeout = Duration::from_secs(service.config.limits.idle_timeout);
            for task in service.tasks() {
                if service.queues.load(&task.id).1 == 0 {
                    drop(task.catch_up());
                }
                let unattended = task.browser.spec.headless || task.browser.death().is_some();
                let idle = !timeout.is_zero()
                    && task.last_used.lock().elapsed() > timeout
                    && service.queues.load(&task.id).1 == 0
                    && !task.is_attended();
                if unattended && idle {
                    tokio::spawn(service.dismantle(&task, "it was idle", false, true));
                }
            }
        }
    }
}

impl Task {
    fn end_pages(&self) {
        for tab in self.tabs() {
            tab.page.tab.update(|state| state.end(Code::TaskNotFound.error(format!("task {} was closed", self.id))));
        }
    }

    async fn leave(self: &Arc<Self>, disposition: &Disposition, retain: bool) -> Result<()> {
        let browser = &self.browser;
        let saved = self.last_checkpoint().await;
        for feature in self.features() {
            feature.release(self).await;
        }
        if *disposition == Disposition::Ends && browser.spec.profile != Profile::Attached {
            // The browser's end saves its cookies again, and says if it cannot.
            return Ok(());
        }
        let pages: Vec<_> = self.current_tabs().await?.into_iter().map(|tab| tab.page).collect();
        let mut closing: Vec<_> = pages.iter().map(|page| page.tab.clone()).collect();
        // The user's own Chrome keeps the pages that were opened in it.
        if retain || browser.spec.profile == Profile::Attached {
            let sound: Vec<_> = join_all(pages.iter().map(tab_if_sound)).await.into_iter().flatten().collect();
            closing.retain(|tab| !sound.iter().any(|kept| Arc::ptr_eq(kept, tab)));
            browser.retain(&sound).await?;
        }
        self.end_pages();
        browser.close_tabs(&closing).await?;
        self.context.remove().await.and(saved)
    }
}

/// A tab that has crashed or frozen is of no use to anyone, and may spin for ever.
async fn tab_if_sound(page: &Arc<Page>) -> Option<Arc<Tab>> {
    let answers = page.state().navigating || tokio::time::timeout(FROZEN_AFTER, page.describe()).await.is_ok();
    (answers && !page.state().crashed).then(|| page.tab.clone())
}
