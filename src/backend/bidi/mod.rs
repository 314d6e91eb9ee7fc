//! [WebDriver BiDi](https://w3c.github.io/webdriver-bidi/), where calls to different windows overlap. `Bidi` and
//! `BidiTab` are a whole browser for an engine that needs nothing but the specification.

mod browser;
pub mod commands;
pub mod connection;
pub mod events;
mod network;
mod tab;
mod wire;

use std::sync::Arc;

use commands::{Command, Created, Scope};
use connection::Connection;
use events::{Translator, Vendor};
use serde_json::json;
pub use tab::BidiTab;

use super::Parts;
use crate::{drivers::Socket, error::Result};

const EVENTS: &[&str] = &[
    "browsingContext.contextDestroyed",
    "browsingContext.navigationStarted",
    "browsingContext.navigationCommitted",
    "browsingContext.navigationFailed",
    "browsingContext.fragmentNavigated",
    "browsingContext.historyUpdated",
    "browsingContext.downloadWillBegin",
    "browsingContext.downloadEnd",
    "browsingContext.userPromptOpened",
    "network.authRequired",
    "script.message",
];

#[derive(Clone)]
pub struct Bidi {
    pub connection: Connection,
    translator: Arc<Translator>,
    /// The preload script, if each tab must be given it.
    tab_preload: Option<&'static str>,
}

impl Bidi {
    /// `engine_events` are subscribed to besides the usual ones. They must tell of new frames and popups.
    pub async fn connect(
        parts: Parts,
        socket: Socket,
        engine_events: &[&str],
        vendor: Option<Arc<dyn Vendor>>,
    ) -> Result<Self> {
        let Parts { session, events, preload } = parts;
        let translator = Arc::new(Translator { events, contexts: Default::default(), vendor });
        let connection = Connection::start(socket, translator.clone());
        connection.run(Command::Subscribe { events: &[EVENTS, engine_events].concat(), scope: None }).await?;
        // A request for a password must be held, or the browser opens a prompt that no command can close.
        let challenges = Command::AddIntercept { phases: ["authRequired"], url_patterns: &[], scope: None };
        connection.call::<Created>(challenges).await?;
        // Where a person can open tabs, only ours get the preload script.
        let visible = !session.launch.headless;
        if !visible {
            connection.call::<Created>(add_preload_script(preload, None)).await?;
        }
        Ok(Self { connection, translator, tab_preload: visible.then_some(preload) })
    }
}

fn add_preload_script<'a>(function_declaration: &'a str, scope: Option<Scope<'a>>) -> Command<'a> {
    let arguments = json!([{"type": "channel", "value": {"channel": "tabwire"}}]);
    Command::AddPreloadScript { function_declaration, arguments, scope }
}
