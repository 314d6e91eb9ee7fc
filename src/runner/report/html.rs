//! The report: one HTML file with no script and no outside request. Radio buttons choose the step on show.

use super::{Attempt, Case, Outcome, StepRecord, Verdict, duration, markup::escape, worst};

const STYLE: &str = include_str!("report.css");

/// One attempt on one browser.
struct Column<'a> {
    title: String,
    attempt: &'a Attempt,
}

pub fn render(outcome: &Outcome) -> String {
    let tally =
        outcome.tally().map(|(verdict, count)| format!("<b class={}>{count} {}</b>", class(verdict), verdict.word()));
    let tally: String = tally.collect();
    // The page opens on the first of the worst scenarios.
    let opened = outcome.by_scenario().position(|cases| worst(cases) == outcome.verdict());
    let scenarios: String = outcome
        .by_scenario()
        .enumerate()
        .map(|(number, cases)| scenario(number, cases, opened == Some(number)))
        .collect();
    let (verdict, started) = (outcome.verdict().word(), outcome.started.strftime("%Y-%m-%d %H:%M UTC"));
    format!(
        r#"<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width,initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel=icon href="data:,">
<title>tabwire report: {verdict}</title>
<style>{STYLE}</style>
<header><h1>tabwire <span>report</span></h1>{tally}<time>{started} · {}</time></header>
<main>{scenarios}</main>
</html>
"#,
        duration(outcome.took)
    )
}

fn class(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Broken { "failed" } else { verdict.word() }
}

fn columns<'a>(case: &'a Case) -> impl Iterator<Item = Column<'a>> {
    case.attempts.iter().enumerate().map(|(tries, attempt)| {
        let title =
            if case.attempts.len() > 1 { format!("{}, try {}", case.browser, tries + 1) } else { case.browser.clone() };
        Column { title: escape(title), attempt }
    })
}

fn scenario(number: usize, cases: &[Case], opened: bool) -> String {
    let scenario = cases[0].scenario;
    let columns: Vec<_> = cases.iter().flat_map(columns).collect();
    let first_failure = columns.iter().filter_map(|column| failed_at(column.attempt)).min();
    let shown = first_failure.unwrap_or(scenario.steps.len() - 1);
    let verdict = worst(cases);
    let heads: String = columns.iter().map(|column| format!("<span title=\"{0}\">{0}</span>", column.title)).collect();
    let mut html = format!(
        "<details{}><summary><b class={}>{}</b><h2>{}</h2><small>{}</small></summary>\n\
         <div class=heads><span>{}</span>{heads}</div>\n",
        if opened || verdict != Verdict::Passed || scenario.steps.len() <= 12 { " open" } else { "" },
        class(verdict),
        verdict.word(),
        escape(&scenario.name),
        duration(cases.iter().map(Case::took).max().unwrap_or_default()),
        escape(scenario.description.clone().unwrap_or_else(|| scenario.file.display().to_string())),
    );
    let hidden: Vec<_> = scenario.steps.iter().flat_map(|step| step.caption.hidden_values()).collect();
    for (position, step) in scenario.steps.iter().enumerate() {
        let checked = if opened && position == shown { " checked autofocus" } else { "" };
        let timings: String = columns.iter().map(|column| timing(column.attempt, position)).collect();
        let engines: String = columns.iter().map(|column| engine(column, position)).collect();
        let (id, count, method) = (format!("s{number}-{position}"), position + 1, step.method);
        html += &format!(
            "<input type=radio name=step id={id}{checked}><label for={id}><i>{count}</i>\
             <span class=what><code>{method}</code><small>{}</small></span>{timings}</label>\n\
             <section><p class=place>{} · step {count} of {} · {}</p><h3>{method}</h3>\
             <div class=engines>{engines}</div><pre class=source>{}</pre></section>\n",
            escape(step.caption.summary()),
            escape(&scenario.name),
            scenario.steps.len(),
            escape(&step.location),
            escape(step.caption.source(&hidden)),
        );
    }
    html + "</details>\n"
}

/// The step beside which an attempt's failure is shown.
fn failed_at(attempt: &Attempt) -> Option<usize> {
    attempt.failure.as_ref().map(|failure| failure.step.unwrap_or(attempt.steps.len().saturating_sub(1)))
}

fn timing(attempt: &Attempt, position: usize) -> String {
    let took = attempt.steps.get(position).map(|record| duration(record.took));
    let class = match &took {
        _ if failed_at(attempt) == Some(position) => "failed",
        Some(_) => "passed",
        None => "skipped",
    };
    format!("<span class=\"took {class}\" title={class}>{}</span>", took.as_deref().unwrap_or("–"))
}

fn engine(Column { title, attempt }: &Column, position: usize) -> String {
    let reason = attempt.failure.as_ref().filter(|_| failed_at(attempt) == Some(position)).map(|failure| {
        format!("<p class=reason><code>{}</code>{}</p>", escape(&failure.code), escape(&failure.message))
    });
    format!(
        "<article><h4>{title}<small>{}</small>{}</h4>{}{}</article>",
        escape(&attempt.engine),
        timing(attempt, position),
        reason.unwrap_or_default(),
        attempt
            .steps
            .get(position)
            .map_or_else(|| "<p class=absent>Not run</p>".into(), |record| evidence(record, title)),
    )
}

fn evidence(record: &StepRecord, title: &str) -> String {
    let picture = match &record.screenshot {
        Some(Ok(url)) => {
            format!("<img loading=lazy alt=\"The page in {title} after this step\" src=\"{}\">", escape(url))
        }
        Some(Err(cause)) => format!("<p class=absent>No screenshot: {}</p>", escape(cause)),
        None => String::new(),
    };
    let line = |line: &String| {
        let class = match line.split(':').next() {
            Some("error" | "pageerror") => "failed",
            Some("warn" | "warning") => "flaky",
            _ => "log",
        };
        format!("<li class={class}>{}", escape(line))
    };
    let console: String = record.console.iter().map(line).collect();
    format!("<p class=url>{}</p>{picture}<ul aria-label=Console>{console}</ul>", escape(&record.url))
}
