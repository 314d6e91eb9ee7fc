//! A person beside a task: watching it, taking it over, and answering its questions.

mod activity;
mod control;
mod requests;
mod screen;
mod shot;

pub use activity::{Activity, Numbered, Running, Started};
pub use control::Hold;
pub use requests::{Image, Question, Request, Requests, Status, Step};
pub use screen::Viewer;
pub use shot::Sight;

use super::Task;

impl Task {
    /// Whether the task is with a person or waits for one, and so is not idle.
    pub fn is_attended(&self) -> bool {
        self.is_controlled() || !self.feature::<Requests>().open().is_empty()
    }

    /// Starts the idle timeout anew.
    fn touch(&self) {
        *self.last_used.lock() = std::time::Instant::now();
    }
}
