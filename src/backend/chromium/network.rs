//! Records and holds Chrome's requests through DevTools. Its BiDi starts to hold a new frame's or popup's requests only
//! after their first have left, and some frames' never, so they are held for the whole browser.
//!
//! The driver relays only the events of a page's session. So the browser's session is nested in that of a blank tab.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use serde_json::json;
use tokio::sync::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::relay::{Listener, Recording, Relay};
use crate::{
    backend::{
        BodySide, Network, Purpose, Subscription,
        bidi::{
            commands::{Command, ContextId, Created, Scope, UrlPattern, user_context},
            connection::Connection,
        },
    },
    error::Result,
};

const RECORDED_EVENTS: &[&str] = &[
    "goog:cdp.Network.requestWillBeSent",
    "goog:cdp.Network.requestWillBeSentExtraInfo",
    "goog:cdp.Network.responseReceived",
    "goog:cdp.Network.responseReceivedExtraInfo",
    "goog:cdp.Network.loadingFinished",
    "goog:cdp.Network.loadingFailed",
];

#[derive(Clone)]
pub struct ChromiumNetwork {
    pub connection: Connection,
    pub listener: Arc<Listener>,
    /// Requests are held for as long as some subscription shares the guard.
    pub holding: Arc<Mutex<Weak<DropGuard>>>,
}

/// The blank tab through which requests are held. Dropping it closes the tab.
struct Carrier {
    closed: CancellationToken,
    _owner: Subscription,
}

#[async_trait]
impl Network for ChromiumNetwork {
    async fn subscribe(&self, context: Option<&str>, purpose: Purpose) -> Result<Subscription> {
        let mut owner = Subscription::default();
        if let Purpose::Record(_) = purpose {
            let listener = self.listener.clone();
            listener.recording.lock().subscribers += 1;
            owner.on_drop(move || {
                let mut recording = listener.recording.lock();
                recording.subscribers -= 1;
                if recording.subscribers == 0 {
                    *recording = Recording::default();
                }
            });
            let scope = Scope::UserContext([user_context(context)]);
            self.connection.subscribe(&mut owner, RECORDED_EVENTS, Some(scope)).await?;
            return Ok(owner);
        }
        let mut holding = self.holding.lock().await;
        let guard = match holding.upgrade() {
            Some(guard) => guard,
            None => Arc::new(self.begin_holding().await?),
        };
        *holding = Arc::downgrade(&guard);
        owner.on_drop(|| drop(guard));
        Ok(owner)
    }

    async fn bypass_cache(&self) -> Result<()> {
        self.connection.bypass_cache().await
    }

    async fn body(&self, request: &str, session: &str, side: BodySide) -> Result<Vec<u8>> {
        Relay::session(&self.connection, session).body(request, side).await
    }
}

impl ChromiumNetwork {
    async fn begin_holding(&self) -> Result<DropGuard> {
        let (mut carrier, network, ended) = (self.open_carrier().await?, self.clone(), CancellationToken::new());
        // A person may close the tab.
        let keep_open = async move {
            loop {
                carrier.closed.cancelled().await;
                let Ok(next) = network.open_carrier().await else { return };
                carrier = next;
            }
        };
        tokio::spawn(ended.clone().run_until_cancelled_owned(keep_open));
        Ok(ended.drop_guard())
    }

    async fn open_carrier(&self) -> Result<Carrier> {
        let (connection, mut owner, closed) = (&self.connection, Subscription::default(), CancellationToken::new());
        let create = Command::Create { r#type: "tab", user_context: user_context(None), background: true };
        let ContextId { context: tab } = connection.call(create).await?;
        let (closer, context) = (connection.clone(), tab.clone());
        owner.on_drop(move || closer.notify(Command::Close { context: &context }));
        self.listener.close_guards.lock().insert(tab.as_str().into(), closed.clone().drop_guard());
        connection.subscribe(&mut owner, &["goog:cdp.Target.receivedMessageFromTarget"], None).await?;

        let mut page = Relay::session(connection, &Relay::session_of(connection, &tab).await?);
        let attach =
            json!({"targetId": Relay::browser(connection).target_info(None).await?.target_id, "flatten": false});
        let nested: String = page.get("Target.attachToTarget", attach, "sessionId").await?;
        page.0.start_nested(&nested, "Fetch.enable", json!({"handleAuthRequests": true})).await?;

        // Open documents notice only when their own interception changes.
        let url_patterns = &[UrlPattern { pattern: "http://none.invalid" }];
        let nothing = Command::AddIntercept { phases: ["beforeRequestSent"], url_patterns, scope: None };
        let Created { id } = connection.call(nothing).await?;
        connection.run(Command::RemoveIntercept { intercept: &id }).await?;
        Ok(Carrier { closed, _owner: owner })
    }
}
