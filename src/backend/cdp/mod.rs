//! Each use of the [DevTools protocol](https://chromedevtools.github.io/devtools-protocol/), written once. The driver
//! relays the messages on either wire.

pub mod events;
pub mod mouse;
pub mod requests;

use std::path::Path;

use async_trait::async_trait;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Base64, Capture, Cookie, Rect, ReportedCookie, Setting, Tile, Viewport, unless_refused, unreadable};
use crate::error::Result;

/// The way to one page's DevTools session, or to the browser's.
#[async_trait]
pub trait Transport: Send {
    async fn send(&mut self, method: &str, params: Value) -> Result<Value>;
}

pub struct DevTools<T>(pub T);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub opener_id: Option<String>,
    pub url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Screen {
    avail_left: f64,
    avail_top: f64,
    avail_width: f64,
    avail_height: f64,
    is_primary: bool,
}

/// DevTools refuses a null where a field is optional.
fn without_nulls(mut params: Value) -> Value {
    if let Value::Object(fields) = &mut params {
        fields.retain(|_, value| !value.is_null());
    }
    params
}

impl<T: Transport> DevTools<T> {
    pub async fn run(&mut self, method: &str, params: Value) -> Result<()> {
        self.0.send(method, without_nulls(params)).await.map(drop)
    }

    /// Gives one field of the result.
    pub async fn get<R: DeserializeOwned>(&mut self, method: &str, params: Value, field: &str) -> Result<R> {
        let mut result = self.0.send(method, without_nulls(params)).await?;
        let value = result.get_mut(field).ok_or_else(|| unreadable(format!("{method} gave no `{field}`")))?;
        serde_json::from_value(value.take()).map_err(unreadable)
    }

    /// Without an id, it is about the session's own target.
    pub async fn target_info(&mut self, target: Option<&str>) -> Result<TargetInfo> {
        self.get("Target.getTargetInfo", json!({"targetId": target}), "targetInfo").await
    }

    /// A page that believes it has the focus fires focus events and renders, in front or not.
    pub async fn emulate_focus(&mut self, enabled: bool) -> Result<()> {
        self.run("Emulation.setFocusEmulationEnabled", json!({"enabled": enabled})).await
    }

    /// Gives the script's id.
    pub async fn add_preload_script(&mut self, function: &str) -> Result<String> {
        self.get("Page.addScriptToEvaluateOnNewDocument", json!({"source": format!("({function})()")}), "identifier")
            .await
    }

    pub async fn remove_preload_script(&mut self, id: &str) -> Result<()> {
        self.run("Page.removeScriptToEvaluateOnNewDocument", json!({"identifier": id})).await
    }

    pub async fn announce_realms(&mut self) -> Result<()> {
        self.run("Runtime.disable", json!({})).await?;
        self.run("Runtime.enable", json!({})).await
    }

    pub async fn stop_loading(&mut self) -> Result<()> {
        self.run("Page.stopLoading", json!({})).await
    }

    pub async fn insert_text(&mut self, text: &str) -> Result<()> {
        self.run("Input.insertText", json!({"text": text})).await
    }

    pub async fn set_viewport(&mut self, Viewport { size, pixel_ratio }: Viewport) -> Result<()> {
        let ratio = pixel_ratio.unwrap_or(0.0);
        let metrics = json!({"width": size.width, "height": size.height, "deviceScaleFactor": ratio, "mobile": false});
        self.run("Emulation.setDeviceMetricsOverride", metrics).await
    }

    pub async fn tile(&mut self, window: &str, tile: Tile) -> Result<()> {
        let screens: Vec<Screen> = self.get("Emulation.getScreenInfos", json!({}), "screenInfos").await?;
        let Some(screen) = screens.iter().find(|screen| screen.is_primary) else { return Ok(()) };
        let Screen { avail_left: x, avail_top: y, avail_width: width, avail_height: height, .. } = *screen;
        let Rect { x, y, width, height } = tile.within(Rect { x, y, width, height });
        let bounds = json!({"left": x as i32, "top": y as i32, "width": width as i32, "height": height as i32});
        let id: u64 = self.get("Browser.getWindowForTarget", json!({"targetId": window}), "windowId").await?;
        self.run("Browser.setWindowBounds", json!({"windowId": id, "bounds": bounds})).await
    }

    pub async fn capture(&mut self, region: Option<Rect>) -> Result<Capture> {
        let mut params = json!({"format": "png", "optimizeForSpeed": true});
        if let Some(Rect { x, y, width, height }) = region {
            params["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": 1});
            params["captureBeyondViewport"] = true.into();
        }
        let Base64(png) = self.get("Page.captureScreenshot", params, "data").await?;
        Ok(Capture { png, unclipped: false })
    }

    pub async fn emulate(&mut self, setting: &Setting) -> Result<()> {
        let or_empty = |value: &Option<String>| value.clone().unwrap_or_default();
        let (method, params) = match setting {
            Setting::Locale(locale) => ("Emulation.setLocaleOverride", json!({"locale": or_empty(locale)})),
            Setting::TimeZone(zone) => ("Emulation.setTimezoneOverride", json!({"timezoneId": or_empty(zone)})),
            Setting::UserAgent(agent) => ("Emulation.setUserAgentOverride", json!({"userAgent": or_empty(agent)})),
            Setting::Geolocation(Some(position)) => ("Emulation.setGeolocationOverride", json!(position)),
            Setting::Geolocation(None) => ("Emulation.clearGeolocationOverride", json!({})),
            Setting::Offline(offline) => (
                "Network.emulateNetworkConditions",
                json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}),
            ),
            Setting::Headers(headers) => {
                let headers: Value = headers.iter().map(|header| (&header.name, header.value.as_str())).collect();
                ("Network.setExtraHTTPHeaders", json!({"headers": headers}))
            }
            Setting::ColorScheme(scheme) => {
                let feature = json!({"name": "prefers-color-scheme", "value": scheme.unwrap_or_default()});
                ("Emulation.setEmulatedMedia", json!({"features": [feature]}))
            }
        };
        if method.starts_with("Network.") {
            self.run("Network.enable", json!({})).await?;
        }
        match self.run(method, params).await {
            // A popup may share its opener's process, and so already have its locale and time zone.
            Err(error) if error.message.contains("already in effect") => Ok(()),
            outcome => outcome,
        }
    }

    /// The language that a page and a server see is set along with the user agent.
    pub async fn set_language(&mut self, user_agent: &str, language: &str) -> Result<()> {
        self.run("Emulation.setUserAgentOverride", json!({"userAgent": user_agent, "acceptLanguage": language})).await
    }

    pub async fn grant(&mut self, origin: &str, name: &str) -> Result<()> {
        self.run("Browser.setPermission", json!({"origin": origin, "permission": {"name": name}, "setting": "granted"}))
            .await
    }

    /// Each file is named after its download's id, since Chrome would let two of one name overwrite each other.
    pub async fn keep_downloads(&mut self, context: Option<&str>, folder: &Path) -> Result<()> {
        let behavior = json!({"behavior": "allowAndName", "downloadPath": folder, "eventsEnabled": true, "browserContextId": context});
        self.run("Browser.setDownloadBehavior", behavior).await
    }

    pub async fn cookies(&mut self, context: Option<&str>) -> Result<Vec<Cookie>> {
        let cookies: Vec<ReportedCookie<String>> =
            self.get("Storage.getCookies", json!({"browserContextId": context}), "cookies").await?;
        Ok(cookies.into_iter().map(Cookie::from).collect())
    }

    /// One at a time, since one bad cookie would make Chrome refuse them all.
    pub async fn set_cookie(&mut self, context: Option<&str>, cookie: &Cookie) -> Result<()> {
        let partition = cookie
            .partition_key
            .as_ref()
            .map(|site| json!({"topLevelSite": site, "hasCrossSiteAncestor": cookie.has_cross_site_ancestor()}));
        let cookie = without_nulls(json!({
            "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "path": cookie.path,
            "httpOnly": cookie.http_only, "secure": cookie.secure, "expires": cookie.expiry(),
            "sameSite": cookie.policy(), "partitionKey": partition,
        }));
        unless_refused(self.run("Storage.setCookies", json!({"cookies": [cookie], "browserContextId": context})).await)
    }

    pub async fn clear_cookies(&mut self, context: Option<&str>) -> Result<()> {
        self.run("Storage.clearCookies", json!({"browserContextId": context})).await
    }
}
