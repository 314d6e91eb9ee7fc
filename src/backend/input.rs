//! Input as a list of steps, and its form as [W3C actions](https://w3c.github.io/webdriver/#actions).

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

// WebDriver's code points for the modifier keys.
pub const SHIFT: char = '\u{e008}';
pub const CONTROL: char = '\u{e009}';
pub const ALT: char = '\u{e00a}';
pub const META: char = '\u{e03d}';

/// CSS pixels from a viewport's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Move(Point),
    Down(Button),
    Up(Button),
    Wheel {
        at: Point,
        delta: Point,
    },
    /// A character, or one of WebDriver's private-use code points for a named key.
    KeyDown(char),
    KeyUp(char),
    Pause(Duration),
}

impl Input {
    /// The step that undoes this one, if it presses something.
    pub(super) fn release(self) -> Option<Self> {
        match self {
            Self::Down(button) => Some(Self::Up(button)),
            Self::KeyDown(key) => Some(Self::KeyUp(key)),
            _ => None,
        }
    }

    /// Brings up to date the list of steps that would let go of everything.
    pub(super) fn track(self, releases: &mut Vec<Self>) {
        releases.retain(|release| *release != self && Some(*release) != self.release());
        releases.extend(self.release());
    }
}

/// One source for each device in use. A source pauses while another acts, which keeps the steps in order.
pub(super) fn actions(steps: &[Input], source_prefix: &str) -> Value {
    let whole = |value: f64| value.floor() as i64;
    let encoded = steps.iter().map(|step| match *step {
        Input::Move(to) => {
            ("pointer", json!({"type": "pointerMove", "x": whole(to.x), "y": whole(to.y), "duration": 0}))
        }
        Input::Down(button) => ("pointer", json!({"type": "pointerDown", "button": button as u8})),
        Input::Up(button) => ("pointer", json!({"type": "pointerUp", "button": button as u8})),
        Input::Wheel { at, delta } => {
            let [x, y, across, down] = [at.x, at.y, delta.x, delta.y].map(whole);
            ("wheel", json!({"type": "scroll", "x": x, "y": y, "deltaX": across, "deltaY": down}))
        }
        Input::KeyDown(key) => ("key", json!({"type": "keyDown", "value": key})),
        Input::KeyUp(key) => ("key", json!({"type": "keyUp", "value": key})),
        Input::Pause(time) => ("none", json!({"type": "pause", "duration": time.as_millis() as u64})),
    });
    let encoded: Vec<_> = encoded.collect();
    let source = |device: &str| {
        let own =
            |(owner, action): &(&str, Value)| if *owner == device { action.clone() } else { json!({"type": "pause"}) };
        let actions: Vec<_> = encoded.iter().map(own).collect();
        json!({"type": device, "id": format!("{source_prefix}{device}"), "actions": actions})
    };
    let used = |device: &&str| encoded.iter().any(|(owner, _)| owner == device);
    ["key", "pointer", "wheel", "none"].into_iter().filter(used).map(source).collect()
}
