//! Native dialogs. They are answered at once, so these commands set the answer and read the record.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::target::read;
use crate::{
    backend::DialogAnswer,
    error::{Code, Result},
    protocol::{Call, Command, Group, Nothing, Tag},
    tasks::journal::DialogRecord,
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("get_dialog", "Gives the record of the last native dialog.", get),
        Command::new("get_js_dialog", "", get).alias_of("get_dialog"),
        Command::new("clear_dialog", "Forgets the dialogs so far.", clear).tag(Tag::Replayed),
        Command::new("clear_js_dialog", "", clear).alias_of("clear_dialog").tag(Tag::Replayed),
        Command::new(
            "set_dialog_behavior",
            "Sets whether the task's dialogs are accepted, as at first, or dismissed, and what a `prompt()` is told.",
            set,
        )
        .example(json!({"dismiss": true}))
        .check(|params| read::<Behavior>(params)?.answer().map(drop))
        .acts(),
    ];
    Group { name: "Dialogs", commands }
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// Forget it after reading.
    #[serde(default)]
    consume: bool,
}

#[derive(Serialize, JsonSchema)]
struct Last {
    dialog: Option<DialogRecord>,
}

async fn get(call: Call, params: Get) -> Result<Last> {
    let task = call.task()?;
    task.page().await?.notice_dialogs().await?;
    let dialogs = &mut task.journal.lock().dialogs;
    let dialog = dialogs.since(0).next_back().cloned();
    if params.consume {
        dialogs.clear();
    }
    Ok(Last { dialog })
}

#[derive(Serialize, JsonSchema)]
struct Cleared {
    /// Whether there was a record.
    cleared: bool,
}

async fn clear(call: Call, _: Nothing) -> Result<Cleared> {
    Ok(Cleared { cleared: get(call, Get { consume: true }).await?.dialog.is_some() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Behavior {
    #[serde(default)]
    dismiss: bool,
    /// What each `prompt()` is answered with from now on; its default value when omitted.
    prompt_text: Option<String>,
}

impl Behavior {
    fn answer(self) -> Result<DialogAnswer> {
        match (self.dismiss, self.prompt_text) {
            (true, Some(_)) => Err(Code::InvalidParams.error("a dismissed prompt takes no `promptText`")),
            (true, None) => Ok(DialogAnswer::Dismiss),
            (false, text) => Ok(text.map_or(DialogAnswer::Accept, DialogAnswer::Reply)),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct BehaviorSet {
    dismiss: bool,
}

async fn set(call: Call, behavior: Behavior) -> Result<BehaviorSet> {
    let dismiss = behavior.dismiss;
    *call.task()?.dialog_answer.lock() = behavior.answer()?;
    Ok(BehaviorSet { dismiss })
}
