//! Makes the moves that set a control, as js/dom/procedures.js asks for them, and gets the page's verdict on the result.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{Action, Aim, Click, ClickMode, DropTarget, Modifier, Settle, typing::Keys};
use crate::{
    backend::Point,
    error::{Code, Result},
    page::dom::{Actionability, Dom, Element, Query, Request},
};

/// The page's promise to judge a change.
#[derive(Deserialize)]
pub(super) struct Ticket {
    /// The handle of its document's root, which outlasts a redrawn control.
    root: u64,
    ticket: u64,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Gesture {
    /// Waits until the element could be clicked.
    Reach {
        handle: u64,
    },
    Click {
        handle: u64,
        modifier: Option<Modifier>,
    },
    Drag {
        handle: u64,
        by: Point,
    },
    Press {
        keys: Vec<String>,
    },
    Type {
        text: String,
    },
    /// The page code has acted by itself.
    Settle,
}

#[derive(Deserialize)]
struct Move {
    #[serde(flatten)]
    gesture: Gesture,
    /// What the control holds if this move works.
    outcome: Option<Value>,
    /// No move follows, and the caller settles this one.
    #[serde(default)]
    last: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Verdict {
    Failed {
        failure: String,
        #[serde(default)]
        uncertain: bool,
        #[serde(default)]
        data: Map<String, Value>,
    },
    Held {
        value: Value,
    },
}

/// Which of the page's verdicts on a change is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Only,
    /// Another follows, after other fields have been set.
    First,
    Again,
}

/// Input that a control was given, and that the page has yet to confirm.
pub struct Change {
    pub element: Element,
    dom: Dom,
    root: Query,
    ticket: u64,
    /// What the input was to bring about, once all of it has been sent.
    outcome: Option<Value>,
}

impl Change {
    /// What the control holds. Fails unless the page shows the change, or has answered it by going to another document.
    pub async fn confirm<T: DeserializeOwned>(&mut self, reading: Reading) -> Result<T> {
        let request =
            json!({"ticket": self.ticket, "again": reading == Reading::Again, "keep": reading == Reading::First});
        let verdict = match self.has_left() {
            true => None,
            false => match self.dom.read(&self.root, "verdict", request).await {
                Err(error) if error.code == Code::StaleElement => None,
                verdict => Some(verdict?),
            },
        };
        match verdict {
            Some(Verdict::Held { value }) => self.outcome = Some(value),
            Some(Verdict::Failed { failure, uncertain, data }) => {
                let code = if uncertain { Code::ActionUncertain } else { Code::ActionFailed };
                let error = code.error(format!("{} {failure}", self.element));
                return Err(data.iter().fold(error, |error, (name, value)| error.with(name, value)));
            }
            None => {}
        }
        let outcome = self.outcome.as_ref().and_then(|outcome| T::deserialize(outcome).ok());
        outcome.ok_or_else(|| Code::ActionUncertain.error(format!("the page went away while {} was set", self.element)))
    }

    fn has_left(&self) -> bool {
        self.dom.page.state().navigating || self.dom.page.tab.is_closed()
    }
}

impl Action {
    pub(super) fn change(&self, element: Element, Ticket { root, ticket }: Ticket, outcome: Option<Value>) -> Change {
        Change { root: element.neighbour(root), dom: self.dom.clone(), element, ticket, outcome }
    }

    /// Finds a field, starts a procedure on it with an operation, and follows that. The caller settles the last step.
    pub(super) async fn follow(
        &mut self,
        query: &Query,
        request: Request,
        mode: ClickMode,
        then: Settle,
    ) -> Result<Change> {
        let request = Request { needs: request.needs.of_field(), describe: true, ..request };
        let mut element = self.find(query, request).await?;
        let ticket = element.take_value()?;
        let mut change = self.change(element, ticket, None);
        let outcome = self.make_moves(&mut change, mode, then, false).await;
        if outcome.is_err() {
            // A list that stayed open would cover what the client tries next.
            let tidy_up = async {
                self.begin(Aim::Frame(change.element.frame())).await?;
                self.make_moves(&mut change, mode, then, true).await
            };
            let _ = tidy_up.await;
        }
        outcome.map(|()| change)
    }

    async fn make_moves(
        &mut self,
        change: &mut Change,
        mode: ClickMode,
        then: Settle,
        mut abandon: bool,
    ) -> Result<()> {
        let mut made = true;
        loop {
            let request =
                Request::operation("nextMove", json!({"made": made, "abandon": std::mem::take(&mut abandon)}));
            let next = match self.inspect(&change.root, &request).await {
                Err(error) if error.code == Code::StaleElement => None,
                answer => answer?.take_value()?,
            };
            let Some(Move { gesture, outcome, last }) = next else { return Ok(()) };
            let then = if last { then } else { Settle::Step };
            // Boxed, since a click on an option of a `select` starts a procedure.
            made = match Box::pin(self.make(&change.element, &gesture, mode, then)).await {
                Err(error) if error.code == Code::StaleElement && !last => false,
                outcome => outcome.map(|()| true)?,
            };
            if made && outcome.is_some() {
                change.outcome = outcome;
            }
            if last {
                return Ok(());
            }
            if made && !matches!(gesture, Gesture::Reach { .. }) {
                self.settle_step().await?;
                if self.page().tab.is_closed() {
                    return Ok(());
                }
                // What the page code does next, such as to move the focus, belongs to a step.
                match self.begin(Aim::Frame(change.element.frame())).await {
                    Err(error) if error.code == Code::PageNavigating => return self.begin(Aim::Focus).await,
                    begun => begun?,
                }
            }
        }
    }

    async fn make(&mut self, control: &Element, gesture: &Gesture, mode: ClickMode, then: Settle) -> Result<()> {
        match gesture {
            Gesture::Reach { handle } => {
                let request = Request { needs: Actionability::CLICKABLE, ..Request::default() };
                self.inspect(&control.neighbour(*handle), &request).await.map(drop)
            }
            Gesture::Click { handle, modifier } => {
                let click = Click { modifiers: modifier.as_slice(), ..mode.into() };
                self.click(&control.neighbour(*handle), click, then).await.map(drop)
            }
            Gesture::Drag { handle, by } => {
                self.drag(&control.neighbour(*handle), &DropTarget::By(*by)).await.map(drop)
            }
            Gesture::Press { keys } => self.press_named(keys).await,
            Gesture::Type { text } => {
                self.type_as(text, None, Keys { resumed: true, ..Keys::default() }).await.map(drop)
            }
            Gesture::Settle => self.dom.progress.attempt(async { Ok(()) }).await,
        }
    }
}
