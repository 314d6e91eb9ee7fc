//! Which events a connection gets.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Call, Command, Group, params::choices, registry::schema_of};
use crate::{
    error::{Code, Result},
    tasks::{
        TaskId,
        events::{EventKind, TaskEvent},
    },
};

const MOST_SCOPES: usize = 10_000;

pub fn group() -> Group {
    let commands = vec![
        Command::new("subscribe", "Sends this connection the events of task `id`, or of all tasks.", |call, params| {
            change(call, params, true)
        })
        .example(json!({"events": ["tab_opened", "console"]}))
        .immediate(),
        Command::new(
            "unsubscribe",
            "Undoes a `subscribe` with the same `id`; without one, every subscription.",
            |call, params| change(call, params, false),
        )
        .immediate(),
    ];
    Group { name: "Events", commands }
}

/// The kinds wanted for each task; the key `None` covers all tasks.
#[derive(Default)]
pub struct Subscriptions(Mutex<HashMap<Option<TaskId>, HashSet<EventKind>>>);

impl Subscriptions {
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn wants(&self, event: &TaskEvent) -> bool {
        let scopes = self.0.lock();
        [None, Some(event.id.clone())]
            .iter()
            .any(|scope| scopes.get(scope).is_some_and(|kinds| kinds.contains(&event.event)))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Kinds {
    /// All kinds when omitted.
    events: Option<Vec<EventKind>>,
}

#[derive(Serialize, JsonSchema)]
struct Subscribed {
    /// The kinds that this scope has now.
    events: Vec<EventKind>,
}

fn all_kinds() -> Vec<EventKind> {
    serde_json::from_value(json!(choices(&schema_of::<EventKind>()))).expect("the schema lists the kinds")
}

async fn change(call: Call, params: Kinds, add: bool) -> Result<Subscribed> {
    let kinds = params.events.unwrap_or_else(all_kinds);
    let subscriptions =
        call.subscriptions.as_ref().ok_or_else(|| Code::Unsupported.error("events need the WebSocket at /ws"))?;
    let mut scopes = subscriptions.0.lock();
    if add && scopes.len() >= MOST_SCOPES {
        return Err(Code::LimitExceeded.error(format!("a connection subscribes to at most {MOST_SCOPES} tasks by id")));
    }
    if add {
        scopes.entry(call.id.clone()).or_default().extend(kinds);
    } else {
        scopes.retain(|scope, wanted| {
            wanted.retain(|kind| !(kinds.contains(kind) && (call.id.is_none() || *scope == call.id)));
            !wanted.is_empty()
        });
    }
    let wanted = |kind: &EventKind| scopes.get(&call.id).is_some_and(|wanted| wanted.contains(kind));
    Ok(Subscribed { events: all_kinds().into_iter().filter(wanted).collect() })
}
