//! The tasks that a connection has taken over, and how they are handed back.

use std::{collections::HashMap, sync::Arc};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::{
    error::{Code, Effect, Result},
    tasks::{Service, Task, TaskId, live::ControlGuard, queue::Side},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Held,
    /// Handed back, but for the commands that were sent before that.
    Releasing,
}

/// Undoes what a person has left half done, such as a button that is still down.
type Cleanup = for<'a> fn(&'a Task) -> BoxFuture<'a, ()>;

struct Controlled {
    hold: Arc<ControlGuard>,
    control: Control,
    cleanup: Cleanup,
}

#[derive(Clone, Default)]
pub struct Controls(Arc<Mutex<HashMap<TaskId, Controlled>>>);

impl Controls {
    /// Of this very task, whose id an earlier one may have had.
    pub fn of(&self, task: &Arc<Task>) -> Option<Control> {
        self.0.lock().get(&task.id).filter(|entry| Arc::ptr_eq(&entry.hold.task, task)).map(|entry| entry.control)
    }

    pub fn require(&self, task: &Arc<Task>) -> Result<()> {
        if self.of(task) == Some(Control::Held) {
            return Ok(());
        }
        let message = "this connection is not in control of the task; `take_control` comes first";
        Err(Code::ActionFailed.error(message).with_effect(Effect::NotRun))
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub async fn take(&self, service: &Service, task: &Arc<Task>, cleanup: Cleanup) -> Result<()> {
        let hold = Arc::new(task.take_control(&service.queues)?);
        self.0.lock().insert(task.id.clone(), Controlled { hold: hold.clone(), control: Control::Held, cleanup });
        // Input that is sent right behind this command waits for it.
        let ticket = service.queues.after_person(&task.id);
        let _ = tokio::spawn(async move {
            ticket.reach_front("take_control").await;
            hold.begin_privacy().await;
        })
        .await;
        Ok(())
    }

    /// `None` if the task is not held.
    pub fn release(&self, service: &Service, id: &TaskId) -> Option<JoinHandle<()>> {
        let mut table = self.0.lock();
        let entry = table.get_mut(id).filter(|entry| entry.control == Control::Held)?;
        entry.control = Control::Releasing;
        let (controls, hold, cleanup) = (self.clone(), entry.hold.clone(), entry.cleanup);
        let ticket = service.queues.after_person(id);
        Some(tokio::spawn(async move {
            ticket.reach_front("release_control").await;
            cleanup(&hold.task).await;
            hold.drain_consoles().await;
            controls.0.lock().retain(|_, entry| !Arc::ptr_eq(&entry.hold, &hold));
        }))
    }

    pub(super) fn forget_closed(&self, service: &Service) {
        self.0.lock().retain(|id, entry| service.find(id).is_some_and(|task| Arc::ptr_eq(&task, &entry.hold.task)));
    }

    /// For a person who has left: what they sent and has not run yet is cancelled.
    pub fn abandon(&self, service: &Service) {
        self.forget_closed(service);
        let ids: Vec<_> = self.0.lock().keys().cloned().collect();
        for id in ids {
            service.queues.cancel_all(Side::Person, &id);
            self.release(service, &id);
        }
    }
}
