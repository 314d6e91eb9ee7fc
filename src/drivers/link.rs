//! The way to a driver that runs elsewhere: TLS, credentials, and whatever a proxy or a Grid answers in its place.

use std::{convert::Infallible, error::Error as StdError, time::Duration};

use fantoccini::{
    Client, ClientBuilder,
    error::{CmdError, NewSessionError},
    wd::Capabilities,
};
use http_body_util::{BodyExt, Full};
use hyper::{
    Request, Response, StatusCode, Uri,
    body::{Bytes, Incoming},
    header::{AUTHORIZATION, CONTENT_TYPE, HOST},
    server::conn::http1,
};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::{net::UnixStream, time::timeout};

use super::socket::is_loopback;
use crate::{
    config::Endpoint,
    error::{Code, Context, Result},
    http,
};

const RETRY_AFTER_MS: u64 = 2000;
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// What a Grid says of a session whose node does not answer.
const NODE_GONE: &str = "Unable to execute request for an existing session: Failed to execute request";

/// What drivers and Grids say when they have no room.
const FULL: &[&str] = &["Session is already started", "New session request timed out"];

/// What to add when a browser behind `--driver` fails to load `url`.
pub fn loopback_hint(url: &str) -> Option<&'static str> {
    is_loopback(&url.parse().ok()?).then_some(
        "the browser runs behind --driver, where loopback means its own container or machine; use an address that it \
         can reach, such as host.docker.internal",
    )
}

#[derive(Clone)]
pub struct Link {
    pub endpoint: Endpoint,
    http: http::Client,
}

impl Link {
    pub fn new(endpoint: &Endpoint) -> Result<Self> {
        let http =
            http::Client::new(&endpoint.url).context(Code::BrowserUnavailable, "reading the system's certificates")?;
        Ok(Self { endpoint: endpoint.clone(), http })
    }

    /// Asks for a session, and waits at most `timeout` for it.
    pub(super) async fn open(&self, capabilities: Capabilities, timeout: Duration) -> Result<Client> {
        // The request outlives our timeout, so that a late session is deleted: dropping its client does that.
        let asking = tokio::spawn(self.clone().new_session(capabilities));
        let fail = |cause: &str| {
            Code::BrowserUnavailable.error(format!("the driver at {} gave no session{cause}", self.endpoint))
        };
        let Ok(answer) = tokio::time::timeout(timeout, asking).await else {
            let cause = format!(" within {timeout:?} (--session-wait): it is full, or has no node with this browser");
            return Err(fail(&cause).retry_after(RETRY_AFTER_MS));
        };
        answer.context(Code::BrowserUnavailable, "asking for a session")?.map_err(|error| match refusal(&error) {
            cause if FULL.iter().any(|text| cause.contains(text)) => {
                fail(&format!(": it is full ({cause})")).retry_after(RETRY_AFTER_MS)
            }
            // A Grid's further lines repeat the capabilities, which may hold secrets.
            cause => fail(&format!(": {}", cause.split("Capabilities {").next().unwrap_or_default())),
        })
    }

    /// fantoccini talks to this link over a socket pair, because it sends a URL's password still
    /// percent-encoded, takes no headers, and drops the status of an answer that is not WebDriver's.
    async fn new_session(self, capabilities: Capabilities) -> Result<Client, NewSessionError> {
        let url = self.endpoint.url.clone();
        let connector = tower::service_fn(move |_: Uri| {
            let link = self.clone();
            std::future::ready(UnixStream::pair().map(|(near, far)| {
                let service = hyper::service::service_fn(move |request| link.clone().relay(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(far), service));
                TokioIo::new(near)
            }))
        });
        ClientBuilder::new(connector).capabilities(capabilities).connect(url.as_str()).await
    }

    async fn relay(self, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
        let (mut head, body) = request.into_parts();
        head.headers.remove(HOST);
        let answer = async {
            head.uri = format!("{}{}", self.endpoint.url.origin().ascii_serialization(), head.uri).parse()?;
            self.send(Request::from_parts(head, body.collect().await?.to_bytes())).await
        };
        let (status, body) = answer.await.unwrap_or_else(|cause| {
            let failure = json!({"value": {"error": "invalid session id", "message": cause.to_string()}});
            (StatusCode::BAD_GATEWAY, failure.to_string().into())
        });
        let response = Response::builder().status(status).header(CONTENT_TYPE, "application/json");
        Ok(response.body(Full::new(body)).expect("a valid response"))
    }

    /// Fails unless the driver itself answered.
    async fn send(&self, mut request: Request<Bytes>) -> Result<(StatusCode, Bytes), Box<dyn StdError + Send + Sync>> {
        request.headers_mut().extend(self.endpoint.authorization.clone().map(|value| (AUTHORIZATION, value)));
        let (status, body) = self.http.send(request).await?;
        if status.is_success() && body.trim_ascii_start().starts_with(b"{") {
            return Ok((status, body));
        }
        let failure = serde_json::from_slice::<Value>(&body).unwrap_or_default();
        // Other bodies are not quoted: a proxy's error page may repeat the request's headers.
        match (failure["value"]["message"].as_str(), status.as_u16()) {
            (_, 401) => Err(format!("HTTP {status}; give the right USER:PASSWORD@ in the --driver URL").into()),
            (Some(message), _) if message.starts_with(NODE_GONE) => {
                Err("the Grid cannot reach the session's node".into())
            }
            (Some(_), _) => Ok((status, body)),
            (None, 405) => Ok((
                status,
                json!({"value": {"error": "unknown command", "message": "no such route"}}).to_string().into(),
            )),
            (None, _) => {
                Err(format!("HTTP {status} with no WebDriver answer; check the --driver URL and its path").into())
            }
        }
    }

    async fn get(&self, route: &str) -> Option<Value> {
        let request = Request::get(self.endpoint.url.join(route).ok()?.as_str()).body(Bytes::new()).ok()?;
        let (_, body) = self.send(request).await.ok()?;
        Some(serde_json::from_slice::<Value>(&body).ok()?["value"].take())
    }

    /// Whether the endpoint says that it has no room for another session.
    pub async fn is_full(&self) -> bool {
        matches!(timeout(PROBE_TIMEOUT, self.get("status")).await, Ok(Some(status)) if status["ready"] == false)
    }

    /// Keeps a session from looking idle, and resolves with the reason once it is lost.
    pub(super) async fn keep_alive(&self, session: &str, interval: Duration) -> String {
        // A Grid counts only WebDriver commands as activity, and this one touches no page.
        let route = format!("session/{session}/timeouts");
        let mut failures = 0;
        while failures < 2 {
            tokio::time::sleep(interval).await;
            let reached = match timeout(PROBE_TIMEOUT, self.get(&route)).await {
                Ok(Some(answer)) if answer["error"] == "invalid session id" => {
                    return format!("the driver at {} has ended the session", self.endpoint);
                }
                Ok(answer) => answer.is_some(),
                // The session may only be busy.
                Err(_) => matches!(timeout(PROBE_TIMEOUT, self.get("status")).await, Ok(Some(_))),
            };
            failures = if reached { 0 } else { failures + 1 };
        }
        format!("the session at {} is out of reach", self.endpoint)
    }
}

/// The driver's own words for why there is no session.
pub(super) fn refusal(error: &NewSessionError) -> String {
    match error {
        NewSessionError::NotW3C(body) => body["message"].as_str().unwrap_or("the answer is not WebDriver's").to_owned(),
        NewSessionError::SessionNotCreated(error) | NewSessionError::UnexpectedError(CmdError::Standard(error)) => {
            error.message.to_string()
        }
        other => other.to_string(),
    }
}
