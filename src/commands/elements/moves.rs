//! Dragging and scrolling.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ElementOptions, Hit, Search, Step, check_scope, read};
use crate::{
    backend::Point,
    commands::{Call, Command, action::Receipt},
    error::{Code, Result},
    page::{
        Aim, Scrolled,
        dom::{Actionability, ClickMode, Drop, Query, Request, Selector, Target},
    },
};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("drag_element_by_index", "Drags an element onto another, or by an offset.", drag)
            .example(json!({"index": 3, "targetIndex": 8}))
            .check(|params| read::<Drag>(params)?.plan().map(drop))
            .acts(),
        Command::new("scroll", "Scrolls the page, or the pane that is or holds an element.", scroll)
            .example(json!({"down": true, "numPages": 1}))
            .check(check_scope)
            .acts(),
        Command::new(
            "scroll_to_text",
            "Waits for a text, and scrolls its first visible match into view.",
            scroll_to_text,
        )
        .example(json!({"text": "Terms"}))
        .acts(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Drag {
    #[serde(flatten)]
    source: Target,
    /// The element to drop on.
    target_index: Option<u64>,
    /// The element to drop on, searched for in `frame`.
    target_selector: Option<String>,
    /// Where to drop, from that element's top left corner; its centre by default.
    target_position: Option<Point>,
    /// How far to drag, in place of an element to drop on.
    offset: Option<Point>,
    /// `js` sends the events of HTML drag and drop.
    #[serde(default)]
    mode: ClickMode,
    #[serde(flatten)]
    options: ElementOptions,
}

impl Drag {
    fn plan(&self) -> Result<(Query, Drop)> {
        let (index, selector) = (self.target_index, self.target_selector.clone());
        let target = Target { index, selector, frame: self.source.frame.clone(), nth: None };
        let drop = match (target.is_given(), self.offset) {
            (true, None) => Drop::On(target.query()?, self.target_position),
            (false, Some(offset)) if self.target_position.is_none() => Drop::By(offset),
            _ => {
                return Err(Code::InvalidParams.error("give one of `targetIndex`, `targetSelector` and `offset`"));
            }
        };
        Ok((self.source.query()?, drop))
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Dragged {
    /// A durable selector for the element that it was dropped on.
    target_locator: Option<String>,
    #[serde(flatten)]
    hit: Hit,
}

async fn drag(call: Call, params: Drag) -> Result<Dragged> {
    let (query, drop) = params.plan()?;
    let step = Step::start(&call, params.options).await?;
    let (acted, destination) = match params.mode {
        ClickMode::Js => step.dom.drag_by_script(&query, &drop, step.timeout).await?,
        _ => step.dom.drag(&query, &drop, step.timeout).await?,
    };
    Ok(Dragged { target_locator: destination.map(|element| element.locator), hit: step.finish(acted, None).await?.0 })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scroll {
    /// False scrolls up.
    down: bool,
    /// How many heights of the viewport, or of the element's pane.
    #[schemars(range(min = 0, max = 10_000), extend("default" = 1))]
    num_pages: Option<f64>,
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    options: ElementOptions,
}

#[derive(Serialize, JsonSchema)]
struct ScrollReply {
    #[serde(flatten)]
    scrolled: Scrolled,
    /// A durable selector for the element, if one was named.
    locator: Option<String>,
    #[serde(flatten)]
    receipt: Receipt,
}

async fn scroll(call: Call, Scroll { down, num_pages, target, options }: Scroll) -> Result<ScrollReply> {
    let pages = num_pages.unwrap_or(1.0) * if down { 1.0 } else { -1.0 };
    if !target.is_given() && target.frame.is_none() {
        let page = call.page().await?;
        let acting = call.act(Aim::Frame(page.top())).await?;
        let scrolled = acting.action.scroll(None, pages * f64::from(page.viewport().size.height)).await?;
        return Ok(ScrollReply { scrolled, locator: None, receipt: acting.finish(options.action, None).await? });
    }
    let step = Step::start(&call, options).await?;
    let acted = step.dom.find(&target.query_or_body()?, Actionability::VISIBLE, step.timeout).await?.begin().await?;
    let scrolled = acted.element.run("scrollPages", json!(pages)).await?;
    let (Hit { locator, receipt, .. }, _) = step.finish(acted, None).await?;
    Ok(ScrollReply { scrolled, locator: Some(locator), receipt })
}

#[derive(Deserialize, JsonSchema)]
struct ToText {
    #[schemars(length(min = 1))]
    text: String,
    #[serde(flatten)]
    search: Search,
    #[serde(flatten)]
    options: ElementOptions,
}

async fn scroll_to_text(call: Call, ToText { text, search, options }: ToText) -> Result<Hit> {
    let step = Step::start(&call, options).await?;
    let request = Request { first: true, ..Request::ready(Actionability::VISIBLE) };
    let acted = step
        .dom
        .resolve(&search.query(Selector::text(&text, search.exact)?)?, &request, step.timeout)
        .await?
        .begin()
        .await?;
    acted.element.run::<Value>("reveal", Value::Null).await?;
    if !acted.element.frame().id.is_top() {
        step.dom.find(&acted.element.query(), Actionability::IN_VIEW, step.timeout).await?;
    }
    Ok(step.finish(acted, None).await?.0)
}
