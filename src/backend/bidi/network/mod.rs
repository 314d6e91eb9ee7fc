//! BiDi's [network module](https://w3c.github.io/webdriver-bidi/#module-network).

pub mod chrome_holds;
pub mod chrome_records;

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{Bidi, NETWORK_EVENTS, connection::Connection, user_context};
use crate::{
    backend::{
        Header, Hold, Network, Purpose, Response, Side, Stage, Subscription, Traffic, UserContext, Verdict, text,
    },
    error::Result,
};

impl Bidi {
    fn undo_later(&self, tap: &mut Subscription, method: &'static str, params: Value) {
        let connection = self.connection.clone();
        tap.0.push(Box::new(move || connection.notify(method, params)));
    }

    pub(super) async fn subscribe(&self, tap: &mut Subscription, params: Value) -> Result<()> {
        let made = self.call("session.subscribe", params).await?;
        self.undo_later(tap, "session.unsubscribe", json!({"subscriptions": [made["subscription"]]}));
        Ok(())
    }

    pub(super) async fn intercept(&self, tap: &mut Subscription, params: Value) -> Result<()> {
        self.undo_later(tap, "network.removeIntercept", self.call("network.addIntercept", params).await?);
        Ok(())
    }
}

#[async_trait]
impl Network for Bidi {
    async fn tap(&self, jar: Option<&UserContext>, purpose: Purpose) -> Result<Subscription> {
        let (jars, mut tap) = ([user_context(jar)], Subscription(Vec::new()));
        if self.engine.has_devtools() {
            match purpose {
                Purpose::Record(_) => self.record_in_chrome(&mut tap, jars).await?,
                _ => self.hold_in_chrome(&mut tap).await?,
            }
            return Ok(tap);
        }
        let phase = match purpose {
            Purpose::HoldRequests => "beforeRequestSent",
            Purpose::HoldChallenges => "authRequired",
            Purpose::Record(largest) => {
                let kept = json!({"dataTypes": [Side::Request, Side::Response], "maxEncodedDataSize": largest, "userContexts": jars});
                self.undo_later(
                    &mut tap,
                    "network.removeDataCollector",
                    self.call("network.addDataCollector", kept).await?,
                );
                self.subscribe(&mut tap, json!({"events": NETWORK_EVENTS, "userContexts": jars})).await?;
                return Ok(tap);
            }
        };
        self.subscribe(
            &mut tap,
            json!({"events": ["network.beforeRequestSent", format!("network.{phase}")], "userContexts": jars}),
        )
        .await?;
        self.intercept(&mut tap, json!({"phases": [phase]})).await?;
        Ok(tap)
    }

    async fn body(&self, request: &str, keeper: &str, side: Side) -> Result<Vec<u8>> {
        if self.engine.has_devtools() {
            return self.body_in_chrome(request, keeper, side).await;
        }
        Ok(read_bytes(&self.call("network.getData", json!({"request": request, "dataType": side})).await?["bytes"]))
    }
}

/// Reads a `network.BytesValue`.
pub fn read_bytes(bytes: &Value) -> Vec<u8> {
    match text(&bytes["type"]) {
        "base64" => BASE64_STANDARD.decode(text(&bytes["value"])).unwrap_or_default(),
        _ => text(&bytes["value"]).into(),
    }
}

pub fn read_text(bytes: &Value) -> String {
    String::from_utf8_lossy(&read_bytes(bytes)).into_owned()
}

pub fn write_headers(headers: &[Header]) -> Value {
    headers
        .iter()
        .map(|Header { name, value }| json!({"name": name, "value": {"type": "string", "value": value}}))
        .collect()
}

fn read_headers(headers: &Value) -> Vec<Header> {
    let read = |header: &Value| Header { name: text(&header["name"]).into(), value: read_text(&header["value"]) };
    headers.as_array().into_iter().flatten().map(read).collect()
}

fn resource_type(params: &Value) -> &'static str {
    let request = &params["request"];
    match (text(&request["destination"]), text(&request["initiatorType"])) {
        _ if params["navigation"].is_string() => "document",
        ("document" | "iframe" | "frame", _) => "document",
        ("script" | "worker" | "sharedworker" | "serviceworker", _) => "script",
        ("style", _) => "stylesheet",
        ("image", _) => "image",
        ("font", _) => "font",
        ("audio" | "video" | "track", _) => "media",
        (_, "xmlhttprequest") => "xhr",
        (_, "fetch") => "fetch",
        _ => "other",
    }
}

pub fn traffic(connection: &Connection, method: &str, params: &Value) -> Option<Traffic> {
    let response = || Response {
        status: params["response"]["status"].as_u64().unwrap_or_default() as u16,
        headers: read_headers(&params["response"]["headers"]),
        mime_type: text(&params["response"]["mimeType"]).into(),
    };
    let stage = match method {
        "network.beforeRequestSent" => Stage::Sending,
        "network.authRequired" => Stage::Challenged(response().status),
        "network.responseStarted" => Stage::Responding(response()),
        "network.responseCompleted" => Stage::Completed(response()),
        "network.fetchError" => Stage::Failed(text(&params["errorText"]).into()),
        _ => return None,
    };
    let request = &params["request"];
    let id = text(&request["request"]).to_owned();
    let mut hold = Hold::default();
    if params["isBlocked"] == true {
        let (connection, id, challenged) = (connection.clone(), id.clone(), matches!(stage, Stage::Challenged(_)));
        hold = Hold::new(move |verdict| {
            let (method, mut params) = command(verdict, challenged);
            params["request"] = id.into();
            connection.notify(method, params);
        });
    }
    Some(Traffic {
        request: id,
        keeper: String::new(),
        hop: params["redirectCount"].as_u64().unwrap_or_default(),
        method: text(&request["method"]).into(),
        url: text(&request["url"]).into(),
        resource_type: resource_type(params),
        headers: read_headers(&request["headers"]),
        has_body: request["bodySize"].as_u64().is_some_and(|size| size > 0),
        body: None,
        stage,
        hold,
    })
}

fn reason_phrase(status: u16) -> &'static str {
    hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or("Unknown")
}

fn command(verdict: Verdict, challenged: bool) -> (&'static str, Value) {
    match verdict {
        Verdict::Proceed if challenged => ("network.continueWithAuth", json!({"action": "default"})),
        Verdict::Proceed => ("network.continueRequest", json!({})),
        Verdict::ProceedWith(headers) => ("network.continueRequest", json!({"headers": write_headers(&headers)})),
        Verdict::Abort => ("network.failRequest", json!({})),
        Verdict::Respond { status, headers, body } => {
            let body = json!({"type": "base64", "value": BASE64_STANDARD.encode(body)});
            let (headers, reason) = (write_headers(&headers), reason_phrase(status));
            (
                "network.provideResponse",
                json!({"statusCode": status, "reasonPhrase": reason, "headers": headers, "body": body}),
            )
        }
        Verdict::Authenticate { username, password } => {
            let credentials = json!({"type": "password", "username": username, "password": password});
            ("network.continueWithAuth", json!({"action": "provideCredentials", "credentials": credentials}))
        }
        Verdict::Decline => ("network.continueWithAuth", json!({"action": "cancel"})),
    }
}
