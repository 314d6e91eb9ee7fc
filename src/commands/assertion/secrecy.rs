//! Which assertions compare credentials, whose values no message or report may quote.

use serde_json::{Map, Value};

use crate::{
    protocol::{Command, Tag},
    redact::{REDACTED, is_credential, labels_credential},
};

/// The fields of cookies and saved state that hold no credential.
const HARMLESS: [&str; 5] = ["name", "domain", "path", "sameSite", "origin"];

/// Whether an assertion, beside this command, compares a credential.
pub fn is_about_credential(command: Option<&Command>, assertion: &Map<String, Value>) -> bool {
    let text = |key: &str| assertion.get(key).and_then(Value::as_str);
    let gives_them = command.is_some_and(|command| command.is(Tag::GivesCredentials));
    let is_harmless = |path: &str| path.rsplit_once('.').is_some_and(|(_, last)| HARMLESS.contains(&last));
    // `#password-error` shows a message.
    let ends_in_credential = |selector: &str| {
        let last_word = selector
            .trim_end_matches(|letter: char| !letter.is_alphanumeric())
            .rfind(|letter: char| !letter.is_alphanumeric());
        labels_credential(selector) && !labels_credential(&selector[..last_word.unwrap_or(0)])
    };
    text("field").is_some_and(|path| is_credential(path) || (gives_them && !is_harmless(path)))
        || text("js").is_some_and(|script| labels_credential(script) || script.contains(".cookie"))
        || text("selector").is_some_and(ends_in_credential)
}

/// Emptiness, numbers and booleans give nothing away.
pub fn hide_texts(value: &mut Value) {
    match value {
        Value::String(text) if !text.is_empty() => *text = REDACTED.into(),
        Value::Array(items) => items.iter_mut().for_each(hide_texts),
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(key, _)| !HARMLESS.contains(&key.as_str()))
            .for_each(|(_, field)| hide_texts(field)),
        _ => {}
    }
}
