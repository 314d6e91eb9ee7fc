//! What a handler gets besides its parameters.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Connection, batch::Report};
use crate::{
    error::{Code, Result},
    page::Page,
    tasks::{Service, Task, TaskId},
};

#[derive(Clone)]
pub struct Call {
    pub service: Arc<Service>,
    pub id: Option<TaskId>,
    /// Present when the command came over a WebSocket.
    pub connection: Option<Arc<Connection>>,
    pub deadline: Instant,
    pub(super) notes: Arc<Mutex<Notes>>,
    /// What a running batch has done, kept here so that it outlives a cancellation.
    pub(super) batch: Arc<Mutex<Option<Report>>>,
}

/// What a handler tells the history.
#[derive(Default)]
pub(super) struct Notes {
    /// Text that was typed into a password field.
    pub passwords: Vec<String>,
    pub locator: Option<String>,
}

impl Call {
    pub fn id(&self) -> Result<&TaskId> {
        self.id.as_ref().ok_or_else(|| Code::InvalidParams.error("this command needs `id`, the task to run it in"))
    }

    pub fn task(&self) -> Result<Arc<Task>> {
        self.service.task(self.id()?)
    }

    /// The task's current tab.
    pub async fn page(&self) -> Result<Arc<Page>> {
        self.task()?.page().await
    }

    /// Keeps a parameter with this text out of the history.
    pub fn redact(&self, password: &str) {
        self.notes.lock().passwords.push(password.to_owned());
    }

    /// Gives the history a selector for what the command hit, where its reply has no `locator`.
    pub fn note_locator(&self, locator: String) {
        self.notes.lock().locator = Some(locator);
    }
}
