//! The [BiDi transport](https://w3c.github.io/webdriver-bidi/#transport): commands matched to replies, and events.

use std::{collections::HashMap, net::TcpStream, os::fd::AsFd, sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    backend::{driver_error, text, without_nulls},
    drivers::BidiSocket,
    error::{Code, Result},
    json::parse_lossy,
};

const LOST: &str = "the browser closed its connection";

/// Chrome speaks BiDi from a hidden page, whose death closes no socket. So a quiet browser is asked something, and
/// one that then says nothing at all is given up.
const QUIET_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(20);

pub trait Listener: Send + Sync + 'static {
    fn event(&self, connection: &Connection, method: &str, params: &Value);
    fn disconnected(&self, reason: &str);
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Result<Value>>>,
}

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Mutex<Calls>>,
}

impl Connection {
    /// Runs until the socket closes, which ending the session brings about.
    pub fn start(socket: BidiSocket, listener: Arc<dyn Listener>) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        let connection = Self { outgoing, calls: Arc::default() };
        let own = connection.clone();
        tokio::spawn(async move {
            let tcp = socket.get_ref().get_ref().as_fd().try_clone_to_owned().ok().map(TcpStream::from);
            let (mut sink, mut stream) = socket.split();
            let write = async {
                while let Some(text) = queue.recv().await {
                    sink.send(Message::text(text)).await.ok()?;
                    tcp.iter().for_each(acknowledge_now);
                }
                None
            };
            let read = async {
                loop {
                    let mut next = timeout(QUIET_TIME, stream.next()).await;
                    if next.is_err() {
                        own.notify("browser.getUserContexts", json!({}));
                        next = timeout(ANSWER_TIME, stream.next()).await;
                    }
                    tcp.iter().for_each(acknowledge_now);
                    match next {
                        Ok(Some(Ok(Message::Text(text)))) => own.receive(&text, listener.as_ref()),
                        Ok(Some(Ok(_))) => {}
                        Ok(_) => return None,
                        Err(_) => return Some("the browser stopped answering"),
                    }
                }
            };
            let reason = tokio::select! { reason = write => reason, reason = read => reason };
            queue.close();
            listener.disconnected(reason.unwrap_or(LOST));
            own.calls.lock().waiting.clear();
        });
        connection
    }

    /// Sends at once, so commands leave in the order of the calls. Dropping the future abandons only the reply.
    pub fn call(&self, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (answer, reply) = oneshot::channel();
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        if self.outgoing.send(json!({"id": id, "method": method, "params": params}).to_string()).is_ok() {
            calls.waiting.insert(id, answer);
        }
        let abandon = Abandon { calls: self.calls.clone(), id };
        async move {
            let _abandon = abandon;
            reply.await.unwrap_or_else(|_| Err(Code::BrowserCrashed.error(LOST)))
        }
    }

    /// Sends a command whose outcome nobody needs.
    pub fn notify(&self, method: &str, params: Value) {
        drop(self.call(method, params));
    }

    /// Sends a DevTools command through the driver at once: to a page's session, or without one to the browser.
    pub fn devtools(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let command = without_nulls(json!({"method": method, "params": params, "session": session}));
        let reply = self.call("goog:cdp.sendCommand", command);
        async { Ok(reply.await?["result"].take()) }
    }

    fn receive(&self, frame: &str, listener: &dyn Listener) {
        let mut message: Value = match parse_lossy(frame) {
            Ok(message) => message,
            Err(cause) => return tracing::warn!("unreadable BiDi message: {cause}"),
        };
        // The rest may hold what a person typed.
        tracing::trace!(target: "bidi", id = %message["id"], method = %message["method"], context = %message["params"]["context"], error = %message["error"]);
        let Some(id) = message["id"].as_u64() else {
            return listener.event(self, text(&message["method"]), &message["params"]);
        };
        let Some(answer) = self.calls.lock().waiting.remove(&id) else { return };
        let _ = answer.send(match message["error"].as_str() {
            Some(name) => Err(driver_error(name, text(&message["message"]))),
            None => Ok(message["result"].take()),
        });
    }
}

/// Firefox holds back the end of a message until what came before is acknowledged, which Linux delays by 40 ms. The
/// setting lapses with each exchange.
fn acknowledge_now(_socket: &TcpStream) {
    #[cfg(target_os = "linux")]
    let _ = std::os::linux::net::TcpStreamExt::set_quickack(_socket, true);
}

/// Forgets a call that may never be answered.
struct Abandon {
    calls: Arc<Mutex<Calls>>,
    id: u64,
}

impl Drop for Abandon {
    fn drop(&mut self) {
        self.calls.lock().waiting.remove(&self.id);
    }
}
