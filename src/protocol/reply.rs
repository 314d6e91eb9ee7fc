//! The one envelope that every answer has, on any transport.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};

/// Fields that hold a client's or a page's own JSON, whose nulls are data.
const VERBATIM_FIELDS: &[&str] = &["result", "actual", "expected", "params", "schemas", "scenario"];

/// The answer to one request.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// As the request had it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<Value>,
    /// The task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub ok: bool,
    /// `ok` as a number.
    code: u8,
    /// Why the request failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub msg: Option<String>,
    /// The result, or the failure's `errorCode` and details.
    pub data: Value,
}

impl Reply {
    pub(crate) fn new(outcome: Result<Value>) -> Self {
        match outcome {
            Ok(data) => Self::of(None, data),
            Err(error) => error.into(),
        }
    }

    /// A failure that a client makes up itself, whose code need not be one of the service's.
    pub(crate) fn failure(code: &str, msg: impl Into<String>) -> Self {
        Self::of(Some(msg.into()), json!({"errorCode": code}))
    }

    fn of(msg: Option<String>, mut data: Value) -> Self {
        drop_nulls(&mut data);
        Self { request_id: None, id: None, ok: msg.is_none(), code: msg.is_none().into(), msg, data }
    }

    /// Empty for a success.
    pub fn error_code(&self) -> &str {
        self.data["errorCode"].as_str().unwrap_or_default()
    }

    /// Empty for a success.
    pub fn message(&self) -> &str {
        self.msg.as_deref().unwrap_or_default()
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let data = error.data().into();
        Self::of(Some(error.message), data)
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            if !VERBATIM_FIELDS.contains(&name.as_str()) {
                drop_nulls(field);
            }
            !field.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
