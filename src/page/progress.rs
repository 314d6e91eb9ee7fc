//! How far a command has got: its one deadline, what it has done to the page, and what it has waited for.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::error::{Effect, Error, Result};

const MAX_WAITS: usize = 50;

/// It outlives the command's future, so a timeout or a cancellation is answered from it too.
#[derive(Default)]
pub struct Progress(Mutex<Record>);

#[derive(Default)]
struct Record {
    deadline: Option<Instant>,
    /// `None` for a command that is no action.
    effect: Option<Effect>,
    waits: Vec<(String, Duration)>,
    field_names: String,
}

impl Progress {
    pub fn start(&self, timeout: Duration) {
        self.0.lock().deadline = Some(Instant::now() + timeout);
    }

    pub fn deadline(&self) -> Instant {
        self.0.lock().deadline.expect("a command is started before it runs")
    }

    pub fn effect(&self) -> Option<Effect> {
        self.0.lock().effect
    }

    /// From here on, the command changes the page only through `attempt`.
    pub fn track_effect(&self) {
        self.0.lock().effect.get_or_insert(Effect::NotRun);
    }

    /// Runs something that changes the page. Its effect is unknown until it succeeds, or fails and says what it did.
    pub async fn attempt<T>(&self, change: impl Future<Output = Result<T>>) -> Result<T> {
        if self.effect() == Some(Effect::Ran) {
            return change.await;
        }
        let before = self.0.lock().effect.replace(Effect::Unknown).unwrap_or(Effect::NotRun);
        let outcome = change.await;
        self.0.lock().effect = Some(match &outcome {
            Ok(_) => Effect::Ran,
            Err(error) if error.effect == Some(Effect::NotRun) => before,
            Err(error) => error.effect.unwrap_or(Effect::Unknown),
        });
        outcome
    }

    /// Gives an error the effect of the whole command, and not just of the step that failed.
    pub fn explain(&self, error: Error) -> Error {
        match self.effect() {
            Some(effect) if error.effect != Some(Effect::Ran) => error.with_effect(effect),
            _ => error,
        }
    }

    pub fn waited_for(&self, what: String, since: Instant) {
        let waits = &mut self.0.lock().waits;
        match waits.last_mut() {
            Some((last, time)) if *last == what => *time += since.elapsed(),
            _ => waits.push((what, since.elapsed())),
        }
        waits.drain(..waits.len().saturating_sub(MAX_WAITS));
    }

    /// Notes what the element that is about to get input is called.
    pub fn note_field(&self, names: &[&str]) {
        self.0.lock().field_names = names.join(" | ");
    }

    pub fn field_names(&self) -> String {
        self.0.lock().field_names.clone()
    }

    /// The latest waits, oldest first.
    pub fn waits(&self) -> Vec<(String, Duration)> {
        self.0.lock().waits.clone()
    }
}
