//! Flags for browsers that the service does not start itself. Their values may hold secrets, so none is ever echoed.

use std::{ffi::OsStr, fmt, marker::PhantomData, str::FromStr, time::Duration};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use clap::{builder::TypedValueParser, error::ErrorKind};
use hyper::header::HeaderValue;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

/// A running driver or Grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    /// Without credentials, and with a slash at the end so that routes can be joined onto it.
    pub url: Url,
    pub authorization: Option<HeaderValue>,
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const ESCAPE: &str = "percent-encode any / ? or # in a password";
        let mut url = with_scheme(text).map_err(|cause| format!("not a URL ({cause}); {ESCAPE}"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("a driver's URL starts with http:// or https://".into());
        }
        if url.query().is_some() || url.fragment().is_some() || url.path().contains('@') {
            return Err(format!("a driver's URL has no query, fragment or @ in its path; {ESCAPE}"));
        }
        let authorization = (!url.username().is_empty() || url.password().is_some()).then(|| {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let encoded = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>());
            let mut header = HeaderValue::try_from(format!("Basic {encoded}")).expect("base64 is a valid header");
            header.set_sensitive(true);
            header
        });
        let _ = (url.set_username(""), url.set_password(None));
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { url, authorization })
    }
}

impl Endpoint {
    pub fn origin(&self) -> url::Origin {
        self.url.origin()
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.url.as_str().trim_end_matches('/'))
    }
}

/// The debugging port of a running Chrome.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugAddress {
    /// An IPv6 address keeps its brackets.
    pub host: String,
    pub port: u16,
}

impl FromStr for DebugAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(port) = text.trim().parse() {
            return Ok(Self { host: "127.0.0.1".into(), port });
        }
        let url =
            with_scheme(text).ok().filter(|url| matches!(url.scheme(), "http" | "ws") && url.username().is_empty());
        let address = url.and_then(|url| Some(Self { host: url.host_str()?.into(), port: url.port()? }));
        address.ok_or_else(|| "expected HOST:PORT, such as 127.0.0.1:9222".into())
    }
}

impl fmt::Display for DebugAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

fn with_scheme(text: &str) -> Result<Url, url::ParseError> {
    let text = text.trim();
    if text.contains("://") { text.parse() } else { format!("http://{text}").parse() }
}

/// WebDriver capabilities that the operator adds to the service's own.
#[derive(Clone)]
pub struct ExtraCapabilities(pub Map<String, Value>);

impl FromStr for ExtraCapabilities {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const RELIED_ON: [&str; 4] = ["pageLoadStrategy", "timeouts", "unhandledPromptBehavior", "webSocketUrl"];
        let value = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let Value::Object(capabilities) = value.map_err(|cause| format!("not JSON: {cause}"))? else {
            return Err(r#"expected a JSON object, such as {"platformName":"linux"}"#.into());
        };
        if let Some((name, _)) =
            capabilities.iter().find(|(name, value)| name.ends_with("Options") && !value.is_object())
        {
            return Err(format!("{name} must be an object"));
        }
        match RELIED_ON.iter().find(|name| capabilities.contains_key(**name)) {
            Some(name) => Err(format!("{name} cannot be changed, because the service relies on its own value")),
            None => Ok(Self(capabilities)),
        }
    }
}

impl fmt::Debug for ExtraCapabilities {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(self.0.keys()).finish()
    }
}

/// Parses a flag like clap does, but leaves the value out of the error.
#[derive(Clone)]
pub struct Unechoed<T>(pub PhantomData<T>);

impl<T: FromStr<Err = String> + Clone + Send + Sync + 'static> TypedValueParser for Unechoed<T> {
    type Value = T;

    fn parse_ref(&self, command: &clap::Command, flag: Option<&clap::Arg>, value: &OsStr) -> Result<T, clap::Error> {
        value.to_string_lossy().parse().map_err(|cause| {
            let flag = flag.map(ToString::to_string).unwrap_or_default();
            command.clone().error(ErrorKind::ValueValidation, format!("invalid value for '{flag}': {cause}"))
        })
    }
}

/// Reads a positive number of seconds, up to `MAX`.
pub fn seconds<const MAX: u32>(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.1..=MAX.into()).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("expected 0.1 to {MAX} seconds"))
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_password_arrives_whole_and_is_never_shown(password in "\\PC{1,20}", slash in "/{0,2}") {
            let escaped = utf8_percent_encode(&password, NON_ALPHANUMERIC);
            let endpoint: Endpoint = format!(" HTTPS://ada:{escaped}@Grid.test/wd/hub{slash} ").parse().unwrap();
            let encoded = BASE64_STANDARD.encode(format!("ada:{password}"));
            prop_assert_eq!(endpoint.to_string(), "https://grid.test/wd/hub");
            let debugged = format!("{endpoint:?}");
            prop_assert!(!debugged.contains(&encoded) && !debugged.contains("ada"));
            prop_assert_eq!(endpoint.authorization.unwrap(), format!("Basic {encoded}"));
        }

        #[test]
        fn an_unescaped_password_is_refused_unseen(before in "[0-9a-z]{0,4}", mark in "[/?#]") {
            let refusal = format!("http://ada:{before}{mark}hunter2@grid.test").parse::<Endpoint>().unwrap_err();
            prop_assert!(refusal.contains("percent-encode") && !refusal.contains("hunter2"));
        }
    }

    #[test]
    fn a_debug_address_reads_as_people_type_it() {
        for (typed, read) in [
            ("9333", "127.0.0.1:9333"),
            (" Desk.test:9333 ", "desk.test:9333"),
            ("http://localhost:9333/", "localhost:9333"),
            ("[::1]:9333", "[::1]:9333"),
        ] {
            assert_eq!(typed.parse::<DebugAddress>().unwrap().to_string(), read);
        }
        for typed in ["", "desk.test", "desk.test:70000", "https://desk.test:9333"] {
            assert!(typed.parse::<DebugAddress>().is_err(), "{typed}");
        }
    }
}
