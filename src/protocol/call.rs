//! What a handler gets besides its parameters.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Command, Connection, Registry, Tag, connection::Control};
use crate::{
    error::{Code, Error, Result},
    page::{Page, Progress},
    redact::labels_credential,
    tasks::{Service, Task, TaskId},
};

#[derive(Clone)]
pub struct Call {
    pub service: Arc<Service>,
    pub registry: &'static Registry,
    /// Present once it runs.
    pub command: Option<&'static Command>,
    pub id: Option<TaskId>,
    /// Present when the command came over a WebSocket.
    pub connection: Option<Arc<Connection>>,
    pub progress: Arc<Progress>,
    pub(super) notes: Arc<Mutex<Notes>>,
    pub(super) amendment: Arc<Mutex<Option<Amendment>>>,
}

type Amendment = Box<dyn FnOnce(Error) -> Error + Send>;

/// What a handler tells the history.
#[derive(Default)]
pub(super) struct Notes {
    /// Text that was typed into a password field.
    pub passwords: Vec<String>,
    pub locator: Option<String>,
}

impl Call {
    pub(super) fn new(service: Arc<Service>, registry: &'static Registry, connection: Option<Arc<Connection>>) -> Self {
        let (progress, notes, amendment) = Default::default();
        Self { service, registry, command: None, id: None, connection, progress, notes, amendment }
    }

    pub fn id(&self) -> Result<&TaskId> {
        self.id.as_ref().ok_or_else(|| Code::InvalidParams.error("this command needs `id`, the task to run it in"))
    }

    pub fn task(&self) -> Result<Arc<Task>> {
        self.service.task(self.id()?)
    }

    /// The task's current tab.
    pub async fn page(&self) -> Result<Arc<Page>> {
        let task = self.task()?;
        let page = task.page().await?;
        if self.command.is_some_and(|command| command.acts && !command.is(Tag::OpensPage)) {
            task.offer_clipboard(&page).await;
        }
        Ok(page)
    }

    pub fn connection(&self) -> Result<&Connection> {
        self.connection.as_deref().ok_or_else(|| Code::Unsupported.error("this command needs the WebSocket at /ws"))
    }

    /// Whether the command's connection has control of its task.
    pub fn control(&self) -> Option<Control> {
        self.connection.as_ref()?.controls.of(&self.service.find(self.id.as_ref()?)?)
    }

    /// Lets a handler add what it has done to the request's error, even if a timeout or a cancellation drops it.
    pub fn on_error(&self, amendment: impl FnOnce(Error) -> Error + Send + 'static) {
        *self.amendment.lock() = Some(Box::new(amendment));
    }

    pub(super) fn amend(&self, error: Error) -> Error {
        match self.amendment.lock().take() {
            Some(amendment) => amendment(error),
            None => error,
        }
    }

    /// Keeps a parameter with this text out of the history.
    pub fn redact(&self, password: &str) {
        self.notes.lock().passwords.push(password.to_owned());
    }

    /// Notes text that is about to be typed into the field found last, and hides it as that field calls for.
    pub fn note_typed(&self, text: &str, is_password: bool) {
        if !is_password && !labels_credential(&self.progress.field_names()) {
            return;
        }
        self.redact(text);
        let Ok(task) = self.task() else { return };
        task.credentials.learn(text);
        if is_password {
            task.passwords.learn(text);
        }
    }

    /// Gives the history a selector for what the command hit, where its reply has no `locator`.
    pub fn note_locator(&self, locator: String) {
        self.notes.lock().locator = Some(locator);
    }
}
