//! An http or https origin, as an operator or a client writes it.

use std::{fmt, str::FromStr};

use url::Url;

use crate::typed_url;

/// Spelled as a page's `location.origin` is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
pub struct Origin(String);

impl Origin {
    /// `None` for anything but an http or https URL.
    pub fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        Some(Self(url.origin().ascii_serialization()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Origin {
    type Err = String;

    /// Reads it as any typed URL, and ignores the path.
    fn from_str(text: &str) -> Result<Self, String> {
        let origin = typed_url::complete(text).ok().and_then(|url| Self::of(url.as_str()));
        origin
            .filter(|origin| !origin.0.contains('*'))
            .ok_or_else(|| format!("{text:?} is not an origin such as https://example.com"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}
