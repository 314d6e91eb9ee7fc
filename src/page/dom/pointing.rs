//! Clicks, hovers and drags on elements. Each gives back its action, for the caller to settle.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{DOM, Dom, Element, Needs, Query, Request, element::Verdict};
use crate::{
    drivers::Engine,
    error::{Code, Result},
    page::{Action, Aim, NAVIGATION_TIMEOUT, Settle},
    wire::{Button, Input, Point},
};

/// Libraries start a drag only once the pointer has gone a few pixels.
const DRAG_START: f64 = 6.0;
const DRAG_STEPS: u8 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClickMode {
    /// The same as `native`.
    #[default]
    Auto,
    /// Trusted input, once the target is ready.
    Native,
    /// Trusted input where the visible target is, whatever covers it.
    Mouse,
    /// Untrusted events, sent to the target itself.
    Js,
}

#[derive(Clone, Copy, Debug)]
pub struct Click {
    pub mode: ClickMode,
    pub button: Button,
    pub count: usize,
}

impl From<ClickMode> for Click {
    fn from(mode: ClickMode) -> Self {
        Self { mode, button: Button::Left, count: 1 }
    }
}

#[derive(Clone)]
pub enum Drop {
    /// At the element's centre, or at a position from its top left corner.
    On(Query, Option<Point>),
    By(Point),
}

/// Input that has been sent to an element.
pub struct Acted {
    pub action: Action,
    pub element: Element,
}

impl Action {
    /// Settles one step of a command that has more to do.
    pub async fn settle_step(self) -> Result<()> {
        self.settle(Settle::ByCause, None, Instant::now() + NAVIGATION_TIMEOUT).await.map(drop)
    }

    /// Turns the wheel, and waits until that has begun to scroll, if it does.
    pub async fn turn_wheel(&self, at: Point, delta: Point) -> Result<()> {
        self.frame().call::<Value>(&DOM, "expectScroll", Value::Null).await?;
        self.send(&[Input::Wheel { at, delta }]).await?;
        match self.frame().call::<Value>(&DOM, "awaitScroll", Value::Null).await {
            Err(error) if error.code != Code::PageNavigating => Err(error),
            _ => Ok(()),
        }
    }
}

impl Element {
    fn aim(&self) -> Result<Point> {
        self.point.ok_or_else(|| Code::ActionFailed.error("the page gave no point to aim at").not_executed())
    }

    /// Begins an action that starts with a script in the element's frame.
    pub async fn begin(self) -> Result<Acted> {
        Ok(Acted { action: self.dom.page.begin(Aim::Frame(self.frame())).await?, element: self })
    }
}

impl Dom {
    /// Clicking an option of a closed list chooses it.
    pub async fn click(&self, query: &Query, click: Click, patience: Duration) -> Result<Acted> {
        match self.press(query, click, None, patience).await? {
            Ok(acted) => Ok(acted),
            Err(option) => self.pick(option, click.mode == ClickMode::Js).await,
        }
    }

    /// Clicks with `modifier` held. An option of a closed list has no place to click, and is handed back.
    pub(super) async fn press(
        &self,
        query: &Query,
        click: Click,
        modifier: Option<char>,
        patience: Duration,
    ) -> Result<Result<Acted, Element>> {
        let needs = match click.mode {
            ClickMode::Js => Needs { enabled: true, ..Needs::PRESENT },
            ClickMode::Mouse => Needs::IN_VIEW,
            ClickMode::Auto | ClickMode::Native => Needs::CLICKABLE,
        };
        let request = Request { guard: needs.uncovered, ..Request::ready(needs) };
        let deadline = Instant::now() + patience;
        let mut patience = patience;
        loop {
            let element = self.resolve(query, &request, patience).await?;
            if element.in_dropdown {
                return Ok(Err(element));
            }
            if click.mode == ClickMode::Js {
                let acted = element.begin().await?;
                acted
                    .element
                    .run::<Value>("clickByScript", json!({"button": click.button as u8, "count": click.count}))
                    .await?;
                return Ok(Ok(acted));
            }
            let action = self.page.begin(Aim::Point(element.aim()?)).await?;
            let navigations = self.page.state().navigations_started;
            let mut steps = vec![Input::Move(element.aim()?)];
            steps.extend(modifier.map(Input::KeyDown));
            steps.extend([Input::Down(click.button), Input::Up(click.button)].repeat(click.count));
            steps.extend(modifier.map(Input::KeyUp));
            action.send(&steps).await?;
            let led_away = self.page.state().navigations_started != navigations;
            match if request.guard && !led_away { element.verdict().await? } else { Verdict::Hit } {
                Verdict::Hit => return Ok(Ok(Acted { action, element })),
                Verdict::Stopped if !patience.is_zero() => {
                    patience = deadline.saturating_duration_since(Instant::now())
                }
                Verdict::Stopped => {
                    let message = format!("something else came under the pointer at each try to click {query}");
                    return Err(Code::ElementObscured.error(message).not_executed());
                }
                Verdict::Unseen => {
                    let message = format!("the click did not reach {query}; it may have hit something else");
                    return Err(Code::ActionUncertain.error(message).outcome_unknown());
                }
            }
        }
    }

    /// A durable selector for the control at a point of the top document, if a click on it can stand for one there.
    pub async fn locator_at(&self, point: Point) -> Option<String> {
        self.page.top().call(&DOM, "locatorAt", json!(point)).await.ok().flatten()
    }

    pub async fn hover(&self, query: &Query, patience: Duration) -> Result<Acted> {
        let element = self.find(query, Needs::HOVERABLE, patience).await?;
        let action = self.page.begin(Aim::Point(element.aim()?)).await?;
        action.send(&[Input::Move(element.aim()?)]).await?;
        Ok(Acted { action, element })
    }

    /// Gives the element that was dropped on, too.
    pub async fn drag(&self, query: &Query, drop: &Drop, patience: Duration) -> Result<(Acted, Option<Element>)> {
        // A missing destination must fail before the button goes down.
        let destination = match drop {
            Drop::On(query, _) => Some(self.find(query, Needs::VISIBLE, patience).await?),
            Drop::By(_) => None,
        };
        let drop = &match (drop, &destination) {
            (Drop::On(_, position), Some(element)) => Drop::On(element.query(), *position),
            _ => drop.clone(),
        };
        let request = Request { operation: Some("startsHtmlDrag"), ..Request::ready(Needs::CLICKABLE) };
        let mut element = self.resolve(query, &request, patience).await?;
        let engine = self.page.host.engine;
        if element.take_value()? && engine == Engine::Firefox {
            let message = "this browser's driver cannot start HTML drag and drop; mode \"js\" sends its events";
            return Err(Code::Unsupported.error(message).not_executed());
        }
        if engine.needs_input_per_frame()
            && destination.as_ref().is_some_and(|destination| destination.route != element.route)
        {
            return Err(Code::Unsupported
                .error("this browser's driver cannot drag from one frame to another")
                .not_executed());
        }
        let from = element.aim()?;
        let size = self.page.viewport().size;
        let in_view = |at: Point| (0.0..size.width.into()).contains(&at.x) && (0.0..size.height.into()).contains(&at.y);
        if matches!(drop, Drop::By(_)) && !in_view(self.drop_point(drop, from, patience).await?) {
            return Err(Code::InvalidArgument
                .error(format!("`offset` leads out of the {size} viewport"))
                .not_executed());
        }
        let action = self.page.begin(Aim::Point(from)).await?;
        action.send(&[Input::Move(from), Input::Down(Button::Left)]).await?;
        let carried = async {
            let to = self.drop_point(drop, from, patience).await?;
            let along = |share: f64| {
                Input::Move(Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share })
            };
            let start = along((DRAG_START / (to.x - from.x).hypot(to.y - from.y)).min(1.0 / f64::from(DRAG_STEPS)));
            let path = (1..=DRAG_STEPS).map(|step| along(f64::from(step) / f64::from(DRAG_STEPS)));
            action.send(&[start].into_iter().chain(path).collect::<Vec<_>>()).await?;
            // Pages work out the drop in animation frames, and a drop zone hears `dragover` only on a further move.
            element.frames_drawn().await?;
            action.send(&[Input::Move(to)]).await
        };
        let carried = carried.await.map_err(|error| error.with("actionExecuted", true));
        action.send(&[Input::Up(Button::Left)]).await?;
        carried.map(|()| (Acted { action, element }, destination))
    }

    async fn drop_point(&self, drop: &Drop, from: Point, patience: Duration) -> Result<Point> {
        match drop {
            Drop::By(offset) => Ok(Point { x: from.x + offset.x, y: from.y + offset.y }),
            Drop::On(query, position) => {
                let request = Request { needs: Needs { position: *position, ..Needs::IN_VIEW }, ..Request::default() };
                self.resolve(query, &request, patience).await?.aim()
            }
        }
    }

    pub async fn drag_by_script(
        &self,
        query: &Query,
        drop: &Drop,
        patience: Duration,
    ) -> Result<(Acted, Option<Element>)> {
        let Drop::On(destination, position) = drop else {
            return Err(Code::InvalidArgument
                .error("mode \"js\" drops on an element, and takes no `offset`")
                .not_executed());
        };
        let target = self.find(destination, Needs::PRESENT, patience).await?;
        let acted = self.find(query, Needs::PRESENT, patience).await?.begin().await?;
        acted.element.run::<Value>("dragByScript", json!({"target": target.handle, "position": position})).await?;
        Ok((acted, Some(target)))
    }
}
