//! Chooses the options of lists, and sets checkboxes.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Acted, Actionability, ClickMode, Dom, Element, Query, Request};
use crate::{
    error::{Code, Effect, Result},
    page::{Action, Aim, keys},
};

/// The page's way to make some options the chosen ones.
#[derive(Deserialize)]
struct Plan {
    chosen: Vec<String>,
    #[serde(default)]
    keys: Vec<String>,
    /// Handles of the options to click.
    #[serde(default)]
    clicks: Vec<u64>,
    modifier: Option<String>,
}

#[derive(Deserialize)]
pub struct Toggle {
    /// `true`, `false` or `mixed`.
    state: String,
    radio: bool,
}

impl Toggle {
    pub fn is_checked(&self) -> bool {
        self.state == "true"
    }
}

impl Action {
    /// Presses keys that the page code has named.
    pub(super) async fn press_named(&self, names: &[String]) -> Result<()> {
        let keys = names.iter().map(|name| keys::key(name)).collect::<Result<Vec<_>>>()?;
        let steps: Vec<_> = keys.into_iter().flat_map(|key| keys::press(&[key])).collect();
        if steps.is_empty() { Ok(()) } else { self.send(&steps).await }
    }
}

impl Dom {
    /// Makes exactly the options with these labels or values the chosen ones, and gives their labels.
    pub async fn select(
        &self,
        query: &Query,
        wanted: &[String],
        mode: ClickMode,
        timeout: Duration,
    ) -> Result<(Acted, Vec<String>)> {
        let by_script = mode == ClickMode::Js;
        let needs = if by_script {
            Actionability { enabled: true, ..Actionability::PRESENT }
        } else {
            Actionability::CLICKABLE
        };
        let request = Request { operation: Some("isClosedPopup"), ..Request::ready(needs.of_field()) };
        let mut list = self.resolve(query, &request, timeout).await?;
        if list.take_value()? {
            self.click(&list.query(), mode.into(), timeout).await?.action.settle_step().await?;
        }
        // Waiting for the options comes first, so that no other task is kept from the keyboard meanwhile.
        self.resolve(&list.query(), &Request::operation("hasOptions", json!(wanted)), timeout).await?;
        let Acted { mut action, element } = list.begin().await?;
        let plan: Plan = element.run("planChoice", json!({"wanted": wanted, "byScript": by_script})).await?;
        action.press_named(&plan.keys).await?;
        let modifier = plan.modifier.as_deref().map(keys::key).transpose()?;
        for option in plan.clicks {
            action.settle_step().await?;
            let pressed = self.press(&element.neighbour(option), mode.into(), modifier, timeout).await?;
            action = pressed.map_err(|_| Code::ActionFailed.error("the list changed while it was being used"))?.action;
        }
        Ok((Acted { action, element }, plan.chosen))
    }

    /// Chooses one option of a closed list.
    pub(super) async fn pick(&self, option: Element, by_script: bool) -> Result<Acted> {
        let action = self.page.begin(Aim::Frame(option.frame())).await?;
        let plan: Plan = option.run("planChoice", json!({"byScript": by_script})).await?;
        action.press_named(&plan.keys).await?;
        option.confirm_choice(&plan.chosen).await?;
        Ok(Acted { action, element: option })
    }

    /// Clicks a checkbox, radio button or switch unless it is in the wanted state.
    pub async fn set_checked(&self, query: &Query, wanted: bool, mode: ClickMode, timeout: Duration) -> Result<Acted> {
        let request = Request { operation: Some("checked"), ..Request::ready(Actionability::PRESENT.of_field()) };
        let mut element = self.resolve(query, &request, timeout).await?;
        let mut toggle: Toggle = element.take_value()?;
        if toggle.state == "mixed" {
            self.click(&element.query(), mode.into(), timeout).await?.action.settle_step().await?;
            toggle = element.run("checked", Value::Null).await?;
        }
        if toggle.is_checked() == wanted {
            return element.begin().await;
        }
        if toggle.radio && !wanted {
            let message = format!("{query} is a radio button, which is unchecked by checking another of its group");
            return Err(Code::InvalidArgument.error(message));
        }
        self.click(&element.query(), mode.into(), timeout).await
    }
}

impl Element {
    /// Fails unless the list shows these options as chosen, or does not say.
    pub async fn confirm_choice(&self, wanted: &[String]) -> Result<()> {
        match self.read_back::<Option<Vec<String>>>("chosenOptions", Value::Null).await?.flatten() {
            Some(selected) if selected != wanted => {
                let message = format!("{} did not keep the choice; it has {selected:?}", self.name);
                Err(Code::ActionFailed.error(message).with("selected", selected).with_effect(Effect::Ran))
            }
            _ => Ok(()),
        }
    }

    /// Fails unless it is in the wanted state, or has left the page.
    pub async fn confirm_checked(&self, wanted: bool) -> Result<()> {
        match self.read_back::<Toggle>("checked", Value::Null).await? {
            Some(toggle) if toggle.is_checked() != wanted => {
                let message = format!("{} was clicked, but its checked state is {}", self.name, toggle.state);
                Err(Code::ActionFailed.error(message).with("checked", toggle.is_checked()).with_effect(Effect::Ran))
            }
            _ => Ok(()),
        }
    }
}
