//! The DevTools events that are read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::TargetInfo;
use crate::backend::{Dialog, WindowEvent};

/// A repeated header's values are joined with line breaks.
pub type Headers = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(rename = "Fetch.authRequired", alias = "Fetch.requestPaused")]
    RequestPaused(Paused),
    #[serde(rename = "Inspector.targetCrashed")]
    TargetCrashed {},
    #[serde(rename = "Network.requestWillBeSent")]
    RequestWillBeSent(Sending),
    #[serde(rename = "Network.requestWillBeSentExtraInfo")]
    HeadersSent { request_id: String, headers: Headers },
    #[serde(rename = "Network.responseReceived")]
    ResponseReceived { request_id: String, response: Response, has_extra_info: bool },
    #[serde(rename = "Network.responseReceivedExtraInfo")]
    HeadersReceived { request_id: String, headers: Headers },
    #[serde(rename = "Network.loadingFinished")]
    LoadingFinished { request_id: String },
    #[serde(rename = "Network.loadingFailed")]
    LoadingFailed { request_id: String, r#type: String, error_text: String },
    #[serde(rename = "Page.downloadProgress")]
    DownloadProgress { guid: String, state: String },
    #[serde(rename = "Page.downloadWillBegin")]
    DownloadWillBegin { guid: String, url: String, suggested_filename: String },
    #[serde(rename = "Page.frameAttached")]
    FrameAttached { frame_id: String, parent_frame_id: String },
    #[serde(rename = "Page.frameNavigated")]
    FrameNavigated { frame: Frame },
    #[serde(rename = "Page.frameRequestedNavigation")]
    NavigationRequested { url: String, disposition: String },
    #[serde(rename = "Target.receivedMessageFromTarget")]
    NestedMessage { session_id: String, message: String },
    #[serde(rename = "Target.targetCreated")]
    TargetCreated { target_info: TargetInfo },
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sending {
    pub request_id: String,
    pub loader_id: String,
    pub frame_id: Option<String>,
    pub r#type: Option<String>,
    pub request: Request,
    pub redirect_response: Option<Response>,
    pub redirect_has_extra_info: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    pub request_id: String,
    pub frame_id: Option<String>,
    pub resource_type: String,
    pub request: Request,
    /// Present when it is asked for a password.
    pub auth_challenge: Option<Challenge>,
}

#[derive(Deserialize)]
pub struct Challenge {
    pub source: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub has_post_data: Option<bool>,
    pub post_data: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Response {
    #[serde(default)]
    pub url: String,
    pub status: u16,
    pub headers: Headers,
    pub mime_type: String,
}

impl Response {
    pub fn asks_for_password(&self) -> bool {
        let challenges = self.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("www-authenticate"));
        let mut schemes = challenges.flat_map(|(_, values)| values.lines()).filter_map(|line| line.split(' ').next());
        self.status == 401 && schemes.any(|scheme| ["basic", "digest", "ntlm"].contains(&&*scheme.to_ascii_lowercase()))
    }
}

#[derive(Deserialize)]
pub struct Frame {
    pub id: String,
    pub url: String,
}

impl Event {
    /// `None` for an event that is of no use here.
    pub fn read(method: &str, params: Value) -> Option<Self> {
        let mut message = json!({"method": method});
        message["params"] = params;
        match serde_json::from_value(message) {
            Ok(event) => return Some(event),
            Err(cause) if cause.to_string().starts_with("unknown variant") => {}
            Err(cause) => tracing::warn!("unreadable {method} event: {cause}"),
        }
        None
    }

    /// A redirect to another program's URL, which neither the page nor BiDi tells of.
    pub fn as_external_redirect(&self) -> Option<Dialog> {
        let Self::RequestWillBeSent(Sending { request, redirect_response: Some(_), r#type, .. }) = self else {
            return None;
        };
        Dialog::external_protocol(&request.url).filter(|_| r#type.as_deref() == Some("Document"))
    }

    pub fn as_load(&self) -> Option<WindowEvent> {
        match self {
            // A worker's script has no loader, and its end is reported elsewhere.
            Self::RequestWillBeSent(sending) if !sending.loader_id.is_empty() => match sending.r#type.as_deref()? {
                kind @ ("Script" | "Stylesheet" | "Image" | "Font") => {
                    Some(WindowEvent::LoadStarted { request: sending.request_id.clone(), script: kind == "Script" })
                }
                _ => None,
            },
            Self::LoadingFinished { request_id } | Self::LoadingFailed { request_id, .. } => {
                Some(WindowEvent::LoadEnded { request: request_id.clone() })
            }
            _ => None,
        }
    }
}
