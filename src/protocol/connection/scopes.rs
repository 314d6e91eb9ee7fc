//! Which events a connection gets.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    error::{Code, Result},
    tasks::{
        TaskId,
        events::{EventKind, TaskEvent},
    },
};

const MAX_SCOPES: usize = 10_000;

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
    pub fn add(&self, id: Option<TaskId>, kinds: Vec<EventKind>, frames: FrameOptions) -> Result<()> {
        let mut scopes = self.0.lock();
        if scopes.len() >= MAX_SCOPES {
            let message = format!("a connection subscribes to at most {MAX_SCOPES} tasks by id");
            return Err(Code::LimitExceeded.error(message));
        }
        let scope = scopes.entry(id).or_default();
        if kinds.contains(&EventKind::Frame) {
            scope.frames = frames;
        }
        scope.kinds.extend(kinds);
        Ok(())
    }

    /// Without an id, removes these kinds from every scope.
    pub fn remove(&self, id: &Option<TaskId>, kinds: &[EventKind]) {
        self.0.lock().retain(|key, scope| {
            if id.is_none() || key == id {
                scope.kinds.retain(|kind| !kinds.contains(kind));
            }
            !scope.kinds.is_empty()
        });
    }

    pub fn has(&self, id: &Option<TaskId>, kind: EventKind) -> bool {
        self.0.lock().get(id).is_some_and(|scope| scope.kinds.contains(&kind))
    }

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
