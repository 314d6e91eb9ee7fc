//! Chooses the options of lists, and sets checkboxes, sliders and fields of segments.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Action, Aim, ClickMode, Settle,
    procedure::{Change, Reading, Ticket},
};
use crate::{
    error::{Code, Result},
    page::dom::{Actionability, Element, Query, Request},
};

/// Scrolling to a row of a virtual list may draw it somewhere else.
const MAX_SCROLLS: usize = 3;

/// Exactly the options with these labels or values are to be the chosen ones.
pub struct Choice<'a> {
    pub wanted: &'a [String],
    pub mode: ClickMode,
    /// A search box may keep a text that is none of its suggestions.
    pub or_text: bool,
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

#[derive(Deserialize)]
struct WatchedToggle {
    #[serde(flatten)]
    toggle: Toggle,
    #[serde(flatten)]
    ticket: Ticket,
}

fn when_enabled(operation: &'static str, argument: Value) -> Request {
    Request { needs: Actionability::ENABLED, ..Request::operation(operation, argument) }
}

impl Action {
    /// The change is confirmed with the labels of the chosen options.
    pub async fn select(&mut self, query: &Query, choice: Choice<'_>, then: Settle) -> Result<Change> {
        let Choice { wanted, mode, or_text } = choice;
        let argument = json!({"wanted": wanted, "byScript": mode == ClickMode::Js, "orText": or_text});
        self.follow(query, when_enabled("beginChoice", argument), mode, then).await
    }

    /// Chooses one option of a closed list.
    pub(super) async fn pick(&mut self, option: &Element, by_script: bool) -> Result<()> {
        let request = when_enabled("beginChoice", json!({"byScript": by_script}));
        let mut change = self.follow(&option.query(), request, ClickMode::Native, Settle::Step).await?;
        change.confirm::<Value>(Reading::Only).await.map(drop)
    }

    /// Sets a slider to a number, or a field of segments to a date or time.
    pub async fn set_value(&mut self, query: &Query, text: &str, then: Settle) -> Result<Change> {
        self.follow(query, when_enabled("beginValue", json!(text)), ClickMode::Native, then).await
    }

    /// Clicks a checkbox, radio button or switch unless it is in the wanted state.
    pub async fn set_checked(&mut self, query: &Query, wanted: bool, mode: ClickMode, then: Settle) -> Result<Change> {
        let (mut element, mut watched) = self.watch_toggle(query, wanted, mode).await?;
        if watched.toggle.state == "mixed" {
            self.click(&element.query(), mode.into(), Settle::Step).await?;
            self.settle_step().await?;
            (element, watched) = self.watch_toggle(query, wanted, mode).await?;
        }
        let WatchedToggle { toggle, ticket } = watched;
        if toggle.state == wanted.to_string() {
            self.begin(Aim::Frame(element.frame())).await?;
        } else if toggle.radio && !wanted {
            let message = format!("{query} is a radio button, which is unchecked by checking another of its group");
            return Err(Code::InvalidArgument.error(message));
        } else {
            element.covered_by = self.click(&element.query(), mode.into(), then).await?.covered_by;
        }
        Ok(self.change(element, ticket, Some(wanted.into())))
    }

    async fn watch_toggle(&self, query: &Query, wanted: bool, mode: ClickMode) -> Result<(Element, WatchedToggle)> {
        let mut scrolls = 0;
        loop {
            let argument = json!({"wanted": wanted, "scroll": mode != ClickMode::Js && scrolls < MAX_SCROLLS});
            let request = Request::ready(Actionability::PRESENT.of_field());
            let mut element =
                self.inspect(query, &Request { operation: Some("watchToggle"), argument, ..request }).await?;
            if let Some(watched) = element.take_value()? {
                return Ok((element, watched));
            }
            scrolls += 1;
        }
    }

    /// Leaves a field whose text has opened a calendar or a clock, in a step that the caller settles.
    pub async fn leave_picker(&mut self, field: &Element) -> Result<()> {
        let request = Request::operation("beginLeaving", Value::Null);
        match self.follow(&field.query(), request, ClickMode::Native, Settle::Step).await {
            Err(error) if error.code == Code::StaleElement => Ok(()),
            change => change.map(drop),
        }
    }
}
