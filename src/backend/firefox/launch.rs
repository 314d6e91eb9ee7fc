//! What a new Firefox session asks for.

use serde_json::json;

use crate::drivers::{DriverProcess, EngineRequest, SessionRequest, proxy_script::script_url};

const DENY: u8 = 2;
const FINE_POINTER_THAT_HOVERS: u8 = 6;
const PROXY_BY_SCRIPT: u8 = 2;
const PROXY_OF_THE_SYSTEM: u8 = 5;

pub fn engine_request(
    SessionRequest { config, launch, .. }: SessionRequest,
    local: Option<&DriverProcess>,
) -> EngineRequest {
    let restricted = !config.network.allow_domain.is_empty();
    let scripted = restricted || config.network.proxy.is_some();
    let mut arguments = Vec::new();
    if launch.headless {
        arguments.push(json!("-headless"));
    }
    if let Some(folder) = &launch.profile {
        arguments.extend([json!("-profile"), json!(folder)]);
    }
    let mut preferences = json!({
        // A popup in a window of its own does not cover its opener, which would stop rendering.
        "browser.link.open_newwindow": 2,
        // A frozen page would hang the same site's other tabs in its process.
        "dom.ipc.processCount.webIsolated": 64,
        // A restored page fires no load, so it could be neither awaited nor settled.
        "browser.sessionhistory.max_total_viewers": 0,
        "browser.download.alwaysOpenPanel": false,
        "browser.newtab.preload": false,
        // A PDF is a download, and JSON is its own text.
        "pdfjs.disabled": true,
        "devtools.jsonview.enabled": false,
        "general.smoothScroll": false,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "network.dns.disablePrefetch": true,
        "network.prefetch-next": false,
        "dom.push.connection.enabled": false,
        "media.gmp-manager.updateEnabled": false,
        "extensions.systemAddon.update.enabled": false,
        "app.normandy.enabled": false,
        // A stored profile remembers preferences, so each of these is set at every launch.
        "network.proxy.type": if scripted { PROXY_BY_SCRIPT } else { PROXY_OF_THE_SYSTEM },
        "network.proxy.autoconfig_url": if scripted { script_url(&config.network) } else { String::new() },
        "network.proxy.allow_hijacking_localhost": scripted,
        "network.proxy.failover_direct": !scripted,
        "network.dns.blockDotOnion": true,
        "media.peerconnection.ice.proxy_only": restricted,
    });
    // Without a mouse attached, pages would be told that nothing can hover.
    for pointers in ["primary", "all"] {
        preferences[format!("ui.{pointers}PointerCapabilities")] = FINE_POINTER_THAT_HOVERS.into();
    }
    // No command can answer these prompts.
    for permission in ["camera", "desktop-notification", "geo", "microphone", "xr"] {
        preferences[format!("permissions.default.{permission}")] = DENY.into();
    }
    for protocols in ["external-default", "external.mailto"] {
        preferences[format!("network.protocol-handler.{protocols}")] = false.into();
    }
    preferences["dom.confirm_repost.testing.always_accept"] = true.into();
    if let Some(local) = local {
        preferences["browser.download.folderList"] = 2.into();
        preferences["browser.download.dir"] = json!(local.downloads());
    }
    let options = json!({"args": arguments, "prefs": preferences});
    EngineRequest { capabilities: json!({"browserName": "firefox"}), options_key: "moz:firefoxOptions", options }
}
