//! The mouse and keyboard of the person in control. Nothing here waits for the page: the person sees it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    backend::{Button, CONTROL, Input, META, Point},
    error::{Code, Result},
    page::{
        HOOKS, Page,
        action::{Action, Aim},
        dom::Dom,
        keys,
    },
    protocol::{Call, Command, Nothing, Tag},
    tasks::{Feature, Task, live::Activity, queue::Side},
};

const MAX_EVENTS: usize = 1000;
const MAX_TEXT_LENGTH: usize = 10_000;
const LET_GO_TIMEOUT: Duration = Duration::from_secs(5);

pub fn command() -> Command {
    let click = ["down", "up"].map(|kind| json!({"type": kind, "x": 450, "y": 300}));
    Command::new("send_input", "Sends mouse and keyboard events to the current tab. Needs `take_control`.", send)
        .tag(Tag::ForPerson)
        .tag(Tag::NeedsSocket)
        .example(json!({"events": click}))
        .immediate()
}

#[derive(Deserialize, JsonSchema)]
struct Events {
    /// At most 1000, with at most 10000 characters of text in each.
    events: Vec<Event>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Move,
    Down,
    Up,
    Wheel,
    Key,
    Text,
    Paste,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Event {
    #[serde(rename = "type")]
    kind: Kind,
    /// With `y`, where a mouse event is in the viewport.
    x: Option<f64>,
    y: Option<f64>,
    #[serde(default)]
    button: Button,
    #[serde(default)]
    delta_x: f64,
    #[serde(default)]
    delta_y: f64,
    /// A key or chord to press and release.
    key: Option<String>,
    /// What to type or paste.
    text: Option<String>,
}

enum Gesture {
    Pointer(Point, Vec<Input>),
    Chord(Vec<char>),
    Type(String),
    Paste(String),
}

impl Event {
    fn gesture(self) -> Result<Gesture> {
        let missing = |name: &str| Code::InvalidParams.error(format!("send_input: an event lacks {name}"));
        let at = self.x.zip(self.y).map(|(x, y)| Point { x, y }).ok_or_else(|| missing("`x` and `y`"));
        let pointer = |more: Option<Input>| {
            at.clone().map(|at| Gesture::Pointer(at, [Input::Move(at)].into_iter().chain(more).collect()))
        };
        let text = self.text.ok_or_else(|| missing("`text`"));
        match self.kind {
            Kind::Move => pointer(None),
            Kind::Down => pointer(Some(Input::Down(self.button))),
            Kind::Up => pointer(Some(Input::Up(self.button))),
            Kind::Wheel => at.map(|at| {
                Gesture::Pointer(at, vec![Input::Wheel { at, delta: Point { x: self.delta_x, y: self.delta_y } }])
            }),
            Kind::Key => keys::chord(&self.key.ok_or_else(|| missing("`key`"))?).map(Gesture::Chord),
            Kind::Text => text.map(Gesture::Type),
            Kind::Paste => text.map(Gesture::Paste),
        }
    }
}

/// The mouse buttons that the person holds down, and in which tab.
#[derive(Default)]
struct Pressed(Mutex<Vec<(Button, Arc<Page>)>>);

impl Feature for Pressed {}

impl Pressed {
    fn note(&self, page: &Arc<Page>, step: Input) {
        let (Input::Down(button) | Input::Up(button)) = step else { return };
        let mut pressed = self.0.lock();
        pressed.retain(|(held, on)| *held != button || (!Arc::ptr_eq(on, page) && !on.tab.is_closed()));
        pressed.extend((step == Input::Down(button)).then(|| (button, page.clone())));
    }
}

/// Releases the buttons that are still down, so that the task's next click is no drag.
pub async fn let_go(task: &Task) {
    let pressed = std::mem::take(&mut *task.feature::<Pressed>().0.lock());
    for (button, page) in pressed {
        let release = async {
            let mut action = Action::new(Dom { page: page.clone(), indices: task.feature(), progress: Arc::default() });
            action.begin(Aim::Point(page.pointer().unwrap_or_default())).await?;
            action.send(&[Input::Up(button)]).await
        };
        let _ = tokio::time::timeout(LET_GO_TIMEOUT, release).await;
    }
}

async fn send(call: Call, Events { events }: Events) -> Result<Nothing> {
    let task = call.task()?;
    call.connection()?.controls.require(&task)?;
    let too_long = |event: &Event| event.text.as_ref().is_some_and(|text| text.chars().count() > MAX_TEXT_LENGTH);
    if events.len() > MAX_EVENTS || events.iter().any(too_long) {
        let message = format!("send_input takes at most {MAX_EVENTS} events, of {MAX_TEXT_LENGTH} characters each");
        return Err(Code::LimitExceeded.error(message));
    }
    let mut gestures: Vec<Gesture> = Vec::new();
    for event in events {
        match (gestures.last_mut(), event.gesture()?) {
            // Firefox counts a double click only within one series of steps.
            (Some(Gesture::Pointer(last, steps)), Gesture::Pointer(at, more)) if *last == at => {
                steps.extend(more.into_iter().filter(|step| !matches!(step, Input::Move(_))));
            }
            (_, gesture) => gestures.push(gesture),
        }
    }
    let ticket = call.service.queues.enter_on(Side::Person, &task.id)?;
    ticket.reach_front("send_input").await;
    let outcome = ticket.cancelled.run_until_cancelled(perform_all(&call, gestures)).await;
    outcome.unwrap_or_else(|| Err(Code::CommandCancelled.error("send_input was cancelled")))
}

async fn perform_all(call: &Call, gestures: Vec<Gesture>) -> Result<Nothing> {
    let (task, _acting) = (call.task()?, call.page().await?.acting());
    for gesture in gestures {
        let outcome = perform(call, gesture).await;
        task.feature::<Activity>().wake_viewers();
        outcome?;
    }
    // A window whose opener is hidden goes to the task that is acting when it is noticed.
    task.current_tabs().await?;
    Ok(Nothing {})
}

async fn perform(call: &Call, gesture: Gesture) -> Result<()> {
    let mut action = Action::new(call.dom().await?);
    action.begin(if let Gesture::Pointer(at, _) = gesture { Aim::Point(at) } else { Aim::Focus }).await?;
    let page = &action.page().clone();
    match gesture {
        Gesture::Pointer(_, steps) => {
            for step in &steps {
                call.task()?.feature::<Pressed>().note(page, *step);
            }
            action.send_and_hold(&steps).await
        }
        Gesture::Chord(chord) => action.press(&for_platform(page, chord).await?, 1).await,
        Gesture::Type(text) => action.type_text(&text, None).await,
        Gesture::Paste(text) => {
            // As keys, a line break would submit the form and a tab would leave the field.
            let plain = !text.contains(['\r', '\n', '\t']);
            if action.insert_text(&text).await? {
                Ok(())
            } else if plain {
                action.type_text(&text, None).await
            } else {
                action.insert_by_script(&text).await
            }
        }
    }
}

/// A person at a Mac presses Command where a browser elsewhere expects Control.
async fn for_platform(page: &Arc<Page>, chord: Vec<char>) -> Result<Vec<char>> {
    if !chord.contains(&META) || page.top().run(&HOOKS, "navigator.platform.startsWith('Mac')").await? {
        return Ok(chord);
    }
    Ok(chord.into_iter().map(|key| if key == META { CONTROL } else { key }).collect())
}
