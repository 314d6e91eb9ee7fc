//! A task's record of its commands.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Call, Command, Group};
use crate::{
    error::Result,
    tasks::history::{Entry, REDACTED},
};

const MAX_KEPT_TEXT: usize = 20_000;
/// Parameters that may carry what is typed, or assert on it.
const TYPED: &[&str] = &["text", "value", "keys", "key", "xml", "equals", "contains"];

static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\s*\w+://[^/?#:]*:)[^/?#]+@").expect("valid"));

pub fn group() -> Group {
    let summary = "Lists what the task has done, oldest first.";
    Group {
        name: "History",
        commands: vec![Command::new("get_action_history", summary, list).example(json!({"pageSize": 10}))],
    }
}

pub(super) struct Ran {
    pub command: &'static Command,
    pub params: Value,
    pub sensitive: bool,
    pub started_at: i64,
    pub took: Duration,
}

pub(super) fn record(call: &Call, ran: Ran, outcome: &Result<Value>) {
    let Ran { command, mut params, sensitive, started_at, took } = ran;
    let Ok(task) = call.task() else { return };
    let notes = std::mem::take(&mut *call.notes.lock());
    // A failed command may not have learned that its text was for a password field.
    let hides_typed = sensitive || (command.acts && outcome.is_err());
    let secret = |name: &str, text: &str| {
        let password = |password: &String| !password.is_empty() && (text == password || name == "xml");
        name == "headersJson"
            || (name != "secret" && crate::tasks::traffic::credentials::is_credential(name))
            || (hides_typed && TYPED.contains(&name))
            || (TYPED.contains(&name) && notes.passwords.iter().any(password))
    };
    scrub("", &mut params, &secret);
    let locator = outcome.as_ref().ok().and_then(|data| data["locator"].as_str().map(str::to_owned));
    task.history.lock().push(Entry {
        method: command.name,
        params,
        acts: command.acts,
        ok: outcome.is_ok(),
        error_code: outcome.as_ref().err().map(|error| error.code),
        msg: outcome.as_ref().err().map(|error| error.message.clone()),
        locator: locator.or(notes.locator),
        other_locators: outcome.as_ref().map(other_locators).unwrap_or_default(),
        started_at,
        duration_ms: took.as_millis() as u64,
    });
}

fn other_locators(data: &Value) -> Vec<String> {
    let fields = data["fields"].as_array().into_iter().flatten().map(|field| &field["locator"]);
    fields.chain([&data["targetLocator"]]).map_while(Value::as_str).map(str::to_owned).collect()
}

fn scrub(name: &str, value: &mut Value, secret: &dyn Fn(&str, &str) -> bool) {
    match value {
        Value::String(text) if secret(name, text) => *text = REDACTED.into(),
        Value::String(text) if text.len() > MAX_KEPT_TEXT => *text = format!("[{} bytes]", text.len()),
        Value::String(text) if name == "url" => {
            *text = URL_PASSWORD.replace(text, format!("${{1}}{REDACTED}@")).into_owned()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(name, item, secret)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| scrub(name, field, secret)),
        _ => {}
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
struct Page {
    /// Counted from 1.
    #[schemars(range(min = 1))]
    page: usize,
    #[schemars(range(min = 1, max = 1000))]
    page_size: usize,
    /// Also list the commands that only read.
    all: bool,
}

impl Default for Page {
    fn default() -> Self {
        Self { page: 1, page_size: 20, all: false }
    }
}

#[derive(Serialize, JsonSchema)]
struct History {
    actions: Vec<Entry>,
    /// The entries on all pages.
    total: usize,
}

async fn list(call: Call, Page { page, page_size, all }: Page) -> Result<History> {
    let task = call.task()?;
    let history = task.history.lock();
    let entries = || history.since(0).filter(|entry| all || entry.acts);
    let actions = entries().skip((page - 1).saturating_mul(page_size)).take(page_size).cloned().collect();
    Ok(History { actions, total: entries().count() })
}
