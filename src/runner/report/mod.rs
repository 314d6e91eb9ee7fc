//! What a run of scenarios came to, and the three ways to tell it: progress lines, JUnit XML and an HTML page.

pub mod html;
pub mod junit;
mod markup;
pub mod progress;

use std::time::Duration;

use super::scenario::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    /// Passed on a retry.
    Flaky,
    Failed,
    /// No verdict on the site: the browser did not start, the server was lost or the run was interrupted.
    Broken,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Flaky => "flaky",
            Self::Failed => "failed",
            Self::Broken => "could not run",
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub code: String,
    pub message: String,
    /// The step's position; `None` if the scenario could not run.
    pub step: Option<usize>,
}

/// All text in it is already masked.
#[derive(Debug, Default)]
pub struct StepRecord {
    pub took: Duration,
    pub url: String,
    pub console: Vec<String>,
    /// A data URL, or why there is none.
    pub screenshot: Option<Result<String, String>>,
}

/// One go at a scenario, in a task of its own.
#[derive(Debug, Default)]
pub struct Attempt {
    /// The browser's name, version and wire.
    pub engine: String,
    pub took: Duration,
    pub steps: Vec<StepRecord>,
    pub failure: Option<Failure>,
}

/// One scenario on one browser.
#[derive(Debug)]
pub struct Case<'a> {
    pub scenario: &'a Scenario,
    pub browser: String,
    pub attempts: Vec<Attempt>,
}

impl Case<'_> {
    pub fn verdict(&self) -> Verdict {
        match self.attempts.last().and_then(|attempt| attempt.failure.as_ref()) {
            Some(Failure { step: None, .. }) => Verdict::Broken,
            Some(_) => Verdict::Failed,
            None if self.attempts.len() > 1 => Verdict::Flaky,
            None => Verdict::Passed,
        }
    }

    pub fn took(&self) -> Duration {
        self.attempts.iter().map(|attempt| attempt.took).sum()
    }

    /// Where and why, on two lines.
    pub fn explain(&self, failure: &Failure) -> String {
        let reason = format!("{}: {}", failure.code, failure.message);
        let Some(position) = failure.step else { return reason };
        let step = &self.scenario.steps[position];
        format!("{}: step {}, {} {}\n{reason}", step.location, position + 1, step.method, step.caption.summary())
    }
}

pub struct Outcome<'a> {
    pub started: jiff::Timestamp,
    pub took: Duration,
    /// In the order of the scenarios, then of the browsers.
    pub cases: Vec<Case<'a>>,
}

impl<'a> Outcome<'a> {
    pub fn verdict(&self) -> Verdict {
        worst(&self.cases)
    }

    pub fn by_scenario(&self) -> impl Iterator<Item = &[Case<'a>]> {
        self.cases.chunk_by(|one, other| std::ptr::eq(one.scenario, other.scenario))
    }

    /// The verdicts that occur, with their counts.
    pub fn tally(&self) -> impl Iterator<Item = (Verdict, usize)> {
        let verdicts = [Verdict::Passed, Verdict::Flaky, Verdict::Failed, Verdict::Broken].into_iter();
        verdicts.map(|verdict| (verdict, count(&self.cases, verdict))).filter(|(_, count)| *count > 0)
    }
}

fn worst(cases: &[Case]) -> Verdict {
    cases.iter().map(Case::verdict).max().unwrap_or(Verdict::Broken)
}

fn count(cases: &[Case], verdict: Verdict) -> usize {
    cases.iter().filter(|case| case.verdict() == verdict).count()
}

fn duration(took: Duration) -> String {
    if took < Duration::from_secs(1) {
        format!("{} ms", took.as_millis())
    } else {
        format!("{:.1} s", took.as_secs_f64())
    }
}
