//! The BiDi commands that are sent, and their results.

use std::path::PathBuf;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    backend::{BodySide, Position, PrintOptions, Rect, ReportedCookie},
    config::Size,
};

#[derive(Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
#[rustfmt::skip]
pub enum Command<'a> {
    #[serde(rename = "session.subscribe")]
    Subscribe { events: &'a [&'a str], #[serde(flatten)] scope: Option<Scope<'a>> },
    #[serde(rename = "session.unsubscribe")]
    Unsubscribe { subscriptions: [&'a str; 1] },

    #[serde(rename = "browser.createUserContext")]
    CreateUserContext {},
    #[serde(rename = "browser.getUserContexts")]
    GetUserContexts {},
    #[serde(rename = "browser.removeUserContext")]
    RemoveUserContext { user_context: &'a str },

    #[serde(rename = "browsingContext.activate")]
    Activate { context: &'a str },
    #[serde(rename = "browsingContext.captureScreenshot")]
    CaptureScreenshot { context: &'a str, #[serde(flatten)] region: Option<DocumentRegion> },
    #[serde(rename = "browsingContext.close")]
    Close { context: &'a str },
    #[serde(rename = "browsingContext.create")]
    Create { r#type: &'a str, user_context: &'a str, background: bool },
    #[serde(rename = "browsingContext.getTree")]
    GetTree { max_depth: u32 },
    #[serde(rename = "browsingContext.handleUserPrompt")]
    HandleUserPrompt { context: &'a str, accept: bool, #[serde(skip_serializing_if = "Option::is_none")] user_text: Option<&'a str> },
    #[serde(rename = "browsingContext.navigate")]
    Navigate { context: &'a str, url: &'a str, wait: &'a str },
    #[serde(rename = "browsingContext.print")]
    Print { context: &'a str, #[serde(flatten)] options: PrintOptions },
    #[serde(rename = "browsingContext.reload")]
    Reload { context: &'a str, wait: &'a str },
    #[serde(rename = "browsingContext.setViewport")]
    SetViewport { context: &'a str, viewport: Size, device_pixel_ratio: Option<f64> },
    #[serde(rename = "browsingContext.traverseHistory")]
    TraverseHistory { context: &'a str, delta: i32 },

    #[serde(rename = "emulation.setGeolocationOverride")]
    SetGeolocation { coordinates: Option<Position>, #[serde(flatten)] scope: Scope<'a> },
    #[serde(rename = "emulation.setLocaleOverride")]
    SetLocale { locale: Option<&'a str>, #[serde(flatten)] scope: Scope<'a> },
    #[serde(rename = "emulation.setNetworkConditions")]
    SetNetworkConditions { network_conditions: Option<NetworkConditions>, #[serde(flatten)] scope: Scope<'a> },
    #[serde(rename = "emulation.setTimezoneOverride")]
    SetTimezone { timezone: Option<&'a str>, #[serde(flatten)] scope: Scope<'a> },
    #[serde(rename = "emulation.setUserAgentOverride")]
    SetUserAgent { user_agent: Option<&'a str>, #[serde(flatten)] scope: Scope<'a> },
    #[serde(rename = "permissions.setPermission")]
    SetPermission { descriptor: Permission<'a>, state: &'a str, origin: &'a str, user_context: &'a str },

    #[serde(rename = "input.performActions")]
    PerformActions { context: &'a str, actions: Value },
    #[serde(rename = "input.setFiles")]
    SetFiles { context: &'a str, element: SharedReference, files: &'a [PathBuf] },

    #[serde(rename = "network.addDataCollector")]
    AddDataCollector { data_types: [BodySide; 2], max_encoded_data_size: usize, #[serde(flatten)] scope: Scope<'a> },
    #[serde(rename = "network.addIntercept")]
    AddIntercept { phases: [&'a str; 1], #[serde(skip_serializing_if = "<[_]>::is_empty")] url_patterns: &'a [UrlPattern<'a>], #[serde(flatten)] scope: Option<Scope<'a>> },
    #[serde(rename = "network.continueRequest")]
    ContinueRequest { request: &'a str, #[serde(skip_serializing_if = "Option::is_none")] headers: Option<Vec<HeaderEntry>> },
    #[serde(rename = "network.continueWithAuth")]
    ContinueWithAuth { request: &'a str, #[serde(flatten)] answer: AuthAnswer },
    #[serde(rename = "network.failRequest")]
    FailRequest { request: &'a str },
    #[serde(rename = "network.getData")]
    GetData { request: &'a str, data_type: BodySide },
    #[serde(rename = "network.provideResponse")]
    ProvideResponse { request: &'a str, status_code: u16, reason_phrase: &'a str, headers: Vec<HeaderEntry>, body: BytesValue },
    #[serde(rename = "network.removeDataCollector")]
    RemoveDataCollector { collector: &'a str },
    #[serde(rename = "network.removeIntercept")]
    RemoveIntercept { intercept: &'a str },
    #[serde(rename = "network.setCacheBehavior")]
    SetCacheBehavior { cache_behavior: &'a str },
    #[serde(rename = "network.setExtraHeaders")]
    SetExtraHeaders { headers: Vec<HeaderEntry>, #[serde(flatten)] scope: Scope<'a> },

    #[serde(rename = "script.addPreloadScript")]
    AddPreloadScript { function_declaration: &'a str, arguments: Value, #[serde(flatten)] scope: Option<Scope<'a>> },
    #[serde(rename = "script.evaluate")]
    Evaluate { target: Target<'a>, expression: &'a str, await_promise: bool, serialization_options: Value },
    #[serde(rename = "script.getRealms")]
    GetRealms { context: &'a str },
    #[serde(rename = "script.removePreloadScript")]
    RemovePreloadScript { script: &'a str },

    #[serde(rename = "storage.deleteCookies")]
    DeleteCookies { partition: Partition<'a> },
    #[serde(rename = "storage.getCookies")]
    GetCookies { partition: Partition<'a> },
    #[serde(rename = "storage.setCookie")]
    SetCookie { cookie: PartialCookie<'a>, partition: Partition<'a> },
}

/// Whom a command is for; without one, it is for the whole browser.
#[derive(Clone, Copy, Serialize)]
pub enum Scope<'a> {
    #[serde(rename = "contexts")]
    Window([&'a str; 1]),
    #[serde(rename = "userContexts")]
    UserContext([&'a str; 1]),
}

#[derive(Serialize)]
#[serde(tag = "origin", rename = "document")]
pub struct DocumentRegion {
    pub clip: Clip,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Clip {
    Box(Rect),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum NetworkConditions {
    Offline,
}

#[derive(Serialize)]
pub struct Permission<'a> {
    pub name: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "string")]
pub struct UrlPattern<'a> {
    pub pattern: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "action", content = "credentials", rename_all = "camelCase")]
pub enum AuthAnswer {
    Default,
    Cancel,
    ProvideCredentials { r#type: &'static str, username: String, password: String },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Target<'a> {
    Realm { realm: String },
    Context { context: &'a str },
    Sandbox { context: &'a str, sandbox: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "storageKey", rename_all = "camelCase")]
pub struct Partition<'a> {
    pub user_context: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_origin: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PartialCookie<'a> {
    pub name: &'a str,
    pub value: BytesValue,
    pub domain: &'a str,
    pub path: &'a str,
    pub http_only: bool,
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expiry: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedReference {
    pub shared_id: String,
}

/// The result of a command that makes something, under whichever name that command gives its id.
#[derive(Deserialize)]
pub struct Created {
    #[serde(
        rename = "userContext",
        alias = "subscription",
        alias = "script",
        alias = "intercept",
        alias = "collector"
    )]
    pub id: String,
}

#[derive(Deserialize)]
pub struct ContextId {
    pub context: String,
}

#[derive(Deserialize)]
pub struct Tree {
    pub contexts: Vec<ContextId>,
}

#[derive(Deserialize)]
pub struct Realms {
    pub realms: Vec<Realm>,
}

#[derive(Deserialize)]
pub struct Realm {
    pub realm: String,
    /// A worker's realm has none.
    pub context: Option<String>,
    pub sandbox: Option<String>,
}

#[derive(Deserialize)]
pub struct Body {
    pub bytes: BytesValue,
}

#[derive(Deserialize)]
pub struct Cookies {
    pub cookies: Vec<ReportedCookie<BytesValue>>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Evaluation {
    Success { result: RemoteValue },
    Exception { exception_details: ExceptionDetails },
}

#[derive(Deserialize)]
pub struct ExceptionDetails {
    pub text: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum RemoteValue {
    String {
        value: String,
    },
    Node(SharedReference),
    Window {
        value: ContextId,
    },
    #[serde(other)]
    Other,
}

#[derive(Serialize, Deserialize)]
pub struct HeaderEntry {
    pub name: String,
    pub value: BytesValue,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub enum BytesValue {
    String(String),
    Base64(String),
}

impl From<BytesValue> for Vec<u8> {
    fn from(bytes: BytesValue) -> Self {
        match bytes {
            BytesValue::String(text) => text.into(),
            BytesValue::Base64(encoded) => BASE64_STANDARD.decode(encoded).unwrap_or_default(),
        }
    }
}

impl From<BytesValue> for String {
    fn from(bytes: BytesValue) -> Self {
        Self::from_utf8_lossy(&Vec::from(bytes)).into_owned()
    }
}

pub fn user_context(context: Option<&str>) -> &str {
    context.unwrap_or("default")
}
