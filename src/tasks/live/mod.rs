//! A person beside a task: watching it, taking it over, and answering its questions.

mod activity;
mod control;
mod requests;
mod screen;
mod shot;

pub use activity::{Activity, Numbered, Started};
pub use control::ControlGuard;
pub use requests::{Image, NumberedQuestion, Question, Request, Requests, Status};
pub use screen::Viewer;
pub use shot::Sight;

use super::Task;

impl Task {
    /// Whether the task is with a person or waits for one, and so is not idle.
    pub fn is_attended(&self) -> bool {
        self.is_controlled() || !self.feature::<Requests>().open().is_empty()
    }
}
