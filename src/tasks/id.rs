//! The name by which clients address a task.

use std::{fmt, str::FromStr, sync::Arc};

use serde_json::Value;

use crate::error::{Code, Error, Result};

/// Safe as a file name and in a URL.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, schemars::JsonSchema)]
pub struct TaskId(Arc<str>);

impl TaskId {
    /// Digits only, and few enough for any language's numbers.
    pub fn random() -> Self {
        Self(fastrand::u64(100_000_000_000_000..1_000_000_000_000_000).to_string().into())
    }

    pub fn from_json(id: &Value) -> Result<Self> {
        match id {
            Value::String(text) => text.parse(),
            Value::Number(number) if !number.is_f64() => number.to_string().parse(),
            other => Err(invalid(other)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn invalid(id: impl fmt::Display) -> Error {
    let message =
        format!("{:.80} is no task id; use an integer, or 1 to 64 letters, digits, `_` and `-`", id.to_string());
    Code::InvalidParams.error(message)
}

impl FromStr for TaskId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let allowed = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if allowed && (1..=64).contains(&text.len()) { Ok(Self(text.into())) } else { Err(invalid(Value::from(text))) }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl serde::Serialize for TaskId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}
