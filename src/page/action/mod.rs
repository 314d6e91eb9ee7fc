//! One command's action on a page, from finding its target to the finished page. It may take several steps, each of
//! which begins, sends input and settles. Dropping it ends its input and lets go of what it has pressed.

mod choosing;
mod dragging;
mod filling;
mod guard;
mod input;
mod pointing;
mod procedure;
mod settle;
mod typing;
mod upload;

use std::{sync::Arc, time::Duration};

pub use choosing::{Choice, Toggle};
pub use dragging::DropTarget;
pub use filling::{FillMode, Held};
pub use input::Scrolled;
pub use pointing::{Click, ClickMode, Modifier};
pub use procedure::{Change, Reading};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
pub use settle::{Settle, Settled};
use tokio::time::Instant;
pub use upload::Upload;

use super::{
    Encoding, Frame, HOOKS, Page,
    dom::{ACTION_TIMEOUT, Dom, Element, Query, Request},
};
use crate::{
    backend::{InputGuard, Point},
    error::{Code, Context, Result},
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

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Observe {
    State,
    Diff,
    Screenshot,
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
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub label: String,
}

/// A document's answer when a step begins there.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Begun {
    url: String,
    has_focus: bool,
    focused: Focused,
    frame_origin: Option<FrameOrigin>,
}

/// Where a frame's content starts in an outer viewport, and how a transform scales it.
#[derive(Clone, Copy, Deserialize)]
struct FrameOrigin {
    x: f64,
    y: f64,
    scale: Point,
    /// Its parent cannot pass input on to it.
    foreign: bool,
}

impl FrameOrigin {
    const TOP: Self = Self { x: 0.0, y: 0.0, scale: Point { x: 1.0, y: 1.0 }, foreign: true };

    fn then(self, inner: Self) -> Self {
        let scale = Point { x: self.scale.x * inner.scale.x, y: self.scale.y * inner.scale.y };
        Self { x: self.x + inner.x * self.scale.x, y: self.y + inner.y * self.scale.y, scale, ..inner }
    }

    /// A point of the tab's viewport, in the frame's.
    fn locate(self, point: Point) -> Point {
        Point { x: (point.x - self.x).max(0.0) / self.scale.x, y: (point.y - self.y).max(0.0) / self.scale.y }
    }
}

pub struct Action {
    /// Its page, and the command's deadline, effect and waits.
    pub dom: Dom,
    /// How long to wait for each element.
    pub target_timeout: Duration,
    /// How its last step is to settle, and what its reply is to show.
    pub settle: Settle,
    pub observe: Option<Observe>,
    pub picture: Option<Encoding>,

    pub began: Instant,
    /// `None` until its first step has begun.
    url_before: Option<String>,
    /// What had the focus, in the aimed frame, when the present step began.
    pub focused: Focused,
    /// The text that it types is a secret or a password.
    pub sensitive: bool,
    /// From the top document to the aimed frame, each with where it starts in the viewport.
    frames: Vec<(Frame, FrameOrigin)>,
    /// Held from a step's beginning until it settles.
    input: Option<InputGuard>,
    settling: settle::Settling,
    _acting: Arc<()>,
}

impl Action {
    pub fn new(dom: Dom) -> Self {
        let settling = settle::Settling::new(&dom.page.state());
        Self {
            target_timeout: ACTION_TIMEOUT,
            settle: Settle::ByCause,
            observe: None,
            picture: None,
            began: Instant::now(),
            url_before: None,
            focused: Focused::default(),
            sensitive: false,
            frames: Vec::new(),
            input: None,
            settling,
            _acting: dom.page.acting(),
            dom,
        }
    }

    pub fn page(&self) -> &Arc<Page> {
        &self.dom.page
    }

    pub fn url_before(&self) -> &str {
        self.url_before.as_deref().unwrap_or_default()
    }

    /// The innermost frame that the aim led to.
    pub fn frame(&self) -> &Frame {
        &self.aimed().0
    }

    fn aimed(&self) -> &(Frame, FrameOrigin) {
        self.frames.last().expect("a step has begun")
    }

    /// Waits for an element without beginning a step.
    pub async fn inspect(&self, query: &Query, request: &Request) -> Result<Element> {
        self.dom.progress.track_effect();
        self.dom.resolve(query, request, self.target_timeout).await
    }

    /// Waits for an element, and begins a step that starts with a script in its frame.
    pub async fn find(&mut self, query: &Query, request: Request) -> Result<Element> {
        self.find_and_begin(query, request, |element| Ok(Aim::Frame(element.frame()))).await
    }

    /// Waits for an element, and begins a step of the pointer's on it.
    async fn aim_at(&mut self, query: &Query, request: Request) -> Result<Element> {
        self.find_and_begin(query, request, |element| element.aim().map(Aim::Point)).await
    }

    /// In the top document, one call does both.
    async fn find_and_begin(
        &mut self,
        query: &Query,
        request: Request,
        aim: fn(&Element) -> Result<Aim>,
    ) -> Result<Element> {
        self.end_earlier_input().await;
        let request = Request { begin: true, ..request };
        let (mut element, ()) = tokio::try_join!(self.inspect(query, &request), self.page().tab.watch_loads(true))?;
        match serde_json::from_value(element.begun.take()).context(Code::ActionFailed, "reading the page's answer")? {
            Some(begun) => self.follow_aim(aim(&element)?, begun, element.guard.is_some()).await?,
            None => self.begin_step(aim(&element)?, element.guard.is_some()).await?,
        }
        Ok(element)
    }

    /// Begins a step: from here on, what the page starts counts as this action's work.
    pub async fn begin(&mut self, aim: Aim) -> Result<()> {
        self.begin_step(aim, false).await
    }

    /// `guarded` says that a guard is in place, and that no document is to take input without one.
    async fn begin_step(&mut self, aim: Aim, guarded: bool) -> Result<()> {
        self.end_earlier_input().await;
        let point = match aim {
            Aim::Point(point) => Some(self.check_point(point)?),
            _ => None,
        };
        let (top, request) = (self.page().top(), json!({"point": point, "guarded": guarded}));
        let (begun, ()) = tokio::try_join!(top.read(&HOOKS, "begin", request), self.page().tab.watch_loads(true))?;
        self.follow_aim(aim, begun, guarded).await
    }

    /// Begins a step whose cause is the load that follows in `page`, or is under way there.
    pub async fn begin_load(&mut self, page: &Arc<Page>) -> Result<()> {
        self.dom.page = page.clone();
        page.tab.watch_loads(true).await?;
        let url = page.state().url.clone();
        self.reset(url);
        Ok(())
    }

    async fn end_earlier_input(&mut self) {
        self.dom.progress.track_effect();
        self.input = None;
        self.page().tab.input_ended().await;
    }

    fn reset(&mut self, url: String) {
        // What was already loading is not this step's work.
        self.dom.page.tab.update(|state| state.loads.clear());
        self.settling.begin_step(&self.dom.page.state());
        self.frames = vec![(self.page().top(), FrameOrigin::TOP)];
        self.url_before.get_or_insert(url);
    }

    /// Goes on from the top document's answer into the frame that the aim leads to.
    async fn follow_aim(&mut self, aim: Aim, mut begun: Begun, guarded: bool) -> Result<()> {
        // Nor is anything that happened before.
        self.page().tab.current_state().await?;
        self.reset(std::mem::take(&mut begun.url));
        self.input = Some(InputGuard::acquire(&self.page().tab, begun.has_focus).await?);
        let at_focus = matches!(aim, Aim::Focus);
        let point = match aim {
            Aim::Point(point) => Some(point),
            Aim::Focus => None,
            Aim::Frame(frame) => {
                if !frame.id.is_top() {
                    begun = self.include(frame, FrameOrigin::TOP, None, guarded).await?;
                }
                begun.frame_origin = None;
                None
            }
        };
        while let Some(inner) = begun.frame_origin.filter(|_| self.frames.len() < MAX_FRAME_DEPTH) {
            let (parent, outer) = self.aimed().clone();
            let aimed = json!({"point": point.map(|point| outer.locate(point))});
            let Some(frame) = parent.child(&HOOKS, "aimedElement", aimed).await? else { break };
            begun = self.include(frame, outer.then(inner), point, guarded).await?;
        }
        self.focused = begun.focused;
        if at_focus {
            self.dom.progress.note_field(&[&self.focused.label, &self.focused.id, &self.focused.placeholder]);
        }
        Ok(())
    }

    async fn include(
        &mut self,
        frame: Frame,
        origin: FrameOrigin,
        point: Option<Point>,
        guarded: bool,
    ) -> Result<Begun> {
        let begun = frame
            .call(&HOOKS, "begin", json!({"point": point.map(|point| origin.locate(point)), "guarded": guarded}))
            .await?;
        self.frames.push((frame, origin));
        Ok(begun)
    }

    fn check_point(&self, point: Point) -> Result<Point> {
        let size = self.page().viewport().size;
        if (0.0..f64::from(size.width)).contains(&point.x) && (0.0..f64::from(size.height)).contains(&point.y) {
            return Ok(point);
        }
        Err(Code::InvalidArgument.error(format!("{},{} is outside the {size} viewport", point.x, point.y)))
    }

    /// Runs an operation of js/dom/operations.js that changes the page.
    pub async fn operate<T: DeserializeOwned>(
        &self,
        element: &Element,
        operation: &'static str,
        argument: Value,
    ) -> Result<T> {
        self.dom.progress.attempt(element.run(operation, argument)).await
    }
}
