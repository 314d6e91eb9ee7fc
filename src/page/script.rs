//! Runs a client's JavaScript. The driver compiles it, so it also runs under a strict Content Security Policy.

mod placeholders;

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::placeholders::VALUES;
use super::{Frame, libraries::SCRIPT};
use crate::error::{Code, Effect, Error, Result};

pub const MAX_SCRIPT_BYTES: usize = 4 << 20;

pub struct Script {
    source: String,
    vars: Map<String, Value>,
    /// The keys of `vars` that the script names.
    pub applied: Vec<String>,
}

/// What is made of a script's value.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    /// JSON. Any function is called first.
    Result,
    /// JSON. Only a function that is written out is called, so that `window.start` can be asked about.
    Value,
    /// Like `Value`, as a boolean.
    Truth,
}

#[derive(Deserialize)]
pub struct Completion {
    #[serde(default)]
    value: Value,
    thrown: Option<Thrown>,
    /// The address of the document that it ran in.
    pub url: String,
}

impl Completion {
    pub fn into_value(self) -> Result<Value> {
        let Some(thrown) = self.thrown else { return Ok(self.value) };
        let message = format!("the script threw {}: {}", thrown.name, thrown.message);
        Err(Code::ActionFailed.error(message).with("error", thrown).with_effect(Effect::Ran))
    }
}

#[derive(Serialize, Deserialize)]
struct Thrown {
    name: String,
    message: String,
    stack: Vec<String>,
}

impl Script {
    pub fn new(source: &str, vars: Map<String, Value>) -> Result<Self> {
        let invalid = |cause| Code::InvalidArgument.error(cause);
        if source.len() > MAX_SCRIPT_BYTES {
            return Err(Code::LimitExceeded.error(format!("a script may have at most {MAX_SCRIPT_BYTES} bytes")));
        }
        let source = source.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if source.is_empty() {
            return Err(invalid("the script is empty".to_owned()));
        }
        let bound = placeholders::bind(source, &vars).map_err(invalid)?;
        Ok(Self { source: bound.source, vars, applied: bound.applied })
    }

    /// Runs the script once: as an expression if it is one, and else as a function's body.
    pub async fn run(&self, frame: &Frame, reading: Reading) -> Result<Completion> {
        static STATEMENT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(return|const|let|var|if|for|while|try|throw)[\s(\[{;]").expect("valid"));
        static FUNCTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(async\s*)?(function\b|\(|[\w$]+\s*=>)").expect("valid"));
        static FINAL_SEMICOLON: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#";\s*(//[^'"`\n]*)?$"#).expect("valid"));

        let source = &self.source;
        let expression = format!("async ({VALUES}) => ({}\n)", FINAL_SEMICOLON.replace(source, ""));
        let body = format!("async ({VALUES}) => {{ {source}\n}}");
        let call = matches!(reading, Reading::Result) || FUNCTION.is_match(source);
        // Drivers send a script again when its document goes away, so one with effects is tied to this document.
        let ticket = matches!(reading, Reading::Result).then(|| fastrand::u32(..));
        if ticket.is_some() {
            frame
                .read::<Value>(&SCRIPT, "expect", json!(ticket))
                .await
                .map_err(|error| error.with_effect(Effect::NotRun))?;
        }
        let request =
            json!({"ticket": ticket, "vars": self.vars, "call": call, "truth": matches!(reading, Reading::Truth)});
        if !STATEMENT.is_match(source)
            && let Ok(completion) = attempt(frame, &expression, &request).await?
        {
            return Ok(completion);
        }
        attempt(frame, &body, &request).await?.map_err(|cause| {
            let thrown = Thrown { name: "SyntaxError".into(), message: cause.message, stack: Vec::new() };
            Code::ActionFailed
                .error(format!("the script does not compile: {}", thrown.message))
                .with("error", thrown)
                .with_effect(Effect::NotRun)
        })
    }
}

/// The inner error says that `function` does not compile, so nothing has run.
async fn attempt(frame: &Frame, function: &str, request: &Value) -> Result<Result<Completion, Error>> {
    let error = match frame.call_with(&SCRIPT, "run", request, function).await {
        Err(error) if error.code == Code::ActionFailed => error,
        outcome => {
            let completion: Option<_> = outcome?;
            return completion
                .map(Ok)
                .ok_or_else(|| Code::PageNavigating.error("the page was replaced during the script"));
        }
    };
    // Drivers have no common code for a syntax error. It is one if the page takes other functions but not this one.
    let compiles = async |function| frame.call_with::<Value>(&SCRIPT, "ignore", &Value::Null, function).await.is_ok();
    if compiles(function).await || !compiles("null").await { Err(error) } else { Ok(Err(error)) }
}
