//! Responses with their bodies.

use std::time::Duration;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{
    recording,
    requests::{Request, View},
};
use crate::{
    commands::timeout::WaitTimeout,
    error::{Code, Error, Result},
    protocol::Call,
    redact::Redactor,
    tasks::{
        Task, epoch_ms,
        traffic::{Body, Record, Records},
    },
    url_match::UrlPattern,
};

/// A body that takes longer after its headers, as a stream's does, is reported as missing.
const BODY_TIMEOUT: Duration = Duration::from_secs(4);
const LAZY_ADVICE: &str =
    "only requests since `recordedSince` are known; `networkRecording:true` records from the start";

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct BodyView {
    /// The most characters of the body to give.
    max_chars: usize,
    #[serde(flatten)]
    view: View,
}

impl Default for BodyView {
    fn default() -> Self {
        Self { max_chars: 20_000, view: View::default() }
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Content {
    body_available: bool,
    body: Option<String>,
    /// In place of `body`, for one that is not text and fits `maxChars`.
    base64: Option<String>,
    /// In characters, or in bytes if it is not text.
    body_length: Option<usize>,
    truncated: Option<bool>,
    /// Whether credentials in it were masked.
    redacted: Option<bool>,
    body_error: Option<&'static str>,
}

impl Content {
    fn of(body: &Body, BodyView { max_chars, view }: BodyView, redactor: &Redactor) -> Self {
        let missing = |cause| Self { body_error: Some(cause), ..Self::default() };
        let bytes = match body {
            Body::Kept(bytes) => bytes,
            Body::Lost(cause) => return missing(cause),
            Body::Unread | Body::Reading => return missing("it has not all arrived"),
        };
        let present = Self { body_available: true, ..Self::default() };
        if bytes.contains(&0) {
            let base64 = (bytes.len().div_ceil(3) * 4 <= max_chars).then(|| BASE64_STANDARD.encode(bytes));
            return Self { truncated: Some(base64.is_none()), base64, body_length: Some(bytes.len()), ..present };
        }
        let shown = view.excerpt(bytes, max_chars, redactor);
        let (truncated, redacted) = (Some(shown.truncated), Some(shown.redacted));
        Self { body: Some(shown.text), body_length: Some(shown.length), truncated, redacted, ..present }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    request_id: String,
    url: String,
    status: u16,
    mime_type: String,
    responded_at: i64,
    age_ms: i64,
    #[serde(flatten)]
    content: Content,
    request: Request,
    recorded_since: Option<i64>,
    /// Whether the response came before the wait began.
    from_look_back: Option<bool>,
}

pub async fn answer(call: &Call, mut record: Record, view: BodyView) -> Result<Answer> {
    let (monitor, redactor) = (call.task()?.monitor()?, &call.service.redactor);
    let (number, mut records) = (record.number, monitor.records());
    let _ = timeout(BODY_TIMEOUT, async {
        let _ = records.wait_for(|records| records.get(number).is_none_or(|record| record.finished_at.is_some())).await;
        monitor.read_response(number);
        let is_read =
            |record: &Record| [&record.sent, &record.received].iter().all(|body| !matches!(body, Body::Reading));
        let _ = records.wait_for(|records| records.get(number).is_none_or(is_read)).await;
    })
    .await;
    record = records.borrow().get(number).cloned().unwrap_or(record);
    let responded_at = record.responded_at.unwrap_or_default();
    Ok(Answer {
        request_id: number.to_string(),
        url: view.view.url(&record.url),
        status: record.status().unwrap_or_default(),
        mime_type: record.response.as_ref().map(|response| response.mime_type.clone()).unwrap_or_default(),
        responded_at,
        age_ms: epoch_ms() - responded_at,
        content: Content::of(&record.received, view, redactor),
        request: Request::of(&record, view.view, redactor),
        recorded_since: monitor.recorded_since(),
        from_look_back: None,
    })
}

/// The newest response that matches and came at `earliest` or later, once there is one.
pub async fn next(task: &Task, pattern: &UrlPattern, earliest: i64, timeout: Duration) -> Result<Record> {
    let (monitor, since) = recording(task).await?;
    // A preflight has the URL of the request that it precedes.
    let matches = |record: &&Record| record.method != "OPTIONS" && pattern.matches(&record.url);
    let newest = |records: &Records| {
        records.kept.iter().rfind(|record| record.responded_at >= Some(earliest) && matches(record)).cloned()
    };
    let mut records = monitor.records();
    let mut found = None;
    let arrival = records.wait_for(|records| {
        found = newest(records);
        found.is_some()
    });
    tokio::select! {
        _ = tokio::time::timeout(timeout, arrival) => {}
        () = task.browser.backend.died() => {}
    }
    task.browser.death().map_or(Ok(()), Err)?;
    found.ok_or_else(|| {
        let failure = records.borrow().kept.iter().rfind(matches).and_then(|record| record.failure.clone());
        let cause =
            failure.map_or(LAZY_ADVICE.into(), |failure| format!("the last such request failed with {failure}"));
        let message = format!("no response matching `{pattern}` came within {} ms; {cause}", timeout.as_millis());
        Code::ActionTimeout.error(message).with("recordedSince", since)
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    /// A part of the URL, or its start with `*` for anything.
    #[schemars(length(min = 1))]
    url_pattern: String,
    /// How old a response may be and still end the wait; 10 by default.
    #[schemars(range(min = 0, max = 86_400))]
    look_back_seconds: Option<f64>,
    #[serde(flatten)]
    view: BodyView,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

pub async fn wait(call: Call, params: Wait) -> Result<Answer> {
    let (task, began) = (call.task()?, epoch_ms());
    let earliest = began + 1 - (params.look_back_seconds.unwrap_or(10.0) * 1000.0) as i64;
    let record = next(&task, &UrlPattern::loose(&params.url_pattern)?, earliest, params.timeout.duration()?).await?;
    let answer = answer(&call, record, params.view).await?;
    Ok(Answer { from_look_back: Some(answer.responded_at <= began), ..answer })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Get {
    /// A part of the URL.
    filter: Option<String>,
    /// From `get_requests`.
    request_id: Option<u64>,
    /// Which of the matching responses, from 0; negative counts from the end. The default is the last.
    index: Option<isize>,
    #[serde(flatten)]
    view: BodyView,
}

pub async fn get(call: Call, Get { filter, request_id, index, view }: Get) -> Result<Answer> {
    let (monitor, since) = recording(&*call.task()?).await?;
    let pick = |records: &Records| {
        let wanted = |record: &&Record| {
            record.response.is_some()
                && request_id.map_or(record.method != "OPTIONS", |number| record.number == number)
                && filter.as_ref().is_none_or(|part| record.url.contains(part.trim()))
        };
        let found: Vec<_> = records.kept.iter().filter(wanted).collect();
        let position = match index.unwrap_or(-1) {
            back @ ..0 => found.len().checked_add_signed(back),
            forward => Some(forward.unsigned_abs()),
        };
        position.and_then(|position| found.get(position).copied().cloned()).ok_or(found.len())
    };
    let none = |matched| -> Error {
        let message = format!("there is no such response among the {matched} that match; {LAZY_ADVICE}");
        Code::ActionFailed.error(message).with("recordedSince", since)
    };
    let record = pick(&monitor.records().borrow()).map_err(none)?;
    answer(&call, record, view).await
}
