//! The one task of an MCP client, started when a tool first needs it.

use serde_json::{Map, Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    commands::Command,
    frontends::client::{Client, Reply},
};

/// After these there is a new page, of which a difference from the old one would say little.
const OPENS_A_PAGE: [&str; 8] =
    ["navigate", "go_to_url", "go_back", "go_forward", "reload", "new_tab", "switch_tab", "switch_tab_by_url"];

/// These must not wait for the running tool.
const INTERRUPTS: [&str; 3] = ["cancel_command", "shutdown", "list_tasks"];

pub struct Session {
    pub link: Client,
    /// Its own, since the task's folder is in a data folder that other clients share.
    task: String,
    start: Value,
    /// Keeps tool calls in their order while the task starts.
    turn: Mutex<()>,
}

impl Session {
    pub fn new(link: Client, start: Value) -> Self {
        Self { link, task: format!("mcp-{:012x}", fastrand::u64(..1 << 48)), start, turn: Mutex::default() }
    }

    pub async fn run(&self, command: &Command, given: Map<String, Value>, cancelled: &CancellationToken) -> Reply {
        if INTERRUPTS.contains(&command.name) {
            return self.send(command.name, given.into()).await;
        }
        let cancellation = || Reply::failure("COMMAND_CANCELLED", "the client cancelled this call");
        let Some(_turn) = cancelled.run_until_cancelled(self.turn.lock()).await else { return cancellation() };
        match cancelled.run_until_cancelled(self.run_and_look(command, with_defaults(command, given))).await {
            Some(reply) => reply,
            None => {
                self.send("cancel_command", json!({})).await;
                cancellation()
            }
        }
    }

    async fn run_and_look(&self, command: &Command, params: Value) -> Reply {
        let mut reply = self.send(command.name, params.clone()).await;
        let remedy = match (reply.code(), command.name) {
            (_, "close") => None,
            ("TASK_NOT_FOUND", _) => Some(("start", self.start.clone())),
            // A launch asks for a fresh browser.
            ("TASK_ALREADY_EXISTS", "browser_action") => Some(("close", json!({}))),
            _ => None,
        };
        if let Some((method, remedy)) = remedy {
            let remedied = self.send(method, remedy).await;
            reply = if remedied.ok { self.send(command.name, params).await } else { remedied };
        }
        if reply.code() == "BROWSER_CRASHED" {
            self.send("close", json!({"force": true})).await;
            reply.msg += " The next tool call starts a new browser.";
        }
        if reply.ok && OPENS_A_PAGE.contains(&command.name) && reply.data.get("observed").is_none() {
            let state = self.send("get_browser_state", json!({"includeElements": false})).await;
            reply.data["observed"] = if state.ok { state.data } else { json!({"snapshotFailed": state.msg}) };
        }
        reply
    }

    async fn send(&self, method: &str, params: Value) -> Reply {
        self.link.send(&self.task, method, params).await
    }
}

/// What suits a model, where it has not chosen: the page's change with each action, small pictures, no second list of elements.
fn with_defaults(command: &Command, mut params: Map<String, Value>) -> Value {
    let properties = &command.params_schema()["properties"];
    let defaults = match command.name {
        "browser_action" => json!({}),
        "screenshot" | "get_element_screenshot" if !params.contains_key("path") => {
            json!({"inline": true, "format": "webp", "maxSize": 7680})
        }
        name if OPENS_A_PAGE.contains(&name) => json!({"observe": "state"}),
        _ => json!({"observe": "diff", "includeElements": false}),
    };
    for (name, value) in defaults.as_object().into_iter().flatten().filter(|(name, _)| properties.get(name).is_some()) {
        if params.get(name).is_none_or(Value::is_null) {
            params.insert(name.clone(), value.clone());
        }
    }
    params.into()
}
