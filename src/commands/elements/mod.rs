//! The commands that read and operate elements, and what they share.

mod choices;
mod clicks;
mod content;
mod facts;
mod fields;
mod form;
mod keyboard;
mod moves;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    action::{ActionOptions, Receipt},
    snapshot,
    target::{check_scope, check_target, read},
};
use crate::{
    error::{Code, Result},
    page::{
        action::Action,
        dom::{Brief, Dom, Element, Indices, Query, Selector, Target},
    },
    protocol::{Call, Group},
    tasks::Feature,
};

pub fn page_group() -> Group {
    Group { name: "Reading the page", commands: snapshot::commands().into_iter().chain(content::commands()).collect() }
}

pub fn facts_group() -> Group {
    Group { name: "Reading elements", commands: facts::commands() }
}

pub fn pointing_group() -> Group {
    Group { name: "Clicking and moving", commands: clicks::commands().into_iter().chain(moves::commands()).collect() }
}

pub fn fields_group() -> Group {
    let commands = [fields::commands(), choices::commands(), form::commands()];
    Group { name: "Fields", commands: commands.into_iter().flatten().collect() }
}

pub fn keyboard_group() -> Group {
    Group { name: "Keyboard", commands: keyboard::commands() }
}

impl Feature for Indices {}

impl Call {
    /// The elements of the task's current tab.
    pub async fn dom(&self) -> Result<Dom> {
        Ok(Dom { page: self.page().await?, indices: self.task()?.feature(), progress: self.progress.clone() })
    }
}

/// Parameters of every action on an element.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ElementOptions {
    /// How long to wait for the element to be ready.
    #[schemars(range(max = 900_000), extend("default" = 5000))]
    timeout_ms: Option<u64>,
    /// Fail with STALE_SNAPSHOT unless this is the version of the task's latest snapshot.
    snapshot_version: Option<u64>,
    #[serde(flatten)]
    action: ActionOptions,
}

/// What an action hit, and what it caused.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Hit {
    hit: Brief,
    /// A durable selector for the element.
    locator: String,
    /// How many elements the selector matched.
    matched: usize,
    /// What took a click in mode `mouse`, if not the element.
    covered_by: Option<Brief>,
    #[serde(flatten)]
    receipt: Receipt,
}

impl ElementOptions {
    async fn action(self, call: &Call) -> Result<Action> {
        let mut action = call.action(self.action).await?;
        let latest = action.dom.indices.version();
        if let Some(version) = self.snapshot_version.filter(|version| *version != latest) {
            return Err(Code::StaleSnapshot.error(format!("snapshot {version} is not the latest, which is {latest}")));
        }
        if let Some(milliseconds) = self.timeout_ms {
            action.target_timeout = Duration::from_millis(milliseconds);
        }
        Ok(action)
    }
}

impl Hit {
    fn new(element: &Element, receipt: Receipt) -> Self {
        let Element { hit, locator, matched, covered_by, .. } = element;
        Self { hit: hit.clone(), locator: locator.clone(), matched: *matched, covered_by: covered_by.clone(), receipt }
    }
}

/// The parameters of an action that needs nothing but its element.
#[derive(Deserialize, JsonSchema)]
struct OnElement {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    options: ElementOptions,
}

/// Where the by-text, by-role and by-label commands look.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Match the whole text, in this letter case.
    #[serde(default)]
    exact: bool,
    /// A selector to search inside.
    scope: Option<String>,
    /// Which of the matches, from 0; negative counts from the end.
    nth: Option<i64>,
    /// The frame to search: a number from `list_frames`, a name, or a part of its URL.
    frame: Option<String>,
}

impl Search {
    fn query(&self, selector: Selector) -> Result<Query> {
        let scope = self.scope.as_deref().map(Selector::parse).transpose()?;
        Ok(Query::new(scope.into_iter().fold(selector, Selector::within), self.nth, self.frame.clone()))
    }
}
