//! The commands that read and operate elements, and what they share.

mod clicks;
mod content;
mod facts;
mod fields;
mod form;
mod keyboard;
mod moves;
mod state;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use state::{observed_diff, observed_state};

use super::{
    Call, Group,
    action::{Acting, ActionOptions, PopupOptions, Receipt},
};
use crate::{
    error::{Code, Context, Result},
    page::{
        Action,
        dom::{ACTION_TIMEOUT, Acted, Brief, Dom, Element, Indices, Query, Selector, Target},
    },
    tasks::Feature,
};

pub fn page_group() -> Group {
    Group { name: "Reading the page", commands: state::commands().into_iter().chain(content::commands()).collect() }
}

pub fn facts_group() -> Group {
    Group { name: "Reading elements", commands: facts::commands() }
}

pub fn pointing_group() -> Group {
    Group { name: "Clicking and moving", commands: clicks::commands().into_iter().chain(moves::commands()).collect() }
}

pub fn fields_group() -> Group {
    Group { name: "Fields", commands: fields::commands().into_iter().chain(form::commands()).collect() }
}

pub fn keyboard_group() -> Group {
    Group { name: "Keyboard", commands: keyboard::commands() }
}

impl Feature for Indices {}

impl Call {
    /// The elements of the task's current tab.
    pub async fn dom(&self) -> Result<Dom> {
        Ok(Dom { page: self.page().await?, indices: self.task()?.feature() })
    }
}

fn read<'a, T: Deserialize<'a>>(params: &'a Value) -> Result<T> {
    T::deserialize(params).context(Code::InvalidParams, "reading the parameters")
}

/// For `Command::check`: the parameters name one element, with a selector that parses.
pub fn check_target(params: &Value) -> Result<()> {
    read::<Target>(params)?.query().map(drop)
}

/// Likewise where the element is optional.
pub fn check_scope(params: &Value) -> Result<()> {
    read::<Target>(params)?.query_or_body().map(drop)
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

/// An action on an element. Its receipt covers all the steps that it takes.
struct Step {
    dom: Dom,
    timeout: Duration,
    options: ActionOptions,
    acting: Acting,
}

impl Step {
    async fn start(call: &Call, options: ElementOptions) -> Result<Self> {
        let dom = call.dom().await?;
        let latest = dom.indices.version();
        if let Some(version) = options.snapshot_version.filter(|version| *version != latest) {
            let message = format!("snapshot {version} is not the latest, which is {latest}");
            return Err(Code::StaleSnapshot.error(message));
        }
        let acting = call.acting(Action::load(&dom.page).await?)?;
        let timeout = options.timeout_ms.map_or(ACTION_TIMEOUT, Duration::from_millis);
        Ok(Self { dom, timeout, options: options.action, acting })
    }

    async fn finish(mut self, acted: Acted, popup: Option<PopupOptions>) -> Result<(Hit, Element)> {
        let Acted { action, element } = acted;
        self.acting.action = action;
        let receipt = self.acting.finish(self.options, popup).await?;
        let Element { hit, locator, matched, covered_by, .. } = &element;
        Ok((
            Hit {
                hit: hit.clone(),
                locator: locator.clone(),
                matched: *matched,
                covered_by: covered_by.clone(),
                receipt,
            },
            element,
        ))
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
