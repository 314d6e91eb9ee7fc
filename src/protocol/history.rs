//! Adds a command that has run to its task's history, without its passwords.

use std::time::Duration;

use serde_json::Value;

use super::{Call, Command};
use crate::{
    error::Result,
    redact::{REDACTED, TYPED_PARAMS, is_credential, mask_url_password},
    tasks::history::Entry,
};

const MAX_KEPT_TEXT: usize = 20_000;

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
            || (name != "secret" && is_credential(name))
            || (hides_typed && TYPED_PARAMS.contains(&name))
            || (TYPED_PARAMS.contains(&name) && notes.passwords.iter().any(password))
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
        Value::String(text) if name == "url" => *text = mask_url_password(text),
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(name, item, secret)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| scrub(name, field, secret)),
        _ => {}
    }
}
