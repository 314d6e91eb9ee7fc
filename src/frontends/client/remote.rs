//! A running service, reached by `POST /command`.

use std::{error::Error, str::FromStr, time::Duration};

use http_body_util::BodyExt;
use hyper::{Request, StatusCode, header};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::Value;
use url::Url;

/// A service's address, as `serve` prints it, as its WebSocket's URL, or as `HOST:PORT`.
#[derive(Clone, Debug)]
pub struct ServerUrl(Url);

impl FromStr for ServerUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let scheme = match scheme.to_lowercase().as_str() {
            "http" | "ws" => "http",
            "https" | "wss" => "https",
            _ => return Err("write it as http://HOST:PORT".into()),
        };
        let mut url = Url::parse(&format!("{scheme}://{rest}")).map_err(|cause| cause.to_string())?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/ws").trim_end_matches("/command");
        url.set_path(&format!("{base}/command"));
        Ok(Self(url))
    }
}

enum Transport {
    // Reading the system's certificates would be most of a `call`'s time.
    Plain(Client<HttpConnector, String>),
    Secure(Client<HttpsConnector<HttpConnector>, String>),
}

pub struct Remote {
    url: Url,
    token: Option<String>,
    transport: Transport,
}

impl Remote {
    #[expect(deprecated, reason = "ring is the provider that builds quickly everywhere")]
    pub fn new(ServerUrl(mut url): ServerUrl, token: Option<String>) -> Result<Self, String> {
        let token = token.or_else(|| url.query_pairs().find(|(key, _)| key == "token").map(|(_, token)| token.into()));
        url.set_query(None);
        let mut http = HttpConnector::new();
        http.set_nodelay(true);
        http.set_connect_timeout(Some(Duration::from_secs(10)));
        http.enforce_http(false);
        let client = Client::builder(TokioExecutor::new());
        let transport = if url.scheme() == "https" {
            let roots =
                HttpsConnectorBuilder::new().with_provider_and_native_roots(rustls::crypto::ring::default_provider());
            let roots = roots.map_err(|cause| format!("reading the system's certificates: {cause}"))?;
            Transport::Secure(client.build(roots.https_only().enable_http1().wrap_connector(http)))
        } else {
            Transport::Plain(client.build(http))
        };
        Ok(Self { url, token, transport })
    }

    /// The reply, or why none came.
    pub async fn post(&self, request: &Value) -> Result<Value, String> {
        let origin = self.url.origin().ascii_serialization();
        let mut builder = Request::post(self.url.as_str()).header(header::CONTENT_TYPE, "application/json");
        if let Some(token) = &self.token {
            builder = builder.header(header::AUTHORIZATION, format!("Bearer {}", token.trim()));
        }
        let request = builder.body(request.to_string()).map_err(|cause| format!("--server or --token: {cause}"))?;
        let response = match &self.transport {
            Transport::Plain(client) => client.request(request).await,
            Transport::Secure(client) => client.request(request).await,
        };
        let lost = |cause: &dyn Error| format!("{origin} gave no reply ({}); the command may have run", root(cause));
        let response = response.map_err(|cause| match cause.is_connect() {
            true => format!(
                "cannot reach {origin} ({}); start `tabwire serve`, or name a service with --server",
                root(&cause)
            ),
            false => lost(&cause),
        })?;
        let status = response.status();
        let body = response.into_body().collect().await.map_err(|cause| lost(&cause))?.to_bytes();
        let reply = serde_json::from_slice::<Value>(&body).ok().filter(|reply| reply["ok"].is_boolean());
        match (status, reply) {
            (StatusCode::UNAUTHORIZED, _) => {
                Err(format!("{origin} needs its token; pass --token or set TABWIRE_TOKEN"))
            }
            (StatusCode::FORBIDDEN, Some(reply)) => {
                Err(format!("{origin} refused: {}", reply["msg"].as_str().unwrap_or_default()))
            }
            (_, Some(reply)) => Ok(reply),
            (_, None) => Err(format!("{origin} answered {status}, and not as a tabwire service does")),
        }
    }
}

fn root(cause: &dyn Error) -> String {
    cause.source().map_or_else(|| cause.to_string(), root)
}
