//! The set of commands that a service offers, and the way from a method and its parameters to something that can run.

use std::{sync::Arc, sync::LazyLock, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Command, Run, params,
    schema::{Shape, schema_of},
};
use crate::{
    error::{Code, Result},
    page::Progress,
    suggest::nearest,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const TIMEOUT_MARGIN: Duration = Duration::from_secs(5);

pub struct Group {
    pub name: &'static str,
    pub commands: Vec<Command>,
}

/// Parameters that every command takes, and that run before and after it.
pub trait Checks: DeserializeOwned + JsonSchema {
    /// The command with its checks around it, and how much longer they may make it.
    fn around(self, method: &str, run: Run) -> Result<(Run, Duration)>;
}

/// Parameters that every command takes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Common<C> {
    /// The command's deadline, counted from when it leaves the task's queue.
    #[schemars(range(min = 1, max = 900_000))]
    command_timeout_ms: Option<u64>,
    /// Leave this command's text out of the history.
    #[serde(default)]
    sensitive: bool,
    #[serde(flatten)]
    checks: C,
}

/// A command with valid parameters, ready to run.
pub struct Prepared {
    pub command: &'static Command,
    /// In canonical form.
    pub params: Value,
    pub unknown_params: Vec<String>,
    pub(super) sensitive: bool,
    pub(super) timeout: Duration,
    pub progress: Arc<Progress>,
    pub run: Run,
}

pub struct Registry {
    pub groups: Vec<Group>,
    pub common_schema: LazyLock<Value>,
    prepare: fn(&Self, &'static Command, Value) -> Result<Prepared>,
}

impl Registry {
    pub fn new<C: Checks>(groups: Vec<Group>) -> Self {
        Self { groups, common_schema: LazyLock::new(schema_of::<Common<C>>), prepare: Self::prepare_with::<C> }
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.groups.iter().flat_map(|group| &group.commands)
    }

    pub fn find(&self, method: &str) -> Result<&Command> {
        self.commands().find(|command| command.name.eq_ignore_ascii_case(method.trim())).ok_or_else(|| {
            let near = nearest(method, self.commands().map(|command| command.name));
            let advice = if near.is_empty() {
                "`list_methods` names them all".into()
            } else {
                format!("did you mean {}?", near.join(", "))
            };
            let message = format!("unknown method {:.80}; {advice}", Value::from(method).to_string());
            Code::InvalidParams.error(&message).with("errors", [&message]).with("suggestions", near)
        })
    }

    /// The schema of a command's own parameters, and those that every command takes.
    pub fn params_of(&self, command: &Command) -> Value {
        let mut schema = command.params_schema().clone();
        for (name, property) in Shape(&self.common_schema).properties() {
            schema["properties"][name] = property.0.clone();
        }
        schema
    }

    /// Validates parameters without running anything.
    pub fn prepare(&self, command: &'static Command, params: Value) -> Result<Prepared> {
        (self.prepare)(self, command, params)
    }

    fn prepare_with<C: Checks>(&self, command: &'static Command, params: Value) -> Result<Prepared> {
        let (params, unknown_params) =
            params::normalize(command.name, &[Shape(command.params_schema()), Shape(&self.common_schema)], params)?;
        (command.check)(&params)?;
        let invalid = |cause: serde_json::Error| params::invalid(command.name, vec![cause.to_string()]);
        let run = (command.bind)(&params).map_err(invalid)?;
        let Common::<C> { command_timeout_ms, sensitive, checks } = Common::deserialize(&params).map_err(invalid)?;
        let (run, checking_time) = checks.around(command.name, run)?;
        let own = (command.own_timeout)(command, &params).map_or(DEFAULT_TIMEOUT, |own| own + TIMEOUT_MARGIN);
        // An action's own timeout covers only the wait for its target; a page may load after that.
        let own = if command.acts { own.max(DEFAULT_TIMEOUT) } else { own };
        let timeout = command_timeout_ms.map_or(own + checking_time, Duration::from_millis);
        Ok(Prepared { command, params, unknown_params, sensitive, timeout, progress: Arc::default(), run })
    }
}
