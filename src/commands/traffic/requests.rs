//! `get_requests`, and how a record is shown.

use std::{collections::BTreeMap, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::recording;
use crate::{
    commands::headers,
    config::Recording,
    error::Result,
    protocol::Call,
    redact::{Redactor, mask_credentials},
    tasks::traffic::{Body, Record, Records},
};

const MAX_POST_DATA: usize = 4000;
const BODY_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct View {
    /// Show credentials as they were sent. The operator's secrets stay masked.
    pub reveal: bool,
    /// Add the request's and the response's headers.
    pub headers: bool,
}

pub struct Excerpt {
    pub text: String,
    /// Of the whole, in characters.
    pub length: usize,
    pub truncated: bool,
    pub redacted: bool,
}

impl View {
    pub fn url(self, url: &str) -> String {
        if self.reveal { url.into() } else { mask_credentials(url) }
    }

    /// Masks before it cuts, so that no cut leaves half a credential.
    pub fn excerpt(self, bytes: &[u8], max_chars: usize, redactor: &Redactor) -> Excerpt {
        let whole = String::from_utf8_lossy(bytes);
        let shown = redactor.mask(&whole);
        let shown = if self.reveal { shown.into_owned() } else { mask_credentials(&shown) };
        let text: String = shown.chars().take(max_chars).collect();
        Excerpt { length: whole.chars().count(), truncated: text.len() < shown.len(), redacted: shown != whole, text }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    request_id: String,
    method: String,
    url: String,
    resource_type: &'static str,
    requested_at: i64,
    status: Option<u16>,
    responded_at: Option<i64>,
    finished_at: Option<i64>,
    /// The browser's name for a network error.
    failure: Option<String>,
    post_data: Option<String>,
    post_data_length: Option<usize>,
    post_data_truncated: Option<bool>,
    post_data_redacted: Option<bool>,
    request_headers: Option<BTreeMap<String, String>>,
    response_headers: Option<BTreeMap<String, String>>,
}

impl Request {
    pub fn of(record: &Record, view: View, redactor: &Redactor) -> Self {
        let sent = if let Body::Kept(bytes) = &record.sent {
            Some(view.excerpt(bytes, MAX_POST_DATA, redactor))
        } else {
            None
        };
        let headers = |headers| view.headers.then(|| headers::shown(headers, view.reveal));
        Self {
            request_id: record.number.to_string(),
            method: record.method.clone(),
            url: view.url(&record.url),
            resource_type: record.resource_type,
            requested_at: record.requested_at,
            status: record.status(),
            responded_at: record.responded_at,
            finished_at: record.finished_at,
            failure: record.failure.clone(),
            post_data_length: sent.as_ref().map(|sent| sent.length),
            post_data_truncated: sent.as_ref().map(|sent| sent.truncated),
            post_data_redacted: sent.as_ref().map(|sent| sent.redacted),
            post_data: sent.map(|sent| sent.text),
            request_headers: headers(&record.headers),
            response_headers: record.response.as_ref().and_then(|response| headers(&response.headers)),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ResourceType {
    Document,
    Fetch,
    Xhr,
    Script,
    Stylesheet,
    Image,
    Font,
    Media,
    Other,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    /// A part of the URL.
    filter: Option<String>,
    resource_type: Option<ResourceType>,
    /// Only the newest this many; 200 by default.
    limit: Option<usize>,
    /// Only those sent from this time on, in epoch milliseconds.
    since: Option<i64>,
    /// Only network failures and statuses of 400 and up.
    #[serde(default)]
    failed_only: bool,
    #[serde(flatten)]
    view: View,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Requests {
    requests: Vec<Request>,
    count: usize,
    /// The records kept, before any filter.
    total: usize,
    /// Older requests that were not kept.
    dropped: u64,
    inflight: usize,
    network_recorded: bool,
    /// Requests from before this time, in epoch milliseconds, are unknown.
    recorded_since: Option<i64>,
    note: Option<&'static str>,
}

pub async fn list(call: Call, params: Filter) -> Result<Requests> {
    let task = call.task()?;
    let began_earlier = task.monitor()?.recorded_since().is_some();
    if task.recording == Recording::Off {
        return Ok(Requests { note: Some("recording is off for this task"), ..Requests::default() });
    }
    let (monitor, since) = recording(&task).await?;
    let mut records = monitor.records();
    let all_read = |records: &Records| !records.kept.iter().any(|record| matches!(record.sent, Body::Reading));
    let _ = tokio::time::timeout(BODY_TIMEOUT, records.wait_for(all_read)).await;
    let kind = serde_json::json!(params.resource_type);
    let wanted = |record: &&Record| {
        params.filter.as_ref().is_none_or(|part| record.url.contains(part.trim()))
            && (kind.is_null() || kind == record.resource_type)
            && params.since.is_none_or(|since| record.requested_at >= since)
            && (!params.failed_only || record.failure.is_some() || record.status() >= Some(400))
    };
    let (found, total, dropped, inflight) = {
        let Records { kept, total } = &*records.borrow();
        let found: Vec<_> = kept.iter().rev().filter(wanted).take(params.limit.unwrap_or(200)).cloned().collect();
        (
            found,
            kept.len(),
            total - kept.len() as u64,
            kept.iter().filter(|record| record.finished_at.is_none()).count(),
        )
    };
    Ok(Requests {
        requests: found.iter().rev().map(|record| Request::of(record, params.view, &call.service.redactor)).collect(),
        count: found.len(),
        total,
        dropped,
        inflight,
        network_recorded: true,
        recorded_since: Some(since),
        note: (!began_earlier)
            .then_some("recording began with this call; repeat the action, or start with `networkRecording:true`"),
    })
}
