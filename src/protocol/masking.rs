//! Keeps the passwords that a task has typed out of its replies.

use serde_json::{Map, Value};

use super::{Call, Command, Tag};
use crate::error::Result;

/// Fields that a mask would make useless: a script's value, bytes, and what names an element or a file.
const VERBATIM: &[&str] =
    &["result", "readback", "base64", "screenshot", "locator", "targetLocator", "path", "errorCode"];

pub(super) fn mask_reply(call: &Call, command: &Command, params: &Value, outcome: &mut Result<Value>) {
    let Ok(task) = call.task() else { return };
    // A batch's steps are masked one by one.
    let is_verbatim = command.is(Tag::GivesCredentials) || command.is(Tag::RunsSteps) || params["reveal"] == true;
    let mask = |fields: &mut Map<String, Value>| {
        for (_, field) in fields.iter_mut().filter(|(name, _)| !is_verbatim && !VERBATIM.contains(&name.as_str())) {
            task.passwords.mask_json(field);
        }
    };
    match outcome {
        Ok(data) => data.as_object_mut().into_iter().for_each(mask),
        Err(error) => {
            error.message = task.passwords.mask(&error.message);
            mask(&mut error.details);
        }
    }
}
