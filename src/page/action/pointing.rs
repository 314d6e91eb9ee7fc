//! Clicks and hovers on elements.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{Action, Settle, input::Placed, settle::Report};
use crate::{
    backend::{Button, Input},
    error::{Code, Effect, Result},
    page::{
        dom::{Actionability, Element, Query, Request},
        libraries::DOM,
    },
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
    /// A key to hold meanwhile.
    pub modifier: Option<char>,
}

impl From<ClickMode> for Click {
    fn from(mode: ClickMode) -> Self {
        Self { mode, button: Button::Left, count: 1, modifier: None }
    }
}

/// Where the page's guard saw a press land.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Landing {
    Hit,
    /// It landed on something else, which did not get it.
    Stopped,
    /// The element's document saw no press.
    Unseen,
}

#[derive(Deserialize)]
struct AfterPress {
    verdict: Landing,
    report: Option<Report>,
}

impl Action {
    /// Clicking an option of a closed list chooses it. `then` is how this step will settle.
    pub async fn click(&mut self, query: &Query, click: Click, then: Settle) -> Result<Element> {
        let needs = match click.mode {
            ClickMode::Js => Actionability::ENABLED,
            ClickMode::Mouse => Actionability::IN_VIEW,
            ClickMode::Auto | ClickMode::Native => Actionability::CLICKABLE,
        };
        let request = Request { guard: needs.uncovered, ..Request::ready(needs) };
        let (timeout, deadline) = (self.target_timeout, Instant::now() + self.target_timeout);
        let outcome = loop {
            match self.try_click(query, &request, click, then).await {
                Ok(None) if !self.target_timeout.is_zero() => {
                    self.target_timeout = deadline.saturating_duration_since(Instant::now());
                }
                outcome => break outcome,
            }
        };
        self.target_timeout = timeout;
        let message = format!("something else came under the pointer at each try to click {query}");
        outcome?.ok_or_else(|| Code::ElementObscured.error(message))
    }

    /// `None` if the press landed on something else, and was kept from it.
    async fn try_click(
        &mut self,
        query: &Query,
        request: &Request,
        click: Click,
        then: Settle,
    ) -> Result<Option<Element>> {
        let by_script = click.mode == ClickMode::Js;
        let element = match by_script {
            true => self.find(query, request.clone()).await?,
            false => self.aim_at(query, request.clone()).await?,
        };
        if element.in_dropdown {
            self.pick(&element, by_script).await?;
        } else if by_script {
            let how = json!({"button": click.button as u8, "count": click.count});
            self.operate::<Value>(&element, "clickByScript", how).await?;
        } else {
            self.nudge_pointer().await;
            let mut steps = vec![Input::Move(element.aim()?)];
            steps.extend(click.modifier.map(Input::KeyDown));
            steps.extend([Input::Down(click.button), Input::Up(click.button)].repeat(click.count));
            steps.extend(click.modifier.map(Input::KeyUp));
            if !request.guard {
                return self.send(&steps).await.map(|()| Some(element));
            }
            let placed = self.place(&steps)?;
            match self.dom.progress.clone().attempt(self.press_guarded(&element, placed, then)).await {
                Err(error) if error.code == Code::ElementObscured => return Ok(None),
                outcome => outcome?,
            }
        }
        Ok(Some(element))
    }

    /// Sends the press, and asks the guard where it landed. The same call begins to settle.
    async fn press_guarded(&mut self, element: &Element, press: Placed, then: Settle) -> Result<()> {
        let page = self.page().clone();
        let navigations = page.state().navigations_started;
        let led_away = || page.state().navigations_started != navigations || page.tab.is_closed();
        self.dispatch(press).await?;
        self.input = None;
        if led_away() {
            return Ok(());
        }
        let (frame, look) = (element.frame(), self.first_look(then));
        let asking = frame.call(&DOM, "settleAfterPress", json!({"handle": element.handle, "settle": look}));
        let AfterPress { verdict, report } = match timeout_at(self.load_limit(), asking).await {
            Ok(Ok(answer)) => answer,
            Ok(Err(error)) if error.code != Code::PageNavigating && !page.tab.is_closed() => return Err(error),
            Err(_) if !led_away() => {
                return Err(
                    Code::CommandTimeout.error(format!("the page stopped answering after the click on {element}"))
                );
            }
            _ => return Ok(()),
        };
        self.settling.first_look = look.zip(report);
        match verdict {
            Landing::Hit => Ok(()),
            Landing::Stopped => Err(Code::ElementObscured.error("the press was stopped").with_effect(Effect::NotRun)),
            Landing::Unseen => {
                let message = format!("the click did not reach {element}; it may have hit something else");
                Err(Code::ActionUncertain.error(message))
            }
        }
    }

    pub async fn hover(&mut self, query: &Query) -> Result<Element> {
        let element = self.aim_at(query, Request::ready(Actionability::HOVERABLE)).await?;
        self.send(&[Input::Move(element.aim()?)]).await?;
        Ok(element)
    }
}
