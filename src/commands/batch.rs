//! `commands`: many steps with no other command of the task between them.

use std::{sync::Arc, time::Duration};

use parking_lot::{Mutex, MutexGuard};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::assertion::{ASSERTIONS, unmet_expectation};
use crate::{
    error::{Code, Error, Result},
    protocol::{Call, Command, Group, Prepared, Registry, Tag, params::invalid},
};

const METHOD: &str = "commands";
/// Each step has a deadline of its own, so the batch needs none.
const NO_DEADLINE: Duration = Duration::from_secs(365 * 24 * 3600);

pub fn group() -> Group {
    let steps = json!([{"navigate": {"url": "example.com"}}, {"get_title": {}, "expect": {"field": "title", "contains": "Example"}}]);
    let command = Command::new(
        METHOD,
        "Runs steps in order. All are validated first, and one bad step means that none runs.",
        run,
    )
    .example(json!({"commands": steps}))
    .tag(Tag::RunsSteps)
    .own_timeout(|_, _| Some(NO_DEADLINE));
    Group { name: "Batches", commands: vec![command] }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Batch {
    /// Each step is `{"<method>": {params}}`, with an optional `expect` and `precondition` beside it.
    commands: Vec<Value>,
    /// Stop at a step that fails; true by default.
    stop_on_error: Option<bool>,
    /// Stop at an assertion that fails; true by default.
    stop_on_expect_failure: Option<bool>,
    /// Start no step after this long.
    #[schemars(range(min = 1))]
    max_duration_ms: Option<u64>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BatchReport {
    /// Steps that were run.
    count: usize,
    planned: usize,
    not_executed: usize,
    succeeded: usize,
    failed: usize,
    /// Steps whose command succeeded and whose `expect` did not hold.
    expect_failed: usize,
    stopped: bool,
    stop_reason: Option<String>,
    results: Vec<StepResult>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StepResult {
    index: usize,
    command: &'static str,
    /// Whether the command succeeded, whatever became of its `expect`.
    ok: bool,
    data: Value,
    msg: Option<String>,
    /// `code`, `message`, `retryable` and `retryAfterMs`.
    error: Option<Value>,
    expect_result: Option<Value>,
    duration_ms: u64,
}

/// Validates one step without running it.
fn prepare_step(registry: &'static Registry, step: Value) -> Result<Prepared> {
    let refuse = |message: &str| Err(Code::InvalidParams.error(message));
    let mut step = match step {
        Value::Object(step) => step,
        Value::String(method) => Map::from_iter([(method, Value::Null)]),
        _ => return refuse(r#"a step is an object, such as {"get_title": {}}"#),
    };
    let assertions =
        ASSERTIONS.map(|name| step.remove(name).filter(|given| !given.is_null()).map(|given| (name, given)));
    let names = step.keys().take(5).map(|name| format!("`{name:.40}`")).collect::<Vec<_>>().join(", ");
    let Ok([(method, mut params)]) = <[_; 1]>::try_from(Vec::from_iter(step)) else {
        let found = if names.is_empty() { "none" } else { &names };
        return refuse(&format!(
            "a step names one command, with at most `expect` and `precondition` beside it; this has {found}"
        ));
    };
    let command = registry.find(&method)?;
    if command.is(Tag::RunsSteps) || command.is(Tag::ForPerson) {
        return refuse(&format!("`{}` cannot be a step of a batch", command.name));
    }
    for (name, assertion) in assertions.into_iter().flatten() {
        if !params[name].is_null() {
            return refuse(&format!("`{name}` stands both beside the command and among its parameters"));
        }
        if params.is_object() || params.is_null() {
            params[name] = assertion;
        }
    }
    registry.prepare(command, params)
}

fn prepare_all(registry: &'static Registry, steps: Vec<Value>, max: usize) -> Result<Vec<Prepared>> {
    if steps.len() > max {
        let message = format!("a batch may have {max} steps (--max-batch-steps), not {}", steps.len());
        return Err(Code::LimitExceeded.error(message));
    }
    if steps.is_empty() {
        return Err(invalid(METHOD, vec!["there are no steps".into()]));
    }
    let (mut prepared, mut faults) = (Vec::new(), Vec::new());
    for (index, step) in steps.into_iter().enumerate() {
        match prepare_step(registry, step) {
            Ok(step) => prepared.push(step),
            Err(fault) => faults.push(format!("step {index}: {fault}")),
        }
    }
    if faults.is_empty() { Ok(prepared) } else { Err(invalid(METHOD, faults)) }
}

async fn run(call: Call, batch: Batch) -> Result<BatchReport> {
    let steps = prepare_all(call.registry, batch.commands, call.service.config.limits.max_batch_steps)?;
    let (began, planned) = (Instant::now(), steps.len());
    let shared = Arc::new(Mutex::new(Some(BatchReport { planned, not_executed: planned, ..BatchReport::default() })));
    let report = || MutexGuard::map(shared.lock(), Option::get_or_insert_default);
    let unfinished = shared.clone();
    call.on_error(move |error| cut_short(unfinished.lock().take(), error));
    let (mut first_fault, mut stop_reason) = (None, None);
    for (index, step) in steps.into_iter().enumerate() {
        if let Some(limit) =
            batch.max_duration_ms.filter(|&limit| index > 0 && began.elapsed() >= Duration::from_millis(limit))
        {
            first_fault.get_or_insert_with(|| format!("the batch passed its {limit} ms before step {index}"));
            stop_reason = Some(format!("maxDurationMs({limit}ms)"));
            break;
        }
        let (command, step_began) = (step.command.name, Instant::now());
        report().not_executed -= 1;
        let outcome = step.execute(&call).await;
        if let Err(error) = &outcome {
            first_fault.get_or_insert_with(|| format!("step {index} ({command}): {error}"));
            let (stops, reason) = match unmet_expectation(error) || error.code == Code::PreconditionFailed {
                true => (batch.stop_on_expect_failure, "stopOnExpectFailure"),
                false => (batch.stop_on_error, "stopOnError"),
            };
            stop_reason = stops.unwrap_or(true).then(|| reason.to_owned());
        }
        report().add(command, outcome, step_began.elapsed());
        if stop_reason.is_some() {
            break;
        }
    }
    let report =
        BatchReport { stopped: stop_reason.is_some(), stop_reason, ..shared.lock().take().unwrap_or_default() };
    match first_fault {
        None => Ok(report),
        Some(fault) => Err(report.into_error(Code::ActionFailed.error(fault))),
    }
}

impl BatchReport {
    fn add(&mut self, command: &'static str, outcome: Result<Value>, took: Duration) {
        let msg = outcome.as_ref().err().map(|error| error.message.clone());
        let (tally, data, error) = match outcome {
            Ok(data) => (&mut self.succeeded, data, None),
            Err(error) if unmet_expectation(&error) => (&mut self.expect_failed, Value::Object(*error.details), None),
            Err(error) => {
                let data = Value::from(error.data());
                let (retryable, wait) = (&data["retryable"], &data["retryAfterMs"]);
                let error = json!({"code": error.code, "message": msg, "retryable": retryable, "retryAfterMs": wait});
                (&mut self.failed, data, Some(error))
            }
        };
        *tally += 1;
        let (ok, expect_result, duration_ms) =
            (error.is_none(), data.get("expectResult").cloned(), took.as_millis() as u64);
        self.results.push(StepResult { index: self.count, command, ok, data, msg, error, expect_result, duration_ms });
        self.count += 1;
    }

    fn into_error(self, mut error: Error) -> Error {
        if let Value::Object(fields) = json!(self) {
            error.details.extend(fields);
        }
        error
    }
}

/// Adds what a batch had done to the error that cut it short.
fn cut_short(report: Option<BatchReport>, error: Error) -> Error {
    let Some(report) = report else { return error };
    let reason = if error.code == Code::CommandCancelled { "cancelled" } else { "commandTimeoutMs" };
    BatchReport { stopped: true, stop_reason: Some(reason.into()), ..report }.into_error(error)
}
