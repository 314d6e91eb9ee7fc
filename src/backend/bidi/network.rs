//! BiDi's [network module](https://w3c.github.io/webdriver-bidi/#module-network).

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::Deserialize;

use super::{
    commands::{AuthAnswer, Body, BytesValue, Command, HeaderEntry, Scope, user_context},
    connection::Connection,
};
use crate::{
    backend::{
        BodySide, Header, Interception, Network, Purpose, Response, Stage, Subscription, Traffic, Verdict, WindowEvent,
        reason_phrase,
    },
    error::Result,
};

pub const NETWORK_EVENTS: &[&str] =
    &["network.beforeRequestSent", "network.responseStarted", "network.responseCompleted", "network.fetchError"];

impl Connection {
    /// Holds requests in a phase, in one window or in all of them.
    pub async fn intercept(&self, owner: &mut Subscription, phase: &str, scope: Option<Scope<'_>>) -> Result<()> {
        let add = Command::AddIntercept { phases: [phase], url_patterns: &[], scope };
        self.create(owner, add, |intercept| Command::RemoveIntercept { intercept }).await
    }
}

#[async_trait]
impl Network for Connection {
    async fn subscribe(&self, context: Option<&str>, purpose: Purpose) -> Result<Subscription> {
        let (scope, mut owner) = (Scope::UserContext([user_context(context)]), Subscription::default());
        let (phase, event) = match purpose {
            Purpose::HoldRequests => ("beforeRequestSent", "network.beforeRequestSent"),
            Purpose::HoldChallenges => ("authRequired", "network.authRequired"),
            Purpose::Record(max_encoded_data_size) => {
                let data_types = [BodySide::Request, BodySide::Response];
                let add = Command::AddDataCollector { data_types, max_encoded_data_size, scope };
                self.create(&mut owner, add, |collector| Command::RemoveDataCollector { collector }).await?;
                self.subscribe(&mut owner, NETWORK_EVENTS, Some(scope)).await?;
                return Ok(owner);
            }
        };
        self.subscribe(&mut owner, &["network.beforeRequestSent", event], Some(scope)).await?;
        self.intercept(&mut owner, phase, None).await?;
        Ok(owner)
    }

    async fn bypass_cache(&self) -> Result<()> {
        self.run(Command::SetCacheBehavior { cache_behavior: "bypass" }).await
    }

    async fn body(&self, request: &str, _: &str, data_type: BodySide) -> Result<Vec<u8>> {
        Ok(self.call::<Body>(Command::GetData { request, data_type }).await?.bytes.into())
    }
}

/// The parameters of every network event.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestEvent {
    pub context: Option<String>,
    pub navigation: Option<String>,
    pub error_text: Option<String>,
    is_blocked: bool,
    redirect_count: u64,
    request: RequestData,
    response: Option<ResponseData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RequestData {
    request: String,
    method: String,
    url: String,
    headers: Vec<HeaderEntry>,
    body_size: Option<u64>,
    destination: String,
    initiator_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResponseData {
    status: u16,
    headers: Vec<HeaderEntry>,
    mime_type: String,
}

fn read_headers(entries: &[HeaderEntry]) -> Vec<Header> {
    entries.iter().map(|entry| Header::new(&entry.name, entry.value.clone())).collect()
}

pub fn write_headers(headers: &[Header]) -> Vec<HeaderEntry> {
    let write =
        |Header { name, value }: &Header| HeaderEntry { name: name.clone(), value: BytesValue::String(value.clone()) };
    headers.iter().map(write).collect()
}

impl RequestEvent {
    pub fn response(&self) -> Option<Response> {
        let ResponseData { status, headers, mime_type } = self.response.as_ref()?;
        Some(Response { status: *status, headers: read_headers(headers), mime_type: mime_type.clone() })
    }

    pub fn load_event(&self, stage: &Stage) -> Option<WindowEvent> {
        let request = self.request.request.clone();
        match (stage, self.request.destination.as_str()) {
            (Stage::Sending, kind @ ("script" | "style" | "image" | "font")) => {
                Some(WindowEvent::LoadStarted { request, script: kind == "script" })
            }
            (Stage::Completed(_) | Stage::Failed(_), _) => Some(WindowEvent::LoadEnded { request }),
            _ => None,
        }
    }

    fn resource_type(&self) -> &'static str {
        match (self.request.destination.as_str(), self.request.initiator_type.as_deref()) {
            _ if self.navigation.is_some() => "document",
            ("document" | "iframe" | "frame", _) => "document",
            ("script" | "worker" | "sharedworker" | "serviceworker", _) => "script",
            ("style", _) => "stylesheet",
            ("image", _) => "image",
            ("font", _) => "font",
            ("audio" | "video" | "track", _) => "media",
            (_, Some("xmlhttprequest")) => "xhr",
            (_, Some("fetch")) => "fetch",
            _ => "other",
        }
    }

    pub fn traffic(&self, connection: &Connection, stage: Stage) -> Traffic {
        let RequestData { request, method, url, headers, body_size, .. } = &self.request;
        let mut interception = Interception::default();
        if self.is_blocked {
            let (connection, id, challenged) =
                (connection.clone(), request.clone(), matches!(stage, Stage::Challenged(_)));
            interception = Interception::new(move |verdict| connection.notify(command(&id, verdict, challenged)));
        }
        Traffic {
            request: request.clone(),
            body_session: String::new(),
            hop: self.redirect_count,
            method: method.clone(),
            url: url.clone(),
            resource_type: self.resource_type(),
            headers: read_headers(headers),
            has_body: body_size.is_some_and(|size| size > 0),
            body: None,
            stage,
            interception,
        }
    }
}

fn command(request: &str, verdict: Verdict, challenged: bool) -> Command<'_> {
    let answer = |answer| Command::ContinueWithAuth { request, answer };
    match verdict {
        Verdict::Proceed if challenged => answer(AuthAnswer::Default),
        Verdict::Proceed => Command::ContinueRequest { request, headers: None },
        Verdict::ProceedWith(headers) => Command::ContinueRequest { request, headers: Some(write_headers(&headers)) },
        Verdict::Abort => Command::FailRequest { request },
        Verdict::Respond { status, headers, body } => Command::ProvideResponse {
            request,
            status_code: status,
            reason_phrase: reason_phrase(status),
            headers: write_headers(&headers),
            body: BytesValue::Base64(BASE64_STANDARD.encode(body)),
        },
        Verdict::Authenticate { username, password } => {
            answer(AuthAnswer::ProvideCredentials { r#type: "password", username, password })
        }
        Verdict::Decline => answer(AuthAnswer::Cancel),
    }
}
