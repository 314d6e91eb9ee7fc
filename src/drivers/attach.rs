//! Joins a Chrome that is already open, and shows chromedriver only the tabs that the service made.
//!
//! Left to itself, chromedriver injects a script into every tab, waits for ever on one with an open dialog, and
//! answers the user's "leave this page?" prompts. So it connects to this relay, which leaves all other tabs out of
//! the browser's list of targets. BiDi would get past the relay, so such a session is always classic.

use std::{collections::HashSet, net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{
        Path, WebSocketUpgrade,
        ws::{self, WebSocket},
    },
    http::{HeaderMap, StatusCode, header::ORIGIN},
    routing::get,
    serve::ListenerExt,
};
use futures_util::{SinkExt, StreamExt};
use hyper::{Method, body::Bytes};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpListener, lookup_host};
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::socket::{self, Socket};
use crate::{
    config::DebugAddress,
    error::{Code, Context, Result},
    http,
    json::parse_lossy,
};

const JOIN_TIMEOUT: Duration = Duration::from_secs(10);

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Stands between chromedriver and the browser until it is dropped or `ended` is cancelled.
pub struct Relay {
    /// The `debuggerAddress` for chromedriver.
    pub address: SocketAddr,
    pub ended: CancellationToken,
    _end: DropGuard,
}

struct Joined {
    address: SocketAddr,
    version: Value,
    socket: Mutex<Option<Socket>>,
    own: Mutex<OwnTargets>,
}

impl Relay {
    pub async fn start(chrome: &DebugAddress) -> Result<Self> {
        let joined = tokio::time::timeout(JOIN_TIMEOUT, join(chrome)).await.unwrap_or_else(|late| Err(late.into()));
        let joined = Arc::new(joined.map_err(|cause| {
            let program = match cfg!(target_os = "macos") {
                true => r#""/Applications/Google Chrome.app/Contents/MacOS/Google Chrome""#,
                false => "google-chrome",
            };
            let hint =
                format!(r#"{program} --remote-debugging-port={} --user-data-dir="$HOME/.chrome-debug""#, chrome.port);
            let message = format!(
                "no Chrome answers at {chrome} ({cause}). Start one with: {hint} (Chrome opens the port only with a \
                 --user-data-dir other than its default), or name another address with --attach"
            );
            Code::BrowserUnavailable.error(message).with("hint", hint)
        })?);
        let listener = TcpListener::bind("127.0.0.1:0").await.context(Code::BrowserUnavailable, "opening a port")?;
        let address = listener.local_addr().context(Code::BrowserUnavailable, "opening a port")?;
        let ended = CancellationToken::new();
        let server =
            axum::serve(listener.tap_io(|tcp| _ = tcp.set_nodelay(true)), routes(joined, address, ended.clone()));
        tokio::spawn(server.with_graceful_shutdown(ended.clone().cancelled_owned()).into_future());
        Ok(Self { address, _end: ended.clone().drop_guard(), ended })
    }
}

async fn join(chrome: &DebugAddress) -> Fallible<Joined> {
    let mut found = Err("the name has no address".into());
    // Chrome refuses a Host header that is a name.
    for address in lookup_host(chrome.to_string()).await? {
        found = fetch(address, "version").await.map(|version| (address, version));
        if found.is_ok() {
            break;
        }
    }
    let (address, version) = found?;
    let version: Value = serde_json::from_slice(&version).unwrap_or_default();
    let advertised: url::Url = version["webSocketDebuggerUrl"].as_str().ok_or("this is no debugging port")?.parse()?;
    let mut socket = socket::dial(&format!("ws://{address}{}", advertised.path()).parse()?, None).await?;

    // chromedriver needs a tab to start in. A hidden one is not in the user's way, and goes when the socket closes.
    let anchor = format!("about:blank#tabwire-{:x}", fastrand::u64(..));
    call(&mut socket, "Target.createTarget", json!({"url": anchor, "hidden": true, "background": true})).await?;
    let targets = call(&mut socket, "Target.getTargets", json!({"filter": [{}]})).await?;
    let anchors = targets["targetInfos"].as_array().into_iter().flatten().filter(|target| target["url"] == *anchor);
    let own = OwnTargets(anchors.filter_map(|target| target["targetId"].as_str().map(Into::into)).collect());
    Ok(Joined { address, version, socket: Mutex::new(Some(socket)), own: Mutex::new(own) })
}

async fn fetch(address: SocketAddr, route: &str) -> Fallible<Bytes> {
    let (_, body) = http::fetch(Method::GET, &format!("http://{address}/json/{route}"), Bytes::new()).await?;
    Ok(body)
}

async fn call(socket: &mut Socket, method: &str, params: Value) -> Fallible<Value> {
    socket.send(Message::text(json!({"id": 0, "method": method, "params": params}).to_string())).await?;
    loop {
        let mut reply: Value = parse_lossy(socket.next().await.ok_or("the browser hung up")??.to_text()?)?;
        if let Some(refusal) = reply["error"]["message"].as_str() {
            return Err(format!("{method}: {refusal}").into());
        } else if reply["id"] == 0 {
            return Ok(reply["result"].take());
        }
    }
}

/// As much of a debugging port as chromedriver uses. The socket is handed out once, and never to a web page.
fn routes(joined: Arc<Joined>, address: SocketAddr, ended: CancellationToken) -> Router {
    let mut version = joined.version.clone();
    version["webSocketDebuggerUrl"] = format!("ws://{address}/devtools/browser").into();
    let closer = joined.clone();
    let close = async move |Path(target): Path<String>| {
        let is_own = closer.own.lock().0.contains(&target);
        let closed = is_own && fetch(closer.address, &format!("close/{target}")).await.is_ok();
        if closed { StatusCode::OK } else { StatusCode::NOT_FOUND }
    };
    let upgrade = async move |headers: HeaderMap, upgrade: WebSocketUpgrade| {
        let browser = joined.socket.lock().take_if(|_| !headers.contains_key(ORIGIN)).ok_or(StatusCode::FORBIDDEN)?;
        Ok::<_, StatusCode>(upgrade.max_message_size(usize::MAX).max_frame_size(usize::MAX).on_upgrade(
            async move |driver| {
                ended.run_until_cancelled(forward(driver, browser, &joined.own)).await;
                ended.cancel();
            },
        ))
    };
    Router::new()
        .route("/json/version", get(Json(version)))
        .route("/json/list", get(Json(json!([{"id": "anchor", "type": "page", "url": "about:blank"}]))))
        .route("/json/close/{target}", get(close))
        .route("/devtools/browser", get(upgrade))
}

async fn forward(driver: WebSocket, browser: Socket, own: &Mutex<OwnTargets>) -> Fallible<()> {
    let ((mut to_driver, mut from_driver), (mut to_browser, mut from_browser)) = (driver.split(), browser.split());
    let commands = async {
        while let Some(message) = from_driver.next().await {
            if let ws::Message::Text(text) = message? {
                to_browser.send(Message::text(text.as_str())).await?;
            }
        }
        Ok(())
    };
    let answers = async {
        while let Some(message) = from_browser.next().await {
            if let Message::Text(text) = message? {
                let filtered = own.lock().filter(&text)?;
                to_driver.send(ws::Message::text(filtered.as_deref().unwrap_or(&text))).await?;
            }
        }
        Ok(())
    };
    tokio::select! { ended = commands => ended, ended = answers => ended }
}

/// The targets that chromedriver made or entered.
struct OwnTargets(HashSet<String>);

impl OwnTargets {
    /// Learns from a message of the browser's, and rewrites it if it lists targets.
    fn filter(&mut self, text: &str) -> Fallible<Option<String>> {
        if !text.contains("\"targetId\"") {
            return Ok(None);
        }
        let mut message: Value = parse_lossy(text)?;
        let entered = (message["method"] == "Target.attachedToTarget").then(|| &message["params"]["targetInfo"]);
        self.0.extend(entered.unwrap_or(&message["result"])["targetId"].as_str().map(Into::into));
        let Some(Value::Array(targets)) = message.pointer_mut("/result/targetInfos") else { return Ok(None) };
        let is_own = |id: &Value| id.as_str().is_some_and(|id| self.0.contains(id));
        targets.retain(|target| is_own(&target["targetId"]) || is_own(&target["openerId"]));
        Ok(Some(message.to_string()))
    }
}
