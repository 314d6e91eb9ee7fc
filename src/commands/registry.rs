//! What a command is. Dispatch, validation, schemas, help and the reference all read these declarations.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use futures_util::future::BoxFuture;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{Call, assertion::Checks, params};
use crate::error::{Code, Context, Result};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(30);
const DEADLINE_MARGIN: Duration = Duration::from_secs(5);

pub struct Group {
    pub name: &'static str,
    pub commands: Vec<Command>,
}

/// For a command that takes no parameters, or has nothing to report.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

/// Parameters that every command takes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Common {
    /// The command's deadline, counted from when it leaves the task's queue.
    #[schemars(range(min = 1, max = 900_000))]
    command_timeout_ms: Option<u64>,
    /// Leave this command's text out of the history.
    #[serde(default)]
    pub sensitive: bool,
    #[serde(flatten)]
    checks: Checks,
}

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

pub(super) type Run = Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Value>> + Send>;
type Bind = Box<dyn Fn(&Value) -> serde_json::Result<Run> + Send + Sync>;

pub struct Command {
    pub name: &'static str,
    pub summary: &'static str,
    /// Parameters that show the command's usual use.
    pub example: Value,
    /// Whether it changes the page or the task, as opposed to reading.
    pub acts: bool,
    pub(super) queue: fn(&Value) -> Queue,
    own_timeout: fn(&Command, &Value) -> Option<Duration>,
    check: fn(&Value) -> Result<()>,
    schemas: [LazyLock<Value>; 2],
    bind: Bind,
}

/// A command with valid parameters, ready to run.
pub struct Prepared {
    pub command: &'static Command,
    /// In canonical form.
    pub params: Value,
    pub unknown_params: Vec<String>,
    pub common: Common,
    /// How long it may run.
    pub deadline: Duration,
    pub(super) run: Run,
}

pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.into()
}

impl Command {
    pub fn new<P, R, F>(
        name: &'static str,
        summary: &'static str,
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
            summary,
            example: Value::Object(Map::new()),
            acts: false,
            queue: |_| Queue::Task,
            own_timeout: declared_timeout,
            check: |_| Ok(()),
            schemas: [LazyLock::new(schema_of::<P>), LazyLock::new(schema_of::<R>)],
            bind: Box::new(bind),
        }
    }

    pub fn example(self, example: Value) -> Self {
        Self { example, ..self }
    }

    pub fn acts(self) -> Self {
        Self { acts: true, ..self }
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

    pub fn common_schema() -> &'static Value {
        static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<Common>);
        &SCHEMA
    }

    /// Validates parameters without running anything.
    pub fn prepare(&'static self, params: Value) -> Result<Prepared> {
        let (params, unknown_params) =
            params::normalize(self.name, &[self.params_schema(), Self::common_schema()], params)?;
        (self.check)(&params)?;
        let invalid = |cause: serde_json::Error| params::invalid(self.name, vec![cause.to_string()]);
        let (run, common) = ((self.bind)(&params).map_err(invalid)?, Common::deserialize(&params).map_err(invalid)?);
        let (run, checking_time) = common.checks.clone().around(self.name, run)?;
        let own = (self.own_timeout)(self, &params).map(|own| own + DEADLINE_MARGIN);
        // An action's own timeout covers only the wait for its target; a page may load after that.
        let own = own.map(|own| if self.acts { own.max(DEFAULT_DEADLINE) } else { own });
        let deadline =
            common.command_timeout_ms.map_or(own.unwrap_or(DEFAULT_DEADLINE) + checking_time, Duration::from_millis);
        Ok(Prepared { command: self, params, unknown_params, common, deadline, run })
    }
}

fn declared_timeout(command: &Command, params: &Value) -> Option<Duration> {
    let seconds = ["timeoutSeconds", "seconds"].iter().find_map(|name| params[name].as_f64());
    let default = || command.params_schema()["properties"]["timeoutMs"]["default"].as_f64();
    let milliseconds = params["timeoutMs"].as_f64().or(seconds.map(|seconds| seconds * 1000.0)).or_else(default)?;
    Duration::try_from_secs_f64(milliseconds / 1000.0).ok()
}

pub fn find(method: &str) -> Result<&'static Command> {
    super::all().find(|command| command.name.eq_ignore_ascii_case(method.trim())).ok_or_else(|| {
        let near = params::nearest(method, super::all().map(|command| command.name));
        let advice = if near.is_empty() {
            "`list_methods` names them all".into()
        } else {
            format!("did you mean {}?", near.join(", "))
        };
        let message = format!("unknown method {:.80}; {advice}", Value::from(method).to_string());
        Code::InvalidParams.error(&message).with("errors", [&message]).with("suggestions", near)
    })
}
