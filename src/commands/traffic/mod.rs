//! Looking at a task's requests, and answering them in the server's place.

mod diagnostics;
mod requests;
pub mod responses;
mod routes;

use std::sync::Arc;

use serde_json::json;

use crate::{
    config::Recording,
    error::{Code, Effect, Result},
    protocol::{Command, Group, Tag},
    tasks::{Task, traffic::Monitor},
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("get_requests", "Lists the task's recorded requests, oldest first.", requests::list)
            .example(json!({"filter": "/api/", "failedOnly": true})),
        Command::new(
            "wait_for_response",
            "Waits for a response, or takes a recent one, and gives its body.",
            responses::wait,
        )
        .tag(Tag::Replayed)
        .example(json!({"urlPattern": "/api/orders"})),
        Command::new("get_response_body", "Gives the body of a recorded response.", responses::get)
            .example(json!({"filter": "/api/orders"})),
        Command::new("route", "Aborts, mocks or lets through the task's requests that match a glob.", routes::add)
            .example(json!({"urlPattern": "**/api/orders", "action": "mock", "body": "[]"}))
            .acts(),
        Command::new("unroute", "Removes one route, or all.", routes::remove).acts(),
        Command::new("get_page_diagnostics", "Gathers what went wrong in the current page.", diagnostics::gather),
    ];
    Group { name: "Traffic", commands }
}

/// Begins a lazy task's recording, and says since when there are records.
pub async fn recording(task: &Task) -> Result<(Arc<Monitor>, i64)> {
    let monitor = task.monitor()?;
    if task.recording == Recording::Off {
        return Err(Code::ActionFailed
            .error("this task records no requests; start it with `networkRecording:true`")
            .with_effect(Effect::NotRun));
    }
    let since = monitor.record().await?;
    Ok((monitor, since))
}
