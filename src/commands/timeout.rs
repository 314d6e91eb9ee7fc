//! How long a wait may take.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Result};

const DEFAULT_MS: f64 = 30_000.0;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitTimeout {
    #[schemars(range(min = 1, max = 900_000), extend("default" = 30_000))]
    timeout_ms: Option<f64>,
    /// The same in seconds.
    #[schemars(range(min = 0.001, max = 900))]
    timeout_seconds: Option<f64>,
}

impl WaitTimeout {
    pub fn duration(self) -> Result<Duration> {
        match (self.timeout_ms, self.timeout_seconds.map(|seconds| seconds * 1000.0)) {
            (Some(first), Some(second)) if (first - second).abs() >= 1.0 => {
                Err(Code::InvalidArgument.error("`timeoutMs` and `timeoutSeconds` disagree; give one"))
            }
            (first, second) => Ok(Duration::from_secs_f64(first.or(second).unwrap_or(DEFAULT_MS) / 1000.0)),
        }
    }
}
