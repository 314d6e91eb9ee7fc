//! A reply as a model reads it best: page text as plain lines, pictures as images, and the rest as one line of JSON.

use serde_json::{Map, Value};

use crate::protocol::Reply;

/// Fields that repeat others, or that matter to programs only.
const OMITTED: [&str; 8] =
    ["urlBefore", "browser_state", "snapshotVersion", "retryable", "errorCode", "errors", "waitUntil", "first"];

/// Fields that are worth telling only when they have the other value.
const USUAL: [(&str, bool); 4] =
    [("settled", true), ("newTabOpened", false), ("truncated", false), ("committed", true)];

/// When an action leads to another page, more lines than this of the old one are only counted.
const OLD_PAGE_LINES: usize = 10;

pub struct Answer {
    pub failed: bool,
    pub text: String,
    /// Its media type, and its content in base64.
    pub picture: Option<(String, String)>,
}

impl Answer {
    pub fn of(reply: Reply) -> Self {
        let mut lines = Vec::from_iter((!reply.ok).then(|| format!("{}: {}", reply.error_code(), reply.message())));
        let mut fields = if let Value::Object(fields) = reply.data { fields } else { Map::new() };
        if let Some(Value::Object(observed)) = fields.shift_remove("observed") {
            fields.extend(observed);
        }
        if fields.get("urlAfter") == fields.get("url") {
            fields.shift_remove("urlAfter");
        }
        let picture = take_picture(&mut fields);
        let page = take_page_lines(&mut fields);
        fields.retain(|name, value| match (name.as_str(), &*value) {
            ("errors", _) => reply.ok,
            ("tabs", Value::Array(tabs)) => tabs.len() > 1 || page.is_empty(),
            (name, value) => !OMITTED.contains(&name) && !USUAL.iter().any(|(usual, is)| name == *usual && value == is),
        });
        for (_, url) in fields.iter_mut().filter(|(name, _)| name.starts_with("url")) {
            if let Some(data_url) = url.as_str().filter(|url| url.starts_with("data:")) {
                *url = crate::runner::scenario::shorten(data_url, 100).into();
            }
        }
        if !fields.is_empty() || (lines.is_empty() && page.is_empty()) {
            lines.push(Value::from(fields).to_string());
        }
        lines.extend(page);
        Self { failed: !reply.ok, text: lines.join("\n"), picture }
    }
}

fn take_picture(fields: &mut Map<String, Value>) -> Option<(String, String)> {
    let text = |name| fields.get(name).and_then(Value::as_str);
    let data_url = text("screenshot").and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    let inline = text("mimeType").filter(|kind| kind.starts_with("image/")).zip(text("base64"));
    let (name, (media_type, base64)) =
        data_url.map(|found| ("screenshot", found)).or(inline.map(|found| ("base64", found)))?;
    let picture = (media_type.to_owned(), base64.to_owned());
    fields.shift_remove(name);
    Some(picture)
}

fn take_page_lines(fields: &mut Map<String, Value>) -> Vec<String> {
    let mut lines = Vec::new();
    let is_diff = ["removed", "added"].iter().all(|name| fields.get(*name).is_some_and(Value::is_array));
    if is_diff && fields.get("truncated") != Some(&Value::Bool(true)) {
        fields.retain(|name, _| !["addedCount", "removedCount", "changed"].contains(&name.as_str()));
    }
    let has_left = fields.get("urlBefore").is_some_and(|before| Some(before) != fields.get("url"));
    let gone = fields.get_mut("removed").and_then(Value::as_array_mut);
    if let Some(gone) = gone.filter(|gone| has_left && gone.len() > OLD_PAGE_LINES) {
        *gone = vec![format!("({} lines of the previous page)", gone.len()).into()];
    }
    for (name, sign) in [("removed", '-'), ("added", '+')].into_iter().filter(|_| is_diff) {
        let changed = fields.shift_remove(name).unwrap_or_default();
        lines.extend(
            changed.as_array().into_iter().flatten().filter_map(Value::as_str).map(|line| format!("{sign} {line}")),
        );
    }
    if is_diff && lines.is_empty() {
        lines.push("The text and controls in view did not change.".into());
    }
    for name in ["text", "markdown"] {
        if let Some(text) = fields.get(name).and_then(Value::as_str).filter(|text| !text.is_empty()) {
            lines.push(text.to_owned());
            fields.shift_remove(name);
        }
    }
    lines
}
