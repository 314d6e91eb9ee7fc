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

const MAX_SCOPES: usize = 10_000;

pub fn group() -> Group {
    let commands = vec![
        Command::new("subscribe", "Sends this connection the events of task `id`, or of all tasks.", subscribe)
            .example(json!({"events": ["tab_opened", "console"]}))
            .immediate(),
        Command::new("unsubscribe", "Undoes a `subscribe` with the same `id`; without one, all of them.", unsubscribe)
            .immediate(),
    ];
    Group { name: "Events", commands }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct FrameOptions {
    /// The most frames a second.
    #[schemars(range(min = 0.1, max = 60))]
    pub max_fps: f64,
    /// Scale frames down until neither side is longer than this many pixels.
    #[schemars(range(min = 1))]
    pub max_size: Option<u32>,
    /// Of the WebP picture.
    #[schemars(range(max = 100))]
    pub quality: u8,
}

impl Default for FrameOptions {
    fn default() -> Self {
        Self { max_fps: 30.0, max_size: None, quality: 75 }
    }
}

#[derive(Default)]
struct Scope {
    kinds: HashSet<EventKind>,
    frames: FrameOptions,
}

/// What is wanted of each task; the key `None` covers all tasks.
#[derive(Default)]
pub struct Scopes(Mutex<HashMap<Option<TaskId>, Scope>>);

impl Scopes {
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn wants(&self, event: &TaskEvent) -> bool {
        self.narrowest(&event.id, event.event).is_some()
    }

    /// How the task's frames are wanted, if they are.
    pub fn frames(&self, id: &TaskId) -> Option<FrameOptions> {
        self.narrowest(id, EventKind::Frame)
    }

    fn narrowest(&self, id: &TaskId, kind: EventKind) -> Option<FrameOptions> {
        let scopes = self.0.lock();
        let mut covering = [Some(id.clone()), None].into_iter().filter_map(|key| scopes.get(&key));
        covering.find(|scope| scope.kinds.contains(&kind)).map(|scope| scope.frames)
    }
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
    serde_json::from_value(json!(choices(&schema_of::<EventKind>()))).expect("the schema lists the kinds")
}

async fn subscribe(call: Call, Subscribe { events, frames }: Subscribe) -> Result<Subscribed> {
    let kinds = events.unwrap_or_else(|| all_kinds().into_iter().filter(|kind| !kind.is_for_viewers()).collect());
    if frames.is_some() && !kinds.contains(&EventKind::Frame) {
        return Err(Code::InvalidArgument.error("`frames` needs \"frame\" among `events`"));
    }
    change(&call, |scopes| {
        if scopes.len() >= MAX_SCOPES {
            let message = format!("a connection subscribes to at most {MAX_SCOPES} tasks by id");
            return Err(Code::LimitExceeded.error(message));
        }
        let scope = scopes.entry(call.id.clone()).or_default();
        if kinds.contains(&EventKind::Frame) {
            scope.frames = frames.unwrap_or_default();
        }
        scope.kinds.extend(kinds);
        Ok(())
    })
}

async fn unsubscribe(call: Call, Unsubscribe { events }: Unsubscribe) -> Result<Subscribed> {
    let kinds = events.unwrap_or_else(all_kinds);
    change(&call, |scopes| {
        scopes.retain(|key, scope| {
            scope.kinds.retain(|kind| !(kinds.contains(kind) && (call.id.is_none() || *key == call.id)));
            !scope.kinds.is_empty()
        });
        Ok(())
    })
}

fn change(call: &Call, edit: impl FnOnce(&mut HashMap<Option<TaskId>, Scope>) -> Result<()>) -> Result<Subscribed> {
    let connection = call.connection()?;
    edit(&mut connection.scopes.0.lock())?;
    connection.follow_tasks();
    let scopes = connection.scopes.0.lock();
    let wanted = |kind: &EventKind| scopes.get(&call.id).is_some_and(|scope| scope.kinds.contains(kind));
    Ok(Subscribed { events: all_kinds().into_iter().filter(wanted).collect() })
}
