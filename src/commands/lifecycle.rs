//! Starting, closing and interrupting tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::start::start;
use crate::{
    error::Result,
    protocol::{Call, Command, Group, Nothing, Queue, Tag},
    tasks::{Closed, LAUNCH_TIMEOUT, Losses, TaskId},
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("start", "Makes a task with one blank tab, launching a browser if none fits.", start)
            .tag(Tag::StartsTask)
            .example(json!({"browser": "firefox", "isolated": true}))
            .acts()
            .queue(|_| Queue::NewTask)
            .own_timeout(|_, _| Some(LAUNCH_TIMEOUT)),
        Command::new(
            "close",
            "Ends the task. The last task on a stored profile leaves its browser and pages open.",
            close,
        )
        .tag(Tag::EndsTask)
        .queue(|params| if params["force"] == true { Queue::Clearing } else { Queue::Task }),
        Command::new("shutdown", "Ends every task and browser. The service goes on.", shutdown)
            .tag(Tag::Interrupts)
            .tag(Tag::EndsTask)
            .immediate(),
        Command::new("cancel_command", "Cancels the task's running command.", cancel).tag(Tag::Interrupts).immediate(),
    ];
    Group { name: "Tasks", commands }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
struct Close {
    /// End the browser too; refused while another task uses it. Without a task, ends the browsers that have none.
    close_browser: bool,
    /// Cancel the task's running and waiting commands first.
    force: bool,
}

async fn close(call: Call, params: Close) -> Result<Closed> {
    let service = &call.service;
    let reason = if params.force { "a client closed it by force" } else { "a client closed it" };
    match call.task() {
        Ok(task) => service.close(&task, reason, params.close_browser).await,
        Err(_) if params.close_browser && (call.id.is_none() || service.tasks().is_empty()) => {
            service.end_idle_browsers().await;
            Ok(Closed { remaining_tasks: service.tasks().len(), ..Closed::default() })
        }
        Err(missing) => Err(missing),
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ShutDown {
    closed_tasks: Vec<TaskId>,
    remaining_tasks: usize,
    #[serde(flatten)]
    losses: Losses,
}

async fn shutdown(call: Call, _: Nothing) -> Result<ShutDown> {
    let (closed_tasks, losses) = call.service.shutdown(false).await;
    Ok(ShutDown { closed_tasks, remaining_tasks: call.service.tasks().len(), losses })
}

#[derive(Serialize, JsonSchema)]
struct Cancelled {
    /// Whether a command was running. It then gets COMMAND_CANCELLED.
    accepted: bool,
    method: Option<String>,
    reason: Option<&'static str>,
}

async fn cancel(call: Call, _: Nothing) -> Result<Cancelled> {
    let method = call.service.queues.cancel_running(call.id()?);
    let reason = method.is_none().then(|| call.task().map(|_| "no command is running")).transpose()?;
    Ok(Cancelled { accepted: method.is_some(), method, reason })
}
