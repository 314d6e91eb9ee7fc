//! Waits until the work that a step caused has ended. The page counts what it can see (js/hooks); the browser's events
//! add navigations, popups, downloads and loads.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{Action, Aim};
use crate::{
    backend::{NavigationEnd, TabState},
    error::{Code, Result},
    page::{Encoding, HOOKS, NAVIGATION_TIMEOUT, Page, Picture, console::ConsoleBatch, navigation::REPORT_TIMEOUT},
};

/// All waiting but a document's load ends this long after the input or that load.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(5);
/// Up to this much of the command's time is left over, to take the picture and answer.
const MAX_REPLY_TIME: Duration = Duration::from_secs(2);
/// The longest that one call waits inside the page.
const SLICE: Duration = Duration::from_millis(250);
/// Activity of unknown cause may never pause for a whole capture.
const MAX_CAPTURES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Settle {
    Skip,
    ByCause,
    /// For a step that others follow.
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

/// A tab's counts of events.
#[derive(Clone, Copy)]
struct Counts {
    documents: u64,
    navigations: u64,
    scripts: u64,
    popups: u64,
    downloads: u64,
}

impl Counts {
    fn of(state: &TabState) -> Self {
        let TabState { documents, popups, downloads, .. } = *state;
        let navigations = state.navigations_started + state.navigations_ended;
        Self { documents, navigations, scripts: state.script_loads, popups, downloads }
    }
}

/// One question to the page: what it is asked, and how things stood when it was.
#[derive(Serialize)]
pub(super) struct Look {
    /// In ms.
    slice: u64,
    frame: bool,
    step: bool,
    dom: bool,
    scripts: bool,
    #[serde(skip)]
    counts: Counts,
    #[serde(skip)]
    loading: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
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

pub(super) struct Settling {
    /// The counts as far as they have been dealt with.
    handled: Counts,
    /// A look that shared its call with the step's last question.
    pub first_look: Option<(Look, Report)>,
    outcome: Settled,
    /// When waiting ends; a document's load moves it, up to `load_limit`.
    limit: Instant,
    load_limit: Instant,
}

impl Settling {
    pub fn new(state: &TabState) -> Self {
        let now = Instant::now();
        Self { handled: Counts::of(state), first_look: None, outcome: Settled::default(), limit: now, load_limit: now }
    }

    pub fn begin_step(&mut self, state: &TabState) {
        (self.handled, self.first_look) = (Counts::of(state), None);
    }

    fn renew_limit(&mut self) {
        self.limit = self.load_limit.min(Instant::now() + SETTLE_TIMEOUT);
    }
}

impl Action {
    /// Settles a step that others follow.
    pub async fn settle_step(&mut self) -> Result<()> {
        self.settle_as(Settle::Step, None).await
    }

    /// Settles the last step, and takes the finished picture if one is wanted.
    pub async fn finish(&mut self) -> Result<Settled> {
        self.settle_as(self.settle, self.picture).await?;
        Ok(std::mem::take(&mut self.settling.outcome))
    }

    /// Finishes in the page that has taken the place of the action's own. What that one's closing causes there cannot be
    /// traced, so the wait is for a still DOM.
    pub async fn finish_in(&mut self, page: &Arc<Page>) -> Result<Settled> {
        self.dom.page = page.clone();
        self.begin(Aim::Focus).await?;
        self.settle_as(Settle::Dom, self.picture).await?;
        Ok(std::mem::take(&mut self.settling.outcome))
    }

    /// The latest that any waiting for the page ends.
    pub(super) fn load_limit(&self) -> Instant {
        let (now, deadline) = (Instant::now(), self.dom.progress.deadline());
        let reply_time = MAX_REPLY_TIME.min(deadline.saturating_duration_since(now) / 4);
        (deadline - reply_time).min(now + NAVIGATION_TIMEOUT)
    }

    async fn settle_as(&mut self, mode: Settle, encoding: Option<Encoding>) -> Result<()> {
        self.input = None;
        self.settling.outcome.url = self.url_before().into();
        self.settling.outcome.pending.clear();
        self.settling.load_limit = self.load_limit();
        self.settling.renew_limit();
        match self.await_finished(mode, encoding).await {
            Err(_) if self.page().tab.is_closed() => {
                self.settling.outcome.changed = true;
                self.settling.outcome.pending.clear();
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn await_finished(&mut self, mode: Settle, encoding: Option<Encoding>) -> Result<()> {
        let page = self.page().clone();
        let mut captures = 0;
        while mode != Settle::Skip
            && let Some(activity) = self.await_quiet(mode).await?
        {
            let Some(encoding) = encoding else { return Ok(()) };
            let capture = page.tab.capture(None).await?;
            captures += 1;
            let (picture, after) =
                tokio::try_join!(page.encode(capture, None, encoding), self.look(mode, Duration::ZERO))?;
            if after.is_some_and(|after| after == activity || captures >= MAX_CAPTURES) {
                self.settling.outcome.picture = Some(picture);
                return Ok(());
            }
        }
        let Some(encoding) = encoding else { return Ok(()) };
        if mode != Settle::Skip && page.state().navigating {
            // Chrome draws nothing while a navigation awaits its response.
            page.tab.stop_loading().await;
        }
        self.settling.outcome.picture = Some(page.screenshot(None, encoding).await?);
        page.collect_console().await?;
        self.settling.outcome.url = page.describe().await?.url;
        Ok(())
    }

    /// The amount of activity so far once nothing is pending, or `None` when time has run out.
    async fn await_quiet(&mut self, mode: Settle) -> Result<Option<u64>> {
        loop {
            let began = Instant::now();
            let activity = self.look(mode, SLICE.min(self.settling.limit.saturating_duration_since(began))).await?;
            if activity.is_none() {
                self.dom.progress.waited_for(self.settling.outcome.pending.join(", "), began);
            }
            if activity.is_some() || Instant::now() >= self.settling.limit {
                return Ok(activity);
            }
        }
    }

    /// The first look of a step that will settle in this way, for a call that asks the top document something else too.
    pub(super) fn first_look(&mut self, mode: Settle) -> Option<Look> {
        (mode != Settle::Skip && self.frames.len() == 1).then(|| self.prepare_look(mode, SLICE))
    }

    fn prepare_look(&mut self, mode: Settle, slice: Duration) -> Look {
        let state = self.dom.page.state();
        let (counts, loading) = (Counts::of(&state), !state.loads.is_empty());
        if counts.documents != self.settling.handled.documents {
            self.frames.truncate(1);
            self.settling.outcome.changed = true;
        }
        let scripts =
            !loading && counts.scripts != std::mem::replace(&mut self.settling.handled.scripts, counts.scripts);
        // A capture brings a frame of its own, and what that frame starts is caught by the look after it.
        let frame = mode == Settle::Step || self.picture.is_none();
        let (step, dom) = (mode == Settle::Step, mode == Settle::Dom);
        Look { slice: slice.as_millis() as u64, frame, step, dom, scripts, counts, loading }
    }

    /// Waits one slice. Gives the amount of activity so far if nothing is pending, and else records what is.
    async fn look(&mut self, mode: Settle, slice: Duration) -> Result<Option<u64>> {
        let page = self.page().clone();
        self.settling.outcome.pending = vec!["a navigation".into()];
        let (look, reports) = match self.settling.first_look.take() {
            Some((look, report)) => (look, vec![report]),
            None if page.state().navigating => {
                let time = self.settling.load_limit.saturating_duration_since(Instant::now());
                page.tab.within(time, |state| !state.navigating).await?;
                self.settling.renew_limit();
                return Ok(None);
            }
            None => {
                let look = self.prepare_look(mode, slice);
                let reports = self.ask_frames(&look).await?;
                (look, reports)
            }
        };
        page.tab.current_state().await?;
        let Some(top) = reports.first() else { return Ok(None) };

        self.settling.outcome.url.clone_from(&top.url);
        self.settling.outcome.changed |= reports.iter().any(|report| report.changed) || top.url != self.url_before();
        if top.parsing {
            self.settling.renew_limit();
        }
        self.await_promised(&reports).await?;
        let mut activity = page.state().loads_started + look.counts.documents;
        let pending = &mut self.settling.outcome.pending;
        pending.clear();
        for report in reports {
            activity += report.activity;
            pending.extend(report.pending);
            page.console.receive(report.console);
        }
        let after = Counts::of(&page.state());
        if after.navigations != look.counts.navigations || page.state().navigating {
            pending.push("a navigation".into());
        } else if look.loading || after.scripts != look.counts.scripts || !page.state().loads.is_empty() {
            pending.push("scripts, styles, images or fonts".into());
            page.tab.within(slice, |state| state.loads.is_empty() || state.navigating).await?;
        }
        Ok(pending.is_empty().then_some(activity))
    }

    /// One report from each frame, the top one first, or none at all if a document went away meanwhile.
    async fn ask_frames(&mut self, look: &Look) -> Result<Vec<Report>> {
        let calls = join_all(self.frames.iter().map(|(frame, _)| frame.call(&HOOKS, "settle", json!(look))));
        let Ok(answers) = timeout_at(self.settling.load_limit.max(Instant::now() + 2 * SLICE), calls).await else {
            self.settling.limit = self.settling.load_limit;
            self.settling.outcome.pending = vec!["the page, which does not answer".into()];
            return Ok(Vec::new());
        };
        let mut reports = Vec::new();
        for answer in answers {
            match answer {
                Err(error) if error.code == Code::PageNavigating => {
                    // A frame that answers no more was removed, not replaced.
                    let frame = self.frames[reports.len()].0.clone();
                    let ask = || frame.call::<Value>(&HOOKS, "describePage", Value::Null);
                    if !frame.id.is_top() && ask().await.is_err() && ask().await.is_err() {
                        self.frames.truncate(reports.len());
                    }
                    self.settling.outcome.changed = true;
                    return Ok(Vec::new());
                }
                answer => reports.push(answer?),
            }
        }
        Ok(reports)
    }

    /// Gives the browser time to report what the page has asked it to do.
    async fn await_promised(&mut self, reports: &[Report]) -> Result<()> {
        let (tab, handled) = (&self.dom.page.tab, &mut self.settling.handled);
        if reports[0].leaving {
            tab.within(REPORT_TIMEOUT, |state| Counts::of(state).navigations != handled.navigations).await?;
        }
        handled.popups += reports.iter().map(|report| report.new_windows).sum::<u64>();
        tab.within(SETTLE_TIMEOUT, |state| state.popups >= handled.popups).await?;
        let state = tab.last_state().clone();
        let navigations = Counts::of(&state).navigations;
        handled.popups = handled.popups.min(state.popups);
        let ended = !state.navigating && navigations != std::mem::replace(&mut handled.navigations, navigations);
        // Chrome reports a navigation that turned into a download as aborted, and the download a moment later.
        let aborted = ended && state.last_end == Some(NavigationEnd::Aborted);
        handled.downloads += reports.iter().map(|report| report.new_downloads).sum::<u64>().max(aborted.into());
        tab.within(REPORT_TIMEOUT, |state| state.downloads >= handled.downloads || state.navigating).await?;
        handled.downloads = handled.downloads.min(tab.last_state().downloads);
        Ok(())
    }
}
