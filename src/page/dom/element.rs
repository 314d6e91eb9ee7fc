//! An element that was found, for the rest of one command.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Dom, Query, Selector, frames::Route, query::Subject};
use crate::{
    backend::{Point, Rect},
    error::{Code, Context, Effect, Result},
    page::Frame,
};

/// Enough to recognise an element by.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Brief {
    pub tag: String,
    pub id: Option<String>,
    pub class_name: Option<String>,
    /// Its accessible name or its text.
    pub text: Option<String>,
}

pub struct Element {
    pub(super) dom: Dom,
    pub(super) route: Route,
    pub(super) name: String,
    pub(super) value: Value,
    /// The hooks' answer, if a step began in the call that found it.
    pub begun: Value,
    /// The guard that watches for the press, if one was asked for.
    pub guard: Option<u64>,
    /// How many documents the tab had loaded when it was found.
    pub(super) document: u64,
    /// Finding a point on it took scrolling.
    pub scrolled: bool,
    /// What its own document calls it.
    pub handle: u64,
    /// How many elements the selector matched.
    pub matched: usize,
    /// Where to hit it in the tab's viewport, if that was asked for.
    pub point: Option<Point>,
    /// It is an option of a closed list, and `point` is on the list.
    pub in_dropdown: bool,
    /// It is, or once was, a password field.
    pub password: bool,
    pub covered_by: Option<Brief>,
    pub hit: Brief,
    /// A durable selector.
    pub locator: String,
}

/// Maps a frame's viewport into its parent's.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Placement {
    x: f64,
    y: f64,
    scale_x: f64,
    scale_y: f64,
}

impl Element {
    pub fn frame(&self) -> Frame {
        self.dom.frame_at(&self.route)
    }

    /// A query for this very element.
    pub fn query(&self) -> Query {
        self.neighbour(self.handle)
    }

    /// A query for another element of its document.
    pub fn neighbour(&self, handle: u64) -> Query {
        self.held(self.route.clone(), handle)
    }

    fn held(&self, route: Route, handle: u64) -> Query {
        Query { subject: Subject::Held { route, handle, name: self.name.clone() }, frame: None }
    }

    /// The result of the operation that was asked for with it.
    pub fn take_value<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_value(self.value.take()).context(Code::ActionFailed, "reading the page's answer")
    }

    /// Runs a function of js/dom/operations.js on it.
    pub async fn run<T: DeserializeOwned>(&self, operation: &'static str, argument: Value) -> Result<T> {
        self.dom.read(&self.query(), operation, argument).await
    }

    /// Runs an operation after input, on the element or on the one that the page drew in its place.
    pub async fn read_back<T: DeserializeOwned>(&self, operation: &'static str, argument: Value) -> Result<Option<T>> {
        let successor = Selector::parse(&self.locator).map(Query::from);
        for query in [self.query()].into_iter().chain(successor) {
            let stayed = !self.dom.page.state().navigating && self.dom.page.state().documents == self.document;
            if !stayed || self.dom.page.tab.is_closed() {
                break;
            }
            match self.dom.read(&query, operation, argument.clone()).await {
                Err(error) if error.effect == Some(Effect::NotRun) => {}
                outcome => return outcome.map(Some),
            }
        }
        Ok(None)
    }

    /// Its box in the tab's viewport.
    pub async fn rect(&self) -> Result<Rect> {
        let mut rect: Rect = self.run("box", Value::Null).await?;
        let mut step = self.route.leave();
        while let Some((parent, handle)) = step {
            step = parent.leave();
            let Placement { x, y, scale_x, scale_y } =
                self.dom.read(&self.held(parent, handle), "placement", Value::Null).await?;
            rect = Rect {
                x: x + rect.x * scale_x,
                y: y + rect.y * scale_y,
                width: rect.width * scale_x,
                height: rect.height * scale_y,
            };
        }
        Ok(rect)
    }

    /// Where to hit it, for a request that asked for a point.
    pub fn aim(&self) -> Result<Point> {
        self.point.ok_or_else(|| Code::ActionFailed.error("the page gave no point to aim at"))
    }
}

/// How it was asked for.
impl std::fmt::Display for Element {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}
