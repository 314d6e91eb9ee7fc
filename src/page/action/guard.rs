//! Sends input that a guard in the page watches (js/dom/guard.js), and finds out what became of it.

use std::{future::pending, pin::pin, time::Duration};

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{timeout, timeout_at};

use super::{Action, Settle, input::Placed, settle::Report};
use crate::{
    backend::Point,
    error::{Code, Error, Result},
    page::{
        Frame,
        libraries::{DOM, HOOKS},
    },
};

/// A document that has gone answers its open calls at once, if at all.
const LAST_WORD_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    #[default]
    Delivered,
    /// It would have gone elsewhere, and the page got none of it.
    Stopped,
    /// The target got the press, and the release would have gone elsewhere.
    Slipped,
    /// The target got a part or none, and the rest was kept from the page.
    Strayed,
    /// The rest was held back from a field that is full.
    Full,
    /// The document saw less than was sent.
    Unseen,
    /// The guard's document has been replaced.
    Gone,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Outcome {
    pub verdict: Verdict,
    /// What was in the way.
    pub detail: String,
    /// How many keys arrived.
    pub keys: usize,
    /// The focus is in another document now.
    pub left: bool,
    /// The field that is being filled holds its text, or has led to another page with it.
    pub held: bool,
    /// How far the pressed element has moved.
    pub shift: Option<Point>,
    pub report: Option<Report>,
}

pub(super) fn replaced() -> Error {
    Code::StaleElement.error("the page was replaced before the input arrived, and the new one got none of it")
}

impl Action {
    /// With `then`, this is the step's last input, and the call that asks for the verdict begins to settle.
    pub(super) async fn send_guarded(
        &mut self,
        guard: u64,
        frame: &Frame,
        input: Placed,
        then: Option<Settle>,
    ) -> Result<Outcome> {
        let page = self.page().clone();
        let (navigations, presses) = (page.state().navigations_started, input.presses());
        let led_away = || page.state().navigations_started != navigations;
        // Asked beforehand, since input that leads to another page leaves nobody to ask.
        let concurrent = page.tab.capabilities().concurrent;
        let witness =
            async { concurrent && frame.call(&DOM, "awaitDelivery", json!(guard)).await.unwrap_or(false) }.shared();
        {
            let mut sending = pin!(self.dispatch(input));
            tokio::select! {
                biased;
                _ = witness.clone() => sending.await?,
                sent = &mut sending => sent?,
            }
        }
        let look = then.and_then(|then| {
            self.input = None;
            self.first_look(then)
        });
        let left_with_it = Outcome { keys: presses, held: true, ..Outcome::default() };
        // Chrome answers no call while a navigation awaits its response.
        let leaving = async {
            if !(led_away() && witness.clone().await) {
                pending::<()>().await;
            }
        };
        let asking = frame.call::<Outcome>(&DOM, "endGuard", json!({"id": guard, "settle": look}));
        let answer = tokio::select! {
            biased;
            () = leaving => return Ok(left_with_it),
            answer = timeout_at(self.load_limit(), asking) => answer,
        };
        match answer {
            Ok(Ok(mut outcome)) if outcome.verdict != Verdict::Gone => {
                self.settling.first_look = look.zip(outcome.report.take());
                return Ok(outcome);
            }
            _ if page.tab.is_closed() => return Ok(left_with_it),
            Ok(Err(error)) if error.code != Code::PageNavigating => return Err(error),
            Err(_) if !led_away() && !page.state().navigating => {
                return Err(Code::CommandTimeout.error("the page stopped answering after the input"));
            }
            _ => {}
        }
        let delivered = match concurrent {
            true => timeout(LAST_WORD_TIMEOUT, witness).await.unwrap_or(false),
            false => page.tab.has_trace(guard, LAST_WORD_TIMEOUT).await.unwrap_or(false),
        };
        // A tab that closes takes its evidence along. The receipt says that it has closed.
        if delivered || page.tab.is_closed() {
            Ok(left_with_it)
        } else if self.count_turned_away(frame).await >= presses.max(1) {
            Err(replaced())
        } else {
            Err(Code::ActionUncertain.error("the page was replaced while the input was on its way"))
        }
    }

    /// How many presses and keys came to what has taken a document's place.
    async fn count_turned_away(&self, frame: &Frame) -> usize {
        let mut count = 0;
        for successor in
            [Some(self.page().top()), Some(frame.clone()).filter(|frame| !frame.id.is_top())].iter().flatten()
        {
            let asking = successor.read::<usize>(&HOOKS, "countTurnedAway", Value::Null);
            count += timeout(LAST_WORD_TIMEOUT, asking).await.ok().and_then(Result::ok).unwrap_or(0);
        }
        count
    }
}
