//! One task's view of the network: its records, and its rules for requests. Both end with the task.

mod privacy;
mod records;
mod rules;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use parking_lot::Mutex;
pub(super) use privacy::purge_cache;
pub use records::{Body, MAX_BODY_BYTES, Record, Records};
pub use rules::{Login, Route, RouteAction, Rules};
use tokio::sync::watch;

use super::{Ability, Feature, Task, epoch_ms};
use crate::{
    backend::{BodySide, Network, Purpose, Stage, Subscription, Traffic, UserContext, WindowEvent},
    error::Result,
    page::Page,
};

const RECORD: Purpose = Purpose::Record(MAX_BODY_BYTES);

pub struct Monitor {
    network: Arc<dyn Network>,
    context: Arc<UserContext>,
    subscriptions: Mutex<HashMap<Purpose, Subscription>>,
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
        if let Some(monitor) = self.0.get() {
            monitor.subscriptions.lock().clear();
        }
    }
}

impl Task {
    /// Costs the browser nothing until it records or has a rule.
    pub fn monitor(&self) -> Result<Arc<Monitor>> {
        let network = self.browser.backend.network().ok_or_else(|| Ability::Traffic.missing())?;
        let make = || {
            let (subscriptions, recorded_since, records, rules) = Default::default();
            Arc::new(Monitor { network, context: self.context.clone(), subscriptions, recorded_since, records, rules })
        };
        Ok(self.feature::<Monitoring>().0.get_or_init(make).clone())
    }
}

impl Monitor {
    /// Records from now on unless it already does, and says since when.
    pub async fn record(&self) -> Result<i64> {
        self.keep_subscription(RECORD, true).await?;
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
        self.keep_subscription(Purpose::HoldRequests, requests).await?;
        self.keep_subscription(Purpose::HoldChallenges, challenges).await?;
        Ok(outcome)
    }

    pub fn aborted_documents(&self) -> u64 {
        self.rules.lock().aborted_documents
    }

    async fn keep_subscription(&self, purpose: Purpose, wanted: bool) -> Result<()> {
        if !wanted {
            self.subscriptions.lock().remove(&purpose);
        } else if !self.subscriptions.lock().contains_key(&purpose) {
            let subscription = self.context.subscribe(&self.network, purpose).await?;
            self.subscriptions.lock().insert(purpose, subscription);
        }
        Ok(())
    }

    /// While a person has the controls, what they send is `private`, and no record of it begins.
    fn observe(self: &Arc<Self>, event: &Traffic, private: bool) {
        self.rules.lock().note(event);
        if event.interception.is_waiting() {
            event.interception.decide(self.rules.lock().judge(event));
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
                record.sent = self.start_reading(record, BodySide::Request);
            }
            if matches!(event.stage, Stage::Completed(_)) && matches!(record.resource_type, "fetch" | "xhr") {
                record.received = self.start_reading(record, BodySide::Response);
            }
        });
    }

    /// Has the body of a finished response read, unless it has been.
    pub fn read_response(self: &Arc<Self>, number: u64) {
        self.records.send_modify(|records| {
            records.change(number, |record| {
                if matches!(record.received, Body::Unread) && record.finished_at.is_some() {
                    record.received = self.start_reading(record, BodySide::Response);
                }
            });
        });
    }

    fn start_reading(self: &Arc<Self>, record: &Record, side: BodySide) -> Body {
        match side {
            BodySide::Response if record.is_redirect() => return Body::Lost("a redirect has no body"),
            BodySide::Response if record.failure.is_some() => return Body::Lost("the request failed"),
            _ => {}
        }
        let (monitor, number, request, body_session) =
            (self.clone(), record.number, record.request.clone(), record.body_session.clone());
        tokio::spawn(async move {
            let body = match monitor.network.body(&request, &body_session, side).await {
                Ok(bytes) if bytes.len() <= MAX_BODY_BYTES => Body::Kept(bytes.into()),
                _ => Body::Lost("the browser did not keep it; it may be too large, or from before recording began"),
            };
            monitor.records.send_modify(|records| {
                records.change(number, |record| match side {
                    BodySide::Request => record.sent = body,
                    BodySide::Response => record.received = body,
                });
            });
        });
        Body::Reading
    }
}
