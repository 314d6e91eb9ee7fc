//! Chooses the options of lists, and sets checkboxes.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Action, Aim, Click, ClickMode, Modifier, Settle};
use crate::{
    error::{Code, Result},
    page::dom::{Actionability, Element, Query, Request},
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
    modifier: Option<Modifier>,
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
    /// Makes exactly the options with these labels or values the chosen ones, and gives the list and their labels.
    pub async fn select(
        &mut self,
        query: &Query,
        wanted: &[String],
        mode: ClickMode,
        then: Settle,
    ) -> Result<(Element, Vec<String>)> {
        let by_script = mode == ClickMode::Js;
        let needs = if by_script { Actionability::ENABLED } else { Actionability::CLICKABLE };
        let request = Request { operation: Some("isClosedPopup"), ..Request::ready(needs.of_field()) };
        let mut list = self.inspect(query, &request).await?;
        if list.take_value()? {
            self.click_and_settle(&list, mode).await?;
        }
        self.find(&list.query(), Request::operation("hasOptions", json!(wanted))).await?;
        let plan: Plan = self.operate(&list, "planChoice", json!({"wanted": wanted, "byScript": by_script})).await?;
        self.press_named(&plan.keys).await?;
        let click = Click { modifiers: plan.modifier.as_slice(), ..mode.into() };
        for option in &plan.clicks {
            self.settle_step().await?;
            let then = if Some(option) == plan.clicks.last() { then } else { Settle::Step };
            self.click(&list.neighbour(*option), click, then).await?;
        }
        Ok((list, plan.chosen))
    }

    /// Chooses one option of a closed list.
    pub(super) async fn pick(&mut self, option: &Element, by_script: bool) -> Result<()> {
        self.begin(Aim::Frame(option.frame())).await?;
        let plan: Plan = self.operate(option, "planChoice", json!({"byScript": by_script})).await?;
        self.press_named(&plan.keys).await?;
        option.confirm_choice(&plan.chosen).await
    }

    /// Clicks a checkbox, radio button or switch unless it is in the wanted state.
    pub async fn set_checked(&mut self, query: &Query, wanted: bool, mode: ClickMode, then: Settle) -> Result<Element> {
        let request = Request { operation: Some("checked"), ..Request::ready(Actionability::PRESENT.of_field()) };
        let mut element = self.inspect(query, &request).await?;
        let mut toggle: Toggle = element.take_value()?;
        if toggle.state == "mixed" {
            self.click_and_settle(&element, mode).await?;
            toggle = element.run("checked", Value::Null).await?;
        }
        if toggle.is_checked() == wanted {
            return self.begin(Aim::Frame(element.frame())).await.map(|()| element);
        }
        if toggle.radio && !wanted {
            let message = format!("{query} is a radio button, which is unchecked by checking another of its group");
            return Err(Code::InvalidArgument.error(message));
        }
        self.click(&element.query(), mode.into(), then).await
    }

    async fn click_and_settle(&mut self, element: &Element, mode: ClickMode) -> Result<()> {
        self.click(&element.query(), mode.into(), Settle::Step).await?;
        self.settle_step().await
    }
}

impl Element {
    /// Fails unless the list shows these options as chosen, or does not say.
    pub async fn confirm_choice(&self, wanted: &[String]) -> Result<()> {
        match self.read_back::<Option<Vec<String>>>("chosenOptions", Value::Null).await?.flatten() {
            Some(selected) if selected != wanted => {
                let message = format!("{self} did not keep the choice; it has {selected:?}");
                Err(Code::ActionFailed.error(message).with("selected", selected))
            }
            _ => Ok(()),
        }
    }

    /// Fails unless it is in the wanted state, or has left the page.
    pub async fn confirm_checked(&self, wanted: bool) -> Result<()> {
        match self.read_back::<Toggle>("checked", Value::Null).await? {
            Some(toggle) if toggle.is_checked() != wanted => {
                let message = format!("{self} was clicked, but its checked state is {}", toggle.state);
                Err(Code::ActionFailed.error(message).with("checked", toggle.is_checked()))
            }
            _ => Ok(()),
        }
    }
}
