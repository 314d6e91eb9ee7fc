//! One queue for each task id. A lane exists before its task, so commands can be sent right behind a `start`.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::TaskId;
use crate::error::{Code, Result};

#[derive(Default)]
struct Lane {
    tickets: usize,
    /// Fires when the newest ticket is done.
    last: Option<CancellationToken>,
    /// The parent of every ticket's `cancelled`.
    all: CancellationToken,
    running: Option<(String, CancellationToken)>,
}

type Table = Arc<Mutex<HashMap<TaskId, Lane>>>;

pub struct Lanes {
    table: Table,
    depth: usize,
}

/// A place in a lane, held until it is dropped.
pub struct Ticket {
    table: Table,
    id: TaskId,
    previous: Option<CancellationToken>,
    _done: DropGuard,
    pub cancelled: CancellationToken,
}

impl Lanes {
    pub(super) fn new(depth: usize) -> Self {
        Self { table: Table::default(), depth }
    }

    pub fn enter(&self, id: &TaskId) -> Result<Ticket> {
        let mut table = self.table.lock();
        let lane = table.entry(id.clone()).or_default();
        if lane.tickets > self.depth {
            let message = format!("task {id} already has {} commands waiting (--max-queue-depth)", self.depth);
            return Err(Code::LimitExceeded.error(message).not_executed().retry_after(500));
        }
        Ok(self.ticket(id, lane))
    }

    /// Cancels the lane's running and waiting commands, and takes the place behind them.
    pub fn clear(&self, id: &TaskId) -> Ticket {
        let mut table = self.table.lock();
        let lane = table.entry(id.clone()).or_default();
        std::mem::take(&mut lane.all).cancel();
        self.ticket(id, lane)
    }

    fn ticket(&self, id: &TaskId, lane: &mut Lane) -> Ticket {
        let done = CancellationToken::new();
        lane.tickets += 1;
        let (previous, cancelled) = (lane.last.replace(done.clone()), lane.all.child_token());
        Ticket { table: self.table.clone(), id: id.clone(), previous, _done: done.drop_guard(), cancelled }
    }

    /// Gives the method of the command that it cancelled.
    pub fn cancel_running(&self, id: &TaskId) -> Option<String> {
        let (method, cancelled) = self.table.lock().get(id)?.running.clone()?;
        cancelled.cancel();
        Some(method)
    }

    /// The running command's method, and how many commands are running or waiting.
    pub fn load(&self, id: &TaskId) -> (Option<String>, usize) {
        let table = self.table.lock();
        table.get(id).map_or((None, 0), |lane| (lane.running.as_ref().map(|(method, _)| method.clone()), lane.tickets))
    }

    pub fn busy_ids(&self) -> Vec<TaskId> {
        self.table.lock().keys().cloned().collect()
    }
}

impl Ticket {
    /// Waits for the commands ahead. A cancelled ticket must wait too, since those behind it rely on that.
    pub async fn turn(&self, method: &str) {
        if let Some(previous) = &self.previous {
            previous.cancelled().await;
        }
        if let Some(lane) = self.table.lock().get_mut(&self.id) {
            lane.running = Some((method.to_owned(), self.cancelled.clone()));
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut table = self.table.lock();
        let Some(lane) = table.get_mut(&self.id) else { return };
        lane.tickets -= 1;
        lane.running = None;
        if lane.tickets == 0 {
            table.remove(&self.id);
        }
    }
}
