//! Adds a command that has run to its task's history, without its passwords.

use std::time::Duration;

use serde_json::Value;

use super::{Call, Command, Tag};
use crate::{
    error::Result,
    redact::{REDACTED, TYPED_PARAMS, mask_credentials, mask_fields},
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
    let failed_early = outcome.as_ref().is_err_and(|error| !error.details.contains_key("actionSucceeded"));
    let hides_typed = sensitive || (command.acts && failed_early);
    let shown = |name: &str, text: &str| {
        let password = |password: &String| !password.is_empty() && (text == password || name == "xml");
        match name {
            _ if TYPED_PARAMS.contains(&name) && (hides_typed || notes.passwords.iter().any(password)) => {
                REDACTED.into()
            }
            _ if text.len() > MAX_KEPT_TEXT => format!("[{} bytes]", text.len()),
            "selector" => text.to_owned(),
            _ => task.credentials.mask(text),
        }
    };
    if let Some(state) = params.get_mut("state").filter(|state| state.is_object()) {
        *state = REDACTED.into();
    }
    scrub("", &mut params, &shown);
    mask_fields(&mut params);
    let has_receipt = |data: &Value| data.get("urlBefore").is_some() && params["action"] != "screenshot";
    let gave_input = command.is(Tag::OpensPage) || outcome.as_ref().is_ok_and(has_receipt);
    let locator = outcome.as_ref().ok().and_then(|data| data["locator"].as_str().map(str::to_owned));
    task.history.lock().push(Entry {
        method: command.name,
        params,
        acts: command.acts,
        gave_input,
        ok: outcome.is_ok(),
        error_code: outcome.as_ref().err().map(|error| error.code),
        msg: outcome.as_ref().err().map(|error| mask_credentials(&task.credentials.mask(&error.message))),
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

/// Replaces each text by what `shown` makes of it and its key.
fn scrub(name: &str, value: &mut Value, shown: &dyn Fn(&str, &str) -> String) {
    match value {
        Value::String(text) => *text = shown(name, text),
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(name, item, shown)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| scrub(name, field, shown)),
        _ => {}
    }
}
