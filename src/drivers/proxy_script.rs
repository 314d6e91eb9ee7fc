//! The operator's network settings as a proxy auto-configuration script. The browser's own network stack enforces
//! `--allow-domain`, so it holds on both wires, and for redirects, frames, popups, workers and sockets alike.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::config::{Domain, NetworkConfig};

/// A proxy that is never reached: Firefox refuses to look up `.onion` names, and Chrome is told to.
const DEAD_END: &str = "PROXY blocked.onion:1";

pub fn script_url(config: &NetworkConfig) -> String {
    let list = |domains: &[Domain]| {
        Value::from_iter(domains.iter().map(|domain| json!([unbracketed(&domain.host), domain.subdomains])))
    };
    let route = config.proxy.as_ref().map_or("DIRECT".into(), |proxy| match proxy.scheme.as_str() {
        "http" => format!("PROXY {}", proxy.address),
        scheme => format!("{} {}", scheme.to_uppercase(), proxy.address),
    });
    let (allowed, bypassed, route) = (list(&config.allow_domain), list(&config.proxy_bypass), json!(route));
    let script = format!(
        "function FindProxyForURL(url, host) {{
           const covers = ([name, subdomains]) => host === name || (subdomains && host.endsWith('.' + name));
           if ({allowed}.length > 0 && !{allowed}.some(covers)) return '{DEAD_END}';
           return {bypassed}.some(covers) ? 'DIRECT' : {route};
         }}"
    );
    format!("data:application/x-ns-proxy-autoconfig;base64,{}", BASE64_STANDARD.encode(script))
}

pub fn unbracketed(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}
