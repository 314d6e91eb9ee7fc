//! An action's trusted input: where it goes, the wheel, and scrolling.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Action, Focused};
use crate::{
    backend::{FrameId, Input, InputGuard, Point},
    error::{Code, Result},
    page::{
        keys,
        libraries::{DOM, HOOKS},
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scrolled {
    /// Pixels moved.
    pub distance: u32,
    /// Whether the pane can go no further in that direction.
    pub at_end: bool,
}

/// Input for the frame that takes it, with points in that frame's viewport.
pub(super) struct Placed {
    frame: FrameId,
    steps: Vec<Input>,
}

impl Placed {
    /// How many buttons and keys it presses, without modifiers.
    pub fn presses(&self) -> usize {
        let is_press = |step: &&Input| match step {
            Input::KeyDown(key) => !keys::MODIFIERS.contains(key),
            other => matches!(other, Input::Down(_)),
        };
        self.steps.iter().filter(is_press).count()
    }
}

impl Action {
    fn guard(&mut self) -> &mut InputGuard {
        self.input.as_mut().expect("a step has begun")
    }

    pub(super) fn place(&self, steps: &[Input]) -> Result<Placed> {
        let per_frame = self.page().tab.capabilities().input_per_frame;
        let (frame, origin) =
            self.frames.iter().rfind(|(_, origin)| origin.foreign && per_frame).unwrap_or(&self.frames[0]);
        let place = |point| {
            *self.page().pointer.lock() = Some(self.check_point(point)?);
            Ok(origin.locate(point))
        };
        let placed = steps.iter().map(|step| match *step {
            Input::Move(to) => place(to).map(Input::Move),
            Input::Wheel { at, delta } => place(at).map(|at| Input::Wheel { at, delta }),
            other => Ok(other),
        });
        Ok(Placed { frame: frame.id.clone(), steps: placed.collect::<Result<_>>()? })
    }

    pub(super) async fn dispatch(&mut self, Placed { frame, steps }: Placed) -> Result<()> {
        if self.page().console.clipboard.may_paste(&steps) {
            self.page().offer_clipboard(self.frame(), true).await?;
        }
        match self.guard().send(&frame, &steps).await {
            // The input itself closed the tab or replaced the document.
            Err(error) if error.code == Code::PageNavigating || self.page().tab.is_closed() => Ok(()),
            outcome => outcome,
        }
    }

    /// Sends input, with points in the tab's viewport. Pointer input needs an `Aim::Point`.
    pub async fn send(&mut self, steps: &[Input]) -> Result<()> {
        let placed = self.place(steps)?;
        self.dom.progress.clone().attempt(self.dispatch(placed)).await
    }

    /// Like `send`, but what it presses stays down after the action, as the client has asked.
    pub async fn send_and_hold(&mut self, steps: &[Input]) -> Result<()> {
        self.send(steps).await?;
        self.guard().keep_pressed();
        Ok(())
    }

    /// Moves the pointer by a pixel while a text field has the focus. A list of suggestions that opened under the resting
    /// pointer may give the first move to the entry there, and a single jump would then choose that entry.
    pub(super) async fn nudge_pointer(&mut self) {
        if let Some(Point { x, y }) = self.page().pointer().filter(|_| self.focused.editable)
            && let Ok(nudge) = self.place(&[Input::Move(Point { x: (x - 1.0).abs(), y })])
        {
            // Refused if the pointer is outside the frame by now, where no list is under it.
            let _ = self.dispatch(nudge).await;
        }
    }

    /// Turns the wheel, and waits until that has begun to scroll, if it does.
    pub async fn turn_wheel(&mut self, at: Point, delta: Point) -> Result<()> {
        self.frame().call::<Value>(&DOM, "expectScroll", Value::Null).await?;
        self.send(&[Input::Wheel { at, delta }]).await?;
        match self.frame().call::<Value>(&DOM, "awaitScroll", Value::Null).await {
            Err(error) if error.code != Code::PageNavigating => Err(error),
            _ => Ok(()),
        }
    }

    /// Scrolls the pane under `pointer` if it can move, else the page's main scroller.
    pub async fn scroll(&self, pointer: Option<Point>, distance: f64) -> Result<Scrolled> {
        for (frame, origin) in self.frames.iter().rev() {
            let point = pointer.map(|point| origin.locate(point));
            let request = json!({"point": point, "distance": distance, "orMain": frame.id.is_top()});
            if let Some(scrolled) = self.dom.progress.attempt(frame.call(&HOOKS, "scrollPane", request)).await? {
                return Ok(scrolled);
            }
        }
        Ok(Scrolled { distance: 0, at_end: true })
    }

    /// What has the focus in the aimed frame now.
    pub async fn focused_now(&self) -> Result<Focused> {
        self.frame().call(&HOOKS, "describeFocus", Value::Null).await
    }

    /// Puts text at the caret in one trusted edit, as pasting does, and says whether this browser can.
    pub async fn insert_text(&mut self, text: &str) -> Result<bool> {
        self.dom.progress.clone().attempt(self.guard().insert_text(text)).await
    }
}
