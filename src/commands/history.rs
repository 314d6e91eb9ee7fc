//! A task's record of its commands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    error::Result,
    protocol::{Call, Command, Group},
    tasks::history::Entry,
};

pub fn group() -> Group {
    let summary = "Lists what the task has done, oldest first.";
    Group {
        name: "History",
        commands: vec![Command::new("get_action_history", summary, list).example(json!({"pageSize": 10}))],
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
struct Paging {
    /// Counted from 1.
    #[schemars(range(min = 1))]
    page: usize,
    #[schemars(range(min = 1, max = 1000))]
    page_size: usize,
    /// Also list the commands that only read.
    all: bool,
}

impl Default for Paging {
    fn default() -> Self {
        Self { page: 1, page_size: 20, all: false }
    }
}

#[derive(Serialize, JsonSchema)]
struct History {
    actions: Vec<Entry>,
    /// The entries on all pages.
    total: usize,
}

async fn list(call: Call, Paging { page, page_size, all }: Paging) -> Result<History> {
    let task = call.task()?;
    let history = task.history.lock();
    let entries = || history.since(0).filter(|entry| all || entry.acts);
    let actions = entries().skip((page - 1).saturating_mul(page_size)).take(page_size).cloned().collect();
    Ok(History { actions, total: entries().count() })
}
