//! From history entries to steps: locators for indices and points, and variables for what must not be stored.

use serde_json::{Map, Value, json};

use crate::{
    commands::{assertion::ASSERTIONS, browser_action::xml},
    error::{Code, Result},
    protocol::{Call, Command, Registry, Tag},
    redact::{REDACTED, Redactor, TYPED_PARAMS, is_credential},
    tasks::history::Entry,
};

/// Parameters of `start` that shape the page, as opposed to choosing the browser or the profile.
const SETTINGS: [&str; 7] =
    ["networkRecording", "viewport", "pixelRatio", "locale", "timezone", "timezoneId", "userAgent"];

/// Parameters that served the live client, or hold only for its snapshot.
const LIVE_ONLY: [&str; 3] = ["observe", "snapshotVersion", "sensitive"];

pub struct Recorder<'a> {
    redactor: &'a Redactor,
    registry: &'a Registry,
    pub start: Map<String, Value>,
    pub steps: Vec<Value>,
    /// Each name, with the field that its value goes into.
    pub variables: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// The field of the step in hand.
    target: String,
    in_assertion: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(call: &'a Call) -> Self {
        let (start, steps, variables, warnings, target, in_assertion) = Default::default();
        Self {
            redactor: &call.service.redactor,
            registry: call.registry,
            start,
            steps,
            variables,
            warnings,
            target,
            in_assertion,
        }
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        let command = self.registry.find(entry.method)?;
        let mut params = entry.params.as_object().cloned().unwrap_or_default();
        params.retain(|name, _| !LIVE_ONLY.contains(&name.as_str()));
        if let Some(code) = entry.error_code {
            if entry.acts && matches!(code, Code::ActionFailed | Code::CommandTimeout | Code::PopupNotOpened) {
                self.warn(&format!("would have been a {}, which failed but may have had an effect", entry.method));
            }
        } else if command.is(Tag::StartsTask) {
            self.begin(params);
        } else if command.is(Tag::TakesAction) {
            self.browser_action(params, entry)?;
        } else if entry.acts || params.contains_key("expect") || command.is(Tag::Replayed) {
            self.command(entry.method, params, entry)?;
        }
        Ok(())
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

    fn browser_action(&mut self, params: Map<String, Value>, entry: &Entry) -> Result<()> {
        let mut params = Value::from(params);
        match params["xml"].as_str() {
            // XML that held a password is not kept.
            Some(REDACTED) => params = json!({"action": "type", "text": REDACTED}),
            Some(xml) => {
                for (name, value) in xml::children(xml).unwrap_or_default() {
                    params[name] = value.into();
                }
            }
            None => {}
        }
        let only = |names: &[&str]| {
            let kept = names.iter().chain(&["settle", "expect", "precondition"]);
            kept.filter_map(|name| Some(((*name).to_owned(), params.get(name)?.clone()))).collect::<Map<_, _>>()
        };
        match (params["action"].as_str().unwrap_or_default().trim().to_lowercase().as_str(), &entry.locator) {
            ("launch", _) => {
                self.begin(only(&["viewport", "mode"]));
                self.command("navigate", only(&["url"]), entry)
            }
            ("screenshot" | "close", _) if params.get("expect").is_none() => Ok(()),
            ("click", Some(_)) => self.command("click_element_by_selector", located(only(&[]), entry), entry),
            ("hover", Some(_)) => self.command("hover_element_by_index", located(only(&[]), entry), entry),
            ("type", _) => self.command("keyboard_type", only(&["text", "secret"]), entry),
            _ => self.command(entry.method, only(&["action", "coordinate", "text", "size"]), entry),
        }
    }

    fn command(&mut self, method: &str, mut params: Map<String, Value>, entry: &Entry) -> Result<()> {
        let mut command = self.registry.find(method)?;
        let at_a_point = params.contains_key("x") && command.by_selector != command.name;
        if entry.locator.is_some() && (at_a_point || params.contains_key("index")) {
            params = located(params, entry);
            command = self.registry.find(command.by_selector)?;
        }
        if let Some(locator) = entry.other_locators.first()
            && params.shift_remove("targetIndex").is_some()
        {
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
        let mut step: Value = [(command.name.to_owned(), params.into())].into_iter().chain(assertions).collect();
        self.review(command, "", &mut step);
        self.steps.push(step);
        Ok(())
    }

    /// Puts variables in, escapes what would be read as one, and notes what may not replay.
    fn review(&mut self, command: &Command, name: &str, value: &mut Value) {
        let credential = command.credential.filter(|credential| credential.param == name);
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.review(command, name, item)),
            Value::Object(fields) => {
                let is_params = name == command.name || name == "fields";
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
                for (key, field) in fields.iter_mut() {
                    self.in_assertion = ASSERTIONS.contains(&name);
                    self.review(command, key, field);
                }
                if let Some(Value::String(secret)) = secret {
                    let typed = if name == "fields" { "value" } else { command.text_param };
                    fields.insert(typed.into(), self.variable(&secret, "").into());
                }
            }
            Value::String(text) if text == REDACTED || credential.is_some() => {
                let stem = match credential {
                    Some(credential) => credential.variable.into(),
                    None if TYPED_PARAMS.contains(&name) => "PASSWORD".into(),
                    None => name.to_uppercase(),
                };
                // Keystrokes add to what a field holds, so each run of them is a value of its own.
                let field =
                    if command.is(Tag::ReplacesValue) { self.target.clone() } else { self.steps.len().to_string() };
                // An assertion is about what was typed or set last.
                let stem = if command.is(Tag::GivesCredentials) { "COOKIE".into() } else { stem };
                let earlier = self.variables.iter().rfind(|(name, _)| self.in_assertion && name.starts_with(&stem));
                let field = earlier.map_or(field, |(_, owner)| owner.clone());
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
                *text = self.redactor.mask(&text.replace("${", "$${")).into_owned();
                while let Some((secret, _)) = text.split_once("[secret ").and_then(|(_, rest)| rest.split_once(']')) {
                    *text = text.replace(&format!("[secret {secret}]"), &self.variable(secret, ""));
                }
                let whole = text.clone();
                while let Some((before, after)) = text.split_once(REDACTED) {
                    // In a URL, the variable is named after its parameter.
                    let param = before.strip_suffix('=').and_then(|start| start.rsplit(['?', '&', '#']).next());
                    let stem = param.filter(|param| is_credential(param)).unwrap_or("password").to_uppercase();
                    *text = format!("{before}{}{after}", self.variable(&stem, &whole));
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
