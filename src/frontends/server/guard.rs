//! Keeps out web pages and other machines. Pages in the driven browsers can reach loopback too.

use std::{collections::HashMap, net::SocketAddr, sync::Arc};

use axum::{
    extract::{Query, Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;
use url::Url;

use crate::{
    error::{Code, Result},
    frontends::dashboard,
    protocol::Reply,
    typed_url::is_loopback,
};

#[derive(clap::Args)]
pub struct Guard {
    /// Require this as `Authorization: Bearer`, or as `?token=` on the socket; needed beyond loopback
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    token: Option<String>,
    /// Also accept this name in the Host header; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host_url)]
    allow_host: Vec<Url>,
    /// Also accept requests from pages of this origin; repeatable
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = web_origin)]
    allow_origin: Vec<Url>,
}

fn host_url(host: &str) -> Result<Url, String> {
    let url = Url::parse(&format!("http://{}", host.trim())).ok().filter(|_| !host.contains(['/', '@', '*']));
    url.ok_or_else(|| "expected a host name, such as tabwire.internal".into())
}

fn web_origin(origin: &str) -> Result<Url, String> {
    let url = Url::parse(origin.trim()).ok().filter(|url| url.origin().is_tuple() && !origin.contains('*'));
    url.ok_or_else(|| "expected one origin, such as https://app.example.com".into())
}

fn header_text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Guard {
    pub fn check_exposure(&self, address: SocketAddr) -> Result<()> {
        if address.ip().is_loopback() || self.token.is_some() {
            return Ok(());
        }
        Err(Code::InvalidArgument.error(format!("{address} is beyond loopback, so --token is required")))
    }

    /// Gives the foreign origin that the request is allowed to come from.
    fn check_source(&self, request: &Request) -> Result<Option<HeaderValue>, &'static str> {
        let known =
            |host: &Url| is_loopback(host) || self.allow_host.iter().any(|allowed| allowed.host() == host.host());
        let host = header_text(request, header::HOST).and_then(|host| host_url(host).ok()).filter(known);
        let host = host.ok_or("this Host is not a loopback name; --allow-host adds others")?;
        let Some(origin) = header_text(request, header::ORIGIN) else { return Ok(None) };
        match web_origin(origin) {
            Ok(origin) if (origin.host(), origin.port()) == (host.host(), host.port()) => Ok(None),
            Ok(origin) if self.allow_origin.iter().any(|allowed| allowed.origin() == origin.origin()) => {
                Ok(request.headers().get(header::ORIGIN).cloned())
            }
            _ => Err("this Origin is not the service's own; --allow-origin adds others"),
        }
    }

    fn has_token(&self, request: &Request) -> bool {
        let Some(token) = &self.token else { return true };
        let authorization = header_text(request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let bearer = authorization
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, given)| given.to_owned());
        // A browser cannot put a header on a WebSocket.
        let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).ok();
        let queried = query
            .filter(|_| ["/ws", "/playwright/ws"].contains(&request.uri().path()))
            .and_then(|mut query| query.remove("token"));
        bearer.into_iter().chain(queried).any(|given| given.trim().as_bytes().ct_eq(token.trim().as_bytes()).into())
    }
}

pub fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Reply::from(Code::InvalidParams.error(message))).into_response()
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let foreign = match guard.check_source(&request) {
        Ok(foreign) => foreign,
        Err(reason) => return refusal(StatusCode::FORBIDDEN, reason),
    };
    let mut response = if foreign.is_some() && request.method() == Method::OPTIONS {
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, x-filename"),
        ];
        (StatusCode::NO_CONTENT, allowed).into_response()
    } else if guard.has_token(&request) || dashboard::serves(request.uri().path()) {
        next.run(request).await
    } else {
        let refusal = refusal(
            StatusCode::UNAUTHORIZED,
            "send the service's token as `Authorization: Bearer`, or as `?token=` on the socket",
        );
        ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::VARY, HeaderValue::from_static("origin"));
    headers.extend(foreign.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    response
}
