//! Runs scenario files and reports on them, as a client of a service.

mod attempt;
mod evidence;
pub mod report;
pub mod scenario;

use std::time::Instant;

use futures_util::{StreamExt, stream};
use report::{Case, Outcome, Verdict, progress::ConsoleReporter};
use scenario::Scenario;
use tokio_util::sync::CancellationToken;

use crate::{client::Client, config::BrowserChoice};

pub struct Runner<'a> {
    pub client: &'a Client,
    pub headed: bool,
    pub screenshots: bool,
    pub retries: u8,
    pub progress: &'a ConsoleReporter,
    pub interrupted: &'a CancellationToken,
}

/// One case for each of `browsers`, or without any for the scenario's own.
pub fn cases<'a>(scenario: &'a Scenario, browsers: &[BrowserChoice]) -> Vec<Case<'a>> {
    let own = scenario.start.get("browser").and_then(|name| name.as_str()?.parse().ok()).unwrap_or(BrowserChoice(None));
    let browsers = if browsers.is_empty() { &[own] } else { browsers };
    let unique = browsers.iter().enumerate().filter(|(position, browser)| !browsers[..*position].contains(browser));
    unique.map(|(_, browser)| Case { scenario, browser: browser.to_string(), attempts: Vec::new() }).collect()
}

impl Runner<'_> {
    /// Runs at most `jobs` cases at once.
    pub async fn run<'a>(&self, mut cases: Vec<Case<'a>>, jobs: usize) -> Outcome<'a> {
        let (started, clock) = (jiff::Timestamp::now(), Instant::now());
        let numbered = stream::iter(cases.iter_mut().enumerate());
        numbered.for_each_concurrent(jobs, |(number, case)| self.run_case(number, case)).await;
        Outcome { started, took: clock.elapsed(), cases }
    }

    /// Runs a case until it passes or has no retries left.
    async fn run_case(&self, number: usize, case: &mut Case<'_>) {
        for _ in 0..=self.retries {
            let attempt = self.attempt(case, |doing| self.progress.running(number, case, doing)).await;
            case.attempts.push(attempt);
            if case.verdict() != Verdict::Failed {
                break;
            }
        }
        self.progress.finished(number, case);
    }
}
