//! Dragging and scrolling.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{ElementOptions, Hit, Search, check_scope, read};
use crate::{
    backend::Point,
    commands::action::Receipt,
    error::{Code, Result},
    page::{
        action::{Aim, ClickMode, DropTarget, Scrolled},
        dom::{Actionability, Query, Request, Selector, Target},
    },
    protocol::{Call, Command},
};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("drag_element_by_index", "Drags an element onto another, or by an offset.", drag)
            .example(json!({"index": 3, "targetIndex": 8}))
            .check(|params| read::<Drag>(params)?.plan().map(drop))
            .acts(),
        Command::new("scroll", "Scrolls the page, or the pane that is or holds an element.", scroll)
            .default_tool("scroll", &["down", "numPages", "index"])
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
    fn plan(&self) -> Result<(Query, DropTarget)> {
        let (index, selector) = (self.target_index, self.target_selector.clone());
        let target = Target { index, selector, frame: self.source.frame.clone(), nth: None };
        let drop = match (target.is_given(), self.offset) {
            (true, None) => DropTarget::On(target.query()?, self.target_position),
            (false, Some(offset)) if self.target_position.is_none() => DropTarget::By(offset),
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
    /// `native` if all input was trusted; `js` if the events of HTML drag and drop were untrusted ones.
    mode: ClickMode,
    #[serde(flatten)]
    hit: Hit,
}

async fn drag(call: Call, params: Drag) -> Result<Dragged> {
    let (query, drop) = params.plan()?;
    let mut action = params.options.action(&call).await?;
    if params.mode == ClickMode::Js {
        let (element, destination) = action.drag_by_script(&query, &drop).await?;
        let hit = Hit::new(&element, call.finish(action, None).await?);
        return Ok(Dragged { target_locator: Some(destination.locator), mode: ClickMode::Js, hit });
    }
    let mut drag = action.drag(&query, &drop).await?;
    let hit = Hit::new(&drag.change.element, call.finish(action, None).await?);
    let mode = if drag.confirm().await? { ClickMode::Js } else { ClickMode::Native };
    Ok(Dragged { target_locator: drag.destination.map(|element| element.locator), mode, hit })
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
        let action = call.begin(Aim::Frame(page.top()), options.action).await?;
        let scrolled = action.scroll(None, pages * f64::from(page.viewport().size.height)).await?;
        return Ok(ScrollReply { scrolled, locator: None, receipt: call.finish(action, None).await? });
    }
    let mut action = options.action(&call).await?;
    let pane = action.find(&target.query_or_body()?, Request::ready(Actionability::VISIBLE)).await?;
    let scrolled = action.operate(&pane, "scrollPages", json!(pages)).await?;
    Ok(ScrollReply { scrolled, locator: Some(pane.locator), receipt: call.finish(action, None).await? })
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
    let mut action = options.action(&call).await?;
    let request = Request { first: true, ..Request::ready(Actionability::VISIBLE) };
    let element = action.find(&search.query(Selector::text(&text, search.exact)?)?, request).await?;
    action.operate::<Value>(&element, "reveal", Value::Null).await?;
    if !element.frame().id.is_top() {
        action.inspect(&element.query(), &Request::ready(Actionability::IN_VIEW)).await?;
    }
    Ok(Hit::new(&element, call.finish(action, None).await?))
}
