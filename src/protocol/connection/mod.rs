//! What the service keeps for one WebSocket: its subscriptions, the tasks that it streams and those that it controls.

mod backlog;
mod control;
mod scopes;

pub use control::Control;
pub use scopes::FrameOptions;
use std::{collections::HashMap, sync::Arc, time::Duration};

use backlog::Backlog;
use control::Controls;
use parking_lot::Mutex;
use scopes::Scopes;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    page::Encoding,
    tasks::{
        Service, Task, TaskId,
        events::{EventKind, TaskEvent},
        live::Viewer,
    },
};

/// A frame that waits for the socket. Each watched task has at most one.
pub struct PendingFrame {
    event: Arc<TaskEvent>,
    taken: oneshot::Sender<()>,
}

impl PendingFrame {
    /// `None` if the task is no longer watched.
    pub fn take(self) -> Option<Arc<TaskEvent>> {
        self.taken.send(()).ok().map(|()| self.event)
    }
}

struct Stream {
    task: Arc<Task>,
    options: FrameOptions,
    _stop: DropGuard,
}

pub struct Connection {
    service: Arc<Service>,
    pub scopes: Scopes,
    pub controls: Controls,
    pub backlog: Backlog,
    streams: Mutex<HashMap<TaskId, Stream>>,
    offers: mpsc::UnboundedSender<PendingFrame>,
}

impl Connection {
    pub fn new(service: Arc<Service>) -> (Arc<Self>, mpsc::UnboundedReceiver<PendingFrame>) {
        let (offers, frames) = mpsc::unbounded_channel();
        let (scopes, controls, backlog, streams) = Default::default();
        (Arc::new(Self { service, scopes, controls, backlog, streams, offers }), frames)
    }

    /// Takes note of an event, and says whether the client wants it.
    pub fn observe(&self, event: &TaskEvent) -> bool {
        if matches!(event.event, EventKind::TaskStarted | EventKind::TaskClosed) {
            self.follow_tasks();
        }
        self.scopes.wants(event)
    }

    /// Watches the tasks whose frames are subscribed to, and lets go of those that have closed.
    pub fn follow_tasks(&self) {
        self.controls.forget_closed(&self.service);
        let mut streams = self.streams.lock();
        let mut earlier = std::mem::take(&mut *streams);
        for task in self.service.tasks() {
            let Some(options) = self.scopes.frames(&task.id) else { continue };
            let same = |stream: &Stream| Arc::ptr_eq(&stream.task, &task) && stream.options == options;
            let kept = earlier.remove(&task.id).filter(same);
            streams.insert(task.id.clone(), kept.unwrap_or_else(|| self.stream(task, options)));
        }
    }

    /// Commands that still run may outlive the socket; its viewers and its control do not.
    pub fn close(&self) {
        self.streams.lock().clear();
        self.controls.abandon(&self.service);
    }

    fn stream(&self, task: Arc<Task>, options: FrameOptions) -> Stream {
        let (id, offers, stop) = (task.id.clone(), self.offers.clone(), CancellationToken::new());
        let interval = Duration::from_secs_f64(1.0 / options.max_fps);
        let encoding = Encoding { quality: options.quality, longest_side: options.max_size, ..Encoding::default() };
        let mut viewer = Viewer::new(&self.service, &task, interval);
        tokio::spawn(stop.clone().run_until_cancelled_owned(async move {
            loop {
                let frame = viewer.next().await;
                let next_frame_due = tokio::time::sleep(interval);
                let (taken, delivery) = oneshot::channel();
                let _ = offers.send(PendingFrame { event: frame.event(&id, encoding).await, taken });
                viewer.behind(delivery).await;
                next_frame_due.await;
            }
        }));
        Stream { task, options, _stop: stop.drop_guard() }
    }
}
