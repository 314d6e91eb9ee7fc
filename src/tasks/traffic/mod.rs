//! One task's view of the network: its records, and its rules for requests. Both end with the task.

pub mod credentials;
mod records;
mod rules;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use parking_lot::Mutex;
pub use records::{Body, KEPT_REQUESTS, MAX_BODY_BYTES, Record, Records};
pub use rules::{Login, Route, RouteAction, Rules};
use tokio::sync::watch;

use super::{Ability, Feature, Task, epoch_ms};
use crate::{
    backend::{Network, Purpose, Side, Stage, Subscription, Traffic, UserContext, WindowEvent},
    error::Result,
    page::Page,
};

const RECORD: Purpose = Purpose::Record(MAX_BODY_BYTES);

pub struct Monitor {
    network: Arc<dyn Network>,
    jar: Option<UserContext>,
    taps: Mutex<HashMap<Purpose, Subscription>>,
    recorded_since: Mutex<Option<i64>>,
    records: watch::Sender<Records>,
    rules: Mutex<Rules>,
}

/// Holds a task's monitor, once something has needed one.
#[derive(Default)]
struct Monitoring(OnceLock<Arc<Monitor>>);

#[async_trait]
impl Feature for Monitoring {
    fn observe(&self, task: &Arc<Task>, _: &Arc<Page>, event: &WindowEvent) {
        if let (Some(monitor), WindowEvent::Traffic(traffic)) = (self.0.get(), event) {
            monitor.observe(traffic, task.is_private());
        }
    }

    async fn release(&self, _: &Arc<Task>) {
        self.0.get().iter().for_each(|monitor| monitor.taps.lock().clear());
    }
}

impl Task {
    /// Costs the browser nothing until it records or has a rule.
    pub fn monitor(&self) -> Result<Arc<Monitor>> {
        let network = self.browser.wire().network().ok_or_else(|| Ability::Traffic.missing())?;
        let make = || {
            let (taps, recorded_since, records, rules) = Default::default();
            Arc::new(Monitor { network, jar: self.jar.clone(), taps, recorded_since, records, rules })
        };
        Ok(self.feature::<Monitoring>().0.get_or_init(make).clone())
    }
}

impl Monitor {
    /// Records from now on unless it already does, and says since when.
    pub async fn record(&self) -> Result<i64> {
        self.keep_tap(RECORD, true).await?;
        Ok(*self.recorded_since.lock().get_or_insert_with(epoch_ms))
    }

    pub fn recorded_since(&self) -> Option<i64> {
        *self.recorded_since.lock()
    }

    pub fn records(&self) -> watch::Receiver<Records> {
        self.records.subscribe()
    }

    pub async fn change_rules<T>(&self, change: impl FnOnce(&mut Rules) -> T) -> Result<T> {
        let (outcome, requests, challenges) = {
            let mut rules = self.rules.lock();
            (change(&mut rules), rules.hold_requests(), !rules.logins.is_empty())
        };
        self.keep_tap(Purpose::HoldRequests, requests).await?;
        self.keep_tap(Purpose::HoldChallenges, challenges).await?;
        Ok(outcome)
    }

    pub fn aborted_documents(&self) -> u64 {
        self.rules.lock().aborted_documents
    }

    async fn keep_tap(&self, purpose: Purpose, wanted: bool) -> Result<()> {
        if !wanted {
            self.taps.lock().remove(&purpose);
        } else if !self.taps.lock().contains_key(&purpose) {
            // Spawned, so that a tap is undone even if its command is cancelled halfway.
            let (network, jar) = (self.network.clone(), self.jar.clone());
            let made = tokio::spawn(async move { network.tap(jar.as_ref(), purpose).await });
            let tap = made.await.expect("tapping does not panic")?;
            self.taps.lock().insert(purpose, tap);
        }
        Ok(())
    }

    /// While a person has the controls, what they send is `private`, and no record of it begins.
    fn observe(self: &Arc<Self>, event: &Traffic, private: bool) {
        self.rules.lock().note(event);
        if event.hold.is_waiting() {
            event.hold.decide(self.rules.lock().judge(event));
        }
        if self.recorded_since().is_none() || event.url.starts_with("data:") {
            return;
        }
        self.records.send_modify(|records| {
            let Some(record) = records.apply(event, epoch_ms(), private) else { return };
            let told = event
                .body
                .as_ref()
                .filter(|body| body.len() <= MAX_BODY_BYTES && matches!(event.stage, Stage::Sending));
            if let Some(body) = told {
                let number = record.number;
                return records.change(number, |record| record.sent = Body::Kept(body.as_bytes().into()));
            }
            // Read at once, since a browser may forget a body when the page navigates.
            if record.has_body && matches!(record.sent, Body::Unread) && !matches!(event.stage, Stage::Sending) {
                record.sent = self.start_reading(record, Side::Request);
            }
            if matches!(event.stage, Stage::Completed(_)) && matches!(record.resource_type, "fetch" | "xhr") {
                record.received = self.start_reading(record, Side::Response);
            }
        });
    }

    /// Has the body of a finished response read, unless it has been.
    pub fn read_response(self: &Arc<Self>, number: u64) {
        self.records.send_modify(|records| {
            records.change(number, |record| {
                if matches!(record.received, Body::Unread) && record.finished_at.is_some() {
                    record.received = self.start_reading(record, Side::Response);
                }
            });
        });
    }

    fn start_reading(self: &Arc<Self>, record: &Record, side: Side) -> Body {
        match side {
            Side::Response if record.is_redirect() => return Body::Lost("a redirect has no body"),
            Side::Response if record.failure.is_some() => return Body::Lost("the request failed"),
            _ => {}
        }
        let (monitor, number, request, keeper) =
            (self.clone(), record.number, record.request.clone(), record.keeper.clone());
        tokio::spawn(async move {
            let body = match monitor.network.body(&request, &keeper, side).await {
                Ok(bytes) if bytes.len() <= MAX_BODY_BYTES => Body::Kept(bytes.into()),
                _ => Body::Lost("the browser did not keep it; it may be too large, or from before recording began"),
            };
            monitor.records.send_modify(|records| {
                records.change(number, |record| match side {
                    Side::Request => record.sent = body,
                    Side::Response => record.received = body,
                });
            });
        });
        Body::Reading
    }
}
