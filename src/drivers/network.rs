//! Puts the operator's network settings into a launch. The browser's own network stack enforces `--allow-domain`, so
//! it holds on both wires, and for redirects, frames, popups, workers and sockets alike.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::Engine;
use crate::config::{Domain, NetworkConfig};

/// A proxy that is never reached: Firefox refuses to look up `.onion` names, and Chrome is told to.
const DEAD_END: &str = "PROXY blocked.onion:1";

/// Adds to a browser's vendor `options`.
pub fn apply(config: &NetworkConfig, engine: Engine, options: &mut Value) {
    let restricted = !config.allow_domain.is_empty();
    let preferences = match engine {
        Engine::Chromium => {
            options["args"].as_array_mut().expect("an array").extend(chromium_arguments(config).map(Value::from));
            json!({"webrtc.ip_handling_policy": if restricted { "disable_non_proxied_udp" } else { "default" }})
        }
        Engine::Firefox => firefox_preferences(config),
    };
    for (name, value) in preferences.as_object().into_iter().flatten() {
        options["prefs"][name] = value.clone();
    }
}

fn chromium_arguments(config: &NetworkConfig) -> impl Iterator<Item = String> {
    let patterns = |domains: &[Domain]| -> Vec<String> {
        let subdomains = domains.iter().filter(|domain| domain.subdomains).map(|domain| format!("*.{}", domain.host));
        domains.iter().map(|domain| domain.host.clone()).chain(subdomains).collect()
    };
    let mut reachable = patterns(&config.allow_domain);
    let restricted = !reachable.is_empty();
    let mut arguments = match &config.proxy {
        // Under a script Chrome reaches loopback directly, where the resolver rules still apply.
        Some(proxy) if restricted => {
            reachable.extend(proxy.address.rsplit_once(':').map(|(host, _)| host.to_owned()));
            vec![format!("--proxy-pac-url={}", script_url(config))]
        }
        Some(proxy) => vec![
            format!("--proxy-server={proxy}"),
            format!("--proxy-bypass-list=<-loopback>;{}", patterns(&config.proxy_bypass).join(";")),
        ],
        // A system proxy would look names up itself, past the resolver rules.
        None if restricted => vec!["--no-proxy-server".into()],
        None => Vec::new(),
    };
    if restricted {
        let exceptions: Vec<_> = reachable.iter().map(|host| format!("EXCLUDE {}", unbracketed(host))).collect();
        arguments.push(format!("--host-resolver-rules=MAP * ~NOTFOUND, {}", exceptions.join(", ")));
    }
    arguments.into_iter()
}

/// A stored profile remembers preferences, so each is set at every launch.
fn firefox_preferences(config: &NetworkConfig) -> Value {
    const BY_SCRIPT: u8 = 2;
    const AS_THE_SYSTEM: u8 = 5;
    let restricted = !config.allow_domain.is_empty();
    let scripted = restricted || config.proxy.is_some();
    json!({
        "network.proxy.type": if scripted { BY_SCRIPT } else { AS_THE_SYSTEM },
        "network.proxy.autoconfig_url": if scripted { script_url(config) } else { String::new() },
        "network.proxy.allow_hijacking_localhost": scripted,
        "network.proxy.failover_direct": !scripted,
        "network.dns.blockDotOnion": true,
        "media.peerconnection.ice.proxy_only": restricted,
    })
}

/// A proxy auto-configuration script, as a URL.
fn script_url(config: &NetworkConfig) -> String {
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

fn unbracketed(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}
