//! Waiting for what no action of the client's causes directly.

mod quiet;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout_at;

use super::{
    script::ask,
    target::{check_scope, check_target},
    timeout::WaitTimeout,
};
use crate::{
    error::{Code, Result},
    page::{
        Reading, Script, WaitUntil,
        dom::{Probe, Query, Selector, Target},
    },
    poll::Poll,
    protocol::{Call, Command, Group, Nothing, Tag},
    url_match::UrlPattern,
};

pub fn group() -> Group {
    let commands = [
        Command::new("wait", "Sleeps. A wait for a condition is quicker and surer.", sleep)
            .example(json!({"seconds": 1})),
        Command::new("wait_for_element", "Waits until an element is visible, or until it is gone.", element)
            .example(json!({"selector": ".spinner", "gone": true}))
            .check(check_target),
        Command::new("wait_for_text", "Waits until a text is shown, or until it is gone.", text)
            .default_tool("wait_for_text", &["text", "gone", "timeoutMs"])
            .example(json!({"text": "Order placed"})),
        Command::new(
            "wait_for_count",
            "Waits until the number of a selector's matches is within all bounds given.",
            count,
        )
        .example(json!({"selector": "tbody tr", "min": 10}))
        .check(|params| check_bounds(params).and_then(|()| check_target(params))),
        Command::new("wait_for_url", "Waits until the tab's whole URL matches a glob, and that page is parsed.", url)
            .example(json!({"url": "**/orders/*"}))
            .check(|params| UrlPattern::glob(params["url"].as_str().unwrap_or_default()).map(drop)),
        Command::new("wait_for_load", "Waits until the document has loaded so far.", load),
        Command::new("wait_for_function", "Waits until a script's value is truthy.", function)
            .example(json!({"expression": "window.app?.ready"})),
        Command::new("wait_for_idle", "Waits until the DOM is still and no request is in flight.", quiet::idle),
        Command::new("wait_for_stable", "Waits until text and field values have stopped changing.", quiet::stable)
            .check(check_scope),
    ];
    Group { name: "Waits", commands: commands.map(|command| command.tag(Tag::Replayed)).into() }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Waited {
    waited_ms: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Sleep {
    #[schemars(range(min = 0.001, max = 900))]
    seconds: f64,
}

async fn sleep(call: Call, Sleep { seconds }: Sleep) -> Result<Nothing> {
    call.task()?;
    tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
    Ok(Nothing {})
}

/// Waits until the matches of `query` are as wanted. Gives their number, and the time taken.
async fn matches(
    call: &Call,
    query: &Query,
    timeout: WaitTimeout,
    awaited: &str,
    wanted: impl Fn(&Probe) -> bool,
) -> Result<(usize, Waited)> {
    let (dom, mut poll, mut seen) = (call.dom().await?, Poll::new(timeout.duration()?), None);
    let mut frame_was_there = false;
    while let Some(probe) = poll.next(dom.probe(query, false)).await? {
        frame_was_there |= !probe.no_frame;
        if wanted(&probe) && !frame_was_there {
            let message = format!("{query} cannot be looked for: there is no such frame; see list_frames");
            return Err(Code::ElementNotFound.error(message));
        }
        if wanted(&probe) {
            return Ok((probe.count, Waited { waited_ms: poll.waited_ms() }));
        }
        seen = Some(probe);
    }
    let told = seen.as_ref().map(|Probe { count, visible, no_frame, .. }| match count {
        _ if *no_frame => "there is no such frame".into(),
        0 => "nothing matches".into(),
        1 => format!("its one match is {}", if *visible == 1 { "visible" } else { "hidden" }),
        _ => format!("it has {count} matches, {visible} of them visible"),
    });
    Err(poll.timed_out(format!("{query} {awaited}"), told).with("count", seen.map(|probe| probe.count)))
}

#[derive(Deserialize, JsonSchema)]
struct Presence {
    /// Wait until no match is visible.
    #[serde(default)]
    gone: bool,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

impl Presence {
    async fn of(self, call: &Call, query: &Query) -> Result<Waited> {
        let awaited = if self.gone { "to be gone" } else { "to be visible" };
        let (_, waited) =
            matches(call, query, self.timeout, awaited, |probe| (probe.visible == 0) == self.gone).await?;
        Ok(waited)
    }
}

#[derive(Deserialize, JsonSchema)]
struct ForElement {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    presence: Presence,
}

async fn element(call: Call, ForElement { target, presence }: ForElement) -> Result<Waited> {
    presence.of(&call, &target.query()?).await
}

#[derive(Deserialize, JsonSchema)]
struct ForText {
    /// Matched in part and in any case.
    #[schemars(length(min = 1))]
    text: String,
    /// The frame to search: a number from `list_frames`, a name, or a part of its URL.
    frame: Option<String>,
    #[serde(flatten)]
    presence: Presence,
}

async fn text(call: Call, ForText { text, frame, presence }: ForText) -> Result<Waited> {
    presence.of(&call, &Query::new(Selector::text(&text, false)?, None, frame)).await
}

#[derive(Deserialize, JsonSchema)]
struct ForCount {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    bounds: Bounds,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Bounds {
    min: Option<usize>,
    max: Option<usize>,
    equals: Option<usize>,
}

impl Bounds {
    fn range(&self) -> std::ops::RangeInclusive<usize> {
        self.min.max(self.equals).unwrap_or(0)..=self.max.into_iter().chain(self.equals).min().unwrap_or(usize::MAX)
    }
}

fn check_bounds(params: &Value) -> Result<()> {
    match Bounds::deserialize(params).unwrap_or_default() {
        Bounds { min: None, max: None, equals: None } => {
            Err(Code::InvalidParams.error("give `min`, `max` or `equals`"))
        }
        bounds if bounds.range().is_empty() => {
            Err(Code::InvalidArgument.error("no count fits `min`, `max` and `equals`"))
        }
        _ => Ok(()),
    }
}

#[derive(Serialize, JsonSchema)]
struct Counted {
    matched: bool,
    /// The matches, hidden ones included.
    count: usize,
    #[serde(flatten)]
    waited: Waited,
}

async fn count(call: Call, ForCount { target, bounds, timeout }: ForCount) -> Result<Counted> {
    let range = bounds.range();
    let awaited = match (range.start(), range.end()) {
        (min, &usize::MAX) => format!("to have at least {min} matches"),
        (min, max) if min == max => format!("to have {min} matches"),
        (min, max) => format!("to have {min} to {max} matches"),
    };
    let (count, waited) =
        matches(&call, &target.query()?, timeout, &awaited, |probe| range.contains(&probe.count)).await?;
    Ok(Counted { matched: true, count, waited })
}

#[derive(Deserialize, JsonSchema)]
struct ForUrl {
    /// A glob: `*` stops at `/`, `**` does not, and `{a,b}` is either.
    url: String,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

#[derive(Serialize, JsonSchema)]
struct Arrived {
    url: String,
    #[serde(flatten)]
    waited: Waited,
}

async fn url(call: Call, params: ForUrl) -> Result<Arrived> {
    let (page, pattern) = (call.page().await?, UrlPattern::glob(&params.url)?);
    let (mut poll, mut seen) = (Poll::new(params.timeout.duration()?), None);
    while let Some(document) = poll.next(page.parsing()).await? {
        seen = Some(match (pattern.matches(&document.url), document.parsing) {
            (true, false) => return Ok(Arrived { url: document.url, waited: Waited { waited_ms: poll.waited_ms() } }),
            (true, true) => "that page is still being parsed".into(),
            (false, _) => format!("it is {:.300}", document.url),
        });
    }
    Err(poll.timed_out(format!("the whole URL to match `{pattern}`"), seen))
}

#[derive(Deserialize, JsonSchema)]
struct ForLoad {
    /// `load` by default. `networkidle` is `load` and then 500 ms without requests.
    state: Option<WaitUntil>,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

async fn load(call: Call, params: ForLoad) -> Result<Waited> {
    let (page, state) = (call.page().await?, params.state.unwrap_or(WaitUntil::Load));
    let poll = Poll::new(params.timeout.duration()?);
    let late = |_| poll.timed_out(format!("the state {}", json!(state)), Some("the page is still loading".into()));
    timeout_at(poll.deadline(), page.await_load(state)).await.map_err(late)??;
    Ok(Waited { waited_ms: poll.waited_ms() })
}

#[derive(Deserialize, JsonSchema)]
struct ForFunction {
    /// A script as for `execute_js`. An exception counts as "not yet".
    #[schemars(length(min = 1))]
    expression: String,
    /// Values for `{{key}}` in the script. They stay data.
    #[serde(default)]
    vars: Map<String, Value>,
    /// The frame to run in: a number from `list_frames`, a name, or a part of its URL.
    frame: Option<String>,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

async fn function(call: Call, params: ForFunction) -> Result<Waited> {
    let script = Script::new(&params.expression, params.vars)?;
    let (mut poll, mut seen) = (Poll::new(params.timeout.duration()?), None);
    while let Some(truth) = poll.next(ask(&call, params.frame.as_deref(), &script, Reading::Truth)).await? {
        seen = Some(match truth {
            Ok(Value::Bool(true)) => return Ok(Waited { waited_ms: poll.waited_ms() }),
            Ok(_) => "it is falsy".into(),
            Err(cause) => cause,
        });
    }
    Err(poll.timed_out(format!("`{:.200}` to be truthy", params.expression.trim()), seen))
}
