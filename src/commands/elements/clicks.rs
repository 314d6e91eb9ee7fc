//! Clicking, hovering and focusing. The by-text and by-role commands only write a selector.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ElementOptions, Hit, OnElement, Search, check_target, read};
use crate::{
    backend::Button,
    commands::action::PopupOptions,
    error::Result,
    page::{
        action::{Action, Click, ClickMode, Modifier, Settle},
        dom::{Actionability, Query, Request, Selector, Target},
    },
    protocol::{Call, Command},
};

pub fn commands() -> Vec<Command> {
    let (index, selector) = (|| json!({"index": 3}), || json!({"selector": "role=button[name=\"Pay\"]"}));
    let on_element = [
        Command::new("click_element_by_index", "Clicks an element once it is ready.", |call, params| {
            on_target(call, params, 1)
        })
        .by_selector("click_element_by_selector")
        .default_tool("click", &["index", "selector"])
        .example(index()),
        Command::new("click_element_by_selector", "Clicks an element once it is ready.", |call, params| {
            on_target(call, params, 1)
        })
        .example(selector()),
        Command::new("mouse_click_by_selector", "", |call, params| on_target(call, params, 1))
            .alias_of("click_element_by_selector")
            .example(json!({"selector": "text=report.pdf", "button": "right"})),
        Command::new("double_click_element_by_index", "Double-clicks an element.", |call, params| {
            on_target(call, params, 2)
        })
        .example(index()),
        Command::new("hover_element_by_index", "Moves the pointer onto an element.", hover)
            .default_tool("hover", &["index", "selector"])
            .example(index()),
        Command::new(
            "hover_and_click",
            "Hovers over an element until the page has settled, then clicks it.",
            hover_and_click,
        )
        .example(selector()),
        Command::new("focus_element_by_index", "Gives an element the focus.", focus).example(index()),
    ];
    let by_words = [
        Command::new("click_element_by_text", "Clicks the element that shows a text.", by_text)
            .example(json!({"text": "Sign in"}))
            .check(|params| read::<ByText>(params)?.query().map(drop)),
        Command::new("click_element_by_role", "Clicks the element with an ARIA role and name.", by_role)
            .example(json!({"role": "button", "name": "Pay"}))
            .check(|params| read::<ByRole>(params)?.query().map(drop)),
    ];
    on_element.map(|command| command.check(check_target)).into_iter().chain(by_words).map(Command::acts).collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct How {
    #[serde(default)]
    mode: ClickMode,
    #[serde(default)]
    button: Button,
    #[schemars(range(min = 1, max = 3))]
    click_count: Option<usize>,
    /// Keys to hold during the click.
    #[serde(default)]
    modifiers: Vec<Modifier>,
    #[serde(flatten)]
    popup: PopupOptions,
    #[serde(flatten)]
    options: ElementOptions,
}

#[derive(Serialize, JsonSchema)]
struct Clicked {
    /// The way that was used.
    mode: ClickMode,
    #[serde(flatten)]
    hit: Hit,
}

async fn click(call: &Call, mut action: Action, query: &Query, how: How, usual_count: usize) -> Result<Clicked> {
    let mode = if how.mode == ClickMode::Auto { ClickMode::Native } else { how.mode };
    let click =
        Click { mode, button: how.button, count: how.click_count.unwrap_or(usual_count), modifiers: &how.modifiers };
    let element = action.click(query, click, action.settle).await?;
    Ok(Clicked { mode, hit: Hit::new(&element, call.finish(action, Some(how.popup)).await?) })
}

#[derive(Deserialize, JsonSchema)]
struct OnTarget {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    how: How,
}

async fn on_target(call: Call, OnTarget { target, how }: OnTarget, count: usize) -> Result<Clicked> {
    click(&call, how.options.action(&call).await?, &target.query()?, how, count).await
}

#[derive(Deserialize, JsonSchema)]
struct ByText {
    /// Part of the element's text, in any letter case.
    #[schemars(length(min = 1))]
    text: String,
    #[serde(flatten)]
    search: Search,
    #[serde(flatten)]
    how: How,
}

impl ByText {
    fn query(&self) -> Result<Query> {
        self.search.query(Selector::text(&self.text, self.search.exact)?)
    }
}

async fn by_text(call: Call, params: ByText) -> Result<Clicked> {
    click(&call, params.how.options.action(&call).await?, &params.query()?, params.how, 1).await
}

#[derive(Deserialize, JsonSchema)]
struct ByRole {
    #[schemars(length(min = 1))]
    role: String,
    /// Part of the accessible name, in any letter case.
    name: Option<String>,
    #[serde(flatten)]
    search: Search,
    #[serde(flatten)]
    how: How,
}

impl ByRole {
    fn query(&self) -> Result<Query> {
        self.search.query(Selector::role(&self.role, self.name.as_deref(), self.search.exact)?)
    }
}

async fn by_role(call: Call, params: ByRole) -> Result<Clicked> {
    click(&call, params.how.options.action(&call).await?, &params.query()?, params.how, 1).await
}

async fn hover(call: Call, OnElement { target, options }: OnElement) -> Result<Hit> {
    let mut action = options.action(&call).await?;
    let element = action.hover(&target.query()?, action.settle).await?;
    Ok(Hit::new(&element, call.finish(action, None).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HoverAndClick {
    /// A further wait between the hover and the click.
    #[serde(default)]
    #[schemars(range(max = 20_000))]
    hover_delay_ms: u64,
    #[serde(flatten)]
    click: OnTarget,
}

async fn hover_and_click(call: Call, params: HoverAndClick) -> Result<Clicked> {
    let (query, how) = (params.click.target.query()?, params.click.how);
    let mut action = how.options.action(&call).await?;
    action.hover(&query, Settle::Step).await?;
    action.settle_step().await?;
    tokio::time::sleep(Duration::from_millis(params.hover_delay_ms)).await;
    click(&call, action, &query, how, 1).await
}

async fn focus(call: Call, OnElement { target, options }: OnElement) -> Result<Hit> {
    let mut action = options.action(&call).await?;
    let needs = Actionability { enabled: true, ..Actionability::IN_VIEW };
    let element = action.find(&target.query()?, Request::ready(needs)).await?;
    action.operate::<Value>(&element, "focus", Value::Null).await?;
    Ok(Hit::new(&element, call.finish(action, None).await?))
}
