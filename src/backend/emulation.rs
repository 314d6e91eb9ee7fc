//! What a page is told about its surroundings.

use std::mem::discriminant;

use async_trait::async_trait;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Header, UserContext, WindowId};
use crate::error::Result;

#[async_trait]
pub trait Emulation {
    /// Overrides a setting in one window and its frames.
    async fn emulate(&self, window: &WindowId, setting: &Setting) -> Result<()>;
    /// Overrides a setting in a jar's present and future windows, and says whether the wire can at that scope.
    async fn emulate_in_jar(&self, jar: &UserContext, setting: &Setting) -> Result<bool>;
    /// Grants a permission by its name in the Permissions API, to every window of the jar.
    async fn grant(&self, jar: Option<&UserContext>, origin: &str, permission: &str) -> Result<()>;
}

/// `None` ends the override.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Locale(Option<String>),
    TimeZone(Option<String>),
    UserAgent(Option<String>),
    Geolocation(Option<Position>),
    Offline(bool),
    Headers(Vec<Header>),
    /// A value of `prefers-color-scheme`.
    ColorScheme(Option<&'static str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

impl Setting {
    pub fn cleared(&self) -> Self {
        match self {
            Self::Locale(_) => Self::Locale(None),
            Self::TimeZone(_) => Self::TimeZone(None),
            Self::UserAgent(_) => Self::UserAgent(None),
            Self::Geolocation(_) => Self::Geolocation(None),
            Self::Offline(_) => Self::Offline(false),
            Self::Headers(_) => Self::Headers(Vec::new()),
            Self::ColorScheme(_) => Self::ColorScheme(None),
        }
    }

    pub fn replaces(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other)
    }

    pub(super) fn for_devtools(&self) -> (&'static str, Value) {
        let or_empty = |value: &Option<String>| value.clone().unwrap_or_default();
        match self {
            Self::Locale(locale) => ("Emulation.setLocaleOverride", json!({"locale": or_empty(locale)})),
            Self::TimeZone(zone) => ("Emulation.setTimezoneOverride", json!({"timezoneId": or_empty(zone)})),
            Self::UserAgent(agent) => ("Emulation.setUserAgentOverride", json!({"userAgent": or_empty(agent)})),
            Self::Geolocation(Some(position)) => ("Emulation.setGeolocationOverride", json!(position)),
            Self::Geolocation(None) => ("Emulation.clearGeolocationOverride", json!({})),
            Self::Offline(offline) => (
                "Network.emulateNetworkConditions",
                json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}),
            ),
            Self::Headers(headers) => {
                let headers: Value = headers.iter().map(|header| (&header.name, header.value.as_str())).collect();
                ("Network.setExtraHTTPHeaders", json!({"headers": headers}))
            }
            Self::ColorScheme(scheme) => {
                let feature = json!({"name": "prefers-color-scheme", "value": scheme.unwrap_or_default()});
                ("Emulation.setEmulatedMedia", json!({"features": [feature]}))
            }
        }
    }
}

/// Parameters of `Browser.setPermission`.
pub(super) fn permission(origin: &str, name: &str) -> Value {
    json!({"origin": origin, "permission": {"name": name}, "setting": "granted"})
}
