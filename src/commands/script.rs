//! Running a client's JavaScript in the page.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::action::{ActionOptions, Receipt};
use crate::{
    error::{Code, Context, Result},
    page::{MAX_SCRIPT_BYTES, Reading, Script, action::Aim},
    protocol::{Call, Command, Group},
};

const DEFAULT_TIMEOUT_MS: u64 = 60_000;
const MAX_TIMEOUT_MS: u64 = 900_000;

pub fn group() -> Group {
    let summary = "Runs JavaScript in the page and gives its value. It settles only if `settle` or `observe` asks.";
    let command = Command::new("execute_js", summary, execute)
        .script_param("body")
        .result_field("result")
        .default_tool("execute_js", &["body"])
        .example(json!({"body": "document.querySelectorAll({{css}}).length", "vars": {"css": "a[href]"}}))
        .acts()
        .check(|params| match (params["body"].is_null(), params["bodyFile"].is_null()) {
            (true, true) | (false, false) => Err(Code::InvalidParams.error("give either `body` or `bodyFile`")),
            _ => Ok(()),
        })
        .own_timeout(|_, params| Some(limit(params["timeoutMs"].as_u64())));
    Group { name: "Scripts", commands: vec![command] }
}

fn limit(timeout_ms: Option<u64>) -> Duration {
    Duration::from_millis(
        timeout_ms.map_or(DEFAULT_TIMEOUT_MS, |given| if given == 0 { MAX_TIMEOUT_MS } else { given }),
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Execute {
    /// An expression, a function, or statements with a `return`.
    #[schemars(length(min = 1))]
    body: Option<String>,
    /// A file with the script, in the task's folder or beneath an `--allow-dir` folder.
    body_file: Option<String>,
    /// Values for `{{key}}` in the script. They stay data.
    #[serde(default)]
    vars: Map<String, Value>,
    /// The frame to run in: a number from `list_frames`, a name, or a part of its URL.
    frame: Option<String>,
    /// 0 allows the most.
    #[schemars(range(max = MAX_TIMEOUT_MS), extend("default" = DEFAULT_TIMEOUT_MS))]
    timeout_ms: Option<u64>,
    #[serde(flatten)]
    options: ActionOptions,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Executed {
    /// Absent for null and undefined.
    result: Option<Value>,
    /// The keys of `vars` that the script names.
    vars_applied: Option<Vec<String>>,
    /// With `frame`: the address of the document that it ran in.
    frame_url: Option<String>,
    /// With `settle` or `observe`.
    #[serde(flatten)]
    receipt: Option<Receipt>,
}

async fn execute(call: Call, params: Execute) -> Result<Executed> {
    call.task()?;
    let source = match params.body {
        Some(body) => body,
        None => read_file(&call, &params.body_file.unwrap_or_default()).await?,
    };
    let has_vars = !params.vars.is_empty();
    let script = Script::new(&source, params.vars)?;
    let frame = call.dom().await?.frame(params.frame.as_deref()).await?;
    let settles = params.options != ActionOptions::default();
    let action = if settles { Some(call.begin(Aim::Frame(frame.clone()), params.options).await?) } else { None };
    let (_claims_popups, limit) = (frame.page.acting(), limit(params.timeout_ms));
    let running = call.progress.attempt(script.run(&frame, Reading::Result));
    let Ok(completion) = tokio::time::timeout(limit, running).await else {
        let message = format!("the script did not end within {} ms, and may still be running", limit.as_millis());
        return Err(Code::EvalTimeout.error(message).with("evalTimeoutMs", limit.as_millis()));
    };
    let completion = completion?;
    let frame_url = params.frame.map(|_| completion.url.clone());
    let result = Some(completion.into_value()?);
    let receipt = match action {
        Some(action) => Some(call.finish(action, None).await?),
        None => None,
    };
    Ok(Executed { result, vars_applied: has_vars.then_some(script.applied), frame_url, receipt })
}

async fn read_file(call: &Call, name: &str) -> Result<String> {
    let path = call.task()?.files.resolve(name)?;
    let doing = format!("reading the script {name:?}");
    let file = tokio::fs::metadata(&path).await.context(Code::InvalidArgument, &doing)?;
    if !file.is_file() || file.len() > MAX_SCRIPT_BYTES as u64 {
        return Err(Code::InvalidArgument.error(format!("{name:?} is not a file of at most {MAX_SCRIPT_BYTES} bytes")));
    }
    tokio::fs::read_to_string(path).await.context(Code::InvalidArgument, doing)
}

/// Asks a script that may be asked again. The inner error is one that may pass, such as an exception.
pub async fn ask(call: &Call, frame: Option<&str>, script: &Script, reading: Reading) -> Result<Result<Value, String>> {
    match async { script.run(&call.dom().await?.frame(frame).await?, reading).await }.await {
        Ok(completion) => Ok(completion.into_value().map_err(|thrown| thrown.message)),
        Err(error) if matches!(error.code, Code::PageNavigating | Code::ElementNotFound) => Ok(Err(error.message)),
        Err(error) => Err(error),
    }
}
