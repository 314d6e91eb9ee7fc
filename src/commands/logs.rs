//! The task's console lines and uncaught errors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    error::Result,
    protocol::{Call, Command, Group, Nothing, Tag},
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("get_console_logs", "Gives the newest console lines, failed requests and uncaught errors.", get)
            .example(json!({"level": "error"})),
        Command::new("clear_console_logs", "Forgets the lines and errors so far.", clear).tag(Tag::Replayed),
    ];
    Group { name: "Console", commands }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Level {
    Log,
    Info,
    Warn,
    Warning,
    Error,
    Debug,
    Trace,
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only lines of this level.
    level: Option<Level>,
    /// Only the newest this many lines.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Logs {
    /// Each as `level: text`.
    logs: Vec<String>,
    /// Uncaught errors.
    errors: Vec<String>,
    /// The lines kept, before `level` and `limit`.
    total: usize,
    /// Older lines that were not kept.
    dropped: u64,
}

/// A page that cannot answer still has the lines that it sent before.
async fn collect(call: &Call) -> Result<()> {
    let page = call.page().await?;
    let _ = tokio::time::timeout(std::time::Duration::from_secs(5), page.collect_console()).await;
    Ok(())
}

async fn get(call: Call, Filter { level, limit }: Filter) -> Result<Logs> {
    collect(&call).await?;
    let level = level.map(|level| json!(if level == Level::Warning { Level::Warn } else { level }));
    let task = call.task()?;
    let journal = task.journal.lock();
    let kept = || journal.console.since(0).filter(|line| line.level != "pageerror");
    let wanted = kept().filter(|line| level.as_ref().is_none_or(|level| *level == line.level));
    let mut logs: Vec<_> =
        wanted.rev().take(limit.unwrap_or(usize::MAX)).map(|line| format!("{}: {}", line.level, line.text)).collect();
    logs.reverse();
    let dropped = journal.lines_logged - journal.lines_cleared - journal.console.since(0).count() as u64;
    Ok(Logs { logs, errors: journal.errors.since(0).cloned().collect(), total: kept().count(), dropped })
}

async fn clear(call: Call, _: Nothing) -> Result<Nothing> {
    collect(&call).await?;
    let task = call.task()?;
    let mut journal = task.journal.lock();
    journal.console.clear();
    journal.errors.clear();
    journal.lines_cleared = journal.lines_logged;
    Ok(Nothing {})
}
