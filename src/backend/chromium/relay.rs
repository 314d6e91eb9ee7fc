//! DevTools through Chrome's BiDi, which is itself a script on top of DevTools and relays its messages.

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::DropGuard;

use crate::{
    backend::{
        FrameId, WindowEvent, WindowId, World,
        bidi::{
            commands::{Command, Realms},
            connection::{Connection, Reply},
            events::{SANDBOX, Translator, Vendor},
        },
        cdp::{
            DevTools, TargetInfo, Transport,
            events::Event,
            requests::{self, Report, Requests},
        },
    },
    error::{Code, Result},
    json::parse_lossy,
};

/// A page's DevTools session, or without one the browser's.
#[derive(Clone)]
pub struct Relay {
    pub connection: Connection,
    pub session: Option<String>,
}

#[derive(Deserialize)]
pub struct Relayed {
    result: Value,
}

#[derive(Deserialize)]
struct SessionId {
    session: String,
}

impl Relay {
    pub fn browser(connection: &Connection) -> DevTools<Self> {
        DevTools(Self { connection: connection.clone(), session: None })
    }

    pub fn session(connection: &Connection, session: &str) -> DevTools<Self> {
        DevTools(Self { connection: connection.clone(), session: Some(session.into()) })
    }

    pub async fn session_of(connection: &Connection, window: &str) -> Result<String> {
        let command = json!({"method": "goog:cdp.getSession", "params": {"context": window}});
        Ok(connection.call::<SessionId>(command).await?.session)
    }

    /// Sends at once, so commands leave in the order of the calls. The reply need not be awaited.
    pub fn start(&self, method: &str, params: Value) -> Reply<Relayed> {
        let mut command = json!({"method": method, "params": params});
        if let Some(session) = &self.session {
            command["session"] = session.as_str().into();
        }
        self.connection.call(json!({"method": "goog:cdp.sendCommand", "params": command}))
    }

    /// Sends to a session that is nested in this one. Only the delivery is answered.
    pub fn start_nested(&self, nested: &str, method: &str, params: Value) -> Reply<Relayed> {
        let message = json!({"id": 1, "method": method, "params": params}).to_string();
        self.start("Target.sendMessageToTarget", json!({"sessionId": nested, "message": message}))
    }
}

#[async_trait]
impl Transport for Relay {
    async fn send(&mut self, method: &str, params: Value) -> Result<Value> {
        Ok(self.start(method, params).await?.result)
    }
}

/// Hears the relayed events.
#[derive(Default)]
pub struct Listener {
    sessions: Mutex<Sessions>,
    /// Each is dropped when its window closes.
    pub close_guards: Mutex<HashMap<WindowId, DropGuard>>,
    pub recording: Mutex<Recording>,
}

#[derive(Default)]
pub struct Recording {
    pub subscribers: usize,
    pub requests: Requests,
}

#[derive(Default)]
struct Sessions {
    by_window: HashMap<WindowId, String>,
    /// Chrome's BiDi tells of a `noopener` popup only once its response has arrived, and until then holds back every
    /// other message. DevTools tells at once, but only a page's events are relayed, so one page's session watches for all.
    discovery_session: Option<String>,
    /// A new discovery session reports the open popups again.
    popups: HashSet<WindowId>,
    /// A link that opens by a middle or a modified click names no opener, so its URL tells who asked for it.
    requested: Option<(String, WindowId)>,
}

#[derive(Deserialize)]
struct Message {
    params: RelayedEvent,
}

#[derive(Deserialize)]
struct RelayedEvent {
    event: String,
    params: Value,
    session: String,
}

/// An event or a reply of a nested session.
#[derive(Deserialize)]
struct NestedMessage {
    method: Option<String>,
    params: Option<Value>,
}

impl Listener {
    pub fn session(&self, window: &WindowId) -> Option<String> {
        self.sessions.lock().by_window.get(window).cloned()
    }

    pub fn is_popup(&self, window: &WindowId) -> bool {
        self.sessions.lock().popups.contains(window)
    }

    /// Starts or, without a session, stops following a window.
    pub fn set_session(&self, connection: &Connection, window: &WindowId, session: Option<String>) {
        let Sessions { by_window, discovery_session, .. } = &mut *self.sessions.lock();
        match session {
            Some(session) => by_window.insert(window.clone(), session),
            None => by_window.remove(window),
        };
        if by_window.values().any(|session| Some(session) == discovery_session.as_ref()) {
            return;
        }
        let discover = |session: &str, params| {
            drop(Relay::session(connection, session).0.start("Target.setDiscoverTargets", params))
        };
        let next = by_window.values().next().cloned();
        if let Some(next) = &next {
            discover(next, json!({"discover": true, "filter": [{"type": "page"}]}));
        }
        if let Some(last) = std::mem::replace(discovery_session, next) {
            discover(&last, json!({"discover": false}));
        }
    }

    fn window_of(&self, session: &str) -> Option<WindowId> {
        self.sessions.lock().by_window.iter().find(|(_, own)| *own == session).map(|(window, _)| window.clone())
    }

    fn traffic(&self, connection: &Connection, event: &Event, session: &str) -> Option<Vec<Report>> {
        if let Event::NestedMessage { session_id, message } = event {
            let NestedMessage { method, params } = parse_lossy(message).ok()?;
            let Event::RequestPaused(paused) = Event::read(&method?, params?)? else { return None };
            let (carrier, nested) = (Relay::session(connection, session).0, session_id.clone());
            let send = move |method: &str, params| drop(carrier.start_nested(&nested, method, params));
            return Some(vec![requests::held(paused, send)]);
        }
        let mut recording = self.recording.lock();
        (recording.subscribers > 0).then(|| recording.requests.follow(event, session))
    }
}

#[async_trait]
impl Vendor for Listener {
    /// Chrome's BiDi first waits for the document's own realm. That never comes in a popup or frame that has kept an
    /// earlier one, and in a frame that is yet to load it comes only with the response.
    async fn find_realm(&self, connection: &Connection, frame: &FrameId, world: World) -> Result<Option<String>> {
        if frame.is_top() && (world == World::Page || !self.is_popup(&frame.window)) {
            return Ok(None);
        }
        let (context, sandbox) = (frame.bidi_context(), (world == World::Isolated).then_some(SANDBOX));
        if sandbox.is_some() {
            let mut devtools = Relay::session(connection, &Relay::session_of(connection, context).await?);
            devtools.run("Page.createIsolatedWorld", json!({"frameId": context, "worldName": SANDBOX})).await?;
        }
        let Realms { realms } = connection.call(Command::GetRealms { context }).await?;
        match realms.into_iter().rfind(|found| found.sandbox.as_deref() == sandbox) {
            None if sandbox.is_none() => Err(Code::PageNavigating.error("the frame has not loaded yet")),
            found => Ok(found.map(|found| found.realm)),
        }
    }

    fn event(&self, translator: &Translator, connection: &Connection, message: &str) {
        let RelayedEvent { event, params, session } = match parse_lossy::<Message>(message) {
            Ok(message) => message.params,
            Err(cause) => return tracing::warn!("unreadable DevTools event: {cause}"),
        };
        let Some(event) = Event::read(&event, params) else { return };
        for Report { traffic, frame } in self.traffic(connection, &event, &session).unwrap_or_default() {
            translator.report_traffic(traffic, frame.as_deref());
        }
        let event = match event {
            Event::RequestPaused(challenge) => {
                let page = Relay::session(connection, &session).0;
                let Report { traffic, frame } =
                    requests::held(challenge, move |method, params| drop(page.start(method, params)));
                return translator.report_traffic(traffic, frame.as_deref());
            }
            Event::NavigationRequested { url, disposition } if disposition.starts_with("new") => {
                let opener = self.window_of(&session);
                return self.sessions.lock().requested = opener.map(|opener| (url, opener));
            }
            Event::TargetCreated { target_info: TargetInfo { target_id, opener_id, url } } => {
                let (window, mut sessions) = (WindowId::from(target_id), self.sessions.lock());
                let asker = sessions.requested.take_if(|(wanted, _)| *wanted == url).map(|(_, asker)| asker);
                let opener = opener_id.map(|opener| translator.window_of(&opener)).or(asker);
                if opener.is_some() && sessions.popups.insert(window.clone()) {
                    drop(sessions);
                    translator.events.window_opened(window, opener);
                }
                return;
            }
            Event::FrameAttached { frame_id, parent_frame_id } => {
                return translator.add_frame(frame_id, &parent_frame_id);
            }
            Event::TargetCrashed {} => Some(WindowEvent::Crashed),
            other => other.as_external_redirect().map(WindowEvent::Dialog).or_else(|| other.as_load()),
        };
        if let (Some(window), Some(event)) = (self.window_of(&session), event) {
            translator.events.emit(&window, event);
        }
    }

    fn window_closed(&self, connection: &Connection, window: &WindowId) {
        self.set_session(connection, window, None);
        self.sessions.lock().popups.remove(window);
        self.close_guards.lock().remove(window);
    }
}
