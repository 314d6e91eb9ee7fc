//! A browser's cookies and storage, whatever page is open.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{UserContext, WindowId, text};
use crate::error::Result;

/// `jar` is `None` for the browser's own cookies.
#[async_trait]
pub trait Storage {
    async fn cookies(&self, jar: Option<&UserContext>) -> Result<Vec<Cookie>>;
    /// A browser may drop a cookie that it dislikes and say nothing.
    async fn set_cookies(&self, jar: Option<&UserContext>, cookies: &[Cookie]) -> Result<()>;
    async fn clear_cookies(&self, jar: Option<&UserContext>) -> Result<()>;
    /// Puts some document of `origin` in a window that nothing else uses, to reach that origin's local storage.
    async fn visit(&self, window: &WindowId, origin: &str) -> Result<()>;
}

/// Spelled as in Playwright's `storageState`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot, the cookie also goes to subdomains.
    pub domain: String,
    #[serde(default = "root")]
    pub path: String,
    /// Unix time in seconds, or -1 for a session cookie.
    #[serde(default = "session")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default)]
    pub same_site: SameSite,
    /// The top-level site of a partitioned cookie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
}

fn root() -> String {
    "/".into()
}

fn session() -> f64 {
    -1.0
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum SameSite {
    #[serde(alias = "strict", alias = "STRICT")]
    Strict,
    #[default]
    #[serde(alias = "lax", alias = "LAX")]
    Lax,
    #[serde(alias = "none", alias = "NONE", alias = "no_restriction")]
    None,
}

impl Cookie {
    pub fn expiry(&self) -> Option<u64> {
        (self.expires >= 0.0).then_some(self.expires as u64)
    }

    /// Browsers refuse `SameSite=None` without `Secure`, yet some report it for a cookie that named no policy.
    pub(super) fn policy(&self) -> Option<SameSite> {
        (self.same_site != SameSite::None || self.secure).then_some(self.same_site)
    }

    /// Reads what DevTools, BiDi and the extension API spell alike.
    pub(super) fn read(cookie: &Value, value: String, expiry: &str) -> Self {
        Self {
            name: text(&cookie["name"]).into(),
            value,
            domain: text(&cookie["domain"]).into(),
            path: text(&cookie["path"]).into(),
            expires: cookie[expiry].as_f64().unwrap_or_else(session),
            http_only: cookie["httpOnly"] == true,
            secure: cookie["secure"] == true,
            same_site: SameSite::deserialize(&cookie["sameSite"]).unwrap_or_default(),
            partition_key: cookie["partitionKey"]["topLevelSite"].as_str().map(str::to_owned),
        }
    }

    pub(super) fn read_all(cookies: &Value, expiry: &str) -> Vec<Self> {
        let read = |cookie: &Value| Self::read(cookie, text(&cookie["value"]).into(), expiry);
        cookies.as_array().into_iter().flatten().map(read).collect()
    }

    /// A `Network.CookieParam`.
    pub(super) fn for_devtools(&self) -> Value {
        let partition = |site| json!({"topLevelSite": site, "hasCrossSiteAncestor": true});
        super::without_nulls(json!({
            "name": self.name, "value": self.value, "domain": self.domain, "path": self.path,
            "httpOnly": self.http_only, "secure": self.secure, "expires": self.expiry(), "sameSite": self.policy(),
            "partitionKey": self.partition_key.as_ref().map(partition),
        }))
    }
}
