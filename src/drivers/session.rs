//! One WebDriver session, made and ended through fantoccini.

use std::{path::PathBuf, time::Duration};

use fantoccini::{
    Client, ClientBuilder,
    error::{CmdError, NewSessionError},
    wd::WebDriverCompatibleCommand,
};
use hyper::Method;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use url::Url;

use super::{
    Engine, Link,
    attach::Relay,
    capabilities, discover, firefox_extension,
    process::DriverProcess,
    socket::{self, Socket},
};
use crate::{
    config::{BrowserConfig, BrowserKind},
    error::{Code, Error, Result},
};

/// Ending a session flushes the profile, which is worth this long a wait.
const END_TIMEOUT: Duration = Duration::from_secs(10);

/// The browser to open.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kind: BrowserKind,
    pub headless: bool,
    /// `None` leaves it to the driver to make a temporary profile.
    pub profile: Option<PathBuf>,
    /// Which of the Chrome profiles in that folder.
    pub profile_directory: Option<String>,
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
    driver: Driver,
}

enum Driver {
    Local(DriverProcess),
    /// A local driver that has joined the browser at `--attach`.
    Attached(DriverProcess, Relay),
    Remote {
        link: Box<Link>,
        session: String,
        keep_alive: Duration,
    },
}

impl Session {
    pub async fn open(config: &BrowserConfig, launch: &Launch, bidi: bool) -> Result<Self> {
        let (client, driver) = match config.endpoint(launch.kind).filter(|_| !launch.attach) {
            Some(endpoint) => {
                let link = Box::new(Link::new(endpoint)?);
                let client =
                    link.open(capabilities::build(config, launch, None, None, bidi), config.session_wait).await?;
                let session = client.session_id().await.ok().flatten().unwrap_or_default();
                (client, Driver::Remote { link, session, keep_alive: config.keep_alive })
            }
            None => open_locally(config, launch, bidi).await?,
        };
        let capabilities = json!(client.capabilities());
        Ok(Self { client, launch: launch.clone(), engine: Engine::of(launch.kind), capabilities, driver })
    }

    fn process(&self) -> Option<&DriverProcess> {
        match &self.driver {
            Driver::Local(process) | Driver::Attached(process, _) => Some(process),
            Driver::Remote { .. } => None,
        }
    }

    /// The way to the driver, when it is one of `--driver`.
    pub fn link(&self) -> Option<&Link> {
        match &self.driver {
            Driver::Remote { link, .. } => Some(link),
            _ => None,
        }
    }

    pub fn version(&self) -> &str {
        self.capabilities["browserVersion"].as_str().unwrap_or_default()
    }

    /// Whether the browser shares this machine's disk and `localhost`.
    pub fn is_local(&self) -> bool {
        matches!(self.driver, Driver::Local(_))
    }

    /// Where a local browser puts its downloads.
    pub fn downloads(&self) -> Option<PathBuf> {
        self.process().filter(|_| self.is_local()).map(DriverProcess::downloads)
    }

    pub async fn dial_bidi(&self) -> Result<Socket> {
        let advertised = self.capabilities["webSocketUrl"].as_str().and_then(|url| url.parse().ok());
        let advertised =
            advertised.ok_or_else(|| Code::BrowserUnavailable.error("the driver offers no BiDi socket"))?;
        socket::dial_bidi(&advertised, self.link().map(|link| &link.endpoint)).await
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
        if self.process().is_none() {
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

    /// Resolves with the reason once the session is lost. A remote one is kept alive for as long as this is awaited.
    pub async fn lost(&self) -> String {
        let exited = async |process: &DriverProcess| {
            process.exited.cancelled().await;
            "the browser's driver exited".to_owned()
        };
        match &self.driver {
            Driver::Local(process) => exited(process).await,
            Driver::Attached(process, relay) => tokio::select! {
                reason = exited(process) => reason,
                () = relay.ended.cancelled() => "the browser at --attach has gone".into(),
            },
            Driver::Remote { link, session, keep_alive } => link.keep_alive(session, *keep_alive).await,
        }
    }

    /// Ends the session and whatever was started for it. A local browser that is beyond answering is just killed.
    pub async fn end(&self, responsive: bool) {
        if (responsive || self.process().is_none())
            && tokio::time::timeout(END_TIMEOUT, self.client.clone().close()).await.is_err()
        {
            tracing::warn!("the {} session did not end in time", self.launch.kind);
        }
        if let Some(process) = self.process() {
            process.stop().await;
        }
    }
}

async fn open_locally(config: &BrowserConfig, launch: &Launch, bidi: bool) -> Result<(Client, Driver)> {
    let relay = if launch.attach { Some(Relay::start(&config.attach).await?) } else { None };
    let browser = if launch.attach { PathBuf::new() } else { discover::browser(config, launch.kind)? };
    let process = DriverProcess::spawn(launch.kind, &discover::driver(config, launch.kind)?, &browser).await?;
    let capabilities =
        capabilities::build(config, launch, Some(&process), relay.as_ref().map(|relay| relay.address), bidi);
    let mut http = HttpConnector::new();
    http.set_nodelay(true);
    match (ClientBuilder::new(http).capabilities(capabilities).connect(process.url.as_str()).await, relay) {
        (Ok(client), Some(relay)) => Ok((client, Driver::Attached(process, relay))),
        (Ok(client), None) => Ok((client, Driver::Local(process))),
        (Err(error), _) => Err(explain(launch, process, &refusal(&error)).await),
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

async fn explain(launch: &Launch, process: DriverProcess, cause: &str) -> Error {
    let kind = launch.kind;
    process.stop().await;
    if launch.attach {
        let message = format!(
            "the browser at --attach could not be joined: {cause}. --driver-path names a driver of its version"
        );
        return Code::BrowserUnavailable.error(message);
    }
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
