//! One WebDriver session, made and ended through fantoccini.

use std::{path::PathBuf, time::Duration};

use fantoccini::{Client, ClientBuilder, error::NewSessionError, wd::WebDriverCompatibleCommand};
use hyper::Method;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config, tungstenite::protocol::WebSocketConfig,
};
use url::Url;

use super::{Engine, capabilities, discover, firefox_extension, process::DriverProcess};
use crate::{
    config::{BrowserConfig, BrowserKind},
    error::{Code, Context, Error, Result},
};

/// Ending a session flushes the profile, which is worth this long a wait.
const END_TIMEOUT: Duration = Duration::from_secs(10);

const DIAL_TIMEOUT: Duration = Duration::from_secs(5);

pub type BidiSocket = WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>;

/// The browser to open.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kind: BrowserKind,
    pub headless: bool,
    /// `None` leaves it to the driver to make a temporary profile.
    pub profile: Option<PathBuf>,
    /// Join the Chrome at `--attach` and start none.
    pub attach: bool,
}

impl Launch {
    /// The prefix of a Chromium driver's own capabilities and routes.
    pub fn vendor(&self) -> &'static str {
        if self.kind == BrowserKind::Edge { "ms" } else { "goog" }
    }
}

pub struct Session {
    pub client: Client,
    pub launch: Launch,
    pub engine: Engine,
    /// What the driver granted.
    pub capabilities: Value,
    url: Url,
    process: Option<DriverProcess>,
}

impl Session {
    pub async fn open(config: &BrowserConfig, launch: &Launch, bidi: bool) -> Result<Self> {
        let engine = Engine::of(launch.kind);
        let (mut url, process) = match config.endpoint(launch.kind) {
            Some(url) => (url.clone(), None),
            None => {
                let browser = if launch.attach { PathBuf::new() } else { discover::browser(config, launch.kind)? };
                let process = DriverProcess::spawn(engine, &discover::driver(config, launch.kind)?, &browser).await?;
                (process.url.clone(), Some(process))
            }
        };
        // fantoccini joins paths onto the URL, which would drop a last segment that has no slash.
        if !url.path().ends_with('/') {
            url.set_path(&format!("{}/", url.path()));
        }
        let client = match connect(&url, capabilities::build(config, launch, process.as_ref(), bidi)).await? {
            Ok(client) => client,
            Err(cause) => return Err(explain(launch, &url, process, &cause).await),
        };
        let capabilities = json!(client.capabilities());
        Ok(Self { client, launch: launch.clone(), engine, capabilities, url, process })
    }

    pub fn version(&self) -> &str {
        self.capabilities["browserVersion"].as_str().unwrap_or_default()
    }

    /// Whether the browser shares this machine's disk and `localhost`.
    pub fn is_local(&self) -> bool {
        self.process.is_some() && !self.launch.attach
    }

    /// Where a local browser puts its downloads.
    pub fn downloads(&self) -> Option<PathBuf> {
        self.process.as_ref().filter(|_| self.is_local()).map(DriverProcess::downloads)
    }

    pub async fn dial_bidi(&self) -> Result<BidiSocket> {
        let mut socket = Err(Code::BrowserUnavailable.error("the driver offers no BiDi socket"));
        for url in self.bidi_urls() {
            let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
            let doing = format!("reaching the BiDi socket at {}", url.origin().ascii_serialization());
            let dialed =
                tokio::time::timeout(DIAL_TIMEOUT, connect_async_with_config(url.as_str(), Some(config), true));
            let dialed = dialed.await.context(Code::BrowserUnavailable, &doing);
            socket =
                dialed.and_then(|dialed| dialed.context(Code::BrowserUnavailable, &doing)).map(|(socket, _)| socket);
            if socket.is_ok() {
                break;
            }
        }
        socket
    }

    /// Where the BiDi socket may be: as advertised, or at the driver's own address.
    fn bidi_urls(&self) -> Vec<Url> {
        let Some(advertised) = self.capabilities["webSocketUrl"].as_str().and_then(|url| Url::parse(url).ok()) else {
            return Vec::new();
        };
        let mut mended = self.url.clone();
        let _ = mended.set_scheme(if self.url.scheme() == "https" { "wss" } else { "ws" });
        mended.set_path(advertised.path());
        vec![advertised, mended]
    }

    /// Gives Firefox on classic WebDriver a preload script and the events of the extension's relay.
    pub fn firefox_extension(preload: &str) -> Result<VendorCommand> {
        Ok(VendorCommand::post(
            "moz/addon/install",
            json!({"addon": firefox_extension::pack(preload)?, "temporary": true}),
        ))
    }

    /// Closes a tab of a local Chrome past its driver, which a frozen page has blocked.
    pub async fn close_blocked_tab(&self, handle: &str) {
        let options = self.capabilities.get("goog:chromeOptions").or(self.capabilities.get("ms:edgeOptions"));
        let Some(address) = options.and_then(|options| options["debuggerAddress"].as_str()) else { return };
        if self.process.is_none() {
            return;
        }
        let http =
            hyper_util::client::legacy::Client::builder(hyper_util::rt::TokioExecutor::new()).build_http::<String>();
        // The last tab would take the browser with it.
        let spare = (!self.launch.attach).then(|| (Method::PUT, "new".to_owned()));
        for (method, path) in spare.into_iter().chain([(Method::GET, format!("close/{handle}"))]) {
            let request = hyper::Request::builder().method(method).uri(format!("http://{address}/json/{path}"));
            if let Ok(request) = request.body(String::new()) {
                let _ = http.request(request).await;
            }
        }
    }

    /// Resolves when a local driver exits.
    pub async fn driver_exited(&self) {
        match &self.process {
            Some(process) => process.exited.cancelled().await,
            None => std::future::pending().await,
        }
    }

    /// Ends the session and whatever was started for it. A local browser that is beyond answering is just killed.
    pub async fn end(&self, responsive: bool) {
        if (responsive || self.process.is_none())
            && tokio::time::timeout(END_TIMEOUT, self.client.clone().close()).await.is_err()
        {
            tracing::warn!("the {} session did not end in time", self.launch.kind);
        }
        if let Some(process) = &self.process {
            process.stop().await;
        }
    }
}

#[expect(deprecated, reason = "ring is the provider that builds quickly everywhere")]
async fn connect(url: &Url, capabilities: fantoccini::wd::Capabilities) -> Result<Result<Client, NewSessionError>> {
    let mut http = HttpConnector::new();
    http.set_nodelay(true);
    http.set_connect_timeout(Some(Duration::from_secs(10)));
    if url.scheme() != "https" {
        return Ok(ClientBuilder::new(http).capabilities(capabilities).connect(url.as_str()).await);
    }
    http.enforce_http(false);
    let roots = hyper_rustls::ConfigBuilderExt::with_native_roots(rustls::ClientConfig::builder());
    let https = roots.context(Code::BrowserUnavailable, "reading the system's certificates")?;
    let https = HttpsConnectorBuilder::new()
        .with_tls_config(https.with_no_client_auth())
        .https_only()
        .enable_http1()
        .wrap_connector(http);
    Ok(ClientBuilder::new(https).capabilities(capabilities).connect(url.as_str()).await)
}

async fn explain(launch: &Launch, url: &Url, process: Option<DriverProcess>, cause: &NewSessionError) -> Error {
    let kind = launch.kind;
    let cause = match cause {
        NewSessionError::NotW3C(body) => body["message"].as_str().map_or_else(|| body.to_string(), str::to_owned),
        other => other.to_string(),
    };
    let Some(process) = process else {
        let address = url.origin().ascii_serialization();
        return Code::BrowserUnavailable.error(format!("the {kind} driver at {address} gave no session: {cause}"));
    };
    process.stop().await;
    if cause.contains("user data directory is already in use") {
        return Code::ProfileInUse
            .error(format!("another {kind} is using this profile; close it, or start with `ephemeral:true`"));
    }
    let (install, output) = (discover::install_command(kind), process.output());
    let message = format!(
        "{kind} did not start: {cause}. Its last output: {output}. For a matching browser and driver: {install}"
    );
    Code::BrowserUnavailable.error(message).with("hint", install)
}

/// Any request beneath `/session/{id}/`, for routes that fantoccini has no method for or wraps in further calls.
#[derive(Clone, Debug)]
pub struct VendorCommand {
    method: Method,
    path: String,
    body: Option<String>,
}

impl VendorCommand {
    pub fn get(path: impl Into<String>) -> Self {
        Self { method: Method::GET, path: path.into(), body: None }
    }

    pub fn post(path: impl Into<String>, body: Value) -> Self {
        Self { method: Method::POST, path: path.into(), body: Some(body.to_string()) }
    }

    pub fn delete(path: impl Into<String>) -> Self {
        Self { method: Method::DELETE, path: path.into(), body: None }
    }
}

impl WebDriverCompatibleCommand for VendorCommand {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.path))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (self.method.clone(), self.body.clone())
    }
}
