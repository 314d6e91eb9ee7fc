//! Taking a task over and handing it back.

use super::input;
use crate::{
    error::Result,
    protocol::{Call, Command, Nothing, Tag},
};

pub fn commands() -> [Command; 2] {
    let summary = "Holds the task's commands back, while those of this connection run unrecorded.";
    [
        Command::new("take_control", summary, take).tag(Tag::ForPerson).tag(Tag::NeedsSocket).immediate(),
        Command::new("release_control", "Hands the task back, on the tab that it was on.", release)
            .tag(Tag::ForPerson)
            .tag(Tag::NeedsSocket)
            .immediate(),
    ]
}

async fn take(call: Call, _: Nothing) -> Result<Nothing> {
    let (task, controls) = (call.task()?, &call.connection()?.controls);
    if controls.require(&task).is_err() {
        controls.take(&call.service, &task, |task| Box::pin(input::let_go(task))).await?;
    }
    Ok(Nothing {})
}

async fn release(call: Call, _: Nothing) -> Result<Nothing> {
    let (task, controls) = (call.task()?, &call.connection()?.controls);
    controls.require(&task)?;
    if let Some(releasing) = controls.release(&call.service, &task.id) {
        let _ = releasing.await;
    }
    Ok(Nothing {})
}
