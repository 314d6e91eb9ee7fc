//! WebSockets to drivers and browsers.

use std::time::Duration;

use hyper::header::{AUTHORIZATION, HeaderValue};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{client::IntoClientRequest, protocol::WebSocketConfig},
};
use url::{Host, Url};

use crate::{
    config::Endpoint,
    error::{Code, Context, Result},
};

const DIAL_TIMEOUT: Duration = Duration::from_secs(5);

pub type Socket = WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>;

pub async fn dial(url: &Url, authorization: Option<&HeaderValue>) -> Result<Socket> {
    let at = url.origin().ascii_serialization();
    let mut request = url.as_str().into_client_request().context(Code::BrowserUnavailable, &at)?;
    request.headers_mut().extend(authorization.map(|value| (AUTHORIZATION, value.clone())));
    let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let dialed = tokio::time::timeout(DIAL_TIMEOUT, connect_async_with_config(request, Some(config), true)).await;
    Ok(dialed.context(Code::BrowserUnavailable, &at)?.context(Code::BrowserUnavailable, &at)?.0)
}

/// Opens a session's BiDi socket. `endpoint` is the driver when it runs elsewhere.
pub async fn dial_bidi(advertised: &Url, endpoint: Option<&Endpoint>) -> Result<Socket> {
    let Some(endpoint) = endpoint else { return dial(advertised, None).await };
    let mut failures = Vec::new();
    for url in bidi_urls(advertised, &endpoint.url) {
        let is_the_driver = url.authority() == endpoint.url.authority();
        match dial(&url, endpoint.authorization.as_ref().filter(|_| is_the_driver)).await {
            Ok(socket) => return Ok(socket),
            Err(error) => failures.push(error.message),
        }
    }
    failures.dedup();
    Err(Code::BrowserUnavailable.error(format!("the BiDi socket is out of reach ({})", failures.join("; "))))
}

/// Where the socket may be, likeliest first. A driver advertises it as seen from its own side of any proxy or
/// container, where loopback is not ours.
fn bidi_urls(advertised: &Url, driver: &Url) -> Vec<Url> {
    let mut beneath_driver = driver.clone();
    let _ = beneath_driver.set_scheme(if driver.scheme() == "https" { "wss" } else { "ws" });
    beneath_driver.set_query(advertised.query());
    let at_driver = |path: &str| {
        let mut url = beneath_driver.clone();
        url.set_path(path);
        url
    };
    let mut urls = Vec::new();
    if !advertised.path().starts_with(driver.path()) {
        urls.push(at_driver(&format!("{}{}", driver.path(), advertised.path().trim_start_matches('/'))));
    }
    urls.push(at_driver(advertised.path()));
    let mut elsewhere = advertised.clone();
    if is_loopback(advertised) && !is_loopback(driver) {
        let _ = elsewhere.set_host(driver.host_str());
    }
    // What the operator asked to have encrypted stays so.
    if (driver.scheme() == "http" || elsewhere.scheme() == "wss") && !urls.contains(&elsewhere) {
        urls.push(elsewhere);
    }
    urls
}

/// Whether a URL names the machine that opens it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    fn urls(advertised: &str, driver: &str) -> Vec<String> {
        super::bidi_urls(&advertised.parse().unwrap(), &driver.parse().unwrap()).into_iter().map(Into::into).collect()
    }

    #[test]
    fn a_far_drivers_loopback_is_never_taken_for_ours() {
        let expected = ["ws://far.test:4444/session/s", "ws://far.test:9333/session/s"];
        assert_eq!(urls("ws://127.0.0.1:9333/session/s", "http://far.test:4444/"), expected);
    }

    #[test]
    fn a_path_prefix_is_tried_and_tls_is_kept() {
        let expected = ["wss://far.test/wd/hub/session/s", "wss://far.test/session/s"];
        assert_eq!(urls("ws://node.test:5555/session/s", "https://far.test/wd/hub/"), expected);
    }

    #[test]
    fn a_reachable_address_is_tried_once() {
        assert_eq!(urls("ws://far.test/grid/session/s", "http://far.test/grid/"), ["ws://far.test/grid/session/s"]);
    }
}
