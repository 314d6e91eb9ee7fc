//! Takes a tab somewhere, and reports what really happened.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::{HOOKS, Page};
use crate::{
    backend::{Destination, Dialog, Download, NavigationEnd, TabState, WindowEvent},
    drivers::loopback_hint,
    error::{Code, Effect, Error, Result},
    poll::Poll,
};

pub const NAVIGATION_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the browser may take to report the navigation or download that a page has asked for.
pub(super) const REPORT_TIMEOUT: Duration = Duration::from_secs(1);
/// How often a page is asked what no event tells.
const ASKING_INTERVAL: Duration = Duration::from_millis(20);
const NETWORK_IDLE_TIME: Duration = Duration::from_millis(500);
/// Browsers call an error status a failure when they show no body for it, but the server did answer.
const ANSWERED_FAILURES: &[&str] =
    &["ERR_HTTP_RESPONSE_CODE_FAILURE", "ERR_INVALID_AUTH_CREDENTIALS", "NS_ERROR_NET_EMPTY_RESPONSE"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitUntil {
    Commit,
    #[default]
    DomContentLoaded,
    Load,
    NetworkIdle,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Arrival {
    /// The HTTP status; 0 when no response made this document.
    pub status: u16,
    /// The tab's URL, after any redirects.
    pub url: String,
    /// Present when the response was saved as a file.
    pub download: Option<Download>,
    /// Present when the page stayed, with the reason.
    pub note: Option<&'static str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    reached: bool,
    /// Its parsing was cut short, as a script that redirects does.
    aborted: bool,
    /// The browser's password prompt is open over it.
    asks_password: bool,
    url: String,
    status: u16,
    error: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Requests {
    finished: u64,
    in_flight: u64,
}

#[derive(Deserialize, PartialEq)]
struct HistoryPlace {
    document: String,
    url: String,
    entry: Option<String>,
}

impl Page {
    pub async fn navigate(self: &Arc<Self>, to: &Destination, until: WaitUntil, limit: Duration) -> Result<Arrival> {
        let documents = self.state().documents;
        if let Ok(arrival) = timeout(limit, self.travel(to, until)).await {
            return arrival;
        }
        let waited = limit.as_millis();
        if self.state().documents != documents {
            let message = format!("the page arrived but did not reach {} within {waited} ms", json!(until));
            return Err(Code::ActionTimeout.error(message).with_effect(Effect::Ran));
        }
        self.tab.stop_loading().await;
        Err(Code::ActionTimeout.error(format!("no page arrived within {waited} ms, so the navigation was stopped")))
    }

    async fn travel(self: &Arc<Self>, to: &Destination, until: WaitUntil) -> Result<Arrival> {
        if !self.state().crashed {
            self.tab.current_state().await?;
        }
        // Navigating is what revives a crashed tab.
        self.tab.update(|state| state.crashed = false);
        // Watching loads slows them, so it is left to the navigations that an action will settle.
        self.tab.watch_loads(until == WaitUntil::NetworkIdle || self.is_acting()).await?;
        let TabState { navigations_started, documents, url_changes, downloads, .. } = *self.state();
        let may_be_silent =
            matches!(to, Destination::Back | Destination::Forward) && !self.tab.capabilities().reports_history_moves;
        let place = if may_be_silent { self.history_place().await.ok() } else { None };
        let told = self.tab.navigate(to).await?;
        let moved =
            |state: &TabState| state.navigations_started != navigations_started || state.url_changes != url_changes;
        let ended =
            |state: &TabState| state.documents != documents || (!state.navigating && (told.is_some() || moved(state)));
        tokio::select! {
            ended = self.tab.until(ended) => ended?,
            Some(url) = self.await_move_within(place) => self.tab.update(|state| state.apply(&WindowEvent::UrlChanged(url))),
        }

        let failure = match told {
            Some(NavigationEnd::Failed(cause)) => Some(cause),
            _ => None,
        };
        if failure.is_none() && self.state().url_changes == url_changes {
            self.tab
                .within(REPORT_TIMEOUT, |state| state.downloads != downloads || state.documents != documents)
                .await?;
            if self.state().documents == documents {
                return self.stayed(downloads).await;
            }
        }
        let document = self.await_document(until).await?;
        let answered = |cause: &String| ANSWERED_FAILURES.contains(&cause.as_str());
        if let Some(cause) = failure.filter(|cause| !answered(cause) || document.status < 400).or(document.error) {
            return Err(network_error(
                if let Destination::Url(url) = to { url } else { &document.url },
                &cause,
                self.tab.backend.description.is_remote,
            ));
        }
        Ok(Arrival { status: document.status, url: document.url, download: None, note: None })
    }

    async fn history_place(self: &Arc<Self>) -> Result<HistoryPlace> {
        self.top().call(&HOOKS, "historyPlace", Value::Null).await
    }

    /// Gives the new URL once the tab has gone back or forward within its document.
    async fn await_move_within(self: &Arc<Self>, from: Option<HistoryPlace>) -> Option<String> {
        let (from, mut poll) = (from?, Poll::new(NAVIGATION_TIMEOUT));
        while poll.is_due().await {
            let now = self.history_place().await.ok().filter(|now| now.document == from.document)?;
            if now != from {
                return Some(now.url);
            }
        }
        None
    }

    async fn stayed(self: &Arc<Self>, earlier_downloads: u64) -> Result<Arrival> {
        let download = Some(self.state()).filter(|state| state.downloads != earlier_downloads);
        let download = download.and_then(|state| state.last_download.clone());
        let note = match download {
            Some(_) => "the response is a download, so the page stayed",
            None => "the response had no content, so the page stayed",
        };
        Ok(Arrival { status: 0, url: self.describe().await?.url, download, note: Some(note) })
    }

    /// Waits, with no limit of its own, until the present document or one that replaces it reaches `until`.
    pub async fn await_load(self: &Arc<Self>, until: WaitUntil) -> Result<()> {
        self.tab.current_state().await?;
        self.tab.until(|state| !state.navigating).await?;
        self.await_document(until).await.map(drop)
    }

    /// A popup starts blank, and the navigation that it was opened for may be reported a moment later. Chrome does not
    /// always report that one's end, so the page is asked.
    pub async fn await_first_document(self: &Arc<Self>) -> Result<()> {
        let began = Instant::now();
        while self.describe().await?.url == "about:blank" {
            let timeout = if self.state().navigating { NAVIGATION_TIMEOUT } else { REPORT_TIMEOUT };
            if began.elapsed() > timeout {
                return Ok(());
            }
            let documents = self.state().documents;
            self.tab.within(ASKING_INTERVAL, |state| state.documents != documents).await?;
        }
        self.tab.update(|state| {
            if state.documents == 0 {
                state.end_navigation(NavigationEnd::Committed(state.url.clone()));
            }
        });
        self.first_document.get_or_try_init(|| self.report_password_prompt()).await.map(drop)
    }

    /// A popup's first request may leave before its challenge can be held. The prompt then stays over an empty page.
    async fn report_password_prompt(self: &Arc<Self>) -> Result<()> {
        let document = self.await_document(WaitUntil::Commit).await?;
        if document.asks_password {
            self.tab.report_prompt(Dialog::authentication(&document.url));
        }
        Ok(())
    }

    async fn await_document(self: &Arc<Self>, until: WaitUntil) -> Result<Document> {
        let state = if until == WaitUntil::NetworkIdle { WaitUntil::Load } else { until };
        let top = self.top();
        loop {
            let documents = self.state().documents;
            let document: Document = top.read(&HOOKS, "awaitDocument", json!({"state": state, "slice": 250})).await?;
            if document.aborted && until != WaitUntil::Commit {
                self.tab.within(REPORT_TIMEOUT, |state| state.navigating || state.documents != documents).await?;
                self.tab.until(|state| !state.navigating).await?;
                if self.state().documents != documents {
                    continue;
                }
            }
            if document.reached && (until != WaitUntil::NetworkIdle || self.network_stays_idle().await?) {
                return Ok(document);
            }
        }
    }

    /// Whether no request was in flight or began for the whole idle time.
    async fn network_stays_idle(self: &Arc<Self>) -> Result<bool> {
        let top = self.top();
        let requests = || top.read::<Requests>(&HOOKS, "requestState", Value::Null);
        self.tab.until(|state| state.loads.is_empty()).await?;
        let before = requests().await?;
        let loads = self.state().loads_started;
        let watch_for = if before.in_flight > 0 { ASKING_INTERVAL } else { NETWORK_IDLE_TIME };
        let interrupted = self.tab.within(watch_for, |state| state.loads_started != loads || state.navigating).await?;
        Ok(!interrupted && before.in_flight == 0 && requests().await? == before)
    }
}

fn network_error(url: &str, cause: &str, is_remote: bool) -> Error {
    let cause = match cause {
        "NS_ERROR_CONNECTION_REFUSED" | "connectionFailure" => "ERR_CONNECTION_REFUSED",
        "NS_ERROR_UNKNOWN_HOST" | "dnsNotFound" => "ERR_NAME_NOT_RESOLVED",
        "NS_ERROR_NET_RESET" | "netReset" => "ERR_CONNECTION_RESET",
        "NS_ERROR_NET_TIMEOUT" | "netTimeout" => "ERR_CONNECTION_TIMED_OUT",
        "NS_ERROR_REDIRECT_LOOP" | "redirectLoop" => "ERR_TOO_MANY_REDIRECTS",
        other => other,
    };
    let hint = loopback_hint(url).filter(|_| is_remote).map(|hint| format!("; {hint}")).unwrap_or_default();
    let error = Code::NetworkError.error(format!("{url} could not be loaded: {cause}{hint}"));
    error.with("netError", cause).with("urlRequested", url).with("networkErrorPage", true).with_effect(Effect::Ran)
}
