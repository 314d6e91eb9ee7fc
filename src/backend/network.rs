//! Requests as they happen, which only a wire with events can show or hold.

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering},
};

use async_trait::async_trait;
use parking_lot::Mutex;

use crate::error::Result;

#[async_trait]
pub trait Network: Send + Sync {
    /// Makes `Traffic` events flow for a user context's windows, popups included, until the result is dropped.
    async fn subscribe(&self, context: Option<&str>, purpose: Purpose) -> Result<Subscription>;
    /// A body that a `Purpose::Record` subscription made the browser keep.
    async fn body(&self, request: &str, body_session: &str, side: BodySide) -> Result<Vec<u8>>;
    /// From now on, no window of the browser is answered from the HTTP cache.
    async fn bypass_cache(&self) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Keep bodies of up to this many bytes.
    Record(usize),
    /// Hold each request before it is sent.
    HoldRequests,
    /// Hold each request that is asked for a password.
    HoldChallenges,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BodySide {
    Request,
    Response,
}

/// Something that the browser does for us until this is dropped.
#[derive(Default)]
pub struct Subscription(Vec<Box<dyn FnOnce() + Send + Sync>>);

impl Subscription {
    pub(super) fn on_drop(&mut self, undo: impl FnOnce() + Send + Sync + 'static) {
        self.0.push(Box::new(undo));
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        while let Some(undo) = self.0.pop() {
            undo();
        }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Header {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

#[derive(Debug)]
pub struct Traffic {
    /// The browser's id, which the hops of a redirect share.
    pub request: String,
    /// Which part of the browser has its bodies, where that must be said.
    pub body_session: String,
    pub hop: u64,
    pub method: String,
    pub url: String,
    /// `document`, `fetch`, `xhr`, `script`, `stylesheet`, `image`, `font`, `media` or `other`.
    pub resource_type: &'static str,
    pub headers: Vec<Header>,
    pub has_body: bool,
    /// The request's body, where the event itself has it.
    pub body: Option<String>,
    pub stage: Stage,
    pub interception: Interception,
}

#[derive(Debug)]
pub enum Stage {
    Sending,
    /// It awaits a verdict, and other events tell of its sending.
    Held,
    /// The server or a proxy asks for a password, with this status.
    Challenged(u16),
    Responding(Response),
    Completed(Response),
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<Header>,
    pub mime_type: String,
}

impl Response {
    /// Where it redirects to, if that is an absolute URL.
    pub(super) fn redirect(&self) -> Option<&str> {
        let location = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case("location"))?;
        Some(location.value.as_str()).filter(|url| (300..400).contains(&self.status) && url::Url::parse(url).is_ok())
    }
}

#[derive(Debug)]
pub enum Verdict {
    Proceed,
    ProceedWith(Vec<Header>),
    Abort,
    Respond {
        status: u16,
        headers: Vec<Header>,
        body: Vec<u8>,
    },
    Authenticate {
        username: String,
        password: String,
    },
    /// Let the page have the response that asked for a password.
    Decline,
}

type Release = Box<dyn FnOnce(Verdict) + Send>;

/// The browser's wait for a verdict, if it is waiting. A request that nobody decides on proceeds.
#[derive(Default)]
pub struct Interception {
    release: Mutex<Option<Release>>,
    declined: AtomicBool,
}

impl Interception {
    pub(super) fn new(release: impl FnOnce(Verdict) + Send + 'static) -> Self {
        Self { release: Mutex::new(Some(Box::new(release))), declined: false.into() }
    }

    pub fn is_waiting(&self) -> bool {
        self.release.lock().is_some()
    }

    pub(super) fn was_declined(&self) -> bool {
        self.declined.load(Ordering::Relaxed)
    }

    pub fn decide(&self, verdict: Verdict) {
        if let Some(release) = self.release.lock().take() {
            self.declined.store(matches!(verdict, Verdict::Decline), Ordering::Relaxed);
            release(verdict);
        }
    }
}

impl Drop for Interception {
    fn drop(&mut self) {
        self.decide(Verdict::Proceed);
    }
}

impl fmt::Debug for Interception {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Interception").field(&self.is_waiting()).finish()
    }
}

pub fn reason_phrase(status: u16) -> &'static str {
    hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or("Unknown")
}
