//! Waiting until something has stopped changing.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use crate::{
    commands::timeout::WaitTimeout,
    error::{Code, Result},
    page::dom::{Dom, Query, Selector, Target},
    poll::Poll,
    protocol::Call,
};

const SPINNERS: &str =
    "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), .spinner, .loader, .loading";
const MAX_TEXT_LENGTH: usize = 2000;

/// Tells for how long a series of readings has been the same.
struct Stillness<T> {
    reading: Option<T>,
    since: Instant,
    changes: u64,
}

impl<T: PartialEq> Stillness<T> {
    fn new() -> Self {
        Self { reading: None, since: Instant::now(), changes: 0 }
    }

    fn record(&mut self, reading: T) -> Duration {
        if self.reading.as_ref() != Some(&reading) {
            self.changes += u64::from(self.reading.replace(reading).is_some());
            self.since = Instant::now();
        }
        self.since.elapsed()
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForIdle {
    /// How long nothing may happen; 500 by default.
    #[schemars(range(max = 900_000))]
    quiet_ms: Option<u64>,
    /// This must also be visible.
    selector: Option<String>,
    /// This must also be shown.
    text: Option<String>,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Idle {
    idle: bool,
    waited_ms: u64,
    url: String,
    /// False if requests that began while the page loaded could not be seen.
    network_tracked: bool,
}

pub async fn idle(call: Call, params: ForIdle) -> Result<Idle> {
    let (dom, quiet_ms) = (call.dom().await?, params.quiet_ms.unwrap_or(500));
    let wanted =
        [params.selector.map(|given| Selector::parse(&given)), params.text.map(|text| Selector::text(&text, false))];
    let wanted: Vec<Query> =
        wanted.into_iter().flatten().map(|selector| Ok(selector?.into())).collect::<Result<_>>()?;
    let look = || async {
        let mut missing = None;
        for query in &wanted {
            missing = missing.or((dom.probe(query, false).await?.visible == 0).then_some(query));
        }
        Ok((dom.page.activity().await?, missing))
    };
    let (mut poll, mut stillness, mut seen) = (Poll::new(params.timeout.duration()?), Stillness::new(), None);
    while let Some((activity, missing)) = poll.next(look()).await? {
        let (loading, in_flight) = (activity.loading || dom.page.state().navigating, activity.requests.len());
        let still =
            stillness.record((activity.document, activity.mutations, activity.requests_begun, in_flight, loading));
        seen = Some(match (activity.requests.first(), missing) {
            _ if loading => "the page is still loading".into(),
            (Some(url), _) => format!("{in_flight} requests are in flight, such as {url}"),
            (_, Some(query)) => format!("{query} is not visible"),
            _ if still < Duration::from_millis(quiet_ms) => {
                format!("it has been quiet for only {} ms", still.as_millis())
            }
            _ => {
                return Ok(Idle {
                    idle: true,
                    waited_ms: poll.waited_ms(),
                    url: activity.url,
                    network_tracked: activity.tracked,
                });
            }
        });
    }
    Err(poll.timed_out(format!("the page to be idle for {quiet_ms} ms"), seen))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForStable {
    /// What to watch; the whole page by default.
    #[serde(flatten)]
    target: Target,
    /// How long nothing may change; 800 by default.
    #[schemars(range(max = 900_000))]
    quiet_ms: Option<u64>,
    /// Fail with CONTENT_NOT_READY if it stays empty or keeps showing a spinner.
    #[serde(default)]
    require_content: bool,
    /// How much longer an empty or spinning page gets; 5000 by default.
    #[schemars(range(max = 900_000))]
    content_grace_ms: Option<u64>,
    #[serde(flatten)]
    timeout: WaitTimeout,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stable {
    stable: bool,
    /// False if it is empty or shows a spinner.
    content_ready: bool,
    /// Whether it shows a spinner.
    loading: bool,
    waited_ms: u64,
    /// How often it was seen to change.
    changes: u64,
    /// The length of the whole text.
    length: usize,
    /// Equal for equal text and field values.
    fingerprint: String,
    /// The first 2000 characters.
    text: String,
    url: String,
}

#[derive(Default, Deserialize)]
struct Content {
    text: String,
    values: Vec<Value>,
    spinning: bool,
}

/// `None` while the element is not there.
async fn content(dom: &Dom, query: &Query) -> Result<Option<Content>> {
    match dom.read(query, "watchedContent", json!(SPINNERS)).await {
        Err(error) if error.code == Code::ElementNotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub async fn stable(call: Call, params: ForStable) -> Result<Stable> {
    let (dom, query) = (call.dom().await?, params.target.query_or_body()?);
    let (quiet_ms, grace_ms) = (params.quiet_ms.unwrap_or(800), params.content_grace_ms.unwrap_or(5000));
    let (mut poll, mut stillness, mut seen) = (Poll::new(params.timeout.duration()?), Stillness::new(), None);
    while let Some(content) = poll.next(content(&dom, &query)).await? {
        let digest = content.as_ref().map(|content| Sha256::digest(json!([content.text, content.values]).to_string()));
        let still = stillness.record((digest, content.as_ref().map(|content| content.spinning))).as_millis() as u64;
        let (Some(Content { text, values, spinning }), Some(digest)) = (content, digest) else {
            seen = Some("nothing matches".into());
            continue;
        };
        let lack = match (spinning, text.trim().is_empty() && values.is_empty()) {
            (true, _) => Some("it shows a spinner"),
            (_, true) => Some("it is empty"),
            _ => None,
        };
        if still < quiet_ms + lack.map_or(0, |_| grace_ms) {
            seen = Some(lack.map_or_else(|| format!("it changed {} times", stillness.changes), str::to_owned));
            continue;
        }
        if let Some(lack) = lack.filter(|_| params.require_content) {
            let message = format!("{query} has stopped changing, but {lack}");
            return Err(Code::ContentNotReady
                .error(message)
                .with("loading", spinning)
                .with("waitedMs", poll.waited_ms()));
        }
        return Ok(Stable {
            stable: true,
            content_ready: lack.is_none(),
            loading: spinning,
            waited_ms: poll.waited_ms(),
            changes: stillness.changes,
            length: text.chars().count(),
            fingerprint: digest[..8].iter().map(|byte| format!("{byte:02x}")).collect(),
            text: text.chars().take(MAX_TEXT_LENGTH).collect(),
            url: dom.page.describe().await?.url,
        });
    }
    Err(poll.timed_out(format!("{query} to stay the same for {quiet_ms} ms"), seen))
}
