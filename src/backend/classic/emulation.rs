//! Classic WebDriver emulates nothing itself; chromedriver relays DevTools.

use async_trait::async_trait;
use serde_json::json;

use super::Classic;
use crate::{
    backend::{Emulation, Setting, UserContext, WindowId, emulation, text},
    error::Result,
};

#[async_trait]
impl Emulation for Classic {
    async fn emulate(&self, window: &WindowId, setting: &Setting) -> Result<()> {
        let mut turn = self.at_window(window).await?;
        let (method, params) = setting.for_devtools();
        match setting {
            // The language that a page and a server see is set along with the user agent.
            Setting::Locale(Some(locale)) => {
                let agent = turn.script("return navigator.userAgent").await?;
                turn.devtools(
                    "Emulation.setUserAgentOverride",
                    json!({"userAgent": text(&agent), "acceptLanguage": locale}),
                )
                .await?;
            }
            Setting::Offline(_) | Setting::Headers(_) => _ = turn.devtools("Network.enable", json!({})).await?,
            _ => {}
        }
        match turn.devtools(method, params).await {
            // A popup may share its opener's process, and so already have its locale and time zone.
            Err(error) if error.message.contains("already in effect") => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    async fn emulate_in_jar(&self, _: &UserContext, _: &Setting) -> Result<bool> {
        Ok(false)
    }

    async fn grant(&self, _: Option<&UserContext>, origin: &str, permission: &str) -> Result<()> {
        self.browser_devtools("Browser.setPermission", emulation::permission(origin, permission)).await.map(drop)
    }
}
