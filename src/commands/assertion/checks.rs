//! What runs before and after any command: `precondition`, `expect` and `readback`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Assertion, Subject, ValidAssertion};
use crate::{
    error::{Code, Effect, Error, Result},
    page::{Reading, Script},
    protocol::{self, Call, Run, params::invalid},
};

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Checks {
    /// An assertion that must hold first; if it does not, nothing runs.
    precondition: Option<Assertion>,
    /// An assertion that must hold afterwards. The command is never run again.
    expect: Option<Assertion>,
    /// A script to run afterwards, whose value is `readback.result`.
    readback: Option<String>,
}

impl protocol::Checks for Checks {
    fn around(self, method: &str, run: Run) -> Result<(Run, Duration)> {
        let valid = |name, assertion: Option<Assertion>| {
            assertion
                .map(Assertion::validate)
                .transpose()
                .map_err(|fault| invalid(method, vec![format!("`{name}` {fault}")]))
        };
        let (before, after) = (valid("precondition", self.precondition)?, valid("expect", self.expect)?);
        if matches!(before, Some(ValidAssertion { subject: Subject::Field(_), .. })) {
            return Err(invalid(
                method,
                vec!["`precondition` cannot read `field`, since there is no reply yet".into()],
            ));
        }
        let readback = self.readback.map(|source| Script::new(&source, Map::new())).transpose()?;
        let time = before.iter().chain(&after).map(ValidAssertion::max_duration).sum();
        Ok((Box::new(|call| Box::pin(checked(call, run, before, after, readback))), time))
    }
}

async fn checked(
    call: Call,
    run: Run,
    before: Option<ValidAssertion>,
    mut after: Option<ValidAssertion>,
    readback: Option<Script>,
) -> Result<Value> {
    let mut held = None;
    if let Some(precondition) = before {
        call.task()?;
        let outcome = precondition.check(&call, &Value::Null).await;
        if !outcome.passed {
            return Err(precondition.failure(&call, Code::PreconditionFailed, "precondition", &outcome));
        }
        held = Some(outcome);
    }
    if let Some(expect) = &mut after {
        expect.note_frame(&call).await;
    }
    let mut data = run(call.clone()).await?;
    if let Some(outcome) = held {
        data["preconditionResult"] = json!(outcome);
    }
    if let Some(script) = readback {
        let read = async { script.run(&call.page().await?.top(), Reading::Result).await?.into_value() }.await;
        data["readbackSucceeded"] = read.is_ok().into();
        match read {
            Ok(result) => data["readback"] = json!({"result": result}),
            Err(cause) => {
                let error = Code::ActionFailed.error(format!("`readback` failed: {cause}"));
                return Err(after_success(error.with("readbackError", cause.message), data));
            }
        }
    }
    if let Some(expect) = after {
        let outcome = expect.check(&call, &data).await;
        data["businessSucceeded"] = outcome.passed.into();
        if !outcome.passed {
            return Err(after_success(expect.failure(&call, Code::ActionFailed, "expect", &outcome), data));
        }
        data["actionSucceeded"] = true.into();
        data["expectResult"] = json!(outcome);
    }
    Ok(data)
}

/// A failure that keeps the reply of the command before it.
fn after_success(mut error: Error, data: Value) -> Error {
    error.message.insert_str(0, "the command ran, but ");
    if let Value::Object(fields) = data {
        error.details.extend(fields);
    }
    error.with_effect(Effect::Ran).with("actionSucceeded", true)
}

/// Whether the command worked, and only its `expect` failed.
pub fn unmet_expectation(error: &Error) -> bool {
    error.details.contains_key("expectResult")
}
