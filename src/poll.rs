//! The one loop for what no event tells: it looks again and again, until the caller is content or time is up.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

use crate::error::{Code, Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const MAX_PAUSE: Duration = Duration::from_millis(50);
/// A look that begins just before the deadline may take this long.
pub const LOOK_TIME: Duration = Duration::from_secs(4);

pub struct Poll {
    began: Instant,
    limit: Duration,
    last_look: Instant,
    pub looks: u32,
}

impl Poll {
    pub fn new(limit: Duration) -> Self {
        let began = Instant::now();
        Self { began, limit, last_look: began, looks: 0 }
    }

    /// Pauses until the next look is due; false once time is up. The first is at once, and the last at the deadline.
    pub async fn is_due(&mut self) -> bool {
        if self.looks > 0 {
            if self.last_look >= self.deadline() {
                return false;
            }
            let pause = MAX_PAUSE.min(FIRST_PAUSE.saturating_mul(self.looks));
            sleep_until(self.deadline().min(Instant::now() + pause)).await;
        }
        (self.looks, self.last_look) = (self.looks + 1, Instant::now());
        true
    }

    /// Like `is_due`, for a caller that has taken its first look by itself.
    pub async fn again(&mut self) -> bool {
        self.looks = self.looks.max(1);
        self.is_due().await
    }

    /// Takes the next look; `None` once time is up.
    pub async fn next<T>(&mut self, look: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        if !self.is_due().await {
            return Ok(None);
        }
        timeout_at(self.deadline().max(self.last_look + LOOK_TIME), look).await.ok().transpose()
    }

    pub fn deadline(&self) -> Instant {
        self.began + self.limit
    }

    pub fn waited_ms(&self) -> u64 {
        self.began.elapsed().as_millis() as u64
    }

    /// `seen` is what the last look found, if any look was answered.
    pub fn timed_out(&self, awaited: impl std::fmt::Display, seen: Option<String>) -> Error {
        let seen = seen.unwrap_or_else(|| "the page did not answer".into());
        let message = format!("waited {} ms for {awaited}, but {seen}", self.limit.as_millis());
        Code::ActionTimeout.error(message).with("waitedMs", self.waited_ms())
    }
}
