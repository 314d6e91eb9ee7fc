//! Clicks and hovers on elements.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Action, Aim, Begun, Settle,
    guard::{Outcome, Verdict},
};
use crate::{
    backend::{ALT, Button, CONTROL, Input, META, Point, SHIFT},
    error::{Code, Effect, Result},
    page::{
        Frame,
        dom::{Actionability, Element, Press, Query, Request},
        libraries::DOM,
    },
};

/// How often a pressed target may get away before its release.
const MAX_SLIPS: usize = 4;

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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub enum Modifier {
    Alt,
    #[serde(alias = "Ctrl")]
    Control,
    Meta,
    Shift,
}

impl Modifier {
    fn key(self) -> char {
        match self {
            Self::Alt => ALT,
            Self::Control => CONTROL,
            Self::Meta => META,
            Self::Shift => SHIFT,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Click<'a> {
    pub mode: ClickMode,
    pub button: Button,
    /// None for a hover.
    pub count: usize,
    /// Keys to hold meanwhile.
    pub modifiers: &'a [Modifier],
}

impl From<ClickMode> for Click<'_> {
    fn from(mode: ClickMode) -> Self {
        Self { mode, button: Button::Left, count: 1, modifiers: &[] }
    }
}

impl Click<'_> {
    fn press(self, resumed: bool) -> Press {
        Press { clicks: self.count, primary: self.button == Button::Left, resumed }
    }

    fn steps(self, at: Point) -> Vec<Input> {
        let held = || self.modifiers.iter().map(|modifier| modifier.key());
        let mut steps = vec![Input::Move(at)];
        steps.extend(held().map(Input::KeyDown));
        steps.extend([Input::Down(self.button), Input::Up(self.button)].repeat(self.count));
        steps.extend(held().rev().map(Input::KeyUp));
        steps
    }
}

#[derive(Deserialize)]
struct PressBegun {
    begun: Begun,
    locator: Option<String>,
    /// None if a frame is at the point.
    guard: Option<u64>,
}

impl Action {
    /// Clicking an option of a closed list chooses it. `then` is how this step will settle.
    pub async fn click(&mut self, query: &Query, click: Click<'_>, then: Settle) -> Result<Element> {
        let timeout = self.target_timeout;
        let outcome = self.click_until(Instant::now() + timeout, query, click, then).await;
        self.target_timeout = timeout;
        outcome
    }

    pub async fn hover(&mut self, query: &Query, then: Settle) -> Result<Element> {
        self.click(query, Click { count: 0, ..ClickMode::Native.into() }, then).await
    }

    /// Aims again as long as the page shifts under the pointer.
    async fn click_until(
        &mut self,
        deadline: Instant,
        query: &Query,
        click: Click<'_>,
        then: Settle,
    ) -> Result<Element> {
        let needs = match click.mode {
            ClickMode::Js => Actionability::ENABLED,
            ClickMode::Mouse => Actionability::IN_VIEW,
            _ if click.count == 0 => Actionability::HOVERABLE,
            ClickMode::Auto | ClickMode::Native => Actionability::CLICKABLE,
        };
        let (mut slips, mut is_last, documents) = (0, false, self.page().state().documents);
        loop {
            let request = Request { guard: needs.point.then(|| click.press(slips > 0)), ..Request::ready(needs) };
            let element = match click.mode {
                ClickMode::Js => self.find(query, request).await?,
                _ => self.aim_at(query, request).await?,
            };
            if slips > 0 && self.page().state().documents != documents {
                return Err(Code::ActionFailed
                    .error(format!("the page was replaced between the press and the release on {query}")));
            }
            let Outcome { verdict, detail, .. } = self.try_click(&element, click, then).await?;
            slips += usize::from(verdict == Verdict::Slipped);
            match verdict {
                Verdict::Delivered => return Ok(element),
                // The last try says what is in the way by then.
                Verdict::Stopped if !is_last => is_last = Instant::now() >= deadline,
                Verdict::Slipped if slips < MAX_SLIPS => {}
                Verdict::Stopped => {
                    return Err(Code::ElementObscured.error(format!("at each try to reach {query}, {detail}")));
                }
                _ => {
                    return Err(Code::ActionFailed
                        .error(format!("{query} was pressed, but did not get the whole click: {detail}")));
                }
            }
            self.target_timeout = deadline.saturating_duration_since(Instant::now());
        }
    }

    async fn try_click(&mut self, element: &Element, click: Click<'_>, then: Settle) -> Result<Outcome> {
        let by_script = click.mode == ClickMode::Js;
        if let Some(guard) = element.guard {
            return self.press_guarded(guard, &element.frame(), element.aim()?, click, then).await;
        }
        if click.count == 0 {
            self.send(&click.steps(element.aim()?)).await?;
        } else if element.in_dropdown {
            self.pick(element, by_script).await?;
        } else {
            let held = |modifier| click.modifiers.contains(&modifier);
            let keys = json!({
                "altKey": held(Modifier::Alt), "ctrlKey": held(Modifier::Control),
                "metaKey": held(Modifier::Meta), "shiftKey": held(Modifier::Shift),
            });
            let how = json!({"button": click.button as u8, "count": click.count, "keys": keys});
            self.operate::<Value>(element, "clickByScript", how).await?;
        }
        Ok(Outcome::default())
    }

    /// Clicks whatever is at a point, as a step of its own. `note` gets a durable selector for it, where one will do.
    pub async fn click_at(&mut self, mut at: Point, click: Click<'_>, note: impl Fn(String)) -> Result<()> {
        for slips in 0..MAX_SLIPS {
            self.end_earlier_input().await;
            let request = |point| json!({"point": point, "press": click.press(slips > 0)});
            let (top, point) = (self.page().top(), self.check_point(at)?);
            let (PressBegun { begun, locator, guard }, ()) =
                tokio::try_join!(top.read(&DOM, "beginPress", request(point)), self.page().tab.watch_loads(true))?;
            self.follow_aim(Aim::Point(at), begun, true).await?;
            if slips == 0 {
                // Beginning may have brought word of earlier dialogs and tabs.
                self.began = Instant::now();
                locator.map(&note);
            }
            let (frame, origin) = self.aimed().clone();
            let guard = match guard {
                Some(guard) => guard,
                None => frame.call(&DOM, "guardPoint", request(origin.locate(at))).await?,
            };
            match self.press_guarded(guard, &frame, at, click, self.settle).await? {
                Outcome { verdict: Verdict::Delivered, .. } => return Ok(()),
                Outcome { shift: Some(by), .. } => {
                    at = Point { x: at.x + by.x * origin.scale.x, y: at.y + by.y * origin.scale.y }
                }
                _ => break,
            }
        }
        Err(Code::ActionFailed.error("the element at that point was pressed, but got away before the release"))
    }

    async fn press_guarded(
        &mut self,
        guard: u64,
        frame: &Frame,
        at: Point,
        click: Click<'_>,
        then: Settle,
    ) -> Result<Outcome> {
        if click.count > 0 {
            self.nudge_pointer().await;
        }
        let (input, progress) = (self.place(&click.steps(at))?, self.dom.progress.clone());
        let mut stopped = None;
        let pressing = async {
            let outcome = self.send_guarded(guard, frame, input, Some(then)).await?;
            match outcome.verdict {
                Verdict::Unseen => {
                    Err(Code::ActionUncertain.error("the click did not reach the page; it may have hit something else"))
                }
                Verdict::Stopped => {
                    stopped = Some(outcome);
                    Err(Code::ElementObscured.error("the press was stopped").with_effect(Effect::NotRun))
                }
                _ => Ok(outcome),
            }
        };
        let outcome = progress.attempt(pressing).await;
        stopped.map_or(outcome, Ok)
    }
}
