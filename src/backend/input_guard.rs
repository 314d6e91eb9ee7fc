//! The only way to send input. A driver cannot take back what it was sent, so input goes in pieces short enough to
//! stop between, and dropping the guard lets go of whatever it has pressed.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};

use super::{FrameId, Input, focus::FocusGuard, tab::Tab};
use crate::error::Result;

/// How long a piece should keep the page busy.
const PIECE_TIME: Duration = Duration::from_millis(100);
const MAX_PIECE_STEPS: usize = 128;
/// A page that takes longer over the last piece of an ended action is taken to be frozen.
const FROZEN_AFTER: Duration = Duration::from_secs(2);

pub struct InputGuard {
    tab: Arc<Tab>,
    /// Where the last input went.
    frame: FrameId,
    /// The steps that would let go of what is down. Shared, since a piece may end after the guard.
    releases: Arc<Mutex<Vec<Input>>>,
    /// Spawned, so that it has an end to wait for after the caller has given up.
    in_flight: Option<JoinHandle<Result<bool>>>,
    _focus: Option<FocusGuard>,
}

impl InputGuard {
    /// Waits for the input of earlier actions to end, and for the focus. `has_focus` is what the page says.
    pub async fn acquire(tab: &Arc<Tab>, has_focus: bool) -> Result<Self> {
        tab.input_ended().await;
        let mut focus = None;
        if tab.capabilities().single_focus {
            let held = focus.insert(tab.backend.focus.lock(&tab.window).await);
            if held.moved || !has_focus {
                tab.while_alive(tab.activate()).await?;
            }
        }
        let frame = FrameId::top(&tab.window);
        Ok(Self { tab: tab.clone(), frame, releases: Arc::default(), in_flight: None, _focus: focus })
    }

    /// Sends trusted input. Points are relative to `frame`.
    pub async fn send(&mut self, frame: &FrameId, mut steps: &[Input]) -> Result<()> {
        self.frame = frame.clone();
        // The first piece shows how fast this page takes input.
        let mut budget = 1;
        while let Some(first) = steps.first() {
            if let Input::Pause(time) = first {
                sleep(*time).await;
                steps = &steps[1..];
                continue;
            }
            let (piece, rest) = steps.split_at(piece_length(steps, budget, self.tab.capabilities().drag_spans_calls));
            let began = Instant::now();
            self.send_piece(piece).await?;
            let fitting = PIECE_TIME.as_secs_f64() / began.elapsed().as_secs_f64() * piece.len() as f64;
            (steps, budget) = (rest, MAX_PIECE_STEPS.min(fitting as usize));
        }
        Ok(())
    }

    async fn send_piece(&mut self, piece: &[Input]) -> Result<()> {
        let (delegate, releases) = (self.tab.delegate.clone(), self.releases.clone());
        let (frame, piece) = (self.frame.clone(), piece.to_vec());
        let presses: Vec<_> = piece.iter().copied().filter(|step| step.release().is_some()).collect();
        // If it is abandoned, a driver that takes turns has carried out all of it or none. Another may stop anywhere.
        let may_stop_anywhere = self.tab.capabilities().concurrent;
        let may_stay_down =
            |press: &&Input| may_stop_anywhere || !piece.iter().any(|step| Some(*step) == press.release());
        for press in presses.iter().filter(may_stay_down) {
            press.track(&mut releases.lock());
        }
        let sending = async move {
            let outcome = delegate.perform(&frame, &piece).await;
            for step in if outcome.is_ok() { piece } else { presses } {
                step.track(&mut releases.lock());
            }
            outcome.map(|()| true)
        };
        self.run(sending).await.map(drop)
    }

    /// Puts text at the caret in one trusted edit, as pasting does, and says whether this browser can.
    pub async fn insert_text(&mut self, text: &str) -> Result<bool> {
        let (delegate, text) = (self.tab.delegate.clone(), text.to_owned());
        self.run(async move { delegate.insert_text(&text).await }).await
    }

    async fn run(&mut self, call: impl Future<Output = Result<bool>> + Send + 'static) -> Result<bool> {
        let tab = self.tab.clone();
        let outcome = self.in_flight.insert(tokio::spawn(async move { tab.while_alive(call).await })).await;
        self.in_flight = None;
        outcome.expect("sending input does not panic")
    }

    /// Leaves down what has been pressed so far, for a later action to let go of.
    pub fn keep_pressed(&mut self) {
        self.releases.lock().clear();
    }
}

/// How many steps go into the next piece: `budget` or a few more, or fewer where a pause comes first.
fn piece_length(steps: &[Input], budget: usize, drag_spans_calls: bool) -> usize {
    let mut down = Vec::new();
    for (length, pair) in (1..).zip(steps.windows(2)) {
        pair[0].track(&mut down);
        let only_buttons_down = down.iter().all(|release| matches!(release, Input::Up(_)));
        // A chord stays whole, and so does a click, since Firefox counts a double click only within one call.
        let may_end = match pair {
            [Input::KeyUp(_), _] => down.is_empty(),
            [Input::Move(_), Input::Move(_) | Input::Pause(_)] => drag_spans_calls && only_buttons_down,
            _ => false,
        };
        if may_end && (length >= budget || matches!(pair[1], Input::Pause(_))) {
            return length;
        }
    }
    steps.len()
}

impl Drop for InputGuard {
    fn drop(&mut self) {
        if self.in_flight.is_none() && self.releases.lock().is_empty() {
            return;
        }
        let (tab, frame, in_flight) = (self.tab.clone(), self.frame.clone(), self.in_flight.take());
        let (releases, focus) = (self.releases.clone(), self._focus.take());
        tab.ending_inputs.send_modify(|count| *count += 1);
        tokio::spawn(async move {
            if let Some(call) = in_flight {
                tab.await_last_piece(call).await;
            }
            let releases: Vec<_> = releases.lock().drain(..).rev().collect();
            if !releases.is_empty() {
                let releasing = tab.clone();
                tab.await_last_piece(tokio::spawn(async move { releasing.let_go(&frame, &releases).await })).await;
            }
            drop(focus);
            tab.ending_inputs.send_modify(|count| *count -= 1);
        });
    }
}

impl Tab {
    /// Waits until nothing that an ended action sent is still on its way to the page.
    pub async fn input_ended(&self) {
        let _ = self.ending_inputs.subscribe().wait_for(|count| *count == 0).await;
    }

    /// Like `input_ended`, for a command that sends none, and so may still get a frozen page closed or replaced.
    pub async fn input_ended_or_frozen(&self) {
        let _ = timeout(FROZEN_AFTER, self.input_ended()).await;
    }

    async fn await_last_piece<T>(&self, mut call: JoinHandle<T>) {
        let documents = self.last_state().documents;
        if timeout(FROZEN_AFTER, &mut call).await.is_ok() {
            return;
        }
        // Where calls take turns, none can overtake this one, and abandoning it is what frees the session.
        if self.capabilities().concurrent {
            tokio::select! {
                _ = &mut call => {}
                _ = self.until(|state| state.documents != documents) => {}
            }
        }
        call.abort();
    }

    async fn let_go(&self, frame: &FrameId, releases: &[Input]) -> Result<()> {
        let release_in = async |frame| self.while_alive(self.delegate.perform(frame, releases)).await;
        let top = FrameId::top(&self.window);
        match release_in(frame).await {
            // The frame or its document has gone, but the driver still holds the keys down.
            Err(_) => self.across_navigations(|| release_in(&top)).await,
            released => released,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backend::{Button, Input::*, Point, SHIFT};

    fn gesture() -> impl Strategy<Value = Vec<Input>> {
        let (to, press, release) = (Move(Point::default()), Down(Button::Left), Up(Button::Left));
        prop::sample::select(vec![
            vec![KeyDown('a'), KeyUp('a')],
            vec![KeyDown(SHIFT), KeyDown('A'), KeyUp('A'), KeyUp(SHIFT), Pause(Duration::ZERO)],
            vec![to, press, release, press, release],
            vec![to, press, to, to, Pause(Duration::ZERO), to, release],
        ])
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_piece_ends_within_a_chord_or_a_click(
            gestures in prop::collection::vec(gesture(), 1..8), budget in 0..9usize, drag_spans_calls: bool,
        ) {
            let steps = gestures.concat();
            let (piece, rest) = steps.split_at(piece_length(&steps, budget, drag_spans_calls));
            let mut down = Vec::new();
            for step in piece {
                step.track(&mut down);
            }
            prop_assert!(!piece.is_empty() && !matches!(rest.first(), Some(Down(_) | Up(_) | KeyUp(_))));
            prop_assert!(down.is_empty() || (drag_spans_calls && down == [Up(Button::Left)]));
        }
    }
}
