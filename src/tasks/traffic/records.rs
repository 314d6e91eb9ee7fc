//! A task's recent requests, built from the browser's events.

use std::{collections::VecDeque, sync::Arc};

use crate::backend::{Header, Response, Stage, Traffic};

pub const KEPT_REQUESTS: usize = 1000;
pub const MAX_BODY_BYTES: usize = 4 << 20;
/// For all of a task's bodies together; the oldest go first.
const KEPT_BODY_BYTES: usize = 16 << 20;
const MAX_URL_LENGTH: usize = 8192;

#[derive(Clone, Debug, Default)]
pub enum Body {
    /// Still with the browser, if anywhere.
    #[default]
    Unread,
    Reading,
    Kept(Arc<[u8]>),
    Lost(&'static str),
}

#[derive(Clone, Debug)]
pub struct Record {
    /// Counts the task's requests from 1.
    pub number: u64,
    pub request: String,
    pub(super) body_session: String,
    hop: u64,
    pub method: String,
    pub url: String,
    pub resource_type: &'static str,
    pub headers: Vec<Header>,
    pub has_body: bool,
    pub requested_at: i64,
    pub response: Option<Response>,
    pub responded_at: Option<i64>,
    pub finished_at: Option<i64>,
    pub failure: Option<String>,
    pub sent: Body,
    pub received: Body,
}

impl Record {
    pub fn status(&self) -> Option<u16> {
        self.response.as_ref().map(|response| response.status)
    }

    pub fn is_redirect(&self) -> bool {
        matches!(self.status(), Some(301..=303 | 307 | 308))
    }
}

#[derive(Debug, Default)]
pub struct Records {
    pub kept: VecDeque<Record>,
    /// How many there have been, kept or not.
    pub total: u64,
}

impl Records {
    /// Gives the record that the event changed. A request whose sending was not seen, or is `private`, has none.
    pub fn apply(&mut self, event: &Traffic, now: i64, private: bool) -> Option<&mut Record> {
        let known = self.kept.iter().rposition(|record| record.request == event.request && record.hop == event.hop);
        let position =
            known.or_else(|| (matches!(event.stage, Stage::Sending) && !private).then(|| self.begin(event, now)))?;
        let record = &mut self.kept[position];
        record.body_session.clone_from(&event.body_session);
        if !event.headers.is_empty() {
            record.headers.clone_from(&event.headers);
        }
        if let Stage::Responding(response) | Stage::Completed(response) = &event.stage {
            record.response = Some(response.clone());
            record.responded_at.get_or_insert(now);
        }
        match &event.stage {
            Stage::Completed(_) => record.finished_at = Some(now),
            Stage::Failed(cause) => (record.finished_at, record.failure) = (Some(now), Some(cause.clone())),
            _ => {}
        }
        Some(record)
    }

    fn begin(&mut self, event: &Traffic, now: i64) -> usize {
        if self.kept.len() == KEPT_REQUESTS {
            self.kept.pop_front();
        }
        self.total += 1;
        self.kept.push_back(Record {
            number: self.total,
            request: event.request.clone(),
            body_session: String::new(),
            hop: event.hop,
            method: event.method.clone(),
            url: event.url[..event.url.floor_char_boundary(MAX_URL_LENGTH)].to_owned(),
            resource_type: event.resource_type,
            headers: Vec::new(),
            has_body: event.has_body,
            requested_at: now,
            response: None,
            responded_at: None,
            finished_at: None,
            failure: None,
            sent: Body::Unread,
            received: Body::Unread,
        });
        self.kept.len() - 1
    }

    pub fn get(&self, number: u64) -> Option<&Record> {
        self.kept.get(self.position(number)?)
    }

    fn position(&self, number: u64) -> Option<usize> {
        usize::try_from(number.checked_sub(self.kept.front()?.number)?).ok()
    }

    /// Changes a record if it is still kept, then drops the bodies that no longer fit.
    pub fn change(&mut self, number: u64, change: impl FnOnce(&mut Record)) {
        if let Some(record) = self.position(number).and_then(|position| self.kept.get_mut(position)) {
            change(record);
        }
        let mut bytes = 0;
        for body in self.kept.iter_mut().rev().flat_map(|record| [&mut record.received, &mut record.sent]) {
            let Body::Kept(kept) = body else { continue };
            bytes += kept.len();
            if bytes > KEPT_BODY_BYTES {
                *body = Body::Lost("newer bodies have taken its place");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn event(request: usize, hop: u64, stage: Stage) -> Traffic {
        let (request, method, url) = (request.to_string(), "GET".into(), "http://a.test/".into());
        Traffic {
            request,
            body_session: String::new(),
            hop,
            method,
            url,
            resource_type: "fetch",
            headers: vec![],
            has_body: false,
            body: None,
            stage,
            interception: Default::default(),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_sent_hop_has_one_record(events in prop::collection::vec((0..4usize, 0..2u64, any::<bool>()), 0..20)) {
            let mut records = Records::default();
            for &(request, hop, fails) in &events {
                records.apply(&event(request, hop, if fails { Stage::Failed("reset".into()) } else { Stage::Sending }), 1, false);
            }
            let hops: std::collections::HashSet<_> = events.iter().filter(|event| !event.2).map(|&(request, hop, _)| (request, hop)).collect();
            prop_assert_eq!(records.kept.len(), hops.len());
            for record in &records.kept {
                let own = |fails| (record.request.parse().unwrap(), record.hop, fails);
                let failed = events.iter().skip_while(|event| **event != own(false)).any(|event| *event == own(true));
                prop_assert_eq!(record.finished_at.is_some(), failed);
            }
        }
    }

    #[test]
    fn the_oldest_records_and_bodies_go_first() {
        let mut records = Records::default();
        let body: Arc<[u8]> = vec![0; MAX_BODY_BYTES].into();
        for request in 0..KEPT_REQUESTS + 5 {
            let number = records.apply(&event(request, 0, Stage::Sending), 1, false).unwrap().number;
            records.change(number, |record| record.received = Body::Kept(body.clone()));
        }
        assert_eq!(
            (records.kept.len(), records.get(5).is_none(), records.get(6).unwrap().number),
            (KEPT_REQUESTS, true, 6)
        );
        let with_body = records.kept.iter().filter(|record| matches!(record.received, Body::Kept(_)));
        assert_eq!(with_body.map(|record| records.total - record.number).collect::<Vec<_>>(), [3, 2, 1, 0]);
    }
}
