//! One WebDriver session, made and ended through fantoccini.

use std::{path::PathBuf, time::Duration};

use fantoccini::{Client, ClientBuilder};
use hyper::Method;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};

use super::{
    attach::Relay,
    capabilities::{Launch, SessionRequest},
    discover,
    link::{Link, refusal},
    process::DriverProcess,
    socket::{self, Socket},
};
use crate::error::{Code, Context, Error, Result};

/// Ending a session flushes the profile, which is worth this long a wait.
const END_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Session {
    pub client: Client,
    pub launch: Launch,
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
    pub async fn open(request: SessionRequest<'_>) -> Result<Self> {
        let SessionRequest { config, launch, .. } = request;
        let (client, driver) = match config.endpoint(launch.kind).filter(|_| !launch.attach) {
            Some(endpoint) => {
                let link = Box::new(Link::new(endpoint)?);
                let client = link.open(request.capabilities(None, None), config.session_wait).await?;
                let session = client.session_id().await.ok().flatten().unwrap_or_default();
                (client, Driver::Remote { link, session, keep_alive: config.keep_alive })
            }
            None => open_locally(request).await?,
        };
        let capabilities = json!(client.capabilities());
        Ok(Self { client, launch: launch.clone(), capabilities, driver })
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

    /// Where a local browser puts its downloads.
    pub fn downloads(&self) -> Option<PathBuf> {
        if let Driver::Local(process) = &self.driver { Some(process.downloads()) } else { None }
    }

    pub async fn dial_bidi(&self) -> Result<Socket> {
        let advertised = self.capabilities["webSocketUrl"].as_str().and_then(|url| url.parse().ok());
        let advertised =
            advertised.ok_or_else(|| Code::BrowserUnavailable.error("the driver offers no BiDi socket"))?;
        socket::dial_bidi(&advertised, self.link().map(|link| &link.endpoint)).await
    }

    /// Closes a tab of a local Chrome past its driver, which a frozen page has blocked.
    pub async fn close_blocked_tab(&self, handle: &str) {
        let options = self.capabilities.get("goog:chromeOptions").or(self.capabilities.get("ms:edgeOptions"));
        let Some(address) = options.and_then(|options| options["debuggerAddress"].as_str()) else { return };
        if self.process().is_none() {
            return;
        }
        // The last tab would take the browser with it.
        let spare = (!self.launch.attach).then(|| (Method::PUT, "new".to_owned()));
        for (method, path) in spare.into_iter().chain([(Method::GET, format!("close/{handle}"))]) {
            let _ = crate::http::fetch(method, &format!("http://{address}/json/{path}"), Default::default()).await;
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
    pub async fn end(&self, responsive: bool) -> Result<()> {
        let mut outcome = Ok(());
        if responsive || self.process().is_none() {
            let doing = format!("ending the {} session", self.launch.kind);
            let closed = tokio::time::timeout(END_TIMEOUT, self.client.clone().close()).await;
            outcome = closed
                .context(Code::ActionTimeout, &doing)
                .and_then(|closed| closed.context(Code::ActionFailed, &doing));
        }
        if let Some(process) = self.process() {
            process.stop().await;
        }
        outcome
    }
}

async fn open_locally(request: SessionRequest<'_>) -> Result<(Client, Driver)> {
    let SessionRequest { config, launch, .. } = request;
    let relay = if launch.attach { Some(Relay::start(&config.attach).await?) } else { None };
    let browser = if launch.attach { PathBuf::new() } else { discover::browser(config, launch.kind)? };
    let process = DriverProcess::spawn(launch.kind, &discover::driver(config, launch.kind)?, &browser).await?;
    let capabilities = request.capabilities(Some(&process), relay.as_ref().map(|relay| relay.address));
    let mut http = HttpConnector::new();
    http.set_nodelay(true);
    match (ClientBuilder::new(http).capabilities(capabilities).connect(process.url.as_str()).await, relay) {
        (Ok(client), Some(relay)) => Ok((client, Driver::Attached(process, relay))),
        (Ok(client), None) => Ok((client, Driver::Local(process))),
        (Err(error), _) => Err(explain(launch, process, &refusal(&error)).await),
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
