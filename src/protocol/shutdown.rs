//! A graceful stop: no more work is taken for tasks, and what is in flight gets time to end.

use std::time::Duration;

use tokio::sync::watch;

/// Holds whether the stop has begun, and has a receiver for each request in flight.
#[derive(Clone, Default)]
pub struct Shutdown(watch::Sender<bool>);

impl Shutdown {
    pub fn has_begun(&self) -> bool {
        *self.0.borrow()
    }

    pub fn in_flight(&self) -> usize {
        self.0.receiver_count()
    }

    /// Begins the stop, and waits until what is in flight has ended or `timeout` has run out.
    pub async fn drain(&self, timeout: Duration) {
        self.0.send_replace(true);
        let _ = tokio::time::timeout(timeout, self.0.closed()).await;
    }

    /// Counts a request as in flight until the result is dropped.
    pub(super) fn track(&self) -> watch::Receiver<bool> {
        self.0.subscribe()
    }
}
