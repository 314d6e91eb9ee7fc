//! A person's control of a task, during which the task's own commands wait and its console is not recorded.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::json;

use super::Activity;
use crate::{
    error::{Code, Effect, Result},
    tasks::{
        Feature, Task, TaskTab,
        events::EventKind,
        queue::{Pause, Queues},
    },
};

/// A page that does not answer must not keep control from changing hands.
const CONSOLE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Control {
    pause: Mutex<Option<Pause>>,
    private: AtomicBool,
}

#[async_trait]
impl Feature for Control {
    async fn release(&self, _: &Arc<Task>) {
        self.pause.lock().take();
    }
}

/// Control of a task, until it is dropped.
pub struct ControlGuard {
    pub task: Arc<Task>,
    /// The tab that the task's next command expects.
    tab: Option<TaskTab>,
}

impl Task {
    pub fn take_control(self: &Arc<Self>, queues: &Queues) -> Result<ControlGuard> {
        let taken = || Code::ActionFailed.error(format!("someone else is in control of task {}", self.id));
        let pause = queues.pause(&self.id).ok_or_else(|| taken().with_effect(Effect::NotRun).retry_after(1000))?;
        *self.feature::<Control>().pause.lock() = Some(pause);
        self.emit(EventKind::ControlChanged, json!({"controlled": true}));
        Ok(ControlGuard { task: self.clone(), tab: self.current_tab() })
    }

    pub fn is_controlled(&self) -> bool {
        self.feature::<Control>().pause.lock().is_some()
    }

    /// Whether what the pages log and send may hold what a person types, and so must not be recorded.
    pub fn is_private(&self) -> bool {
        self.feature::<Control>().private.load(Ordering::Relaxed)
    }
}

impl ControlGuard {
    /// Records what the task's own commands have made the pages log, and nothing after that.
    pub async fn begin_privacy(&self) {
        self.drain_consoles().await;
        self.task.feature::<Control>().private.store(true, Ordering::Relaxed);
    }

    /// Fetches the lines that the pages still hold, so that each falls on its own side of a change of hands.
    pub async fn drain_consoles(&self) {
        let tabs = self.task.tabs();
        let loaded = tabs.iter().filter(|tab| !tab.page.state().navigating);
        join_all(loaded.map(|tab| tokio::time::timeout(CONSOLE_TIMEOUT, tab.page.collect_console()))).await;
    }
}

impl Drop for ControlGuard {
    fn drop(&mut self) {
        let (task, control) = (&self.task, self.task.feature::<Control>());
        if let Some((_, tab)) = self.tab.as_ref().and_then(|tab| task.locate(&tab.page.tab.window)) {
            task.make_current(&tab);
        }
        task.touch();
        task.feature::<Activity>().wake_viewers();
        control.private.store(false, Ordering::Relaxed);
        if let Some(_pause) = control.pause.lock().take() {
            task.emit(EventKind::ControlChanged, json!({"controlled": false}));
        }
    }
}
