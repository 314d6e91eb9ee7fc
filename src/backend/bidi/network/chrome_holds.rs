//! Holds Chrome's requests through DevTools' `Fetch`, for the whole browser. Chrome's BiDi starts to hold a new frame's
//! or popup's requests only after its first have left, and some frames' never.
//!
//! The driver relays only the events of a page's session. So the browser's session is nested in that of a blank tab.

use std::sync::{Arc, Weak};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tokio::sync::{Mutex, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    super::{Bidi, connection::Connection, events::DEVTOOLS_PREFIX},
    chrome_records, reason_phrase,
};
use crate::{
    backend::{Header, Hold, Stage, Subscription, Traffic, Verdict, text},
    error::Result,
    json::parse_lossy,
};

pub const NESTED_MESSAGE: &str = "Target.receivedMessageFromTarget";

/// Requests are held for as long as some tap shares the guard.
#[derive(Default)]
pub struct Holding(Mutex<Weak<DropGuard>>);

impl Bidi {
    pub(super) async fn hold_in_chrome(&self, tap: &mut Subscription) -> Result<()> {
        let mut shared = self.holding.0.lock().await;
        let guard = match shared.upgrade() {
            Some(guard) => guard,
            None => Arc::new(self.begin_holding().await?),
        };
        *shared = Arc::downgrade(&guard);
        tap.0.push(Box::new(|| drop(guard)));
        Ok(())
    }

    async fn begin_holding(&self) -> Result<DropGuard> {
        let (mut carrier, wire, ended) = (self.open_carrier().await?, self.clone(), CancellationToken::new());
        let guard = ended.clone().drop_guard();
        // A person may close the tab.
        let keep = async move {
            while let Ok(next) = async { (&mut carrier.1).await.or(Ok(())).and(wire.open_carrier().await) }.await {
                carrier = next;
            }
        };
        tokio::spawn(ended.run_until_cancelled_owned(keep));
        Ok(guard)
    }

    /// The tap closes the tab, and the receiver fails once it has closed.
    async fn open_carrier(&self) -> Result<(Subscription, oneshot::Receiver<()>)> {
        let (mut tap, (open, closed)) = (Subscription(Vec::new()), oneshot::channel());
        let tab = self.call("browsingContext.create", json!({"type": "tab", "background": true})).await?;
        let tab = text(&tab["context"]);
        self.undo_later(&mut tap, "browsingContext.close", json!({"context": tab}));
        self.translator.contexts.lock().windows.entry(tab.into()).or_default().open = Some(open);
        self.subscribe(&mut tap, json!({"events": [format!("{DEVTOOLS_PREFIX}{NESTED_MESSAGE}")]})).await?;

        let session = self.call("goog:cdp.getSession", json!({"context": tab})).await?["session"].take();
        let browser = self.browser_devtools(None, "Target.getTargetInfo", json!({})).await?;
        let attach = json!({"targetId": browser["targetInfo"]["targetId"], "flatten": false});
        let nested =
            self.connection.devtools(session.as_str(), "Target.attachToTarget", attach).await?["sessionId"].take();
        send_nested(&self.connection, &session, &nested, "Fetch.enable", json!({"handleAuthRequests": true})).await?;

        // Open documents notice only when their own interception changes.
        let nothing = json!({"phases": ["beforeRequestSent"], "urlPatterns": [{"type": "string", "pattern": "http://none.invalid"}]});
        self.call("network.removeIntercept", self.call("network.addIntercept", nothing).await?).await?;
        Ok((tap, closed))
    }
}

fn send_nested(
    connection: &Connection,
    session: &Value,
    nested: &Value,
    method: &str,
    params: Value,
) -> impl Future<Output = Result<Value>> + use<> {
    let message = json!({"id": 1, "method": method, "params": params}).to_string();
    connection.devtools(
        session.as_str(),
        "Target.sendMessageToTarget",
        json!({"sessionId": nested, "message": message}),
    )
}

/// Reads a `NESTED_MESSAGE`: the held request, and its frame.
pub fn held(connection: &Connection, relayed: &Value) -> Option<(Traffic, String)> {
    let message: Value = parse_lossy(text(&relayed["params"]["message"])).ok()?;
    let event = &message["params"];
    let stage = match text(&message["method"]) {
        "Fetch.requestPaused" => Stage::Held,
        "Fetch.authRequired" => Stage::Challenged(if event["authChallenge"]["source"] == "Proxy" { 407 } else { 401 }),
        _ => return None,
    };
    let (connection, challenged) = (connection.clone(), matches!(stage, Stage::Challenged(_)));
    let (session, nested, id) =
        (relayed["session"].clone(), relayed["params"]["sessionId"].clone(), event["requestId"].clone());
    let hold = Hold::new(move |verdict| {
        let (method, mut params) = command(verdict, challenged);
        params["requestId"] = id;
        drop(send_nested(&connection, &session, &nested, method, params));
    });
    let traffic = Traffic { stage, hold, ..chrome_records::describe(event, &event["resourceType"]) };
    Some((traffic, text(&event["frameId"]).to_owned()))
}

fn command(verdict: Verdict, challenged: bool) -> (&'static str, Value) {
    let write = |headers: &[Header]| -> Value {
        headers.iter().map(|Header { name, value }| json!({"name": name, "value": value})).collect()
    };
    let answer = |response: Value| ("Fetch.continueWithAuth", json!({"authChallengeResponse": response}));
    match verdict {
        Verdict::Proceed if challenged => answer(json!({"response": "Default"})),
        Verdict::Proceed => ("Fetch.continueRequest", json!({})),
        Verdict::ProceedWith(headers) => ("Fetch.continueRequest", json!({"headers": write(&headers)})),
        Verdict::Abort => ("Fetch.failRequest", json!({"errorReason": "Failed"})),
        Verdict::Respond { status, headers, body } => {
            let (phrase, headers, body) = (reason_phrase(status), write(&headers), BASE64_STANDARD.encode(body));
            let response =
                json!({"responseCode": status, "responsePhrase": phrase, "responseHeaders": headers, "body": body});
            ("Fetch.fulfillRequest", response)
        }
        Verdict::Authenticate { username, password } => {
            answer(json!({"response": "ProvideCredentials", "username": username, "password": password}))
        }
        Verdict::Decline => answer(json!({"response": "CancelAuth"})),
    }
}
