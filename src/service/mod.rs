//! The service as a library.

use std::time::Duration;

use serde_json::Value;

use crate::{
    commands::REGISTRY,
    config::Config,
    error::Result,
    frontends::server::Listener,
    protocol::{Dispatcher, Reply},
    tasks,
};

/// Tasks and their browsers, with secrets, limits and a data folder of their own.
#[derive(Clone)]
pub struct Service(Dispatcher);

impl Service {
    /// Must be called within a Tokio runtime.
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self(Dispatcher::new(tasks::Service::new(config)?, &REGISTRY)))
    }

    /// A task's requests run in the order of these calls, and to their end even if the future is dropped.
    pub fn submit(&self, request: Value) -> impl Future<Output = Reply> + use<> {
        self.0.submit(request, None)
    }

    /// Serves the WebSocket, the HTTP routes and the live page, until the future is dropped.
    pub fn serve(&self, listener: Listener) -> impl Future<Output = ()> + use<> {
        listener.serve(self.0.clone())
    }

    /// Hides this service's secrets. A program that installs its own `tracing` subscriber passes each line through it.
    pub fn mask(&self, text: &str) -> String {
        self.0.service.redactor.mask(text).into_owned()
    }

    /// Takes no more work, gives what is in flight `timeout` to end, and then ends every task and browser.
    pub async fn shut_down(&self, timeout: Duration) {
        self.0.shutdown.drain(timeout).await;
        self.0.service.shutdown(true).await;
    }
}

#[cfg(test)]
mod tests;
