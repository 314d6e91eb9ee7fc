//! What a person needs in order to follow a task and to step in.

mod control;
mod input;
mod requests;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::Result,
    page::ConsoleLine,
    protocol::{Call, Command, Group, Nothing},
    tasks::{
        TabInfo,
        live::{Activity, Numbered, Started},
    },
};

const NEWEST_ENTRIES: usize = 200;

pub fn group() -> Group {
    let summary = "Gives the task's tabs, commands and console as last seen, without waiting for the task or its page.";
    let status = Command::new("get_task_status", summary, status).immediate();
    let commands =
        [status].into_iter().chain(control::commands()).chain([input::command()]).chain(requests::commands());
    Group { name: "Live view and people", commands: commands.collect() }
}

#[derive(Serialize, JsonSchema)]
struct TaskStatus {
    tabs: Vec<TabInfo>,
    /// Whether a connection has taken control.
    controlled: bool,
    /// The command that is running, and in a batch its step.
    running: Vec<Started>,
    /// The newest 200 entries, reads included.
    history: Vec<Numbered>,
    console: Vec<ConsoleLine>,
}

async fn status(call: Call, _: Nothing) -> Result<TaskStatus> {
    let task = call.task()?;
    let running = task.feature::<Activity>().running();
    let history = task.newest_entries(NEWEST_ENTRIES);
    let console = task.journal.lock().console.since(0).cloned().collect();
    Ok(TaskStatus { tabs: task.tabs_as_last_seen(), controlled: task.is_controlled(), running, history, console })
}
