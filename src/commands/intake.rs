//! The service's intake of requests: how many are in flight, how they ended, and whether more are taken.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use prometheus_client::metrics::{
    counter::Counter,
    family::Family,
    histogram::{Histogram, exponential_buckets},
};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::error::{Code, Effect, Result};

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Intake {
    stopping: AtomicBool,
    /// Has a receiver for each request in flight.
    flights: watch::Sender<()>,
    pub outcomes: Family<Labels<2>, Counter>,
    pub durations: Family<Labels<1>, Histogram>,
}

impl Default for Intake {
    fn default() -> Self {
        Self {
            stopping: AtomicBool::new(false),
            flights: watch::Sender::new(()),
            outcomes: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
        }
    }
}

impl Intake {
    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    pub fn in_flight(&self) -> usize {
        self.flights.receiver_count()
    }

    /// Takes no more work for tasks, and waits until what is in flight has ended or `timeout` has run out.
    pub async fn drain(&self, timeout: Duration) {
        self.stopping.store(true, Ordering::Relaxed);
        let _ = tokio::time::timeout(timeout, self.flights.closed()).await;
    }

    pub(super) fn check_open(&self) -> Result<()> {
        let refusal =
            || Code::CommandCancelled.error("the service is stopping").with_effect(Effect::NotRun).retry_after(1000);
        if self.is_stopping() { Err(refusal()) } else { Ok(()) }
    }

    pub(super) async fn count(&self, method: &str, command: impl Future<Output = Result<Value>>) -> Result<Value> {
        let (_flight, began) = (self.flights.subscribe(), Instant::now());
        let outcome = command.await;
        let code = json!(outcome.as_ref().err().map(|error| error.code));
        let method = ("method", method.to_owned());
        self.outcomes.get_or_create(&[method.clone(), ("outcome", code.as_str().unwrap_or("OK").into())]).inc();
        self.durations.get_or_create(&[method]).observe(began.elapsed().as_secs_f64());
        outcome
    }
}
