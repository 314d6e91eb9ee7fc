//! Waits until the work that an action caused has ended. The page counts what it can see (js/hooks); the wire's events
//! add navigations, popups, downloads and loads.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{Action, ConsoleBatch, Encoding, HOOKS, NAVIGATION_TIMEOUT, Page, PageState, Picture};
use crate::{
    backend::NavigationEnd,
    error::{Code, Result},
};

/// All waiting but a document's load ends this long after the action or that load.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the browser may take to report the navigation or download that a page has asked for.
pub(super) const REPORT_TIMEOUT: Duration = Duration::from_secs(1);
/// The longest that one call waits inside the page.
const SLICE: Duration = Duration::from_millis(250);
/// Activity of unknown cause may never pause for a whole capture.
const MAX_CAPTURES: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Settle {
    Skip,
    #[default]
    ByCause,
    /// For a step of a command that will settle again.
    Step,
    /// Also wait for the DOM to be still.
    Dom,
}

#[derive(Debug, Default)]
pub struct Settled {
    /// What was unfinished when time ran out; empty if the page settled.
    pub pending: Vec<String>,
    pub url: String,
    /// Whether the action changed the DOM, a field or the document.
    pub changed: bool,
    pub picture: Option<Picture>,
}

/// The tab's counts as far as they have been dealt with.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    documents: u64,
    navigations: u64,
    scripts: u64,
    popups: u64,
    downloads: u64,
}

impl Marks {
    pub fn of(state: &PageState) -> Self {
        let PageState { documents, popups, downloads, .. } = *state;
        let navigations = state.navigations_started + state.navigations_ended;
        Self { documents, navigations, scripts: state.script_loads, popups, downloads }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    pending: Vec<String>,
    parsing: bool,
    activity: u64,
    changed: bool,
    leaving: bool,
    new_windows: u64,
    new_downloads: u64,
    url: String,
    console: ConsoleBatch,
}

struct Watch {
    action: Action,
    mode: Settle,
    outcome: Settled,
    /// When waiting ends; a document's load moves it, up to `load_limit`.
    limit: Instant,
    load_limit: Instant,
}

impl Action {
    /// Waits for the action's work, until `deadline` at the latest, and takes the finished picture if asked.
    pub async fn settle(mut self, mode: Settle, encoding: Option<Encoding>, deadline: Instant) -> Result<Settled> {
        self.focus = None;
        let page = self.page.clone();
        let load_limit = deadline.min(Instant::now() + NAVIGATION_TIMEOUT);
        let outcome = Settled { url: self.url_before.clone(), ..Settled::default() };
        let mut watch = Watch { action: self, mode, outcome, limit: load_limit, load_limit };
        watch.renew_timeout();
        match watch.run(encoding).await {
            Err(_) if page.is_closed() => Ok(Settled { changed: true, pending: Vec::new(), ..watch.outcome }),
            outcome => outcome.map(|()| watch.outcome),
        }
    }
}

impl Page {
    /// Like `until`, but goes on quietly once `timeout` has run out.
    pub(super) async fn within(&self, timeout: Duration, holds: impl Fn(&PageState) -> bool) -> Result<()> {
        tokio::time::timeout(timeout, self.until(holds)).await.unwrap_or(Ok(()))
    }
}

impl Watch {
    fn page(&self) -> Arc<Page> {
        self.action.page.clone()
    }

    fn renew_timeout(&mut self) {
        self.limit = self.load_limit.min(Instant::now() + SETTLE_TIMEOUT);
    }

    async fn run(&mut self, encoding: Option<Encoding>) -> Result<()> {
        let page = self.page();
        let mut captures = 0;
        // A capture brings a frame of its own, and what that frame starts is caught by the look after it.
        while self.mode != Settle::Skip
            && let Some(activity) = self.await_quiet(encoding.is_none()).await?
        {
            let Some(encoding) = encoding else { return Ok(()) };
            let capture = page.capture(None).await?;
            captures += 1;
            let (picture, after) =
                tokio::try_join!(page.encode(capture, None, encoding), self.look(Duration::ZERO, false))?;
            if after.is_some_and(|after| after == activity || captures >= MAX_CAPTURES) {
                self.outcome.picture = Some(picture);
                return Ok(());
            }
        }
        let Some(encoding) = encoding else { return Ok(()) };
        if self.mode != Settle::Skip && page.state().navigating {
            // Chrome draws nothing while a navigation awaits its response.
            page.abandon_navigation().await;
        }
        self.outcome.picture = Some(page.screenshot(None, encoding).await?);
        page.collect_console().await?;
        self.outcome.url = page.describe().await?.url;
        Ok(())
    }

    /// The amount of activity so far once nothing is pending, or `None` when time has run out.
    async fn await_quiet(&mut self, after_frame: bool) -> Result<Option<u64>> {
        loop {
            let slice = SLICE.min(self.limit.saturating_duration_since(Instant::now()));
            let activity = self.look(slice, after_frame).await?;
            if activity.is_some() || Instant::now() >= self.limit {
                return Ok(activity);
            }
        }
    }

    /// Waits one step. Gives the amount of activity so far if nothing is pending, and else records what is.
    async fn look(&mut self, slice: Duration, after_frame: bool) -> Result<Option<u64>> {
        let page = self.page();
        self.outcome.pending = vec!["a navigation".into()];
        if page.state().navigating {
            page.within(self.load_limit.saturating_duration_since(Instant::now()), |state| !state.navigating).await?;
            self.renew_timeout();
            return Ok(None);
        }
        let before = Marks::of(&page.state());
        let loading = !page.state().loads.is_empty();
        if before.documents != self.action.marks.documents {
            self.action.frames.truncate(1);
            self.outcome.changed = true;
        }
        let scripts = !loading && before.scripts != std::mem::replace(&mut self.action.marks.scripts, before.scripts);
        let (dom, slice_ms) = (self.mode == Settle::Dom, slice.as_millis() as u64);
        let step = self.mode == Settle::Step;
        let request = json!({"slice": slice_ms, "frame": after_frame, "step": step, "dom": dom, "scripts": scripts});
        let reports = self.ask_frames(request).await?;
        page.poll().await?;
        let Some(reports) = reports else { return Ok(None) };

        self.outcome.url.clone_from(&reports[0].url);
        self.outcome.changed |=
            reports.iter().any(|report| report.changed) || self.outcome.url != self.action.url_before;
        if reports[0].parsing {
            self.renew_timeout();
        }
        self.await_promised(&reports).await?;
        let mut activity = page.state().loads_started + before.documents;
        self.outcome.pending.clear();
        for report in reports {
            activity += report.activity;
            self.outcome.pending.extend(report.pending);
            page.console.receive(report.console);
        }
        let after = Marks::of(&page.state());
        if after.navigations != before.navigations || page.state().navigating {
            self.outcome.pending.push("a navigation".into());
        } else if loading || after.scripts != before.scripts || !page.state().loads.is_empty() {
            self.outcome.pending.push("scripts, styles, images or fonts".into());
            page.within(slice, |state| state.loads.is_empty() || state.navigating).await?;
        }
        Ok(self.outcome.pending.is_empty().then_some(activity))
    }

    /// One report from each frame, the top one first, or `None` if a document went away meanwhile.
    async fn ask_frames(&mut self, request: Value) -> Result<Option<Vec<Report>>> {
        let calls = join_all(self.action.frames.iter().map(|(frame, _)| frame.call(&HOOKS, "settle", request.clone())));
        let Ok(answers) = timeout_at(self.load_limit.max(Instant::now() + 2 * SLICE), calls).await else {
            (self.limit, self.outcome.pending) = (self.load_limit, vec!["the page, which does not answer".into()]);
            return Ok(None);
        };
        let mut reports = Vec::new();
        for answer in answers {
            match answer {
                Err(error) if error.code == Code::PageNavigating => {
                    // A frame that answers no more was removed, not replaced.
                    let frame = self.action.frames[reports.len()].0.clone();
                    let ask = || frame.call::<Value>(&HOOKS, "describePage", Value::Null);
                    if !frame.id.is_top() && ask().await.is_err() && ask().await.is_err() {
                        self.action.frames.truncate(reports.len());
                    }
                    self.outcome.changed = true;
                    return Ok(None);
                }
                answer => reports.push(answer?),
            }
        }
        Ok(Some(reports))
    }

    /// Gives the browser time to report what the page has asked it to do.
    async fn await_promised(&mut self, reports: &[Report]) -> Result<()> {
        let page = self.page();
        let marks = &mut self.action.marks;
        if reports[0].leaving {
            page.within(REPORT_TIMEOUT, |state| Marks::of(state).navigations != marks.navigations).await?;
        }
        marks.popups += reports.iter().map(|report| report.new_windows).sum::<u64>();
        page.within(SETTLE_TIMEOUT, |state| state.popups >= marks.popups).await?;
        let (now, navigating, last_end) = {
            let state = page.state();
            (Marks::of(&state), state.navigating, state.last_end.clone())
        };
        marks.popups = marks.popups.min(now.popups);
        let ended = !navigating && now.navigations != std::mem::replace(&mut marks.navigations, now.navigations);
        // Chrome reports a navigation that turned into a download as aborted, and the download a moment later.
        let aborted = ended && last_end == Some(NavigationEnd::Aborted);
        marks.downloads += reports.iter().map(|report| report.new_downloads).sum::<u64>().max(aborted.into());
        page.within(REPORT_TIMEOUT, |state| state.downloads >= marks.downloads || state.navigating).await?;
        marks.downloads = marks.downloads.min(page.state().downloads);
        Ok(())
    }
}
