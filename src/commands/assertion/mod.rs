//! An assertion reads the page or a reply, and compares.

mod checks;
mod matchers;
mod secrecy;

pub use checks::{Checks, unmet_expectation};
pub use secrecy::is_about_credential;
use std::time::Duration;

use matchers::{Comparison, Matchers, at_path};
use schemars::JsonSchema;
use secrecy::hide_texts;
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
    redact::{REDACTED, mask_fields},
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
    /// Its frame was there before the command, so the frame's absence is no mistake in its name.
    frame_may_go: bool,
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
    /// It was about a password field.
    #[serde(skip)]
    secret: bool,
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
        if let Some(vacuity) = self.matchers.vacuity(self.selector.is_some()) {
            return Err(vacuity.into());
        }
        let subject = subject.map_err(|error| format!("cannot be used: {error}"))?;
        Ok(ValidAssertion { subject, assertion: self, frame_may_go: false })
    }

    /// The texts that it compares with.
    fn texts(&self) -> impl Iterator<Item = &str> {
        [&self.elements.text, &self.elements.not_text]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .chain(self.matchers.texts())
    }

    fn compare_elements(&self, probe: &Probe) -> Compared {
        let ElementMatchers { visible, hidden, text, not_text, count } = &self.elements;
        let (shown, actual) = (probe.visible > 0, json!(probe.text));
        let mut comparisons = self.matchers.compare(&actual, true);
        if !shown && (!comparisons.is_empty() || text.is_some() || not_text.is_some()) {
            return Err(if probe.count == 0 { "nothing matches" } else { "no match is visible" }.into());
        }
        let denies = not_text.is_some()
            || comparisons.iter().any(|comparison| comparison.matcher == "notEquals" && comparison.expected != "");
        if denies && probe.secret {
            return Err("a password field's value is not read, so nothing can be said of what it lacks".into());
        }
        let bare = comparisons.is_empty() && self.elements == ElementMatchers::default();
        let is = |matcher, expected: Value, actual: Value| Comparison {
            matcher,
            holds: expected == actual,
            expected,
            actual,
            mismatched: false,
        };
        let folded = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let shows = |matcher, part: &String, wanted| {
            let holds = folded(&probe.text).contains(&folded(part)) == wanted;
            Comparison { matcher, holds, expected: json!(part), actual: actual.clone(), mismatched: false }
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

    /// Call it before the command, which may remove the frame.
    async fn note_frame(&mut self, call: &Call) {
        if let (Subject::Elements(_), Some(frame)) = (&self.subject, &self.assertion.frame) {
            self.frame_may_go = async { call.dom().await?.frame(Some(frame)).await }.await.is_ok();
        }
    }

    async fn check(&self, call: &Call, reply: &Value) -> AssertionResult {
        let mut poll = Poll::new(self.timeout());
        let mut outcome = AssertionResult::of(Err("the page did not answer".into()));
        while !outcome.passed {
            match poll.next(self.compare(call, reply)).await {
                Ok(Some(result)) => outcome = result,
                Ok(None) => break,
                Err(error) => {
                    return AssertionResult { attempts: poll.looks, ..AssertionResult::of(Err(error.message)) };
                }
            }
        }
        if outcome.secret || self.names_credential(call) {
            self.assertion.texts().for_each(|text| call.redact(text));
        }
        if outcome.secret {
            [&mut outcome.expected, &mut outcome.actual].into_iter().for_each(hide_texts);
        }
        AssertionResult { attempts: poll.looks, ..outcome }
    }

    /// The error is one that another try would meet again.
    async fn compare(&self, call: &Call, reply: &Value) -> Result<AssertionResult> {
        let Assertion { matchers, frame, .. } = &self.assertion;
        Ok(AssertionResult::of(match &self.subject {
            Subject::Elements(query) => match call.dom().await?.probe(query, true).await? {
                probe if probe.no_frame && !self.frame_may_go => {
                    Err(format!("there is no frame {:?}; see list_frames", frame.as_deref().unwrap_or_default()))
                }
                probe => {
                    let result = AssertionResult::of(self.assertion.compare_elements(&probe));
                    return Ok(AssertionResult { secret: probe.secret, ..result });
                }
            },
            Subject::Script(script) => {
                let value = super::script::ask(call, frame.as_deref(), script, Reading::Value).await?;
                value.map(|value| matchers.or_truthy().compare(&value, false))
            }
            Subject::Field(path) => match at_path(reply, path).unwrap_or_default() {
                Value::Null if !matchers.ask_for_absence() => Err("the reply has no such field".into()),
                value => {
                    // A script's result has a type of its own; any other string came from the page.
                    let is_page_text = !path.starts_with("result") && !path.starts_with("readback");
                    let result = AssertionResult::of(Ok(matchers.or_truthy().compare(&value, is_page_text)));
                    return Ok(AssertionResult { secret: value == REDACTED, ..result });
                }
            },
        }))
    }

    fn names_credential(&self, call: &Call) -> bool {
        let Assertion { js, selector, field, .. } = &self.assertion;
        is_about_credential(
            call.command,
            json!({"js": js, "selector": selector, "field": field}).as_object().expect("an object"),
        )
    }

    fn failure(&self, call: &Call, code: Code, name: &str, outcome: &AssertionResult) -> crate::error::Error {
        let Assertion { js, selector, field, .. } = &self.assertion;
        let subject = [js, selector, field].into_iter().flatten().next().map_or("", |subject| subject.trim());
        // The message goes on to histories and reports. It is masked before it is cut, so that no half is left.
        let quoted = |value: &Value| {
            let mut value = value.clone();
            if self.names_credential(call) {
                hide_texts(&mut value);
            }
            mask_fields(&mut value);
            call.service.redactor.mask_json(&mut value);
            call.task().iter().for_each(|task| task.credentials.mask_json(&mut value));
            format!("{:.200}", value.to_string())
        };
        let wanted = outcome
            .matcher
            .map(|matcher| format!("wanted {matcher} {}, got {}", quoted(&outcome.expected), quoted(&outcome.actual)));
        let cause = wanted.into_iter().chain(outcome.error.clone()).collect::<Vec<_>>().join("; ");
        code.error(format!("`{name}` failed on `{subject:.200}`: {cause}")).with(&format!("{name}Result"), outcome)
    }
}

impl AssertionResult {
    fn of(compared: Compared) -> Self {
        let decisive = compared
            .map(|comparisons| comparisons.into_iter().reduce(|first, next| if first.holds { next } else { first }));
        match decisive {
            Ok(Some(Comparison { matcher, expected, actual, holds, mismatched })) => {
                let error = mismatched.then(|| "they are of different types, so they could never be equal".into());
                Self {
                    passed: holds,
                    matcher: Some(matcher),
                    expected,
                    actual: shortened(actual),
                    error,
                    ..Self::default()
                }
            }
            other => Self { error: other.err(), ..Self::default() },
        }
    }
}

fn shortened(value: Value) -> Value {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if text.chars().nth(MAX_SHOWN_VALUE).is_none() { value } else { format!("{text:.MAX_SHOWN_VALUE$}...").into() }
}
