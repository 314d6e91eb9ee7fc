//! Clicks on Chrome. Its BiDi sends each mouse event after the last one's answer, and a move is answered only with the
//! next frame. It also makes a double click of two separate clicks. Sent together through DevTools, they have neither
//! fault.

use std::collections::HashSet;

use serde_json::Value;

use super::press::{Presses, mouse_event};
use crate::backend::{Button, Input, Point};

/// What a window's input state has that the driver's does not, and the reverse.
#[derive(Default)]
pub struct Mouse {
    /// Where DevTools has put the pointer without the driver knowing.
    moved_to: Option<Point>,
    keys: HashSet<char>,
    buttons: Vec<Button>,
    presses: Presses,
}

pub enum Route {
    /// Parameters of `Input.dispatchMouseEvent`.
    DevTools(Vec<Value>),
    /// The same, each after the answer to the last, so that the page sees every move of a drag.
    DevToolsInTurn(Vec<super::press::Paced>),
    Actions(Vec<Input>),
}

impl Mouse {
    pub fn route(&mut self, steps: &[Input]) -> Route {
        if let Some((events, at)) = self.presses.follow(steps, self.keys.is_empty() && self.buttons.is_empty()) {
            self.moved_to = Some(at);
            return Route::DevToolsInTurn(events);
        }
        // Only the driver can add the keys and buttons that it holds down.
        if let ([Input::Move(to), clicks @ ..], true) = (steps, self.keys.is_empty() && self.buttons.is_empty())
            && let Some(events) = click_events(*to, clicks)
        {
            self.moved_to = Some(*to);
            return Route::DevTools(events);
        }
        for step in steps {
            match *step {
                Input::KeyDown(key) => _ = self.keys.insert(key),
                Input::KeyUp(key) => _ = self.keys.remove(&key),
                Input::Down(button) => self.buttons.push(button),
                Input::Up(button) => self.buttons.retain(|held| *held != button),
                _ => {}
            }
        }
        let uses_pointer = steps.iter().any(|step| matches!(step, Input::Move(_) | Input::Down(_) | Input::Up(_)));
        let catch_up = self.moved_to.take_if(|_| uses_pointer).map(Input::Move);
        Route::Actions(catch_up.into_iter().chain(steps.iter().copied()).collect())
    }
}

/// `None` unless the steps are whole clicks.
fn click_events(at: Point, clicks: &[Input]) -> Option<Vec<Value>> {
    let mut events = vec![mouse_event("mouseMoved", at, None, &[], 0)];
    for (count, click) in (1..).zip(clicks.chunks(2)) {
        let &[Input::Down(button), Input::Up(released)] = click else { return None };
        let button = (button == released).then_some(button)?;
        events.push(mouse_event("mousePressed", at, Some(button), &[button], count));
        events.push(mouse_event("mouseReleased", at, Some(button), &[], count));
    }
    Some(events)
}
