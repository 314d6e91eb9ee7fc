//! How `run`, `call`, `mcp` and `doctor` send commands: to a service in this process, or to one that is running.

mod remote;

pub use remote::{Remote, ServerUrl};
use serde_json::{Value, json};

use crate::{
    commands::REGISTRY,
    config::Config,
    protocol::{Dispatcher, Reply},
    tasks::Service,
};

/// The `errorCode` that stands for no reply at all.
pub const NO_REPLY: &str = "NO_REPLY";

pub enum Client {
    Local(Dispatcher),
    Remote(Box<Remote>),
}

impl Client {
    /// A service of this process's own, which leaves the stored profiles alone.
    pub fn local(config: Config) -> Result<Self, String> {
        let service = Service::new(Config { temporary_profiles: true, ..config }).map_err(|error| error.message)?;
        Ok(Self::Local(Dispatcher::new(service, &REGISTRY)))
    }

    pub async fn send(&self, task: &str, method: &str, params: Value) -> Reply {
        let request = json!({"id": task, "method": method, "params": params});
        match self {
            Self::Local(dispatcher) => dispatcher.submit(request, None).await,
            Self::Remote(remote) => remote.post(&request).await.unwrap_or_else(|cause| Reply::failure(NO_REPLY, cause)),
        }
    }

    /// Ends the browsers that this process started.
    pub async fn end(&self) {
        if let Self::Local(dispatcher) = self {
            dispatcher.service.shutdown(true).await;
        }
    }
}
