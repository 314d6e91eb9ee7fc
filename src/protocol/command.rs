//! What a command is. Dispatch, validation, schemas, help and the reference all read these declarations.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{Call, schema::schema_of};
use crate::error::{Code, Context, Result};

/// For a command that takes no parameters, or has nothing to report.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Queue {
    /// Runs in its task's queue.
    Task,
    /// Likewise, and makes up an id if there is none.
    NewTask,
    /// Runs at once, and needs no id.
    None,
    /// Cancels what is in its task's queue, and runs next.
    Clearing,
}

/// A fact about a command that dispatch or a client acts on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag {
    /// Runs other commands, which the history records in its place.
    RunsSteps,
    /// Makes a task, and does nothing else.
    StartsTask,
    /// Its `action` says what it does, which may be to launch a task.
    TakesAction,
    EndsTask,
    /// Must not wait for an MCP client's running call.
    Interrupts,
    NeedsSocket,
    /// For the person who takes a task over, and so never a step of a batch.
    ForPerson,
    /// Leaves another page current, of which a difference from the old one would say little.
    OpensPage,
    /// Does not act, but later steps may depend on it, so an exported scenario keeps it.
    Replayed,
    /// Its text may be a password.
    TakesText,
    /// Sets a named thing's whole value, where keystrokes would add to it.
    ReplacesValue,
    /// Its reply's `text` is a file's content, in the `format` asked for.
    ExportsText,
    /// Its purpose is to hand over credentials, so its reply is not masked, and reports never quote it.
    GivesCredentials,
}

/// How a command appears among the default MCP tools.
#[derive(Clone, Copy)]
pub struct DefaultTool {
    pub name: &'static str,
    /// The parameters that its definition shows. The others still work.
    pub params: &'static [&'static str],
}

/// A parameter that an exported scenario takes from an environment variable.
#[derive(Clone, Copy)]
pub struct Credential {
    pub param: &'static str,
    pub variable: &'static str,
}

pub type Run = Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Value>> + Send>;
type Bind = Box<dyn Fn(&Value) -> serde_json::Result<Run> + Send + Sync>;

pub struct Command {
    pub name: &'static str,
    pub summary: String,
    /// Whether it is only another command's second name.
    pub is_alias: bool,
    /// Parameters that show the command's usual use.
    pub example: Value,
    /// Whether it changes the page or the task, as opposed to reading.
    pub acts: bool,
    pub default_tool: Option<DefaultTool>,
    /// From the parameters that a model gave, the defaults that suit it.
    pub tool_defaults: fn(&Map<String, Value>) -> Value,
    /// The reply field that a scenario's `save_as: NAME` keeps. Stored scenarios depend on it.
    pub result_field: Option<&'static str>,
    /// The command that replays it, once a locator has taken the place of its index or point.
    pub by_selector: &'static str,
    /// The parameter that `secret` stands in for.
    pub text_param: &'static str,
    /// A parameter that is JavaScript, though its name does not say so.
    pub script_param: Option<&'static str>,
    pub credential: Option<Credential>,
    pub(super) queue: fn(&Value) -> Queue,
    pub(super) own_timeout: fn(&Command, &Value) -> Option<Duration>,
    pub(super) check: fn(&Value) -> Result<()>,
    schemas: [LazyLock<Value>; 2],
    pub(super) bind: Bind,
    tags: Vec<Tag>,
}

impl Command {
    pub fn new<P, R, F>(
        name: &'static str,
        summary: &str,
        handler: impl Fn(Call, P) -> F + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let handler = Arc::new(handler);
        let bind = move |params: &Value| {
            let (handler, params) = (handler.clone(), P::deserialize(params)?);
            let run = async move |call| {
                serde_json::to_value(handler(call, params).await?).context(Code::ActionUncertain, name)
            };
            Ok(Box::new(|call| Box::pin(run(call)) as BoxFuture<_>) as Run)
        };
        Self {
            name,
            summary: summary.into(),
            is_alias: false,
            example: Value::Object(Map::new()),
            acts: false,
            default_tool: None,
            tool_defaults: |_| json!({}),
            result_field: None,
            by_selector: name,
            text_param: "text",
            script_param: None,
            credential: None,
            queue: |_| Queue::Task,
            own_timeout: declared_timeout,
            check: |_| Ok(()),
            schemas: [LazyLock::new(schema_of::<P>), LazyLock::new(schema_of::<R>)],
            bind: Box::new(bind),
            tags: Vec::new(),
        }
    }

    /// Makes it a second name for `original`, whose handler it has, and writes its summary.
    pub fn alias_of(self, original: &str) -> Self {
        Self { summary: format!("The same as `{original}`."), is_alias: true, ..self }
    }

    pub fn example(self, example: Value) -> Self {
        Self { example, ..self }
    }

    pub fn acts(self) -> Self {
        Self { acts: true, ..self }
    }

    pub fn tag(mut self, tag: Tag) -> Self {
        self.tags.push(tag);
        self
    }

    pub fn is(&self, tag: Tag) -> bool {
        self.tags.contains(&tag)
    }

    pub fn default_tool(self, name: &'static str, params: &'static [&'static str]) -> Self {
        Self { default_tool: Some(DefaultTool { name, params }), ..self }
    }

    pub fn tool_defaults(self, tool_defaults: fn(&Map<String, Value>) -> Value) -> Self {
        Self { tool_defaults, ..self }
    }

    pub fn result_field(self, field: &'static str) -> Self {
        Self { result_field: Some(field), ..self }
    }

    pub fn by_selector(self, by_selector: &'static str) -> Self {
        Self { by_selector, ..self }
    }

    pub fn text_param(self, text_param: &'static str) -> Self {
        Self { text_param, ..self }
    }

    pub fn script_param(self, param: &'static str) -> Self {
        Self { script_param: Some(param), ..self }
    }

    pub fn credential(self, param: &'static str, variable: &'static str) -> Self {
        Self { credential: Some(Credential { param, variable }), ..self }
    }

    /// Never waits in a task's queue.
    pub fn immediate(self) -> Self {
        self.queue(|_| Queue::None)
    }

    pub fn queue(self, queue: fn(&Value) -> Queue) -> Self {
        Self { queue, ..self }
    }

    /// For a command whose own timeout is not its `timeoutMs`, `timeoutSeconds` or `seconds`.
    pub fn own_timeout(self, own_timeout: fn(&Command, &Value) -> Option<Duration>) -> Self {
        Self { own_timeout, ..self }
    }

    /// Validation that the schema cannot express. It runs before anything else does, in a batch too.
    pub fn check(self, check: fn(&Value) -> Result<()>) -> Self {
        Self { check, ..self }
    }

    pub fn params_schema(&self) -> &Value {
        &self.schemas[0]
    }

    pub fn reply_schema(&self) -> &Value {
        &self.schemas[1]
    }
}

fn declared_timeout(command: &Command, params: &Value) -> Option<Duration> {
    let seconds = ["timeoutSeconds", "seconds"].iter().find_map(|name| params[name].as_f64());
    let default = || command.params_schema()["properties"]["timeoutMs"]["default"].as_f64();
    let milliseconds = params["timeoutMs"].as_f64().or(seconds.map(|seconds| seconds * 1000.0)).or_else(default)?;
    Duration::try_from_secs_f64(milliseconds / 1000.0).ok()
}
