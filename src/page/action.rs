//! The one input path. An action begins, sends trusted input, and is then settled.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Frame, HOOKS, Page, focus::Hold, keys, settle::Marks};
use crate::{
    backend::{Button, Input, Point},
    error::{Code, Effect, Error, Result},
};

const MAX_FRAME_DEPTH: usize = 16;

/// Where input is going, which decides the frames whose work is awaited.
pub enum Aim {
    /// A point in the tab's viewport.
    Point(Point),
    /// The element that has the focus now.
    Focus,
    /// A frame, for work that starts with a script there.
    Frame(Frame),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Focused {
    pub tag: String,
    pub id: String,
    pub class_name: String,
    pub placeholder: String,
    pub is_body: bool,
    /// Whether it takes typed text.
    pub editable: bool,
    pub password: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scrolled {
    /// Pixels moved.
    pub distance: u32,
    /// Whether the pane can go no further in that direction.
    pub at_end: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Begun {
    url: String,
    has_focus: bool,
    focused: Focused,
    frame_origin: Option<Origin>,
}

/// Where a frame's content starts in an outer viewport, and how a transform scales it.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Origin {
    x: f64,
    y: f64,
    scale: Point,
    /// Its parent cannot pass input on to it.
    foreign: bool,
}

impl Origin {
    const TOP: Self = Self { x: 0.0, y: 0.0, scale: Point { x: 1.0, y: 1.0 }, foreign: true };

    fn then(self, inner: Self) -> Self {
        let scale = Point { x: self.scale.x * inner.scale.x, y: self.scale.y * inner.scale.y };
        Self { x: self.x + inner.x * self.scale.x, y: self.y + inner.y * self.scale.y, scale, ..inner }
    }
}

pub struct Action {
    pub page: Arc<Page>,
    pub url_before: String,
    /// What had the focus, in the aimed frame, when the action began.
    pub focused: Focused,
    /// From the top document to the aimed frame, each with where it starts in the viewport.
    pub(super) frames: Vec<(Frame, Origin)>,
    pub(super) marks: Marks,
    pub(super) focus: Option<Hold>,
}

impl Page {
    /// From here on, what the page starts counts as this action's work.
    pub async fn begin(self: &Arc<Self>, aim: Aim) -> Result<Action> {
        self.try_begin(aim).await
    }

    async fn try_begin(self: &Arc<Self>, aim: Aim) -> Result<Action> {
        let point = match aim {
            Aim::Point(point) => Some(self.check_point(point)?),
            _ => None,
        };
        self.poll().await?;
        let top = self.top();
        let begin = top.read::<Begun>(&HOOKS, "begin", json!({"point": point}));
        let (mut begun, ()) = tokio::try_join!(begin, self.while_alive(self.wire().watch_loads(&self.window, true)))?;
        let mut action = Action::new(self, std::mem::take(&mut begun.url));
        action.focus = self.hold_focus(begun.has_focus).await?;
        if let Aim::Frame(frame) = aim {
            begun = if frame.id.is_top() { begun } else { action.include(frame, Origin::TOP, None).await? };
            begun.frame_origin = None;
        }
        while let Some(inner) = begun.frame_origin.filter(|_| action.frames.len() < MAX_FRAME_DEPTH) {
            let (parent, outer) = action.aimed().clone();
            let aimed = json!({"point": point.map(|point| relative(point, outer))});
            let Some(frame) = parent.child(&HOOKS, "aimedElement", aimed).await? else { break };
            begun = action.include(frame, outer.then(inner), point).await?;
        }
        action.focused = begun.focused;
        Ok(action)
    }

    fn check_point(&self, point: Point) -> Result<Point> {
        let size = self.viewport().size;
        if (0.0..f64::from(size.width)).contains(&point.x) && (0.0..f64::from(size.height)).contains(&point.y) {
            return Ok(point);
        }
        Err(Code::InvalidArgument.error(format!("{},{} is outside the {size} viewport", point.x, point.y)))
    }
}

fn relative(point: Point, origin: Origin) -> Point {
    Point { x: (point.x - origin.x).max(0.0) / origin.scale.x, y: (point.y - origin.y).max(0.0) / origin.scale.y }
}

impl Action {
    /// An action whose cause is the load that follows, or is under way.
    pub async fn load(page: &Arc<Page>) -> Result<Self> {
        page.while_alive(page.wire().watch_loads(&page.window, true)).await?;
        let url = page.state().url.clone();
        Ok(Self::new(page, url))
    }

    fn new(page: &Arc<Page>, url_before: String) -> Self {
        // What was already loading is not this action's work.
        page.update(|state| state.loads.clear());
        let (marks, frames) = (Marks::of(&page.state()), vec![(page.top(), Origin::TOP)]);
        Self { page: page.clone(), url_before, focused: Focused::default(), frames, marks, focus: None }
    }

    async fn include(&mut self, frame: Frame, origin: Origin, point: Option<Point>) -> Result<Begun> {
        let begun = frame.call(&HOOKS, "begin", json!({"point": point.map(|point| relative(point, origin))})).await?;
        self.frames.push((frame, origin));
        Ok(begun)
    }

    fn aimed(&self) -> &(Frame, Origin) {
        self.frames.last().expect("the top frame is always there")
    }

    /// The innermost frame that the aim led to.
    pub fn frame(&self) -> &Frame {
        &self.aimed().0
    }

    /// What has the focus in the aimed frame now.
    pub async fn focused_now(&self) -> Result<Focused> {
        self.frame().call(&HOOKS, "describeFocus", Value::Null).await
    }

    /// Sends input, with points in the tab's viewport. Pointer input needs an `Aim::Point`.
    pub async fn send(&self, steps: &[Input]) -> Result<()> {
        let page = &self.page;
        let own_input = |(_, origin): &&(Frame, Origin)| origin.foreign && page.host.engine.needs_input_per_frame();
        let (frame, origin) = self.frames.iter().rfind(own_input).unwrap_or(&self.frames[0]);
        let place = |point| {
            *page.pointer.lock() = Some(page.check_point(point)?);
            Ok(relative(point, *origin))
        };
        let placed = steps.iter().map(|step| match *step {
            Input::Move(to) => place(to).map(Input::Move),
            Input::Wheel { at, delta } => place(at).map(|at| Input::Wheel { at, delta }),
            other => Ok(other),
        });
        let steps = placed.collect::<Result<Vec<_>>>()?;
        match page.while_alive(page.wire().perform(&frame.id, &steps)).await {
            // The input itself closed the tab or replaced the document.
            Err(error) if error.code == Code::PageNavigating || page.is_closed() => Ok(()),
            outcome => outcome.map_err(|error| Error { effect: error.effect.or(Some(Effect::Unknown)), ..error }),
        }
    }

    /// Moves the pointer by a pixel while a text field has the focus. A list of suggestions that opened under the resting
    /// pointer may give the first move to the entry there, and a single jump would then choose that entry.
    pub(super) async fn stir(&self) {
        if let Some(Point { x, y }) = self.page.pointer().filter(|_| self.focused.editable) {
            // Refused if the pointer is outside the viewport or the frame by now, where no list is under it.
            let _ = self.send(&[Input::Move(Point { x: (x - 1.0).abs(), y })]).await;
        }
    }

    pub async fn click(&self, at: Point, button: Button, count: usize) -> Result<()> {
        self.stir().await;
        let clicks = [Input::Down(button), Input::Up(button)].repeat(count);
        self.send(&[&[Input::Move(at)], &clicks[..]].concat()).await
    }

    /// Presses a chord from `keys::chord`.
    pub async fn press(&self, chord: &[char], repeat: usize) -> Result<()> {
        self.send(&keys::press(chord).repeat(repeat)).await
    }

    /// Types text key by key. A line break is Enter, and a tab is Tab.
    pub async fn type_text(&self, text: &str, delay: Option<Duration>) -> Result<()> {
        let key_of = |character: &char| match *character {
            '\n' | '\r' => Some(keys::ENTER),
            '\t' => Some(keys::TAB),
            other => (!keys::is_reserved(other) && !other.is_control()).then_some(other),
        };
        let characters: Vec<char> = text.replace("\r\n", "\n").chars().collect();
        for run in characters.chunk_by(|first, second| key_of(first).is_some() == key_of(second).is_some()) {
            let stroke = |key| keys::press(&[key]).into_iter().chain(delay.map(Input::Pause));
            let strokes: Vec<_> = run.iter().filter_map(key_of).flat_map(stroke).collect();
            if strokes.is_empty() {
                self.frame().call::<bool>(&HOOKS, "insertText", json!({"text": String::from_iter(run)})).await?;
            } else {
                self.send(&strokes).await?;
            }
        }
        Ok(())
    }

    /// Puts text at the caret in one trusted edit, as pasting does, and says whether this browser can.
    pub async fn insert_text(&self, text: &str) -> Result<bool> {
        self.page.while_alive(self.page.wire().insert_text(&self.page.window, text)).await
    }

    /// Scrolls the pane under `pointer` if it can move, else the page's main scroller.
    pub async fn scroll(&self, pointer: Option<Point>, distance: f64) -> Result<Scrolled> {
        for (frame, origin) in self.frames.iter().rev() {
            let point = pointer.map(|point| relative(point, *origin));
            let request = json!({"point": point, "distance": distance, "orMain": frame.id.is_top()});
            if let Some(scrolled) = frame.call(&HOOKS, "scrollPane", request).await? {
                return Ok(scrolled);
            }
        }
        Ok(Scrolled { distance: 0, at_end: true })
    }
}
