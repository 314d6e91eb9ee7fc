//! A running service, reached by `POST /command`.

use std::str::FromStr;

use hyper::{Request, StatusCode, header};
use serde_json::Value;
use url::Url;

use crate::{http, protocol::Reply};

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

pub struct Remote {
    url: Url,
    token: Option<String>,
    http: http::Client,
}

impl Remote {
    pub fn new(ServerUrl(mut url): ServerUrl, token: Option<String>) -> Result<Self, String> {
        let token = token.or_else(|| url.query_pairs().find(|(key, _)| key == "token").map(|(_, token)| token.into()));
        url.set_query(None);
        let http = http::Client::new(&url).map_err(|cause| format!("reading the system's certificates: {cause}"))?;
        Ok(Self { url, token, http })
    }

    /// The reply, or why none came.
    pub async fn post(&self, request: &Value) -> Result<Reply, String> {
        let origin = self.url.origin().ascii_serialization();
        let mut builder = Request::post(self.url.as_str()).header(header::CONTENT_TYPE, "application/json");
        if let Some(token) = &self.token {
            builder = builder.header(header::AUTHORIZATION, format!("Bearer {}", token.trim()));
        }
        let request =
            builder.body(request.to_string().into()).map_err(|cause| format!("--server or --token: {cause}"))?;
        let (status, body) = self.http.send(request).await.map_err(|cause| match cause.sent {
            true => format!("{origin} gave no reply ({cause}); the command may have run"),
            false => format!("cannot reach {origin} ({cause}); start `tabwire serve`, or name a service with --server"),
        })?;
        let reply = serde_json::from_slice::<Reply>(&body).ok();
        match (status, reply) {
            (StatusCode::UNAUTHORIZED, _) => {
                Err(format!("{origin} needs its token; pass --token or set TABWIRE_TOKEN"))
            }
            (StatusCode::FORBIDDEN, Some(reply)) => Err(format!("{origin} refused: {}", reply.message())),
            (_, Some(reply)) => Ok(reply),
            (_, None) => Err(format!("{origin} answered {status}, and not as a tabwire service does")),
        }
    }
}
