//! Takes a tab somewhere, and reports what really happened.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::{Download, HOOKS, Page, PageState, settle::REPORT_TIMEOUT};
use crate::{
    backend::{Destination, NavigationEnd, WindowEvent, WireKind},
    drivers::loopback_hint,
    error::{Code, Effect, Error, Result},
};

pub const NAVIGATION_TIMEOUT: Duration = Duration::from_secs(30);
const NETWORK_IDLE_TIME: Duration = Duration::from_millis(500);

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
struct Document {
    reached: bool,
    /// Its parsing was cut short, as a script that redirects does.
    aborted: bool,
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
struct Place {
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
        self.abandon_navigation().await;
        Err(Code::ActionTimeout.error(format!("no page arrived within {waited} ms, so the navigation was stopped")))
    }

    pub(super) async fn abandon_navigation(&self) {
        let _ = timeout(Duration::from_secs(3), self.wire().stop_loading(&self.window)).await;
        self.update(|state| state.end_navigation(NavigationEnd::NoContent));
    }

    async fn travel(self: &Arc<Self>, to: &Destination, until: WaitUntil) -> Result<Arrival> {
        if !self.state().crashed {
            self.poll().await?;
        }
        // Navigating is what revives a crashed tab.
        self.update(|state| state.crashed = false);
        if until == WaitUntil::NetworkIdle {
            self.wire().watch_loads(&self.window, true).await?;
        }
        let PageState { navigations_started, documents, url_changes, downloads, .. } = *self.state();
        let traverses = matches!(to, Destination::Back | Destination::Forward);
        let place = if traverses { self.history_place().await.ok() } else { None };
        let told = self.while_alive(self.wire().navigate(&self.window, to)).await?;
        if let Some(end) = told.clone().filter(|_| self.state().documents == documents) {
            self.update(|state| state.end_navigation(end));
        }
        let moved =
            |state: &PageState| state.navigations_started != navigations_started || state.url_changes != url_changes;
        let ended =
            |state: &PageState| state.documents != documents || (!state.navigating && (told.is_some() || moved(state)));
        tokio::select! {
            ended = self.until(ended) => ended?,
            Some(url) = self.await_move_within(place) => self.observe(&WindowEvent::UrlChanged(url)),
        }

        let failure = match told {
            Some(NavigationEnd::Failed(cause)) => Some(cause),
            _ => None,
        };
        if failure.is_none() && self.state().url_changes == url_changes {
            self.within(REPORT_TIMEOUT, |state| state.downloads != downloads || state.documents != documents).await?;
            if self.state().documents == documents {
                return self.stayed(downloads).await;
            }
        }
        let document = self.await_document(until).await?;
        // Chrome calls an error status with an empty body a failure, but the server did answer.
        let answered =
            |cause: &String| cause == "ERR_HTTP_RESPONSE_CODE_FAILURE" || cause == "NS_ERROR_NET_EMPTY_RESPONSE";
        if let Some(cause) = failure.filter(|cause| !answered(cause) || document.status < 400).or(document.error) {
            return Err(network_error(
                if let Destination::Url(url) = to { url } else { &document.url },
                &cause,
                self.host.is_remote,
            ));
        }
        Ok(Arrival { status: document.status, url: document.url, download: None, note: None })
    }

    async fn history_place(self: &Arc<Self>) -> Result<Place> {
        self.top().call(&HOOKS, "historyPlace", Value::Null).await
    }

    /// Firefox's BiDi has no event for going back or forward within a document. Gives the new URL.
    async fn await_move_within(self: &Arc<Self>, from: Option<Place>) -> Option<String> {
        let from = from.filter(|_| self.wire().kind() == WireKind::Bidi)?;
        let mut polls = tokio::time::interval(super::POLL_INTERVAL);
        loop {
            polls.tick().await;
            let now = self.history_place().await.ok().filter(|now| now.document == from.document)?;
            if now != from {
                return Some(now.url);
            }
        }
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
        self.poll().await?;
        self.until(|state| !state.navigating).await?;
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
            self.within(5 * super::POLL_INTERVAL, |state| state.documents != documents).await?;
        }
        self.update(|state| {
            if state.documents == 0 {
                state.end_navigation(NavigationEnd::Committed(state.url.clone()));
            }
        });
        Ok(())
    }

    async fn await_document(self: &Arc<Self>, until: WaitUntil) -> Result<Document> {
        let state = if until == WaitUntil::NetworkIdle { WaitUntil::Load } else { until };
        let top = self.top();
        loop {
            let documents = self.state().documents;
            let document: Document = top.read(&HOOKS, "awaitDocument", json!({"state": state, "slice": 250})).await?;
            if document.aborted && until != WaitUntil::Commit {
                self.within(REPORT_TIMEOUT, |state| state.navigating || state.documents != documents).await?;
                self.until(|state| !state.navigating).await?;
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
        self.until(|state| state.loads.is_empty()).await?;
        let before = requests().await?;
        let loads = self.state().loads_started;
        let watch_for = if before.in_flight > 0 { 2 * super::POLL_INTERVAL } else { NETWORK_IDLE_TIME };
        let interrupted =
            timeout(watch_for, self.until(|state| state.loads_started != loads || state.navigating)).await;
        Ok(interrupted.is_err() && before.in_flight == 0 && requests().await? == before)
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
