//! Answers the service's calls into page code, as a page with one button would.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::backend::Input;

pub struct FakePage {
    pub url: String,
    /// Until then, nothing matches a selector.
    pub appears_at: Instant,
    /// How long the request takes that a click starts.
    pub work: Duration,
    /// Where a click leads.
    pub link: Option<String>,
    /// What the guard says of the next presses, from the last; after those it says `delivered`.
    pub verdicts: Vec<&'static str>,
    busy_until: Instant,
}

impl Default for FakePage {
    fn default() -> Self {
        let (url, now) = ("about:blank".into(), Instant::now());
        Self { url, appears_at: now, work: Duration::ZERO, link: None, verdicts: Vec::new(), busy_until: now }
    }
}

/// The name and the argument of the function that an expression calls.
pub fn read_call(expression: &str) -> (String, Value) {
    let (function, rest) = expression.split_once("api.").and_then(|(_, call)| call.split_once('(')).unwrap();
    let literal = rest.split_once(".parse(").unwrap().1;
    let argument: String = serde_json::Deserializer::from_str(literal).into_iter().next().unwrap().unwrap();
    (function.into(), serde_json::from_str(&argument).unwrap())
}

impl FakePage {
    /// Gives the URL that the input leads to.
    pub(super) fn receive(&mut self, step: Input) -> Option<String> {
        let Input::Up(_) = step else { return None };
        self.busy_until = Instant::now() + self.work;
        self.link.clone()
    }

    /// How long a call waits inside the page.
    pub(super) fn wait(&self, function: &str, request: &Value) -> Duration {
        let look = if function == "settle" { request } else { &request["settle"] };
        let slice = Duration::from_millis(look["slice"].as_u64().unwrap_or(0));
        slice.min(self.busy_until.saturating_duration_since(Instant::now()))
    }

    pub(super) fn answer(&mut self, function: &str, request: &Value) -> Value {
        let url = &self.url;
        let focused = json!({
            "tag": "BODY", "id": "", "className": "", "placeholder": "", "isBody": true, "editable": false, "password": false,
        });
        let begun = json!({"url": url, "hasFocus": true, "focused": focused});
        let pending = Vec::from_iter((Instant::now() < self.busy_until).then_some("request /slow"));
        let report = json!({
            "pending": pending, "parsing": false, "activity": 0, "changed": false, "leaving": self.link.as_ref().is_some_and(|link| link != url),
            "newWindows": 0, "newDownloads": 0, "url": url, "console": {"document": "1", "lines": []},
        });
        let value = match request["operation"].as_str() {
            Some("watchDrag") => json!({"root": 1, "ticket": 1, "isHtml": false}),
            Some("verdict") => json!({"value": {"carried": false}}),
            _ => json!(false),
        };
        match function {
            "describePage" => json!({"url": url, "title": ""}),
            "awaitDocument" => {
                json!({"reached": true, "aborted": false, "asksPassword": false, "url": url, "status": 200})
            }
            "begin" => begun,
            "readChanged" => Value::Null,
            "beginPress" => json!({"begun": begun, "guard": 1}),
            "settle" => report,
            "carryNextDrag" | "wasCarried" => json!(false),
            "guardKeys" => json!(1),
            "awaitDelivery" => json!(self.verdicts.is_empty()),
            "endGuard" => match self.verdicts.pop() {
                Some(verdict) => json!({"verdict": verdict}),
                None => json!({"verdict": "delivered", "report": report}),
            },
            "element" if Instant::now() < self.appears_at => json!({"outcome": "miss", "state": "missing"}),
            "element" => json!({
                "outcome": "found", "handle": 1, "matched": 1, "point": {"x": 50, "y": 50}, "inDropdown": false,
                "password": false, "value": value, "begun": (request["begin"] == true).then_some(begun),
                "guard": request["guard"].is_object().then_some(1),
            }),
            _ => unimplemented!("the fake page has no {function}"),
        }
    }
}
