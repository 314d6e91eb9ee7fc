//! From history entries to steps: locators for indices and points, and variables for what must not be stored.

use serde_json::{Map, Value, json};

use crate::{
    commands::browser_action::xml,
    config::secrets,
    error::Code,
    tasks::history::{Entry, REDACTED},
};

/// Parameters of `start` that shape the page, as opposed to choosing the browser or the profile.
const SETTINGS: [&str; 7] =
    ["networkRecording", "viewport", "pixelRatio", "locale", "timezone", "timezoneId", "userAgent"];

/// Parameters that served the live client, or hold only for its snapshot.
const LIVE_ONLY: [&str; 3] = ["observe", "snapshotVersion", "sensitive"];

/// Commands that do not act, but that later steps may depend on.
const PREPARES: [&str; 7] = ["unroute", "grant_", "wait", "execute_js", "set_", "clear_", "route"];

#[derive(Default)]
pub struct Script {
    pub start: Map<String, Value>,
    pub steps: Vec<Value>,
    /// Each name, with the field that its value goes into.
    pub variables: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// The field of the step in hand.
    target: String,
}

impl Script {
    pub fn add(&mut self, entry: &Entry) {
        let mut params = entry.params.as_object().cloned().unwrap_or_default();
        params.retain(|name, _| !LIVE_ONLY.contains(&name.as_str()));
        let matters =
            entry.acts || params.contains_key("expect") || PREPARES.iter().any(|verb| entry.method.starts_with(verb));
        match entry.method {
            // A batch's steps have entries of their own.
            "commands" => {}
            _ if !matters => {}
            method if !entry.ok => {
                if entry.acts
                    && matches!(
                        entry.error_code,
                        Some(Code::ActionFailed | Code::CommandTimeout | Code::PopupNotOpened)
                    )
                {
                    self.warn(&format!("would have been a {method}, which failed but may have had an effect"));
                }
            }
            "start" => self.begin(params),
            "browser_action" => self.browser_action(params, entry),
            method => self.command(method, params, entry),
        }
    }

    fn warn(&mut self, about_next_step: &str) {
        self.warnings.push(format!("step {} {about_next_step}", self.steps.len() + 1));
    }

    fn begin(&mut self, mut params: Map<String, Value>) {
        let joins = params.get("attach") == Some(&json!(true)) || params.get("mode") == Some(&json!("remote"));
        if joins || ["state", "profile", "userDataDir"].iter().any(|name| params.contains_key(*name)) {
            self.warnings.push("the task began with a profile or saved state, and a run begins with no logins".into());
        }
        params.retain(|name, _| SETTINGS.contains(&name.as_str()));
        self.start = params;
    }

    fn browser_action(&mut self, params: Map<String, Value>, entry: &Entry) {
        let mut params = Value::from(params);
        match params["xml"].as_str() {
            // XML that held a password is not kept.
            Some(REDACTED) => params = json!({"action": "type", "text": REDACTED}),
            Some(xml) => xml::children(xml).into_iter().flatten().for_each(|(name, value)| params[name] = value.into()),
            None => {}
        }
        let only = |names: &[&str]| {
            let kept = names.iter().chain(&["settle", "expect", "precondition"]);
            kept.filter_map(|name| Some(((*name).to_owned(), params.get(name)?.clone()))).collect::<Map<_, _>>()
        };
        match (params["action"].as_str().unwrap_or_default().trim().to_lowercase().as_str(), &entry.locator) {
            ("launch", _) => {
                self.begin(only(&["viewport", "mode"]));
                self.command("navigate", only(&["url"]), entry);
            }
            ("screenshot" | "close", _) if params.get("expect").is_none() => {}
            ("click", Some(_)) => self.command("click_element_by_selector", located(only(&[]), entry), entry),
            ("hover", Some(_)) => self.command("hover_element_by_index", located(only(&[]), entry), entry),
            ("type", _) => self.command("keyboard_type", only(&["text", "secret"]), entry),
            _ => self.command("browser_action", only(&["action", "coordinate", "text", "size"]), entry),
        }
    }

    fn command(&mut self, mut method: &str, mut params: Map<String, Value>, entry: &Entry) {
        let at_a_point = method == "mouse_click" && entry.locator.is_some();
        if at_a_point || (params.contains_key("index") && entry.locator.is_some()) {
            params = located(params, entry);
            method = match method {
                "mouse_click" => "mouse_click_by_selector",
                "click_element_by_index" => "click_element_by_selector",
                "input_text" => "input_text_by_selector",
                other => other,
            };
        }
        if let (true, Some(locator)) = (params.contains_key("targetIndex"), entry.other_locators.first()) {
            params.shift_remove("targetIndex");
            params.insert("targetSelector".into(), locator.as_str().into());
        }
        let fields = params.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten();
        for (field, locator) in fields.filter_map(Value::as_object_mut).zip(&entry.other_locators) {
            if field.shift_remove("index").is_some() {
                field.shift_insert(0, "selector".into(), locator.as_str().into());
            }
        }
        let assertions: Vec<_> =
            ["precondition", "expect"].iter().filter_map(|name| params.shift_remove_entry(*name)).collect();
        let mut step: Value = [(method.to_owned(), params.into())].into_iter().chain(assertions).collect();
        self.review(method, "", &mut step);
        self.steps.push(step);
    }

    /// Puts variables in, escapes what would be read as one, and notes what may not replay.
    fn review(&mut self, method: &str, name: &str, value: &mut Value) {
        let is_credential = matches!((method, name), ("set_cookie", "value") | ("set_headers", "headersJson"));
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.review(method, name, item)),
            Value::Object(fields) => {
                let is_params = name == method || name == "fields";
                let has = |names: &[&str]| is_params && names.iter().any(|name| fields.contains_key(*name));
                if has(&["index", "targetIndex"]) {
                    self.warn("keeps an index, which holds only after the same snapshots; give it a selector");
                } else if has(&["x", "coordinate"]) {
                    self.warn("keeps its coordinates, since no control was there to name");
                }
                if let Some(target) = ["selector", "label", "name"]
                    .iter()
                    .find_map(|name| fields.get(*name)?.as_str().filter(|_| is_params))
                {
                    self.target = target.to_owned();
                }
                let secret = is_params.then(|| fields.shift_remove("secret")).flatten();
                fields.iter_mut().for_each(|(name, field)| self.review(method, name, field));
                if let Some(Value::String(secret)) = secret {
                    let typed = if name == "fields" {
                        "value"
                    } else if method == "send_keys" {
                        "keys"
                    } else {
                        "text"
                    };
                    fields.insert(typed.into(), self.variable(&secret, "").into());
                }
            }
            Value::String(text) if text == REDACTED || is_credential => {
                let stem = match (method, name) {
                    ("set_cookie", _) => "COOKIE".into(),
                    (_, "headersJson") => "HEADERS".into(),
                    (_, "text" | "value" | "keys" | "key" | "equals" | "contains") => "PASSWORD".into(),
                    _ => name.to_uppercase(),
                };
                // Keystrokes add to what a field holds, so each run of them is a value of its own.
                let fills = method.starts_with("input_text") || method == "fill_form";
                let field =
                    if fills || method == "set_cookie" { self.target.clone() } else { self.steps.len().to_string() };
                *text = self.variable(&stem, &field);
            }
            Value::String(text) => {
                if text
                    .strip_prefix('[')
                    .and_then(|rest| rest.strip_suffix(" bytes]"))
                    .is_some_and(|size| size.parse::<u64>().is_ok())
                {
                    self.warn("had a value too long for the history; put it back");
                }
                *text = secrets::mask(&text.replace("${", "$${")).into_owned();
                while let Some((secret, _)) = text.split_once("[secret ").and_then(|(_, rest)| rest.split_once(']')) {
                    *text = text.replace(&format!("[secret {secret}]"), &self.variable(secret, ""));
                }
                if text.contains(REDACTED) {
                    *text = text.replace(REDACTED, &self.variable("PASSWORD", text));
                }
            }
            _ => {}
        }
    }

    /// `${STEM}` for the first field that needs one, `${STEM_2}` for the next.
    fn variable(&mut self, stem: &str, field: &str) -> String {
        let stem = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
        let mut free = names.filter(|name| self.variables.iter().all(|(taken, owner)| taken != name || owner == field));
        let name = free.next().unwrap_or_default();
        if self.variables.iter().all(|(taken, _)| *taken != name) {
            self.variables.push((name.clone(), field.to_owned()));
        }
        format!("${{{name}}}")
    }
}

/// A locator names its frame too.
fn located(mut params: Map<String, Value>, entry: &Entry) -> Map<String, Value> {
    params.retain(|name, _| !["index", "x", "y", "frame"].contains(&name.as_str()));
    params.shift_insert(0, "selector".into(), json!(entry.locator));
    params
}
