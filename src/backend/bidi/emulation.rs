//! BiDi's [emulation module](https://w3c.github.io/webdriver-bidi/#module-emulation), and permissions.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Bidi, network::write_headers, user_context};
use crate::{
    backend::{Emulation, Setting, UserContext, WindowId},
    error::Result,
};

/// `None` for what BiDi has no settled command for.
fn command(setting: &Setting) -> Option<(&'static str, Value)> {
    Some(match setting {
        Setting::Locale(locale) => ("emulation.setLocaleOverride", json!({"locale": locale})),
        Setting::TimeZone(zone) => ("emulation.setTimezoneOverride", json!({"timezone": zone})),
        Setting::UserAgent(agent) => ("emulation.setUserAgentOverride", json!({"userAgent": agent})),
        Setting::Geolocation(position) => ("emulation.setGeolocationOverride", json!({"coordinates": position})),
        Setting::Offline(offline) => (
            "emulation.setNetworkConditions",
            json!({"networkConditions": offline.then(|| json!({"type": "offline"}))}),
        ),
        Setting::Headers(headers) => ("network.setExtraHeaders", json!({"headers": write_headers(headers)})),
        Setting::ColorScheme(_) => return None,
    })
}

#[async_trait]
impl Emulation for Bidi {
    async fn emulate(&self, window: &WindowId, setting: &Setting) -> Result<()> {
        let Some((method, mut params)) = command(setting) else {
            let (method, params) = setting.for_devtools();
            return self.devtools(window, method, params).await.map(drop);
        };
        params["contexts"] = json!([**window]);
        self.call(method, params).await.map(drop)
    }

    async fn emulate_in_jar(&self, jar: &UserContext, setting: &Setting) -> Result<bool> {
        let Some((method, mut params)) = command(setting) else { return Ok(false) };
        params["userContexts"] = json!([jar.0]);
        self.call(method, params).await.map(|_| true)
    }

    async fn grant(&self, jar: Option<&UserContext>, origin: &str, permission: &str) -> Result<()> {
        let params = json!({
            "descriptor": {"name": permission}, "state": "granted", "origin": origin, "userContext": user_context(jar),
        });
        self.call("permissions.setPermission", params).await.map(drop)
    }
}
