//! A press whose release comes in a later call, as a person's does. Chrome's BiDi forgets the click count between
//! calls, so the page would get no `click`; such presses, and the moves between them, go through DevTools instead.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::backend::{Button, Input, Point};

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);
const DOUBLE_CLICK_DISTANCE: f64 = 4.0;

pub enum Paced {
    /// Parameters of `Input.dispatchMouseEvent`.
    Event(Value),
    Pause(Duration),
}

#[derive(Default)]
pub struct Presses {
    at: Point,
    held: Vec<Button>,
    last: Option<(Button, Point, Instant)>,
    clicks: u32,
}

/// Parameters of `Input.dispatchMouseEvent`. `held` is what is down after the event.
pub fn mouse_event(kind: &str, at: Point, button: Option<Button>, held: &[Button], clicks: u32) -> Value {
    let buttons: u8 = held.iter().copied().map(bit).sum();
    json!({
        "type": kind, "x": at.x.floor(), "y": at.y.floor(), "clickCount": clicks, "buttons": buttons,
        "button": button.map_or(json!("none"), |button| json!(button)), "force": if buttons > 0 { 0.5 } else { 0.0 },
    })
}

fn bit(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Right => 2,
        Button::Middle => 4,
    }
}

impl Presses {
    /// Gives the events and where they leave the pointer, if the steps are the
    /// mouse's alone and go on with a press or, where one `may_begin`, leave one open.
    pub fn follow(&mut self, steps: &[Input], may_begin: bool) -> Option<(Vec<Paced>, Point)> {
        let count = |is: fn(&Input) -> bool| steps.iter().filter(|step| is(step)).count();
        let (downs, ups) = (count(|step| matches!(step, Input::Down(_))), count(|step| matches!(step, Input::Up(_))));
        let mouse_only = downs + ups + count(|step| matches!(step, Input::Move(_) | Input::Pause(_))) == steps.len();
        if mouse_only && (!self.held.is_empty() || (may_begin && downs > ups)) {
            return Some((steps.iter().filter_map(|step| self.event(*step)).collect(), self.at));
        }
        let mut moves = steps.iter().filter_map(|step| if let Input::Move(to) = step { Some(*to) } else { None });
        self.at = moves.next_back().unwrap_or(self.at);
        None
    }

    fn event(&mut self, step: Input) -> Option<Paced> {
        let (kind, button, clicks) = match step {
            Input::Move(to) => {
                self.at = to;
                ("mouseMoved", self.held.first().copied(), 0)
            }
            Input::Down(button) if !self.held.contains(&button) => {
                let again = self.last.replace((button, self.at, Instant::now())).is_some_and(|(last, at, time)| {
                    let near = (at.x - self.at.x).hypot(at.y - self.at.y) <= DOUBLE_CLICK_DISTANCE;
                    last == button && near && time.elapsed() < DOUBLE_CLICK_TIME
                });
                self.clicks = if again { self.clicks + 1 } else { 1 };
                self.held.push(button);
                ("mousePressed", Some(button), self.clicks)
            }
            Input::Up(button) if self.held.contains(&button) => {
                self.held.retain(|held| *held != button);
                ("mouseReleased", Some(button), self.clicks)
            }
            Input::Pause(time) => return Some(Paced::Pause(time)),
            _ => return None,
        };
        Some(Paced::Event(mouse_event(kind, self.at, button, &self.held, clicks)))
    }
}
