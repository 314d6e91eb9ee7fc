//! The mouse through DevTools, which keeps no input state of its own. Chrome's BiDi answers each move only with the next
//! frame, makes a double click of two separate clicks, and gives no `click` for a press that ends in a later call.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::backend::{ALT, Button, CONTROL, Input, META, Point, SHIFT};

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);
const DOUBLE_CLICK_DISTANCE: f64 = 4.0;

#[derive(Default)]
pub struct Mouse {
    at: Point,
    /// The steps that would let go of the keys and buttons that are down.
    releases: Vec<Input>,
    last_press: Option<(Button, Point, Instant)>,
    clicks: u32,
}

impl Mouse {
    /// A click or a drag starts a new count. A press on its own may be a person's second, as the time tells.
    pub fn begin_call(&mut self, steps: &[Input]) {
        let presses = steps.iter().any(|step| matches!(step, Input::Down(_)));
        if presses && self.held().next().is_none() && !matches!(steps.last(), Some(Input::Down(_))) {
            self.last_press = None;
        }
    }

    /// Follows a step, and gives the parameters of `Input.dispatchMouseEvent` if it moves or presses the mouse.
    pub fn follow(&mut self, step: Input) -> Option<Value> {
        let before = self.held().count();
        step.track(&mut self.releases);
        let (kind, button, clicks) = match step {
            Input::Move(to) => {
                self.at = to;
                ("mouseMoved", self.held().next(), 0)
            }
            Input::Down(button) if self.held().count() != before => {
                self.count_press(button);
                ("mousePressed", Some(button), self.clicks)
            }
            Input::Up(button) if self.held().count() != before => ("mouseReleased", Some(button), self.clicks),
            _ => return None,
        };
        let buttons: u8 = self.held().map(button_bit).sum();
        let is_down = |key| self.releases.contains(&Input::KeyUp(key));
        let modifiers: u8 =
            [(ALT, 1), (CONTROL, 2), (META, 4), (SHIFT, 8)].map(|(key, bit)| u8::from(is_down(key)) * bit).iter().sum();
        Some(json!({
            "type": kind, "x": self.at.x.floor(), "y": self.at.y.floor(), "clickCount": clicks, "modifiers": modifiers,
            "button": button.map_or(json!("none"), |button| json!(button)), "buttons": buttons,
            "force": if buttons > 0 { 0.5 } else { 0.0 },
        }))
    }

    fn held(&self) -> impl Iterator<Item = Button> {
        self.releases.iter().filter_map(|release| if let Input::Up(button) = release { Some(*button) } else { None })
    }

    fn count_press(&mut self, button: Button) {
        let again = self.last_press.replace((button, self.at, Instant::now())).is_some_and(|(last, at, time)| {
            let near = (at.x - self.at.x).hypot(at.y - self.at.y) <= DOUBLE_CLICK_DISTANCE;
            last == button && near && time.elapsed() < DOUBLE_CLICK_TIME
        });
        self.clicks = if again { self.clicks + 1 } else { 1 };
    }
}

fn button_bit(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Right => 2,
        Button::Middle => 4,
    }
}
