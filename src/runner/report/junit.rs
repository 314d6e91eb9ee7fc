//! JUnit XML: a suite for each scenario, and a test case for each of its browsers.

use std::time::Duration;

use super::{Case, Outcome, Verdict, count, markup::escape};

pub fn render(outcome: &Outcome) -> String {
    let suites: String = outcome.by_scenario().map(|cases| suite(cases, outcome.started)).collect();
    let totals = totals(&outcome.cases, outcome.took);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tabwire\" {totals}>\n{suites}</testsuites>\n"
    )
}

fn totals(cases: &[Case], took: Duration) -> String {
    let (failures, errors) = (count(cases, Verdict::Failed), count(cases, Verdict::Broken));
    format!(r#"tests="{}" failures="{failures}" errors="{errors}" time="{:.3}""#, cases.len(), took.as_secs_f64())
}

fn suite(cases: &[Case], started: jiff::Timestamp) -> String {
    let name = escape(&cases[0].scenario.name);
    let totals = totals(cases, cases.iter().map(Case::took).sum());
    let cases: String = cases.iter().map(test_case).collect();
    format!("  <testsuite name=\"{name}\" {totals} timestamp=\"{started:.0}\">\n{cases}  </testsuite>\n")
}

fn test_case(case: &Case) -> String {
    let (name, file) = (escape(&case.scenario.name), escape(case.scenario.file.display()));
    let (browser, seconds) = (escape(&case.browser), case.took().as_secs_f64());
    let mut xml = format!(
        "    <testcase name=\"{name} [{browser}]\" classname=\"{file}\" file=\"{file}\" time=\"{seconds:.3}\">\n"
    );
    for (age, attempt) in case.attempts.iter().rev().enumerate() {
        let Some(failure) = &attempt.failure else { continue };
        let (code, message, detail) = (escape(&failure.code), escape(&failure.message), escape(case.explain(failure)));
        // Retries are written as Maven Surefire writes them, which CI servers read.
        let tag = match (case.verdict(), age) {
            (Verdict::Flaky, _) => "flakyFailure",
            (Verdict::Broken, 0) => "error",
            (_, 0) => "failure",
            _ => "rerunFailure",
        };
        let detail = if age == 0 { detail } else { format!("<stackTrace>{detail}</stackTrace>") };
        xml += &format!("      <{tag} type=\"{code}\" message=\"{message}\">{detail}</{tag}>\n");
    }
    let steps = case.attempts.last().into_iter().flat_map(|attempt| &attempt.steps);
    let console: Vec<_> = steps.flat_map(|step| &step.console).map(escape).collect();
    if !console.is_empty() {
        xml += &format!("      <system-out>{}</system-out>\n", console.join("\n"));
    }
    xml + "    </testcase>\n"
}
