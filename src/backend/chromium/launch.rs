//! What a new Chromium session asks for.

use serde_json::{Value, json};

use crate::{
    config::{BrowserKind, Domain, NetworkConfig},
    drivers::{
        DriverProcess, EngineRequest, SessionRequest,
        proxy_script::{script_url, unbracketed},
    },
};

const ARGUMENTS: &[&str] = &[
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-breakpad",
    "--no-default-browser-check",
    "--no-first-run",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    // No command can answer these prompts.
    "--deny-permission-prompts",
    "--disable-prompt-on-repost",
    // Without a mouse attached, pages would be told that nothing can hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // Every task's tab runs at full speed, in front or not.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // Otherwise local storage may wait for minutes to be written, and a killed browser loses it.
    "--enable-aggressive-domstorage-flushing",
    // A restored page fires no load, so it could be neither awaited nor settled.
    "--disable-back-forward-cache",
    "--enable-features=CDPScreenshotNewSurface",
    // The omnibox popups are web pages that load with every new window, and RenderDocument makes a new compositor for
    // every navigation. Most of the rest call home.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,RenderDocument,Translate,MediaRouter,\
     OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,HttpsUpgrades,PaintHolding",
];

/// The prefix of the driver's own capabilities and routes.
pub fn vendor_prefix(kind: BrowserKind) -> &'static str {
    if kind == BrowserKind::Edge { "ms" } else { "goog" }
}

pub fn engine_request(request: SessionRequest, local: Option<&DriverProcess>) -> EngineRequest {
    let kind = request.launch.kind;
    let (browser_name, options_key) =
        if kind == BrowserKind::Edge { ("MicrosoftEdge", "ms:edgeOptions") } else { ("chrome", "goog:chromeOptions") };
    let mut capabilities = json!({"browserName": browser_name});
    if !request.bidi {
        // Chrome holds a script call, and so the session, while a navigation awaits its response.
        capabilities["timeouts"] = json!({"script": 500});
        capabilities[format!("{}:loggingPrefs", vendor_prefix(kind))] =
            json!({"performance": "ALL", "browser": "WARNING"});
    }
    let mut options = launch_options(request, local);
    // Classic WebDriver can neither answer nor cancel a request for a password, so there the schemes that ask for one are
    // off. A profile remembers this, so it is set at every launch, and never in a person's own.
    if !request.launch.profile_is_shared {
        let schemes = if request.bidi { "basic,digest,ntlm,negotiate" } else { "negotiate" };
        options["localState"] = json!({"auth.schemes": schemes});
    }
    EngineRequest { capabilities, options_key, options }
}

fn launch_options(SessionRequest { config, launch, .. }: SessionRequest, local: Option<&DriverProcess>) -> Value {
    let mut arguments: Vec<String> = ARGUMENTS.iter().map(|&argument| argument.into()).collect();
    let mut preferences = json!({
        "credentials_enable_service": false,
        "profile.password_manager_leak_detection": false,
        "profile.default_content_setting_values.automatic_downloads": 1,
        "autofill.profile_enabled": false,
        // The first window goes to a task, so it must not load the new tab page.
        "session.restore_on_startup": 4,
        "session.startup_urls": ["about:blank"],
        "webrtc.ip_handling_policy": if config.network.allow_domain.is_empty() { "default" } else { "disable_non_proxied_udp" },
    });
    if launch.headless {
        arguments.push("--headless".into());
    }
    match local {
        Some(local) => {
            preferences["download.default_directory"] = json!(local.downloads());
            if rustix::process::geteuid().is_root() {
                arguments.push("--no-sandbox".into());
            }
        }
        // A container's shared memory is too small for Chrome.
        None => arguments.push("--disable-dev-shm-usage".into()),
    }
    arguments.extend(launch.profile_directory.iter().map(|name| format!("--profile-directory={name}")));
    arguments.extend(launch.profile.iter().map(|folder| format!("--user-data-dir={}", folder.display())));
    arguments.extend(network_arguments(&config.network));
    json!({"args": arguments, "prefs": preferences})
}

fn network_arguments(config: &NetworkConfig) -> Vec<String> {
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
    arguments
}
