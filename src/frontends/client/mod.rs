//! How `run`, `call`, `mcp` and `doctor` send commands: to a service in this process, or to one that is running.

mod remote;

use std::sync::Arc;

pub use remote::{Remote, ServerUrl};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{commands, config::Config, tasks::Service};

/// The `errorCode` that stands for no reply at all.
pub const NO_REPLY: &str = "NO_REPLY";

pub enum Client {
    Local(Arc<Service>),
    Remote(Box<Remote>),
}

#[derive(Debug, Deserialize)]
pub struct Reply {
    pub ok: bool,
    #[serde(default)]
    pub msg: String,
    #[serde(default)]
    pub data: Value,
}

impl Reply {
    pub fn failure(code: &str, msg: impl Into<String>) -> Self {
        Self { ok: false, msg: msg.into(), data: json!({"errorCode": code}) }
    }

    pub fn code(&self) -> &str {
        self.data["errorCode"].as_str().unwrap_or_default()
    }
}

impl Client {
    /// A service of this process's own, which leaves the stored profiles alone.
    pub fn local(config: Config) -> Result<Self, String> {
        Service::new(Config { temporary_profiles: true, ..config }).map(Self::Local).map_err(|error| error.message)
    }

    pub async fn send(&self, task: &str, method: &str, params: Value) -> Reply {
        let request = json!({"id": task, "method": method, "params": params});
        let reply = match self {
            Self::Local(service) => Ok(commands::submit(service, request, None).await),
            Self::Remote(remote) => remote.post(&request).await,
        };
        let reply = reply.and_then(|reply| serde_json::from_value(reply).map_err(|cause| cause.to_string()));
        reply.unwrap_or_else(|cause| Reply::failure(NO_REPLY, cause))
    }

    /// Ends the browsers that this process started.
    pub async fn end(&self) {
        if let Self::Local(service) = self {
            service.shutdown(true).await;
        }
    }
}
