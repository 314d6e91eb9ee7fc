//! What a task is running now, and when it last moved.

use std::sync::Arc;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::{sync::Notify, time::Instant};

use crate::{
    backend::WindowEvent,
    page::Page,
    tasks::{Feature, Task, epoch_ms, events::EventKind, history::Entry},
};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    method: &'static str,
    started_at: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Numbered {
    /// The entry's place in the task's whole history, from 1.
    seq: u64,
    #[serde(flatten)]
    entry: Entry,
}

impl Task {
    /// Oldest first.
    pub fn newest_entries(&self, most: usize) -> Vec<Numbered> {
        let history = self.history.lock();
        let newest = history.since(0).rev().take(most).zip((1..=history.count()).rev());
        let mut entries: Vec<_> = newest.map(|(entry, seq)| Numbered { seq, entry: entry.clone() }).collect();
        entries.reverse();
        entries
    }
}

#[derive(Default)]
pub struct Activity {
    /// More than one while a batch runs a step.
    running: Mutex<Vec<Started>>,
    stepped_at: Mutex<Option<Instant>>,
    /// Fires when the picture is likely to change.
    pub(super) may_change: Notify,
}

/// Lists a command as running until it is dropped.
pub struct Running {
    task: Arc<Task>,
    started: Started,
    entries_before: u64,
}

impl Activity {
    pub fn begin(task: Arc<Task>, method: &'static str) -> Running {
        let (activity, started) = (task.feature::<Self>(), Started { method, started_at: epoch_ms() });
        activity.running.lock().push(started);
        activity.step();
        task.emit(EventKind::CommandStarted, started);
        let entries_before = task.history.lock().count();
        Running { task, started, entries_before }
    }

    pub fn running(&self) -> Vec<Started> {
        self.running.lock().clone()
    }

    pub fn wake_viewers(&self) {
        self.may_change.notify_one();
    }

    /// When one of the task's own commands last began or ended, and whether one is running.
    pub(super) fn last_step(&self) -> Option<(Instant, bool)> {
        let running = !self.running.lock().is_empty();
        self.stepped_at.lock().map(|at| (at, running))
    }

    fn step(&self) {
        *self.stepped_at.lock() = Some(Instant::now());
        self.wake_viewers();
    }
}

impl Feature for Activity {
    fn observe(&self, _: &Arc<Task>, _: &Arc<Page>, event: &WindowEvent) {
        if matches!(event, WindowEvent::NavigationEnded(_) | WindowEvent::UrlChanged(_) | WindowEvent::Closed) {
            self.wake_viewers();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let Self { task, started: Started { method, started_at }, entries_before } = &*self;
        let activity = task.feature::<Activity>();
        activity.running.lock().retain(|started| *started != self.started);
        activity.step();
        let own = |newest: &Numbered| newest.seq > *entries_before && newest.entry.method == *method;
        let mut data = json!({"method": method, "startedAt": started_at});
        if let Some(entry) = task.newest_entries(1).pop().filter(own) {
            data["entry"] = json!(entry);
            if let Some(fields) = data["entry"].as_object_mut() {
                fields.retain(|_, field| !field.is_null());
            }
        }
        task.emit(EventKind::CommandFinished, data);
    }
}
