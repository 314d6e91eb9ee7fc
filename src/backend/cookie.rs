//! A cookie, as clients and saved state spell it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    error::{Code, Result},
    typed_url,
};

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
    /// Whether a partitioned cookie was set in a frame of another site than the top-level one.
    #[serde(default, rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub cross_site_ancestor: Option<bool>,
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

    /// The matching rules of RFC 6265, with loopback as secure as browsers hold it.
    pub fn goes_to(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let domain = self.domain.trim_start_matches('.') == host
            || (self.domain.starts_with('.') && host.ends_with(&self.domain));
        let path = url
            .path()
            .strip_prefix(&self.path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'));
        domain && path && (!self.secure || url.scheme() == "https" || typed_url::is_loopback(url))
    }

    /// Where the state does not say, a cookie of the top-level site itself is taken to have been set there.
    pub(super) fn has_cross_site_ancestor(&self) -> bool {
        let top = self.partition_key.as_deref().and_then(|site| Url::parse(site).ok());
        let is_own = |site: &str| format!(".{}", self.domain).ends_with(&format!(".{site}"));
        self.cross_site_ancestor.unwrap_or_else(|| !top.as_ref().and_then(Url::host_str).is_some_and(is_own))
    }

    /// Browsers refuse `SameSite=None` without `Secure`, yet some report it for a cookie that named no policy.
    pub(super) fn policy(&self) -> Option<SameSite> {
        (self.same_site != SameSite::None || self.secure).then_some(self.same_site)
    }
}

/// A cookie as DevTools, BiDi and the extension API report it. Only the form of its value differs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedCookie<Text> {
    name: String,
    value: Text,
    domain: String,
    path: String,
    #[serde(default = "session", alias = "expiry", alias = "expirationDate")]
    expires: f64,
    http_only: bool,
    secure: bool,
    /// Each API has a word of its own for no policy.
    same_site: Option<serde_json::Value>,
    partition_key: Option<PartitionKey>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PartitionKey {
    top_level_site: Option<String>,
    has_cross_site_ancestor: Option<bool>,
}

impl<Text: Into<String>> From<ReportedCookie<Text>> for Cookie {
    fn from(cookie: ReportedCookie<Text>) -> Self {
        let ReportedCookie { name, value, domain, path, expires, http_only, secure, same_site, partition_key } = cookie;
        let same_site = same_site.and_then(|policy| SameSite::deserialize(policy).ok()).unwrap_or_default();
        let (partition_key, cross_site_ancestor) =
            partition_key.map(|key| (key.top_level_site, key.has_cross_site_ancestor)).unwrap_or_default();
        Self {
            name,
            value: value.into(),
            domain,
            path,
            expires,
            http_only,
            secure,
            same_site,
            partition_key,
            cross_site_ancestor,
        }
    }
}

/// The outcome of setting one cookie. A browser may refuse any, so only its death is an error.
pub fn unless_refused(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.code == Code::BrowserCrashed { Err(error) } else { Ok(()) })
}
