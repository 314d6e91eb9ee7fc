//! Where browsers may connect, and through what.

use std::{fmt, str::FromStr};

use url::{Host, Url};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct NetworkConfig {
    /// Send browsers' traffic through this http, https or socks5 proxy
    #[arg(long, value_name = "URL")]
    pub proxy: Option<Proxy>,
    /// Reach this host without the proxy; `*.example.com` covers subdomains too; repeatable
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',', requires = "proxy")]
    pub proxy_bypass: Vec<Domain>,
    /// Trust any TLS certificate
    #[arg(long)]
    pub accept_insecure_certs: bool,
    /// Let browsers connect only to this host; `*.example.com` covers subdomains too; repeatable
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',')]
    pub allow_domain: Vec<Domain>,
}

impl NetworkConfig {
    /// Whether `--allow-domain` lets a browser load this URL. One without a host needs no connection.
    pub fn allows(&self, url: &str) -> bool {
        let listed = |host: &str| self.allow_domain.iter().any(|domain| domain.covers(host));
        self.allow_domain.is_empty() || Url::parse(url).is_ok_and(|url| url.host_str().is_none_or(listed))
    }

    /// Whether any of this must be set when a browser is launched.
    pub fn shapes_launch(&self) -> bool {
        self.proxy.is_some() || self.accept_insecure_certs || !self.allow_domain.is_empty()
    }
}

/// A host as URLs write it, with or without its subdomains.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    pub host: String,
    pub subdomains: bool,
}

impl Domain {
    pub fn covers(&self, host: &str) -> bool {
        host.strip_suffix(&self.host).is_some_and(|rest| rest.is_empty() || (self.subdomains && rest.ends_with('.')))
    }
}

impl FromStr for Domain {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.trim().split_once("://").map_or(text.trim(), |(_, rest)| rest).trim_end_matches('/');
        let parent = bare.strip_prefix("*.").or(bare.strip_prefix('.'));
        let host = Host::parse(parent.unwrap_or(bare)).map(|host| host.to_string()).ok();
        let plain =
            |host: &String| host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.[:]".contains(letter));
        let complaint = || format!("{text:?} is not a host; write example.com or *.example.com, with no port or path");
        Ok(Self { host: host.filter(plain).ok_or_else(complaint)?, subdomains: parent.is_some() })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proxy {
    /// `http`, `https` or `socks5`.
    pub scheme: String,
    /// `HOST:PORT`.
    pub address: String,
}

impl FromStr for Proxy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let (scheme, usual_port) = match scheme.to_lowercase().as_str() {
            "http" => ("http", 80),
            "https" => ("https", 443),
            "socks5" | "socks5h" => ("socks5", 1080),
            other => return Err(format!("{other} proxies are not supported; use http, https or socks5")),
        };
        let url = Url::parse(&format!("{scheme}://{rest}")).map_err(|cause| cause.to_string())?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("browsers take no proxy password at launch; put a local forwarding proxy in between".into());
        }
        let host = url.host_str().unwrap_or_default().parse::<Domain>()?.host;
        Ok(Self { scheme: scheme.into(), address: format!("{host}:{}", url.port().unwrap_or(usual_port)) })
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}://{}", self.scheme, self.address)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_domain_covers_no_lookalike(name in "[a-w]{1,8}\\.test", other in "[a-w]{1,4}", wild in any::<bool>()) {
            let domain: Domain = format!(" {}{} ", if wild { "*." } else { "" }, name.to_uppercase()).parse().unwrap();
            let hosts = [name.clone(), format!("{other}.{name}"), format!("{other}{name}"), format!("{name}.{other}")];
            prop_assert_eq!(hosts.map(|host| domain.covers(&host)), [true, wild, false, false]);
        }
    }

    #[test]
    fn a_proxy_reads_as_people_write_it() {
        let read = |text: &str| text.parse::<Proxy>().map(|proxy| proxy.to_string()).ok();
        assert_eq!(read(" Proxy.test:3128 ").unwrap(), "http://proxy.test:3128");
        assert_eq!(read("SOCKS5://proxy.test").unwrap(), "socks5://proxy.test:1080");
        assert_eq!([read("ftp://proxy.test"), read("http://a:b@proxy.test"), read("")], [None, None, None]);
    }
}
