//! What the service keeps for one WebSocket: its subscriptions, the tasks that it watches and those that it controls.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::control::Seats;
use crate::{
    commands::{
        Call,
        backlog::Backlog,
        subscriptions::{FrameOptions, Scopes},
    },
    error::{Code, Result},
    page::Encoding,
    tasks::{
        Service, Task, TaskId,
        events::{EventKind, TaskEvent},
        live::Viewer,
    },
};

/// A frame that waits for the socket. Each watched task has at most one.
pub struct Offer {
    event: Arc<TaskEvent>,
    taken: oneshot::Sender<()>,
}

impl Offer {
    /// `None` if the task is no longer watched.
    pub fn take(self) -> Option<Arc<TaskEvent>> {
        self.taken.send(()).ok().map(|()| self.event)
    }
}

struct Watch {
    task: Arc<Task>,
    options: FrameOptions,
    _stop: DropGuard,
}

pub struct Connection {
    service: Arc<Service>,
    pub scopes: Scopes,
    pub seats: Seats,
    pub backlog: Backlog,
    watches: Mutex<HashMap<TaskId, Watch>>,
    offers: mpsc::UnboundedSender<Offer>,
}

impl Call {
    pub fn connection(&self) -> Result<&Connection> {
        let refusal = || Code::Unsupported.error("this command needs the WebSocket at /ws");
        self.connection.as_deref().ok_or_else(refusal)
    }
}

impl Connection {
    pub fn new(service: Arc<Service>) -> (Arc<Self>, mpsc::UnboundedReceiver<Offer>) {
        let (offers, frames) = mpsc::unbounded_channel();
        let (scopes, seats, backlog, watches) = Default::default();
        (Arc::new(Self { service, scopes, seats, backlog, watches, offers }), frames)
    }

    /// Hears an event, and says whether the client wants it.
    pub fn hear(&self, event: &TaskEvent) -> bool {
        if matches!(event.event, EventKind::TaskStarted | EventKind::TaskClosed) {
            self.follow_tasks();
        }
        self.scopes.wants(event)
    }

    /// Watches the tasks whose frames are subscribed to, and lets go of those that have closed.
    pub fn follow_tasks(&self) {
        self.seats.forget_closed(&self.service);
        let mut watches = self.watches.lock();
        let mut earlier = std::mem::take(&mut *watches);
        for task in self.service.tasks() {
            let Some(options) = self.scopes.frames(&task.id) else { continue };
            let same = |watch: &Watch| Arc::ptr_eq(&watch.task, &task) && watch.options == options;
            let kept = earlier.remove(&task.id).filter(same);
            watches.insert(task.id.clone(), kept.unwrap_or_else(|| self.watch(task, options)));
        }
    }

    /// Commands that still run may outlive the socket; its viewers and its control do not.
    pub fn close(&self) {
        self.watches.lock().clear();
        self.seats.abandon(&self.service);
    }

    fn watch(&self, task: Arc<Task>, options: FrameOptions) -> Watch {
        let (id, offers, stop) = (task.id.clone(), self.offers.clone(), CancellationToken::new());
        let interval = Duration::from_secs_f64(1.0 / options.max_fps);
        let encoding = Encoding { quality: options.quality, longest_side: options.max_size, ..Encoding::default() };
        let mut viewer = Viewer::new(&self.service, &task, interval);
        tokio::spawn(stop.clone().run_until_cancelled_owned(async move {
            loop {
                let sight = viewer.next().await;
                let rested = tokio::time::sleep(interval);
                let (taken, delivery) = oneshot::channel();
                let _ = offers.send(Offer { event: sight.event(&id, encoding).await, taken });
                viewer.behind(delivery).await;
                rested.await;
            }
        }));
        Watch { task, options, _stop: stop.drop_guard() }
    }
}
