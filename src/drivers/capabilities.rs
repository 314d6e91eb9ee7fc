//! What a new session asks for: launch arguments, preferences and WebDriver capabilities.

use std::net::SocketAddr;

use fantoccini::wd::Capabilities;
use serde_json::{Value, json};

use super::{Engine, Launch, process::DriverProcess};
use crate::config::{BrowserConfig, BrowserKind, PerBrowser};

const CHROMIUM_ARGUMENTS: &[&str] = &[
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
    // Every task's tab runs at full speed, in front or not.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // A restored page fires no load, so it could be neither awaited nor settled.
    "--disable-back-forward-cache",
    "--enable-features=CDPScreenshotNewSurface",
    // The omnibox popups are web pages that load with every new window, and RenderDocument makes a new compositor for
    // every navigation. Most of the rest call home.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,RenderDocument,Translate,MediaRouter,\
     OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,HttpsUpgrades,PaintHolding",
];

/// `local` is the driver when it runs on this machine, and `join` leads to a browser that is already open.
pub fn build(
    config: &BrowserConfig,
    launch: &Launch,
    local: Option<&DriverProcess>,
    join: Option<SocketAddr>,
    bidi: bool,
) -> Capabilities {
    let mut capabilities = json!({
        "pageLoadStrategy": "none",
        // Dialogs are answered by the task that owns the tab. Classic WebDriver cannot see `beforeunload`.
        "unhandledPromptBehavior": {"default": "ignore", "beforeUnload": if bidi { "ignore" } else { "accept" }},
    });
    if bidi {
        capabilities["webSocketUrl"] = true.into();
    } else if launch.kind != BrowserKind::Firefox {
        // Chrome holds a script call, and so the session, while a navigation awaits its response.
        capabilities["timeouts"] = json!({"script": 500});
    }
    let (name, key, mut options) = match launch.kind {
        BrowserKind::Firefox => ("firefox", "moz:firefoxOptions", firefox(launch, local)),
        BrowserKind::Edge => ("MicrosoftEdge", "ms:edgeOptions", chromium(launch, local)),
        _ => ("chrome", "goog:chromeOptions", chromium(launch, local)),
    };
    if let Some(address) = join {
        options = json!({"debuggerAddress": address});
    } else {
        capabilities["acceptInsecureCerts"] = config.network.accept_insecure_certs.into();
        super::network::apply(&config.network, Engine::of(launch.kind), &mut options);
        let arguments = options["args"].as_array_mut().expect("both engines have arguments");
        arguments.extend(PerBrowser::matching(&config.browser_arg, launch.kind).map(|argument| json!(argument)));
        if let Some(local) = local {
            options["binary"] = json!(local.browser);
        }
    }
    if !bidi && Engine::of(launch.kind).has_devtools() {
        capabilities[format!("{}:loggingPrefs", launch.vendor())] = json!({"performance": "ALL"});
    }
    capabilities["browserName"] = name.into();
    capabilities[key] = options;
    for extra in PerBrowser::matching(&config.capabilities, launch.kind).filter(|_| join.is_none()) {
        merge(&mut capabilities, extra.0.clone().into());
    }
    serde_json::from_value(capabilities).expect("an object")
}

/// Objects merge and lists grow, so that the operator's `args` or `prefs` do not wipe out ours.
fn merge(ours: &mut Value, theirs: Value) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            theirs.into_iter().for_each(|(name, value)| merge(ours.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(ours), Value::Array(theirs)) => ours.extend(theirs),
        (ours, theirs) => *ours = theirs,
    }
}

fn chromium(launch: &Launch, local: Option<&DriverProcess>) -> Value {
    let mut arguments: Vec<String> = CHROMIUM_ARGUMENTS.iter().map(|&argument| argument.into()).collect();
    let mut preferences = json!({
        "credentials_enable_service": false,
        "profile.password_manager_leak_detection": false,
        "profile.default_content_setting_values.automatic_downloads": 1,
        "autofill.profile_enabled": false,
        // The first window goes to a task, so it must not load the new tab page.
        "session.restore_on_startup": 4,
        "session.startup_urls": ["about:blank"],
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
    json!({"args": arguments, "prefs": preferences})
}

fn firefox(launch: &Launch, local: Option<&DriverProcess>) -> Value {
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
    });
    if let Some(local) = local {
        preferences["browser.download.folderList"] = 2.into();
        preferences["browser.download.dir"] = json!(local.downloads());
    }
    json!({"args": arguments, "prefs": preferences})
}
