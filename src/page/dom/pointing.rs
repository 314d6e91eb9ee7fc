//! Clicks, hovers and drags on elements. Each gives back its action, for the caller to settle.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Actionability, DOM, Dom, Element, Query, Request, element::Verdict};
use crate::{
    backend::{Button, Input, Point},
    error::{Code, Effect, Result},
    page::{Action, Aim, NAVIGATION_TIMEOUT, Settle},
};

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

/// Input that has been sent to an element.
pub struct Acted {
    pub action: Action,
    pub element: Element,
}

impl Action {
    /// Settles one step of a command that has more to do.
    pub async fn settle_step(self) -> Result<()> {
        self.settle(Settle::Step, None, Instant::now() + NAVIGATION_TIMEOUT).await.map(drop)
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
    pub(super) fn aim(&self) -> Result<Point> {
        self.point
            .ok_or_else(|| Code::ActionFailed.error("the page gave no point to aim at").with_effect(Effect::NotRun))
    }

    /// Begins an action that starts with a script in the element's frame.
    pub async fn begin(self) -> Result<Acted> {
        Ok(Acted { action: self.dom.page.begin(Aim::Frame(self.frame())).await?, element: self })
    }
}

impl Dom {
    /// Clicking an option of a closed list chooses it.
    pub async fn click(&self, query: &Query, click: Click, timeout: Duration) -> Result<Acted> {
        match self.press(query, click, None, timeout).await? {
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
        timeout: Duration,
    ) -> Result<Result<Acted, Element>> {
        let needs = match click.mode {
            ClickMode::Js => Actionability { enabled: true, ..Actionability::PRESENT },
            ClickMode::Mouse => Actionability::IN_VIEW,
            ClickMode::Auto | ClickMode::Native => Actionability::CLICKABLE,
        };
        let request = Request { guard: needs.uncovered, ..Request::ready(needs) };
        let deadline = Instant::now() + timeout;
        let mut timeout = timeout;
        loop {
            let element = self.resolve(query, &request, timeout).await?;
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
            action.stir().await;
            let mut steps = vec![Input::Move(element.aim()?)];
            steps.extend(modifier.map(Input::KeyDown));
            steps.extend([Input::Down(click.button), Input::Up(click.button)].repeat(click.count));
            steps.extend(modifier.map(Input::KeyUp));
            action.send(&steps).await?;
            let led_away = self.page.state().navigations_started != navigations;
            match if request.guard && !led_away { element.verdict().await? } else { Verdict::Hit } {
                Verdict::Hit => return Ok(Ok(Acted { action, element })),
                Verdict::Stopped if !timeout.is_zero() => timeout = deadline.saturating_duration_since(Instant::now()),
                Verdict::Stopped => {
                    let message = format!("something else came under the pointer at each try to click {query}");
                    return Err(Code::ElementObscured.error(message).with_effect(Effect::NotRun));
                }
                Verdict::Unseen => {
                    let message = format!("the click did not reach {query}; it may have hit something else");
                    return Err(Code::ActionUncertain.error(message));
                }
            }
        }
    }

    /// A durable selector for the control at a point of the top document, if a click on it can stand for one there.
    pub async fn locator_at(&self, point: Point) -> Option<String> {
        self.page.top().call(&DOM, "locatorAt", json!(point)).await.ok().flatten()
    }

    pub async fn hover(&self, query: &Query, timeout: Duration) -> Result<Acted> {
        let element = self.find(query, Actionability::HOVERABLE, timeout).await?;
        let action = self.page.begin(Aim::Point(element.aim()?)).await?;
        action.send(&[Input::Move(element.aim()?)]).await?;
        Ok(Acted { action, element })
    }
}
