//! The HTTP client, for drivers, debugging ports and running services.

use std::{error::Error as StdError, io, time::Duration};

use http_body_util::{BodyExt, Full};
use hyper::{Method, Request, StatusCode, body::Bytes};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::TokioExecutor,
};
use rustls::{ClientConfig, RootCertStore};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Why no answer came.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    cause: String,
    /// Whether the request may have arrived.
    pub sent: bool,
}

impl Failure {
    /// Libraries wrap the cause worth telling in several errors that say nothing.
    fn new(error: &dyn StdError, sent: bool) -> Self {
        error.source().map_or_else(|| Self { cause: error.to_string(), sent }, |source| Self::new(source, sent))
    }
}

#[derive(Clone)]
pub struct Client(legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>);

impl Client {
    /// Reads the system's certificates only for https, since that is slow and a machine may have none.
    #[expect(deprecated, reason = "ring is the provider that builds quickly everywhere")]
    pub fn new(url: &Url) -> io::Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        tcp.enforce_http(false);
        let tls = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().expect("ring supports the default versions");
        let tls = match url.scheme() {
            "https" => tls.with_native_roots()?,
            _ => tls.with_root_certificates(RootCertStore::empty()),
        };
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
        let connector = connector.https_or_http().enable_http1().wrap_connector(tcp);
        Ok(Self(legacy::Client::builder(TokioExecutor::new()).build(connector)))
    }

    pub async fn send(&self, request: Request<Bytes>) -> Result<(StatusCode, Bytes), Failure> {
        let response = self.0.request(request.map(Full::new)).await;
        let (head, body) = response.map_err(|cause| Failure::new(&cause, !cause.is_connect()))?.into_parts();
        Ok((head.status, body.collect().await.map_err(|cause| Failure::new(&cause, true))?.to_bytes()))
    }
}

/// One request on a connection of its own.
pub async fn fetch(
    method: Method,
    url: &str,
    body: Bytes,
) -> Result<(StatusCode, Bytes), Box<dyn StdError + Send + Sync>> {
    let request = Request::builder().method(method).uri(url).body(body)?;
    Ok(Client::new(&url.parse()?)?.send(request).await?)
}
