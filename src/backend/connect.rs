//! Opens a session and pairs its engine with a wire. This is the only place that chooses by either.

use std::sync::Arc;

use async_trait::async_trait;

use super::{
    EventHub, Observer, Parts, SessionDelegate, WireKind,
    browser::{Backend, BrowserDescription},
    chromium, firefox,
};
use crate::{
    config::{BrowserConfig, WireChoice},
    drivers::{Engine, Launch, Session, SessionRequest, Socket},
    error::{Code, Error, Result},
};

/// Where browsers come from.
#[async_trait]
pub trait Connector: Send + Sync {
    async fn connect(&self, launch: &Launch, observer: Arc<dyn Observer>) -> Result<Arc<Backend>>;
}

pub struct WebDriver {
    pub config: BrowserConfig,
    /// The source of a function that is called before each document's own scripts. Where the wire has events, its
    /// argument sends a `WindowEvent::Message`.
    pub preload: fn(attended: bool) -> &'static str,
}

/// What can be said of `Capabilities::user_contexts` before a launch.
pub fn may_have_user_contexts(config: &BrowserConfig) -> bool {
    config.wire != WireChoice::Classic
}

#[async_trait]
impl Connector for WebDriver {
    async fn connect(&self, launch: &Launch, observer: Arc<dyn Observer>) -> Result<Arc<Backend>> {
        let why_classic = match self.config.wire {
            WireChoice::Classic => None,
            WireChoice::Bidi if launch.attach => {
                let message = "a running Chrome is joined over classic WebDriver only, because BiDi would blank one of \
                               its tabs and hook the others; use --wire auto";
                return Err(Code::Unsupported.error(message));
            }
            WireChoice::Auto if launch.attach => Some("BiDi would touch the tabs that were already open".into()),
            choice => match self.connect_bidi(launch, observer.clone()).await? {
                Ok(backend) => return Ok(backend),
                Err(no_bidi) if choice == WireChoice::Auto => Some(no_bidi.message),
                Err(no_bidi) => return Err(no_bidi),
            },
        };
        // A session that was made for BiDi lacks what the classic wire needs, so this is a new one.
        let session = self.open_session(launch, false).await?;
        self.start(session, None, why_classic, observer).await
    }
}

impl WebDriver {
    /// The inner error says why BiDi is not to be had, where classic may be.
    async fn connect_bidi(&self, launch: &Launch, observer: Arc<dyn Observer>) -> Result<Result<Arc<Backend>, Error>> {
        let session = match self.open_session(launch, true).await {
            Err(refusal) if refusal.message.contains("webSocketUrl") => return Ok(Err(refusal)),
            session => session?,
        };
        Ok(match session.dial_bidi().await {
            Ok(socket) => self.start(session, Some(socket), None, observer).await,
            Err(unreachable) => {
                let _ = session.end(true).await;
                Err(unreachable)
            }
        })
    }

    async fn open_session(&self, launch: &Launch, bidi: bool) -> Result<Arc<Session>> {
        let engine = match Engine::of(launch.kind) {
            Engine::Chromium => chromium::engine_request,
            Engine::Firefox => firefox::engine_request,
        };
        Session::open(SessionRequest { config: &self.config, launch, bidi, engine }).await.map(Arc::new)
    }

    async fn start(
        &self,
        session: Arc<Session>,
        socket: Option<Socket>,
        wire_note: Option<String>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<Backend>> {
        let description = BrowserDescription {
            engine: Engine::of(session.launch.kind),
            version: session.version().to_owned(),
            wire: if socket.is_some() { WireKind::Bidi } else { WireKind::Classic },
            wire_note,
            downloads: session.downloads(),
            is_remote: session.link().is_some(),
            is_joined: session.launch.attach,
        };
        let events = EventHub::new(observer);
        let parts = Parts {
            session: session.clone(),
            events: events.clone(),
            preload: (self.preload)(!session.launch.headless),
        };
        let delegates = match (description.engine, socket) {
            (Engine::Chromium, Some(socket)) => chromium::bidi::connect(parts, socket).await,
            (Engine::Chromium, None) => Ok(chromium::classic::connect(parts)),
            (Engine::Firefox, Some(socket)) => firefox::bidi::connect(parts, socket).await,
            (Engine::Firefox, None) => firefox::classic::connect(parts).await,
        };
        let started = match delegates {
            Ok(delegates) => Backend::new(description, session.clone(), events, delegates).await,
            Err(error) => Err(error),
        };
        if started.is_err() {
            let _ = session.end(true).await;
        }
        started
    }
}

#[async_trait]
impl SessionDelegate for Session {
    async fn lost(&self) -> String {
        Session::lost(self).await
    }

    async fn driver_is_full(&self) -> bool {
        let Some(link) = self.link() else { return false };
        link.is_full().await
    }

    async fn end(&self, gracefully: bool) -> Result<()> {
        Session::end(self, gracefully).await
    }
}
