//! The [BiDi transport](https://w3c.github.io/webdriver-bidi/#transport): commands matched to replies, and events.

use std::{collections::HashMap, net::TcpStream, os::fd::AsFd, sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt, future::BoxFuture};
use parking_lot::Mutex;
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::value::RawValue;
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_tungstenite::tungstenite::Message;

use super::commands::{Command, Created, Scope};
use crate::{
    backend::{Subscription, driver_error, unreadable},
    drivers::Socket,
    error::{Code, Result},
    json::parse_lossy,
};

const LOST: &str = "the browser closed its connection";

/// Chrome speaks BiDi from a hidden page, whose death closes no socket. So a quiet browser is asked something, and
/// one that then says nothing at all is given up.
const QUIET_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(20);

pub type Reply<R> = BoxFuture<'static, Result<R>>;

pub trait Listener: Send + Sync + 'static {
    /// `message` is the whole of it, still as JSON.
    fn event(&self, connection: &Connection, method: &str, message: &str);
    fn disconnected(&self, reason: &str);
}

#[derive(Serialize)]
struct Outgoing<C> {
    id: u64,
    #[serde(flatten)]
    command: C,
}

#[derive(Deserialize)]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<String>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<String>,
    /// Read apart, since it may quote a page's lone surrogates.
    message: Option<&'a RawValue>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Result<Box<RawValue>>>>,
}

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Mutex<Calls>>,
}

impl Connection {
    /// Runs until the socket closes, which ending the session brings about.
    pub fn start(socket: Socket, listener: Arc<dyn Listener>) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        let connection = Self { outgoing, calls: Arc::default() };
        let own = connection.clone();
        tokio::spawn(async move {
            let tcp = socket.get_ref().get_ref().as_fd().try_clone_to_owned().ok().map(TcpStream::from);
            let (mut sink, mut stream) = socket.split();
            let write = async {
                while let Some(text) = queue.recv().await {
                    sink.send(Message::text(text)).await.ok()?;
                    acknowledge_now(tcp.as_ref());
                }
                None
            };
            let read = async {
                loop {
                    let mut next = timeout(QUIET_TIME, stream.next()).await;
                    if next.is_err() {
                        own.notify(Command::GetUserContexts {});
                        next = timeout(ANSWER_TIME, stream.next()).await;
                    }
                    acknowledge_now(tcp.as_ref());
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
    pub fn call<R: DeserializeOwned>(&self, command: impl Serialize) -> Reply<R> {
        let (answer, reply) = oneshot::channel();
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        let text = serde_json::to_string(&Outgoing { id, command }).expect("a command is JSON");
        if self.outgoing.send(text).is_ok() {
            calls.waiting.insert(id, answer);
        }
        let abandon = Abandon { calls: self.calls.clone(), id };
        Box::pin(async move {
            let _abandon = abandon;
            let result = reply.await.unwrap_or_else(|_| Err(Code::BrowserCrashed.error(LOST)))?;
            parse_lossy(result.get()).map_err(unreadable)
        })
    }

    /// Sends a command whose result is empty.
    pub async fn run(&self, command: Command<'_>) -> Result<()> {
        self.call::<IgnoredAny>(command).await.map(drop)
    }

    /// Sends a command whose outcome nobody needs.
    pub fn notify(&self, command: Command) {
        drop(self.call::<IgnoredAny>(command));
    }

    /// Sends a command that makes something, which `undo` removes by its id when the subscription is dropped.
    pub async fn create(
        &self,
        owner: &mut Subscription,
        command: Command<'_>,
        undo: fn(&str) -> Command,
    ) -> Result<()> {
        let (Created { id }, connection) = (self.call(command).await?, self.clone());
        owner.on_drop(move || connection.notify(undo(&id)));
        Ok(())
    }

    pub async fn subscribe(&self, owner: &mut Subscription, events: &[&str], scope: Option<Scope<'_>>) -> Result<()> {
        self.create(owner, Command::Subscribe { events, scope }, |id| Command::Unsubscribe { subscriptions: [id] })
            .await
    }

    fn receive(&self, text: &str, listener: &dyn Listener) {
        let Incoming { id, method, result, error, message } = match serde_json::from_str(text) {
            Ok(incoming) => incoming,
            Err(cause) => return tracing::warn!("unreadable BiDi message: {cause}"),
        };
        // The rest may hold what a person typed.
        tracing::trace!(target: "bidi", id, method, error);
        if let Some(method) = method {
            return listener.event(self, &method, text);
        }
        let Some(answer) = id.and_then(|id| self.calls.lock().waiting.remove(&id)) else { return };
        let _ = answer.send(match (result, error, message) {
            (Some(result), None, _) => Ok(result.to_owned()),
            (_, Some(name), Some(message)) => {
                Err(parse_lossy::<String>(message.get()).map_or_else(unreadable, |text| driver_error(&name, &text)))
            }
            _ => Err(unreadable("it has neither a result nor an error")),
        });
    }
}

/// Firefox holds back the end of a message until what came before is acknowledged, which Linux delays by 40 ms. The
/// setting lapses with each exchange.
fn acknowledge_now(_socket: Option<&TcpStream>) {
    #[cfg(target_os = "linux")]
    if let Some(socket) = _socket {
        let _ = std::os::linux::net::TcpStreamExt::set_quickack(socket, true);
    }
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
