//! How commands have ended, and how long they took.

use std::time::Duration;

use prometheus_client::metrics::{
    counter::Counter,
    family::Family,
    histogram::{Histogram, exponential_buckets},
};
use serde_json::json;

use crate::error::Code;

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Clone)]
pub struct Metrics {
    pub outcomes: Family<Labels<2>, Counter>,
    pub durations: Family<Labels<1>, Histogram>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let durations = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)));
        Self { outcomes: Family::default(), durations }
    }

    pub(super) fn record(&self, method: &str, error: Option<Code>, took: Duration) {
        let method = ("method", method.to_owned());
        let outcome = ("outcome", json!(error).as_str().unwrap_or("OK").to_owned());
        self.outcomes.get_or_create(&[method.clone(), outcome]).inc();
        self.durations.get_or_create(&[method]).observe(took.as_secs_f64());
    }
}
