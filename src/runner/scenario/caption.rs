//! A step as reports show it: as its file has it, so with no variable's value, and with no credential.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::{
    commands::{ASSERTIONS, is_about_credential},
    protocol::{Command, Tag},
    redact::{REDACTED, TYPED_PARAMS, mask_fields},
};

#[derive(Debug)]
pub struct Caption {
    method: &'static str,
    written: Value,
    /// Without the credentials that the file itself shows to be such.
    masked: Value,
    /// Pointers into the parameters, to typed text that no run has yet shown to be something other than a password.
    withheld: Mutex<Vec<String>>,
    /// A run has shown its assertions to be about a password field.
    asserts_password: AtomicBool,
}

fn is_literal(value: &Value) -> bool {
    match value {
        Value::String(text) => !(text.starts_with("${") && text.find('}') == Some(text.len() - 1)),
        other => other.is_number(),
    }
}

/// Masks what a step's assertions compare with, beside the command or among its parameters, where `hides` says so.
fn mask_assertions(step: &mut Value, method: &str, hides: impl Fn(&Map<String, Value>, &Value) -> bool) {
    for pointer in ASSERTIONS.iter().flat_map(|name| [format!("/{name}"), format!("/{method}/{name}")]) {
        let Some(Value::Object(assertion)) = step.pointer_mut(&pointer) else { continue };
        let written = assertion.clone();
        for (key, value) in assertion {
            if TYPED_PARAMS.contains(&key.as_str()) && value.is_string() && is_literal(value) && hides(&written, value)
            {
                *value = REDACTED.into();
            }
        }
    }
}

impl Caption {
    pub(super) fn new(command: &Command, written: Value) -> Self {
        let method = command.name;
        let params = &written[method];
        let fields = (0..params["fields"].as_array().map_or(0, Vec::len))
            .flat_map(|field| ["value", "text"].map(|key| format!("/fields/{field}/{key}")));
        let typed = ["/text", "/keys", "/key", "/xml", "/password"].map(String::from).into_iter().chain(fields);
        // One key may be a part of a password, though a named key is not.
        let is_typed = |pointer: &str, value: &Value| match pointer {
            "/key" | "/keys" if words(value).concat().chars().count() == 1 => command.acts,
            _ => command.is(Tag::TakesText),
        };
        let withheld = typed
            .filter(|pointer| {
                params.pointer(pointer).is_some_and(|value| is_literal(value) && is_typed(pointer, value))
            })
            .collect();
        let mut masked = written.clone();
        // The method's own name is no credential's.
        masked.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(mask_fields);
        let declared = command.credential.and_then(|credential| masked.get_mut(method)?.get_mut(credential.param));
        declared.filter(|value| is_literal(value)).into_iter().for_each(|value| *value = REDACTED.into());
        mask_assertions(&mut masked, method, |assertion, _| is_about_credential(Some(command), assertion));
        Self { method, written, masked, withheld: Mutex::new(withheld), asserts_password: AtomicBool::new(false) }
    }

    pub fn withholds_text(&self) -> bool {
        !self.withheld.lock().is_empty()
    }

    /// Shows whatever the task's history shows, given the step's parameters as recorded there.
    pub fn reveal(&self, recorded: &Value) {
        self.withheld.lock().retain(|pointer| recorded.pointer(pointer).is_none_or(|value| value == REDACTED));
    }

    /// Hides what its assertions compare with, if the reply does.
    pub fn follow_reply(&self, data: &Value) {
        if ASSERTIONS.iter().any(|name| data[format!("{name}Result")]["expected"] == REDACTED) {
            self.asserts_password.store(true, Ordering::Relaxed);
        }
    }

    /// The values of the file that it does not show, but for those of its assertions.
    pub fn hidden_values(&self) -> Vec<String> {
        let mut found = Vec::new();
        differences(&self.written[self.method], &self.shown()[self.method], &mut found);
        found
    }

    fn shown(&self) -> Value {
        let mut shown = self.masked.clone();
        for pointer in self.withheld.lock().iter() {
            if let Some(text) = shown[self.method].pointer_mut(pointer) {
                *text = REDACTED.into();
            }
        }
        mask_assertions(&mut shown, self.method, |_, _| self.asserts_password.load(Ordering::Relaxed));
        shown
    }

    /// The parameters' values on one short line.
    pub fn summary(&self) -> String {
        let mut params = self.shown()[self.method].take();
        params
            .as_object_mut()
            .into_iter()
            .for_each(|params| params.retain(|key, _| !ASSERTIONS.contains(&key.as_str())));
        shorten(&words(&params).join(" "), 80)
    }

    /// `hidden` is what the scenario's steps hide, which an assertion must not give away.
    pub fn source(&self, hidden: &[String]) -> String {
        let mut shown = self.shown();
        mask_assertions(&mut shown, self.method, |_, value| hidden.iter().any(|hidden| value == hidden));
        shorten(&serde_saphyr::to_string(&json!([shown])).unwrap_or_default(), 4000)
    }
}

/// Collects the parts of `written` that `shown` has a mask for.
fn differences(written: &Value, shown: &Value, found: &mut Vec<String>) {
    match (written, shown) {
        (Value::Array(written), Value::Array(shown)) => {
            written.iter().zip(shown).for_each(|(written, shown)| differences(written, shown, found));
        }
        (Value::Object(written), _) => written.iter().for_each(|(key, value)| differences(value, &shown[key], found)),
        (_, Value::String(shown)) if shown.contains(REDACTED) => {
            let written = written.as_str().map_or_else(|| written.to_string(), str::to_owned);
            let around: Vec<_> = shown.split(REDACTED).map(regex::escape).collect();
            let pattern = Regex::new(&format!("(?s)^{}$", around.join("(.*?)"))).ok();
            let parts = pattern.and_then(|pattern| pattern.captures(&written));
            let parts = parts.iter().flat_map(|parts| parts.iter().skip(1).flatten());
            found.extend(parts.map(|part| part.as_str().trim_start_matches("Bearer ").trim().to_owned()));
        }
        _ => {}
    }
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => text.split_whitespace().map(str::to_owned).collect(),
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Object(entries) => entries.values().flat_map(words).collect(),
        other => vec![other.to_string()],
    }
}

pub fn shorten(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
