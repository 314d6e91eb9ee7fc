//! `get_page_diagnostics`: one look at why a page does not work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::recording;
use crate::{
    config::Recording,
    error::Result,
    page::DIAGNOSTICS,
    protocol::Call,
    redact::mask_credentials,
    tasks::{Ability, traffic::Record},
};

#[derive(Deserialize, JsonSchema)]
pub struct Limit {
    /// The newest this many of each list; 30 by default.
    limit: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    url: String,
    method: Option<String>,
    resource_type: String,
    status: Option<u16>,
    failure: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Summary {
    ready_state: String,
    title: String,
    has_main: bool,
    main_text_length: usize,
    body_text_length: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Violation {
    directive: String,
    blocked_url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inspection {
    url: String,
    page: Summary,
    http_errors: Vec<Row>,
    csp_violations: Vec<Violation>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostics {
    url: String,
    /// One sentence for each kind of trouble that was found.
    findings: Vec<String>,
    /// Absent where requests are not recorded.
    failed_requests: Option<Vec<Row>>,
    failed_request_count: Option<usize>,
    /// From the records, and from what the page remembers of its own loads.
    http_errors: Vec<Row>,
    http_error_count: usize,
    console_errors: Vec<String>,
    page_errors: Vec<String>,
    csp_violations: Vec<Violation>,
    recorded_since: Option<i64>,
    page: Summary,
}

fn row(record: &Record) -> Row {
    let (url, method, failure) = (record.url.clone(), Some(record.method.clone()), record.failure.clone());
    Row { url, method, resource_type: record.resource_type.into(), status: record.status(), failure }
}

fn newest<T>(mut items: Vec<T>, limit: usize) -> Vec<T> {
    items.split_off(items.len().saturating_sub(limit))
}

pub async fn gather(call: Call, Limit { limit }: Limit) -> Result<Diagnostics> {
    let (task, tab, limit) = (call.task()?, call.page().await?, limit.unwrap_or(30));
    let Inspection { url, page, mut http_errors, csp_violations } =
        tab.top().read(&DIAGNOSTICS, "inspect", Value::Null).await?;
    tab.collect_console().await?;
    let (mut failed, mut recorded_since) = (Vec::new(), None);
    if task.browser.can(Ability::Traffic) && task.recording != Recording::Off {
        let (monitor, since) = recording(&task).await?;
        let records = monitor.records();
        let kept = &records.borrow().kept;
        let recorded: Vec<_> = kept.iter().filter(|record| record.status() >= Some(400)).map(row).collect();
        http_errors.retain(|remembered| !recorded.iter().any(|row| row.url == remembered.url));
        http_errors.extend(recorded);
        (failed, recorded_since) =
            (kept.iter().filter(|record| record.failure.is_some()).map(row).collect(), Some(since));
    }
    http_errors.retain(|row| !row.url.ends_with("/favicon.ico"));
    failed.iter_mut().chain(&mut http_errors).for_each(|row| row.url = mask_credentials(&row.url));
    let (console_errors, page_errors): (Vec<_>, Vec<_>) = {
        let journal = task.journal.lock();
        let logged = journal.console.since(0).filter(|line| line.level == "error").map(|line| line.text.clone());
        (logged.collect(), journal.errors.since(0).cloned().collect())
    };
    let counts = [
        ("requests that got no response", failed.len()),
        ("responses with an error status", http_errors.len()),
        ("uncaught errors", page_errors.len()),
        ("errors on the console", console_errors.len()),
        ("loads or scripts blocked by the Content Security Policy", csp_violations.len()),
    ];
    let mut findings: Vec<_> =
        counts.iter().filter(|(_, count)| *count > 0).map(|(kind, count)| format!("{kind}: {count}")).collect();
    if page.ready_state != "complete" {
        findings.push("the page is still loading".into());
    }
    if page.body_text_length == 0 {
        findings.push("the page shows no text".into());
    }
    Ok(Diagnostics {
        url,
        findings,
        failed_request_count: recorded_since.map(|_| failed.len()),
        failed_requests: recorded_since.map(|_| newest(failed, limit)),
        http_error_count: http_errors.len(),
        http_errors: newest(http_errors, limit),
        console_errors: newest(console_errors, limit),
        page_errors: newest(page_errors, limit),
        csp_violations: newest(csp_violations, limit),
        recorded_since,
        page,
    })
}
