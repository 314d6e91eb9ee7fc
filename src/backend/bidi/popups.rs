//! Learns of Chrome's popups through DevTools. Its BiDi tells of a `noopener` popup only once the response has arrived,
//! and until then holds back every other message of the session.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{connection::Connection, events::WindowState};
use crate::backend::{WindowId, text};

pub const EVENT: &str = "Target.targetCreated";

#[derive(Default)]
pub struct Popups {
    /// The driver relays only the events of pages, so one page's session watches for the whole browser.
    lookout: Option<(WindowId, String)>,
    /// A new lookout reports the open windows again.
    announced: HashSet<WindowId>,
}

impl Popups {
    /// Finds another lookout if the present one is not among `windows`.
    pub fn keep_lookout(&mut self, connection: &Connection, windows: &HashMap<WindowId, WindowState>) {
        if self.lookout.as_ref().is_some_and(|(window, _)| windows.contains_key(window)) {
            return;
        }
        let send = |(_, session): &(WindowId, String), params: Value| {
            drop(connection.devtools(Some(session), "Target.setDiscoverTargets", params));
        };
        let next = windows.iter().find_map(|(window, state)| Some((window.clone(), state.devtools_session.clone()?)));
        next.iter().for_each(|next| send(next, json!({"discover": true, "filter": [{"type": "page"}]})));
        std::mem::replace(&mut self.lookout, next).iter().for_each(|last| send(last, json!({"discover": false})));
    }

    /// Reads an `EVENT`: a new popup, and the context that opened it.
    pub fn announce<'a>(&mut self, event: &'a Value) -> Option<(WindowId, &'a str)> {
        let target = &event["targetInfo"];
        let (window, opener) = (WindowId::from(text(&target["targetId"])), target["openerId"].as_str()?);
        self.announced.insert(window.clone()).then_some((window, opener))
    }

    pub fn forget(&mut self, window: &WindowId) {
        self.announced.remove(window);
    }
}
