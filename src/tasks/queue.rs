//! One queue for each task id. A queue exists before its task, so commands can be sent right behind a `start`.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::TaskId;
use crate::error::{Code, Result};

/// The person in control of a task has a queue beside the task's own, which is paused meanwhile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Task,
    Person,
}

type Key = (TaskId, Side);

#[derive(Default)]
struct TaskQueue {
    tickets: usize,
    /// Fires when the newest ticket is done.
    last: Option<CancellationToken>,
    /// The parent of every ticket's `cancelled`.
    all: CancellationToken,
    running: Option<(String, CancellationToken)>,
}

#[derive(Default)]
struct Table {
    queues: HashMap<Key, TaskQueue>,
    /// Each fires when its pause ends.
    pauses: HashMap<TaskId, CancellationToken>,
}

#[derive(Clone)]
pub struct Queues {
    table: Arc<Mutex<Table>>,
    depth: usize,
}

/// A place in a queue, held until it is dropped.
pub struct Ticket {
    queues: Queues,
    key: Key,
    previous: Option<CancellationToken>,
    heeds_pause: bool,
    _done: DropGuard,
    pub cancelled: CancellationToken,
}

/// Keeps a task's own queue from starting commands until it is dropped.
pub struct Pause {
    queues: Queues,
    id: TaskId,
}

impl Queues {
    pub(super) fn new(depth: usize) -> Self {
        Self { table: Arc::default(), depth }
    }

    pub fn enter_on(&self, side: Side, id: &TaskId) -> Result<Ticket> {
        let (key, mut table) = ((id.clone(), side), self.table.lock());
        if table.queues.get(&key).is_some_and(|queue| queue.tickets > self.depth) {
            let message = format!("task {id} already has {} commands waiting (--max-queue-depth)", self.depth);
            return Err(Code::LimitExceeded.error(message).retry_after(500));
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
        if let Some(queue) = self.table.lock().queues.get_mut(&(id.clone(), side)) {
            std::mem::take(&mut queue.all).cancel();
        }
    }

    fn ticket(&self, table: &mut Table, key: Key, heeds_pause: bool) -> Ticket {
        let (queue, done) = (table.queues.entry(key.clone()).or_default(), CancellationToken::new());
        queue.tickets += 1;
        let (previous, cancelled) = (queue.last.replace(done.clone()), queue.all.child_token());
        Ticket { queues: self.clone(), key, previous, heeds_pause, _done: done.drop_guard(), cancelled }
    }

    /// `None` if the queue is paused already.
    pub fn pause(&self, id: &TaskId) -> Option<Pause> {
        let pauses = &mut self.table.lock().pauses;
        if pauses.contains_key(id) {
            return None;
        }
        pauses.insert(id.clone(), CancellationToken::new());
        Some(Pause { queues: self.clone(), id: id.clone() })
    }

    pub async fn unpaused(&self, id: &TaskId) {
        let pause = || self.table.lock().pauses.get(id).cloned();
        while let Some(pause) = pause() {
            pause.cancelled().await;
        }
    }

    /// Cancels the task's running command, or else the person's, and gives its method.
    pub fn cancel_running(&self, id: &TaskId) -> Option<String> {
        let running = |side| self.table.lock().queues.get(&(id.clone(), side))?.running.clone();
        let (method, cancelled) = running(Side::Task).or_else(|| running(Side::Person))?;
        cancelled.cancel();
        Some(method)
    }

    /// The method of the task's running command, and how many of its commands are running or waiting.
    pub fn load(&self, id: &TaskId) -> (Option<String>, usize) {
        let table = self.table.lock();
        let queue = table.queues.get(&(id.clone(), Side::Task));
        queue.map_or((None, 0), |queue| (queue.running.as_ref().map(|(method, _)| method.clone()), queue.tickets))
    }

    pub fn busy_ids(&self) -> Vec<TaskId> {
        self.table.lock().queues.keys().map(|(id, _)| id.clone()).collect()
    }
}

impl Ticket {
    /// Waits for the commands ahead. A cancelled ticket must wait too, since those behind it rely on that.
    pub async fn reach_front(&self, method: &str) {
        if let Some(previous) = &self.previous {
            previous.cancelled().await;
        }
        if self.heeds_pause {
            self.cancelled.run_until_cancelled(self.queues.unpaused(&self.key.0)).await;
        }
        if let Some(queue) = self.queues.table.lock().queues.get_mut(&self.key) {
            queue.running = Some((method.to_owned(), self.cancelled.clone()));
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let queues = &mut self.queues.table.lock().queues;
        let Some(queue) = queues.get_mut(&self.key) else { return };
        queue.tickets -= 1;
        queue.running = None;
        if queue.tickets == 0 {
            queues.remove(&self.key);
        }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.queues.table.lock().pauses.remove(&self.id).inspect(CancellationToken::cancel);
    }
}
