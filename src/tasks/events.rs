//! The events that clients subscribe to.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::TaskId;
use crate::redact::Redactor;

/// A subscriber that falls this far behind loses the oldest events, and is told how many.
const BACKLOG: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A task began: `browser`.
    TaskStarted,
    /// A task ended: `reason`.
    TaskClosed,
    /// A tab joined the task: `index`, `tabId`, and `popup` if a page opened it.
    TabOpened,
    /// A tab closed: its `tabId`, and the `index` that it had.
    TabClosed,
    /// A tab's URL changed: `index`, `tabId`, `url`.
    Navigated,
    /// A console line or an uncaught error: `level`, `text`, `dropped`.
    Console,
    /// A native dialog was answered: `type`, `message`, `defaultValue`, `accepted`, `seq`, `timestamp`.
    Dialog,
    /// A connection took the task over or handed it back: `controlled`.
    ControlChanged,
    /// A request for a person was made, answered or expired: `requestId`, `status`, `prompt`.
    HumanInput,
    /// The picture changed: `image` (a data URL), `width`, `height`, `viewportWidth`, `viewportHeight`.
    Frame,
    /// Comes in place of a `frame` when there is no picture: `errorCode`, `msg`.
    FrameFailed,
    /// The `tabs` of a task whose frames are watched changed in number, URL, title or which is current.
    TabsChanged,
    /// One of the task's commands began: `method`, `startedAt`.
    CommandStarted,
    /// It ended: `method`, `startedAt`, and the numbered `entry` that it left in the history, if any.
    CommandFinished,
}

impl EventKind {
    /// Too frequent to send to those who have not named it.
    pub fn is_for_viewers(self) -> bool {
        matches!(
            self,
            Self::Frame | Self::FrameFailed | Self::TabsChanged | Self::CommandStarted | Self::CommandFinished
        )
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TaskEvent {
    pub event: EventKind,
    pub id: TaskId,
    pub data: Value,
}

#[derive(Clone)]
pub struct Events {
    sender: broadcast::Sender<Arc<TaskEvent>>,
    redactor: Arc<Redactor>,
}

impl Events {
    pub fn new(redactor: Arc<Redactor>) -> Self {
        Self { sender: broadcast::Sender::new(BACKLOG), redactor }
    }

    pub fn emit(&self, event: EventKind, id: &TaskId, data: impl Serialize) {
        if self.sender.receiver_count() > 0 {
            let mut data = json!(data);
            self.redactor.mask_json(&mut data);
            let _ = self.sender.send(Arc::new(TaskEvent { event, id: id.clone(), data }));
        }
    }

    pub fn listen(&self) -> broadcast::Receiver<Arc<TaskEvent>> {
        self.sender.subscribe()
    }
}
