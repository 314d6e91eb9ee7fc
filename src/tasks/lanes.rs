//! One queue for each task id. A lane exists before its task, so commands can be sent right behind a `start`.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::TaskId;
use crate::error::{Code, Result};

/// The person in control of a task has a lane beside the task's own, which is paused meanwhile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Task,
    Person,
}

type Key = (TaskId, Side);

#[derive(Default)]
struct Lane {
    tickets: usize,
    /// Fires when the newest ticket is done.
    last: Option<CancellationToken>,
    /// The parent of every ticket's `cancelled`.
    all: CancellationToken,
    running: Option<(String, CancellationToken)>,
}

#[derive(Default)]
struct Table {
    lanes: HashMap<Key, Lane>,
    /// Each fires when its pause ends.
    pauses: HashMap<TaskId, CancellationToken>,
}

#[derive(Clone)]
pub struct Lanes {
    table: Arc<Mutex<Table>>,
    depth: usize,
}

/// A place in a lane, held until it is dropped.
pub struct Ticket {
    lanes: Lanes,
    key: Key,
    previous: Option<CancellationToken>,
    heeds_pause: bool,
    _done: DropGuard,
    pub cancelled: CancellationToken,
}

/// Keeps a task's own lane from starting commands until it is dropped.
pub struct Pause {
    lanes: Lanes,
    id: TaskId,
}

impl Lanes {
    pub(super) fn new(depth: usize) -> Self {
        Self { table: Arc::default(), depth }
    }

    pub fn enter(&self, id: &TaskId) -> Result<Ticket> {
        self.enter_on(Side::Task, id)
    }

    pub fn enter_on(&self, side: Side, id: &TaskId) -> Result<Ticket> {
        let (key, mut table) = ((id.clone(), side), self.table.lock());
        if table.lanes.get(&key).is_some_and(|lane| lane.tickets > self.depth) {
            let message = format!("task {id} already has {} commands waiting (--max-queue-depth)", self.depth);
            return Err(Code::LimitExceeded.error(message).not_executed().retry_after(500));
        }
        Ok(self.ticket(&mut table, key, side == Side::Task))
    }

    /// The place behind the person's commands, however many there are.
    pub fn after_person(&self, id: &TaskId) -> Ticket {
        self.ticket(&mut self.table.lock(), (id.clone(), Side::Person), false)
    }

    /// Cancels the running and waiting commands on both sides, and takes the place behind the task's.
    pub fn clear(&self, id: &TaskId) -> Ticket {
        self.cancel_all(Side::Person, id);
        self.cancel_all(Side::Task, id);
        self.ticket(&mut self.table.lock(), (id.clone(), Side::Task), false)
    }

    pub fn cancel_all(&self, side: Side, id: &TaskId) {
        if let Some(lane) = self.table.lock().lanes.get_mut(&(id.clone(), side)) {
            std::mem::take(&mut lane.all).cancel();
        }
    }

    fn ticket(&self, table: &mut Table, key: Key, heeds_pause: bool) -> Ticket {
        let (lane, done) = (table.lanes.entry(key.clone()).or_default(), CancellationToken::new());
        lane.tickets += 1;
        let (previous, cancelled) = (lane.last.replace(done.clone()), lane.all.child_token());
        Ticket { lanes: self.clone(), key, previous, heeds_pause, _done: done.drop_guard(), cancelled }
    }

    /// `None` if the lane is paused already.
    pub fn pause(&self, id: &TaskId) -> Option<Pause> {
        let pauses = &mut self.table.lock().pauses;
        if pauses.contains_key(id) {
            return None;
        }
        pauses.insert(id.clone(), CancellationToken::new());
        Some(Pause { lanes: self.clone(), id: id.clone() })
    }

    pub async fn unpaused(&self, id: &TaskId) {
        let pause = || self.table.lock().pauses.get(id).cloned();
        while let Some(pause) = pause() {
            pause.cancelled().await;
        }
    }

    /// Cancels the task's running command, or else the person's, and gives its method.
    pub fn cancel_running(&self, id: &TaskId) -> Option<String> {
        let running = |side| self.table.lock().lanes.get(&(id.clone(), side))?.running.clone();
        let (method, cancelled) = running(Side::Task).or_else(|| running(Side::Person))?;
        cancelled.cancel();
        Some(method)
    }

    /// The method of the task's running command, and how many of its commands are running or waiting.
    pub fn load(&self, id: &TaskId) -> (Option<String>, usize) {
        let table = self.table.lock();
        let lane = table.lanes.get(&(id.clone(), Side::Task));
        lane.map_or((None, 0), |lane| (lane.running.as_ref().map(|(method, _)| method.clone()), lane.tickets))
    }

    pub fn busy_ids(&self) -> Vec<TaskId> {
        self.table.lock().lanes.keys().map(|(id, _)| id.clone()).collect()
    }
}

impl Ticket {
    /// Waits for the commands ahead. A cancelled ticket must wait too, since those behind it rely on that.
    pub async fn turn(&self, method: &str) {
        if let Some(previous) = &self.previous {
            previous.cancelled().await;
        }
        if self.heeds_pause {
            self.cancelled.run_until_cancelled(self.lanes.unpaused(&self.key.0)).await;
        }
        if let Some(lane) = self.lanes.table.lock().lanes.get_mut(&self.key) {
            lane.running = Some((method.to_owned(), self.cancelled.clone()));
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let lanes = &mut self.lanes.table.lock().lanes;
        let Some(lane) = lanes.get_mut(&self.key) else { return };
        lane.tickets -= 1;
        lane.running = None;
        if lane.tickets == 0 {
            lanes.remove(&self.key);
        }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.lanes.table.lock().pauses.remove(&self.id).inspect(CancellationToken::cancel);
    }
}
