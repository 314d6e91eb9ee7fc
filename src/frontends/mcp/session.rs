//! The one task of an MCP client, started when a tool first needs it.

use serde_json::{Map, Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    client::Client,
    protocol::{Command, Reply, Tag},
};

pub struct Session {
    pub client: Client,
    /// Its own, since the task's folder is in a data folder that other clients share.
    task: String,
    start: Value,
    /// Keeps tool calls in their order while the task starts.
    order: Mutex<()>,
}

impl Session {
    pub fn new(client: Client, start: Value) -> Self {
        Self { client, task: format!("mcp-{:012x}", fastrand::u64(..1 << 48)), start, order: Mutex::default() }
    }

    pub async fn run(&self, command: &Command, given: Map<String, Value>, cancelled: &CancellationToken) -> Reply {
        if command.is(Tag::Interrupts) {
            return self.send(command.name, given.into()).await;
        }
        let cancellation = || Reply::failure("COMMAND_CANCELLED", "the client cancelled this call");
        let Some(_order) = cancelled.run_until_cancelled(self.order.lock()).await else { return cancellation() };
        match cancelled.run_until_cancelled(self.run_and_observe(command, with_defaults(command, given))).await {
            Some(reply) => reply,
            None => {
                self.send("cancel_command", json!({})).await;
                cancellation()
            }
        }
    }

    async fn run_and_observe(&self, command: &Command, params: Value) -> Reply {
        let mut reply = self.send(command.name, params.clone()).await;
        let remedy = match reply.error_code() {
            "TASK_NOT_FOUND" if !command.is(Tag::EndsTask) => Some(("start", self.start.clone())),
            // A launch asks for a fresh browser.
            "TASK_ALREADY_EXISTS" if command.is(Tag::TakesAction) => Some(("close", json!({}))),
            _ => None,
        };
        if let Some((method, remedy)) = remedy {
            let remedied = self.send(method, remedy).await;
            reply = if remedied.ok { self.send(command.name, params).await } else { remedied };
        }
        if reply.error_code() == "BROWSER_CRASHED" {
            self.send("close", json!({"force": true})).await;
            reply.msg = Some(format!("{} The next tool call starts a new browser.", reply.message()));
        }
        if reply.ok && command.is(Tag::OpensPage) && reply.data.get("observed").is_none() {
            let state = self.send("get_browser_state", json!({"includeElements": false})).await;
            reply.data["observed"] = if state.ok { state.data } else { json!({"snapshotFailed": state.msg}) };
        }
        reply
    }

    async fn send(&self, method: &str, params: Value) -> Reply {
        self.client.send(&self.task, method, params).await
    }
}

/// What suits a model, where it has not chosen: the page's change with each action, small pictures, no second list of elements.
fn with_defaults(command: &Command, mut params: Map<String, Value>) -> Value {
    let properties = &command.params_schema()["properties"];
    let mut defaults = (command.tool_defaults)(&params);
    defaults["includeElements"] = false.into();
    // Such a command answers with a picture already.
    if !command.is(Tag::TakesAction) {
        defaults["observe"] = if command.is(Tag::OpensPage) { "state" } else { "diff" }.into();
    }
    for (name, value) in defaults.as_object().into_iter().flatten().filter(|(name, _)| properties.get(name).is_some()) {
        if params.get(name).is_none_or(Value::is_null) {
            params.insert(name.clone(), value.clone());
        }
    }
    params.into()
}
