//! What a new session asks for: the standard capabilities, the engine's own, and the operator's.

use std::{net::SocketAddr, path::PathBuf};

use fantoccini::wd::Capabilities;
use serde_json::{Value, json};

use super::process::DriverProcess;
use crate::config::{BrowserConfig, BrowserKind, PerBrowser};

/// The browser to open.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kind: BrowserKind,
    pub headless: bool,
    /// `None` leaves it to the driver to make a temporary profile.
    pub profile: Option<PathBuf>,
    /// A person uses that folder too.
    pub profile_is_shared: bool,
    /// Which of the Chrome profiles in that folder.
    pub profile_directory: Option<String>,
    /// Join the Chrome at `--attach` and start none.
    pub attach: bool,
}

#[derive(Clone, Copy)]
pub struct SessionRequest<'a> {
    pub config: &'a BrowserConfig,
    pub launch: &'a Launch,
    pub bidi: bool,
    /// Gets the driver, when that runs on this machine.
    pub engine: fn(SessionRequest, Option<&DriverProcess>) -> EngineRequest,
}

/// An engine's part of the capabilities.
pub struct EngineRequest {
    pub capabilities: Value,
    pub options_key: &'static str,
    /// How to launch it: `args` and `prefs`.
    pub options: Value,
}

impl SessionRequest<'_> {
    /// `local` is the driver when it runs on this machine, and `join` leads to a browser that is already open.
    pub(super) fn capabilities(self, local: Option<&DriverProcess>, join: Option<SocketAddr>) -> Capabilities {
        let Self { config, launch, bidi, engine } = self;
        let EngineRequest { mut capabilities, options_key, mut options } = engine(self, local);
        capabilities["pageLoadStrategy"] = "none".into();
        // Dialogs are answered by the task that owns the tab. Classic WebDriver cannot see `beforeunload`.
        capabilities["unhandledPromptBehavior"] =
            json!({"default": "ignore", "beforeUnload": if bidi { "ignore" } else { "accept" }});
        if bidi {
            capabilities["webSocketUrl"] = true.into();
        }
        if let Some(address) = join {
            capabilities[options_key] = json!({"debuggerAddress": address});
        } else {
            capabilities["acceptInsecureCerts"] = config.network.accept_insecure_certs.into();
            let arguments = Vec::from_iter(PerBrowser::matching(&config.browser_arg, launch.kind));
            merge(&mut options, json!({"args": arguments}));
            if let Some(local) = local {
                options["binary"] = json!(local.browser);
            }
            capabilities[options_key] = options;
            for extra in PerBrowser::matching(&config.capabilities, launch.kind) {
                merge(&mut capabilities, extra.0.clone().into());
            }
        }
        serde_json::from_value(capabilities).expect("an object")
    }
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
