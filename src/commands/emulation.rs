//! What a task's pages are told about their surroundings, and what its requests carry.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{headers, storage::origin_or_page};
use crate::{
    backend::{Header, Position, Setting},
    config::Origin,
    error::{Code, Context, Effect, Result},
    protocol::{Call, Command, Group, Nothing, Tag},
    redact::is_credential,
    tasks::Ability,
};

pub fn group() -> Group {
    let commands = vec![
        Command::new(
            "set_geolocation",
            "Sets an isolated task's position, and lets its pages read it.",
            set_geolocation,
        )
        .example(json!({"latitude": 48.86, "longitude": 2.35})),
        Command::new("set_offline", "Cuts the task's tabs off the network, or reconnects them.", set_offline)
            .example(json!({"offline": true})),
        Command::new(
            "set_headers",
            "Replaces the task's extra request headers. Credentials go to one origin only.",
            set_headers,
        )
        .credential("headersJson", "HEADERS")
        .example(json!({"headers": {"X-Variant": "b"}})),
        Command::new("set_credentials", "Answers HTTP authentication for one origin.", set_credentials)
            .tag(Tag::TakesText)
            .example(json!({"username": "ann", "password": "open sesame", "origin": "https://staging.example.com"})),
        Command::new("set_media", "Sets the colour scheme that the task's pages are told is preferred.", set_media)
            .example(json!({"colorScheme": "dark"})),
        Command::new("grant_permissions", "Grants permissions to one origin in an isolated task.", grant_permissions)
            .example(json!({"permissions": ["notifications"]})),
    ];
    Group { name: "Emulation", commands: commands.into_iter().map(Command::acts).collect() }
}

#[derive(Deserialize, JsonSchema)]
struct Geolocation {
    #[schemars(range(min = -90, max = 90))]
    latitude: f64,
    #[schemars(range(min = -180, max = 180))]
    longitude: f64,
    /// In metres; 1 by default.
    #[schemars(range(min = 0))]
    accuracy: Option<f64>,
}

async fn set_geolocation(call: Call, Geolocation { latitude, longitude, accuracy }: Geolocation) -> Result<Nothing> {
    let position = Position { latitude, longitude, accuracy: accuracy.unwrap_or(1.0) };
    call.task()?.emulate(Setting::Geolocation(Some(position))).await.map(|()| Nothing {})
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Offline {
    offline: bool,
}

async fn set_offline(call: Call, params: Offline) -> Result<Offline> {
    call.task()?.emulate(Setting::Offline(params.offline)).await.map(|()| params)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetHeaders {
    /// Names and values; an empty object removes all.
    headers: Option<Map<String, Value>>,
    /// The same object as JSON text.
    headers_json: Option<String>,
    /// Send them all to this origin only. Without it, credentials go to the current page's and the rest everywhere.
    origin: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct HeadersSet {
    /// With credentials masked.
    headers: BTreeMap<String, String>,
    /// The one origin that gets the credentials, or all headers if it was named.
    origin: Option<Origin>,
}

async fn set_headers(call: Call, params: SetHeaders) -> Result<HeadersSet> {
    let headers = headers::checked(match (params.headers, params.headers_json) {
        (Some(headers), None) => headers,
        (None, Some(text)) => {
            serde_json::from_str(&text).context(Code::InvalidArgument, "reading `headersJson` as an object")?
        }
        _ => return Err(Code::InvalidParams.error("give one of `headers` and `headersJson`")),
    })?;
    let shown = headers::shown(&headers, false);
    let is_bound = |header: &Header| params.origin.is_some() || is_credential(&header.name);
    let (bound, everywhere): (Vec<_>, Vec<_>) = headers.into_iter().partition(is_bound);
    let task = call.task()?;
    let (mut origin, mut by_origin) = (None, HashMap::new());
    if !bound.is_empty() {
        task.browser.require(Ability::Traffic)?;
        let site = origin_or_page(&call, params.origin.as_deref()).await?;
        by_origin.insert(site.clone(), bound);
        origin = Some(site);
    }
    if !shown.is_empty() {
        task.keep_responses_private().await?;
    }
    task.emulate(Setting::Headers(everywhere)).await?;
    if let Ok(monitor) = task.monitor() {
        monitor.change_rules(|rules| rules.headers = by_origin).await?;
    }
    Ok(HeadersSet { headers: shown, origin })
}

#[derive(Deserialize, JsonSchema)]
struct SetCredentials {
    #[schemars(length(min = 1))]
    username: String,
    password: String,
    /// The default is the current page's.
    origin: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct CredentialsSet {
    origin: Origin,
}

async fn set_credentials(
    call: Call,
    SetCredentials { username, password, origin }: SetCredentials,
) -> Result<CredentialsSet> {
    let task = call.task()?;
    task.browser.require(Ability::Traffic)?;
    let origin = origin_or_page(&call, origin.as_deref()).await?;
    task.log_in(origin.clone(), username, password).await?;
    Ok(CredentialsSet { origin })
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all(deserialize = "kebab-case", serialize = "SCREAMING_SNAKE_CASE"))]
enum ColorScheme {
    Light,
    Dark,
    NoPreference,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetMedia {
    color_scheme: ColorScheme,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MediaSet {
    /// `LIGHT`, `DARK` or `NO_PREFERENCE`.
    #[schemars(with = "String")]
    color_scheme: ColorScheme,
}

async fn set_media(call: Call, SetMedia { color_scheme }: SetMedia) -> Result<MediaSet> {
    let scheme = match color_scheme {
        ColorScheme::Light => Some("light"),
        ColorScheme::Dark => Some("dark"),
        ColorScheme::NoPreference => None,
    };
    call.task()?.emulate(Setting::ColorScheme(scheme)).await.map(|()| MediaSet { color_scheme })
}

#[derive(Deserialize, JsonSchema)]
struct Grant {
    /// Names from the Permissions API, such as `geolocation`, `notifications` or `clipboard-read`.
    permissions: Vec<String>,
    /// The default is the current page's.
    origin: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Granted {
    origin: Origin,
    permissions: Vec<String>,
}

async fn grant_permissions(call: Call, Grant { permissions, origin }: Grant) -> Result<Granted> {
    let (task, origin) = (call.task()?, origin_or_page(&call, origin.as_deref()).await?);
    let mut granted = Vec::new();
    for name in permissions.iter().map(|name| name.trim().to_lowercase()) {
        if let Err(mut error) = task.grant(&origin, &name).await {
            if error.code == Code::InvalidArgument {
                error = Code::Unsupported.error(format!("this browser has no permission {name:?}"));
            }
            error.effect = (!granted.is_empty()).then_some(Effect::Ran);
            return Err(error.with("granted", &granted));
        }
        granted.push(name);
    }
    Ok(Granted { origin, permissions: granted })
}
