//! Subscribing to events.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    error::{Code, Result},
    protocol::{
        Call, Command, Group, Tag,
        connection::FrameOptions,
        schema::{Shape, schema_of},
    },
    tasks::events::EventKind,
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("subscribe", "Sends this connection the events of task `id`, or of all tasks.", subscribe)
            .tag(Tag::NeedsSocket)
            .example(json!({"events": ["tab_opened", "console"]}))
            .immediate(),
        Command::new("unsubscribe", "Undoes a `subscribe` with the same `id`; without one, all of them.", unsubscribe)
            .tag(Tag::NeedsSocket)
            .immediate(),
    ];
    Group { name: "Events", commands }
}

#[derive(Deserialize, JsonSchema)]
struct Subscribe {
    /// When omitted, all kinds but those for viewers: `frame`, `tabs_changed` and the two `command_` kinds.
    events: Option<Vec<EventKind>>,
    /// How `frame` events are sent. A task's own subscription wins over the one to all tasks.
    frames: Option<FrameOptions>,
}

#[derive(Deserialize, JsonSchema)]
struct Unsubscribe {
    /// All kinds when omitted.
    events: Option<Vec<EventKind>>,
}

#[derive(Serialize, JsonSchema)]
struct Subscribed {
    /// The kinds that this scope has now.
    events: Vec<EventKind>,
}

fn all_kinds() -> Vec<EventKind> {
    serde_json::from_value(json!(Shape(&schema_of::<EventKind>()).choices())).expect("the schema lists the kinds")
}

async fn subscribe(call: Call, Subscribe { events, frames }: Subscribe) -> Result<Subscribed> {
    let kinds = events.unwrap_or_else(|| all_kinds().into_iter().filter(|kind| !kind.is_for_viewers()).collect());
    if frames.is_some() && !kinds.contains(&EventKind::Frame) {
        return Err(Code::InvalidArgument.error("`frames` needs \"frame\" among `events`"));
    }
    call.connection()?.scopes.add(call.id.clone(), kinds, frames.unwrap_or_default())?;
    apply(&call)
}

async fn unsubscribe(call: Call, Unsubscribe { events }: Unsubscribe) -> Result<Subscribed> {
    call.connection()?.scopes.remove(&call.id, &events.unwrap_or_else(all_kinds));
    apply(&call)
}

fn apply(call: &Call) -> Result<Subscribed> {
    let connection = call.connection()?;
    connection.follow_tasks();
    Ok(Subscribed { events: all_kinds().into_iter().filter(|kind| connection.scopes.has(&call.id, *kind)).collect() })
}
