//! A step as reports show it: as its file has it, so with no variable's value, and with no password.

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    protocol::{Command, Tag},
    redact::REDACTED,
};

#[derive(Debug)]
pub struct Caption {
    method: &'static str,
    written: Value,
    /// Pointers into the parameters, to typed text that no run has yet shown to be something other than a password.
    withheld: Mutex<Vec<String>>,
}

impl Caption {
    pub(super) fn new(command: &Command, written: Value) -> Self {
        let method = command.name;
        let params = &written[method];
        let fields = (0..params["fields"].as_array().map_or(0, Vec::len)).map(|field| format!("/fields/{field}/value"));
        let is_literal = |value: &Value| match value {
            Value::String(text) => !(text.starts_with("${") && text.find('}') == Some(text.len() - 1)),
            other => other.is_number(),
        };
        let typed = ["/text", "/keys", "/xml", "/password"].map(String::from).into_iter().chain(fields);
        let types = command.is(Tag::TakesText);
        let withheld = typed.filter(|pointer| types && params.pointer(pointer).is_some_and(is_literal)).collect();
        Self { method, written, withheld: Mutex::new(withheld) }
    }

    pub fn withholds_text(&self) -> bool {
        !self.withheld.lock().is_empty()
    }

    /// Shows whatever the task's history shows, given the step's parameters as recorded there.
    pub fn reveal(&self, recorded: &Value) {
        self.withheld.lock().retain(|pointer| recorded.pointer(pointer).is_none_or(|value| value == REDACTED));
    }

    fn shown(&self) -> Value {
        let mut shown = self.written.clone();
        for pointer in self.withheld.lock().iter() {
            if let Some(text) = shown[self.method].pointer_mut(pointer) {
                *text = REDACTED.into();
            }
        }
        shown
    }

    /// The parameters' values on one short line.
    pub fn summary(&self) -> String {
        shorten(&words(&self.shown()[self.method]).join(" "), 80)
    }

    pub fn source(&self) -> String {
        shorten(&serde_saphyr::to_string(&json!([self.shown()])).unwrap_or_default(), 4000)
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
