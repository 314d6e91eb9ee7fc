//! An assertion reads the page or a reply, and compares.

mod checks;
mod matchers;

pub use checks::{Checks, unmet_expectation};
use std::time::Duration;

use matchers::{Comparison, Matchers, at_path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    error::{Code, Result},
    page::{
        Reading, Script,
        dom::{Probe, Query, Selector},
    },
    poll::{LOOK_TIME, Poll},
    protocol::Call,
};

/// The checks that a step may have beside its command.
pub const ASSERTIONS: [&str; 2] = ["expect", "precondition"];
const DEFAULT_TIMEOUT_MS: u64 = 5000;
const MAX_SHOWN_VALUE: usize = 2000;

/// Reads one of `js`, `selector` and `field`. Every matcher given must hold.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Assertion {
    /// A script whose value is compared.
    js: Option<String>,
    /// Elements to check.
    selector: Option<String>,
    /// A dotted path into the reply's `data`.
    field: Option<String>,
    /// The frame for `js` or `selector`.
    frame: Option<String>,
    /// How long `js` or `selector` is tried again; 5000 by default.
    #[schemars(range(max = 120_000))]
    timeout_ms: Option<u64>,
    #[serde(flatten)]
    elements: ElementMatchers,
    #[serde(flatten)]
    matchers: Matchers,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ElementMatchers {
    /// Some match is visible.
    visible: Option<bool>,
    /// No match is visible.
    hidden: Option<bool>,
    /// The visible matches show this text, in part and in any case.
    text: Option<String>,
    /// There are visible matches, and they do not show this text.
    not_text: Option<String>,
    /// The number of matches, hidden ones included.
    count: Option<usize>,
}

enum Subject {
    Script(Script),
    Elements(Query),
    Field(String),
}

/// An assertion that makes sense.
pub struct ValidAssertion {
    assertion: Assertion,
    subject: Subject,
}

/// Describes the first matcher that failed, or else the last one.
#[derive(Default, Serialize, JsonSchema)]
pub struct AssertionResult {
    pub passed: bool,
    matcher: Option<&'static str>,
    expected: Value,
    actual: Value,
    /// Why there was nothing to compare.
    error: Option<String>,
    attempts: u32,
}

/// The comparisons, or why there was nothing to compare.
type Compared = Result<Vec<Comparison>, String>;

impl Assertion {
    /// The error is a clause about this assertion.
    fn validate(self) -> Result<ValidAssertion, String> {
        if let Some(key) = self.unknown.keys().next() {
            return Err(format!("has the unknown key `{key:.40}`"));
        }
        let subject = match (&self.js, &self.selector, &self.field) {
            (Some(js), None, None) => Script::new(js, Map::new()).map(Subject::Script),
            (None, Some(selector), None) => {
                Selector::parse(selector).map(|parsed| Subject::Elements(Query::new(parsed, None, self.frame.clone())))
            }
            (None, None, Some(path)) => Ok(Subject::Field(path.clone())),
            _ => return Err("needs exactly one of `js`, `selector` and `field`".into()),
        };
        if self.selector.is_none() && self.elements != ElementMatchers::default() {
            return Err("needs `selector` for `visible`, `hidden`, `text`, `notText` and `count`".into());
        }
        if [&self.elements.text, &self.elements.not_text].into_iter().flatten().any(|text| text.trim().is_empty()) {
            return Err(r#"has an empty text, which is part of every text; use `equals: ""`"#.into());
        }
        Ok(ValidAssertion { subject: subject.map_err(|error| format!("cannot be used: {error}"))?, assertion: self })
    }

    fn compare_elements(&self, probe: &Probe) -> Compared {
        let ElementMatchers { visible, hidden, text, not_text, count } = &self.elements;
        let (shown, actual) = (probe.visible > 0, json!(probe.text));
        let mut comparisons = self.matchers.compare(&actual);
        if !shown && (!comparisons.is_empty() || text.is_some() || not_text.is_some()) {
            return Err(if probe.count == 0 { "nothing matches" } else { "no match is visible" }.into());
        }
        let bare = comparisons.is_empty() && self.elements == ElementMatchers::default();
        let is = |matcher, expected: Value, actual: Value| Comparison {
            matcher,
            holds: expected == actual,
            expected,
            actual,
        };
        let folded = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let shows = |matcher, part: &String, wanted| {
            let holds = folded(&probe.text).contains(&folded(part)) == wanted;
            Comparison { matcher, holds, expected: json!(part), actual: actual.clone() }
        };
        let own = [
            visible.or(bare.then_some(true)).map(|wanted| is("visible", wanted.into(), shown.into())),
            hidden.map(|wanted| is("hidden", wanted.into(), (!shown).into())),
            count.map(|wanted| is("count", wanted.into(), probe.count.into())),
            text.as_ref().map(|part| shows("text", part, true)),
            not_text.as_ref().map(|part| shows("notText", part, false)),
        ];
        comparisons.extend(own.into_iter().flatten());
        Ok(comparisons)
    }
}

impl ValidAssertion {
    fn timeout(&self) -> Duration {
        match self.subject {
            Subject::Field(_) => Duration::ZERO,
            _ => Duration::from_millis(self.assertion.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS)),
        }
    }

    fn max_duration(&self) -> Duration {
        self.timeout() + LOOK_TIME
    }

    async fn check(&self, call: &Call, reply: &Value) -> AssertionResult {
        let mut poll = Poll::new(self.timeout());
        let mut outcome = AssertionResult::of(Err("the page did not answer".into()));
        while !outcome.passed {
            match poll.next(self.compare(call, reply)).await {
                Ok(Some(compared)) => outcome = AssertionResult::of(compared),
                Ok(None) => break,
                Err(error) => {
                    return AssertionResult { attempts: poll.looks, ..AssertionResult::of(Err(error.message)) };
                }
            }
        }
        AssertionResult { attempts: poll.looks, ..outcome }
    }

    /// The outer error is one that another try would meet again.
    async fn compare(&self, call: &Call, reply: &Value) -> Result<Compared> {
        let Assertion { matchers, frame, .. } = &self.assertion;
        Ok(match &self.subject {
            Subject::Elements(query) => self.assertion.compare_elements(&call.dom().await?.probe(query, true).await?),
            Subject::Script(script) => {
                let value = super::script::ask(call, frame.as_deref(), script, Reading::Value).await?;
                value.map(|value| matchers.or_truthy().compare(&value))
            }
            Subject::Field(path) => match at_path(reply, path).unwrap_or_default() {
                Value::Null if !matchers.ask_for_absence() => Err("the reply has no such field".into()),
                value => Ok(matchers.or_truthy().compare(&value)),
            },
        })
    }

    fn failure(&self, code: Code, name: &str, outcome: &AssertionResult) -> crate::error::Error {
        let Assertion { js, selector, field, .. } = &self.assertion;
        let subject = [js, selector, field].into_iter().flatten().next().map_or("", |subject| subject.trim());
        let cause = outcome.error.clone().unwrap_or_else(|| {
            let (expected, actual) = (outcome.expected.to_string(), outcome.actual.to_string());
            format!("wanted {} {expected:.200}, got {actual:.200}", outcome.matcher.unwrap_or_default())
        });
        code.error(format!("`{name}` failed on `{subject:.200}`: {cause}")).with(&format!("{name}Result"), outcome)
    }
}

impl AssertionResult {
    fn of(compared: Compared) -> Self {
        let decisive = compared
            .map(|comparisons| comparisons.into_iter().reduce(|first, next| if first.holds { next } else { first }));
        match decisive {
            Ok(Some(Comparison { matcher, expected, actual, holds })) => {
                Self { passed: holds, matcher: Some(matcher), expected, actual: shortened(actual), ..Self::default() }
            }
            other => Self { error: other.err(), ..Self::default() },
        }
    }
}

fn shortened(value: Value) -> Value {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if text.chars().nth(MAX_SHOWN_VALUE).is_none() { value } else { format!("{text:.MAX_SHOWN_VALUE$}...").into() }
}
