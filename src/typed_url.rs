//! URLs as people type them.

use std::sync::LazyLock;

use regex::Regex;
use url::{Host, Url};

use crate::error::{Code, Result};

/// Parses a URL, giving one without a scheme `http` for loopback and `https` elsewhere.
pub fn complete(typed: &str) -> Result<Url> {
    static SCHEME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("^[a-zA-Z][a-zA-Z0-9+.-]*:([0-9]+(/|[?#]|$))?").expect("valid"));
    let typed = typed.trim().trim_start_matches('\u{feff}');
    // In `localhost:3000`, what looks like a scheme is followed by a port.
    let parsed = match SCHEME.captures(typed).is_some_and(|scheme| scheme.get(1).is_none()) {
        true => Url::parse(typed),
        false => Url::parse(&format!("http://{typed}"))
            .and_then(|url| if is_loopback(&url) { Ok(url) } else { Url::parse(&format!("https://{typed}")) }),
    };
    parsed.map_err(|cause| Code::InvalidArgument.error(format!("\"{typed:.200}\" is not a URL: {cause}")))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_missing_scheme_is_supplied(
            (host, scheme) in prop::sample::select(vec![("LocalHost", "http"), ("127.0.0.1", "http"), ("[::1]", "http"), ("shop.test", "https")]),
            rest in "(:8080)?(/a)?(\\?next=http://b)?",
        ) {
            let expected = url::Url::parse(&format!("{scheme}://{host}{rest}")).unwrap();
            prop_assert_eq!(super::complete(&format!(" {host}{rest}\r\n")).unwrap(), expected.clone());
            prop_assert_eq!(super::complete(expected.as_str()).unwrap(), expected);
        }
    }
}
