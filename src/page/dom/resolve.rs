//! The one element resolver: it follows a query into frames and repeats the page's readiness check until it passes.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Brief, DOM, Dom, Element, Query,
    frames::Route,
    not_ready::{NotReady, Reason},
    query::Subject,
};
use crate::{
    backend::Point,
    error::{Code, Context, Result},
    poll::Poll,
};

/// How long an action awaits its target unless told otherwise.
pub const ACTION_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SCROLLS: usize = 3;

/// What must hold before an element is used.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Actionability {
    /// Use the field that a label or a wrapper stands for.
    pub field: bool,
    pub visible: bool,
    pub enabled: bool,
    pub editable: bool,
    pub still: bool,
    /// Scroll it into view and find a point on it.
    pub point: bool,
    pub uncovered: bool,
    /// The point to find, from the element's top left corner.
    pub position: Option<Point>,
}

impl Actionability {
    pub const PRESENT: Self = Self {
        field: false,
        visible: false,
        enabled: false,
        editable: false,
        still: false,
        point: false,
        uncovered: false,
        position: None,
    };
    pub const ENABLED: Self = Self { enabled: true, ..Self::PRESENT };
    pub const VISIBLE: Self = Self { visible: true, ..Self::PRESENT };
    pub const IN_VIEW: Self = Self { point: true, ..Self::VISIBLE };
    pub const HOVERABLE: Self = Self { still: true, uncovered: true, ..Self::IN_VIEW };
    pub const CLICKABLE: Self = Self { enabled: true, ..Self::HOVERABLE };

    pub const fn of_field(self) -> Self {
        Self { field: true, ..self }
    }
}

/// What a guard is to expect of the pointer; js/dom/press-guard.js says what each means.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Press {
    pub clicks: usize,
    pub primary: bool,
    pub resumed: bool,
}

/// What to do in the same round trip that finds an element.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Request {
    pub needs: Actionability,
    /// A name from js/dom/operations.js.
    pub operation: Option<&'static str>,
    pub argument: Value,
    /// Work out `hit` and `locator`.
    pub describe: bool,
    /// Take the first of several equally good matches.
    pub first: bool,
    /// Guard this press on it.
    pub guard: Option<Press>,
    /// Begin a step of an action, if the element is in the top document.
    pub begin: bool,
}

impl Request {
    pub fn ready(needs: Actionability) -> Self {
        Self { needs, describe: true, ..Self::default() }
    }

    pub fn operation(name: &'static str, argument: Value) -> Self {
        Self { operation: Some(name), argument, ..Self::default() }
    }
}

/// A count of everything that a query matches.
#[derive(Debug, Default, Deserialize)]
pub struct Probe {
    pub count: usize,
    /// How many of them are visible.
    pub visible: usize,
    /// The text or value of each visible one, a line each, if asked for.
    pub text: String,
    /// Whether a password field is among them.
    #[serde(default)]
    pub secret: bool,
    /// The query's frame is not there, so nothing was counted.
    #[serde(skip)]
    pub no_frame: bool,
}

#[derive(Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
enum Answer<T> {
    Found(T),
    #[serde(rename = "miss")]
    NotReady(NotReady),
    /// The parts after the first `used` apply inside this frame.
    Frame {
        handle: u64,
        used: usize,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    handle: u64,
    matched: usize,
    point: Option<Point>,
    #[serde(default)]
    scrolled: bool,
    in_dropdown: bool,
    password: bool,
    covered_by: Option<Brief>,
    #[serde(default)]
    hit: Brief,
    #[serde(default)]
    locator: String,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    begun: Value,
    guard: Option<u64>,
}

#[derive(Deserialize)]
struct Carried {
    point: Point,
    scrolled: bool,
}

type Attempt<T> = Result<Result<T, NotReady>>;

impl Dom {
    /// Waits up to `timeout` for the one element that the query means to meet `needs`.
    pub async fn find(&self, query: &Query, needs: Actionability, timeout: Duration) -> Result<Element> {
        self.resolve(query, &Request::ready(needs), timeout).await
    }

    /// Runs an operation on the element as it is now.
    pub async fn read<T: DeserializeOwned>(
        &self,
        query: &Query,
        operation: &'static str,
        argument: Value,
    ) -> Result<T> {
        self.resolve(query, &Request::operation(operation, argument), Duration::ZERO).await?.take_value()
    }

    pub async fn resolve(&self, query: &Query, request: &Request, timeout: Duration) -> Result<Element> {
        let mut poll = Poll::new(timeout);
        loop {
            let began = Instant::now();
            match self.page.tab.across_navigations(|| self.attempt(query, request)).await? {
                Ok(element) => {
                    if request.describe {
                        self.progress.note_field(
                            &[&element.hit.text, &element.hit.id].map(|name| name.as_deref().unwrap_or_default()),
                        );
                    }
                    return Ok(element);
                }
                Err(cause) if cause.may_pass() && poll.again().await => {
                    self.progress.waited_for(query.to_string(), began)
                }
                Err(cause) => return Err(cause.into_error(query, timeout)),
            }
        }
    }

    /// Counts matches as they are now. An index whose element is gone, or a frame that is not there, has none.
    pub async fn probe(&self, query: &Query, with_text: bool) -> Result<Probe> {
        match self.page.tab.across_navigations(|| self.ask(query, "probe", json!({"withText": with_text}))).await? {
            Ok((probe, _)) => Ok(probe),
            Err(cause) if matches!(cause.reason, Reason::Stale) => Ok(Probe::default()),
            Err(cause) if matches!(cause.reason, Reason::NoFrame) => Ok(Probe { no_frame: true, ..Probe::default() }),
            Err(cause) => Err(cause.into_error(query, Duration::ZERO)),
        }
    }

    /// Calls the page in the frame that the query leads to.
    async fn ask<T: DeserializeOwned>(&self, query: &Query, function: &str, mut request: Value) -> Attempt<(T, Route)> {
        let (route, mut parts) = match &query.subject {
            Subject::Index(index) => (self.indices.route_of(*index), &[][..]),
            Subject::Held { route, .. } => (Some(route.clone()), &[][..]),
            Subject::Body(route) if query.frame.is_none() => (Some(route.clone()), &[][..]),
            Subject::Body(_) => (self.route_to(query.frame.as_deref()).await?, &[][..]),
            Subject::Selector(selector) => (self.route_to(query.frame.as_deref()).await?, selector.parts()),
        };
        let is_pinned = matches!(query.subject, Subject::Index(_) | Subject::Held { .. });
        let in_this_tab = |route: &Route| route.frame_id().is_none_or(|id| id.window == self.page.tab.window);
        let Some(mut route) = route.filter(in_this_tab) else {
            return Ok(Err(NotReady::new(
                if is_pinned { Reason::Stale } else { Reason::NoFrame },
                "no snapshot of it has that index",
            )));
        };
        let begin = request["begin"] == true;
        loop {
            request["begin"] = (begin && route.is_top()).into();
            request["query"] = match &query.subject {
                Subject::Body(_) => Value::Null,
                Subject::Index(index) => json!({"index": index}),
                Subject::Held { handle, .. } => json!({"handle": handle}),
                Subject::Selector(_) => json!({"parts": parts}),
            };
            match self.frame_at(&route).call(&DOM, function, request.clone()).await {
                Ok(Answer::Found(found)) => return Ok(Ok((found, route))),
                Ok(Answer::NotReady(cause)) => return Ok(Err(cause)),
                Ok(Answer::Frame { handle, used }) => {
                    route = self.enter(&route, handle).await?;
                    parts = parts.get(used.max(1)..).unwrap_or_default();
                }
                Err(error) if is_pinned && error.code == Code::PageNavigating => {
                    return Ok(Err(NotReady::new(Reason::Stale, "")));
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn attempt(&self, query: &Query, request: &Request) -> Attempt<Element> {
        for round in 0..MAX_SCROLLS {
            let (mut found, route) = match self.ask::<Found>(query, "element", json!(request)).await? {
                Ok(found) => found,
                Err(cause) => return Ok(Err(cause)),
            };
            if let Err(cause) = self.carry_out(&mut found, &route, request).await? {
                return Ok(Err(cause));
            }
            // A frame's scrolling may reach its parents later, so look again once all is drawn.
            if found.scrolled && !route.is_top() {
                self.page.top().call::<Value>(&DOM, "framesDrawn", Value::Null).await?;
                continue;
            }
            let scrolled = found.scrolled || round > 0;
            let Found {
                handle,
                matched,
                point,
                in_dropdown,
                password,
                covered_by,
                hit,
                locator,
                value,
                begun,
                guard,
                ..
            } = found;
            let (dom, name, document) = (self.clone(), query.to_string(), self.page.state().documents);
            return Ok(Ok(Element {
                dom,
                scrolled,
                route,
                handle,
                name,
                document,
                matched,
                point,
                in_dropdown,
                password,
                covered_by,
                hit,
                locator,
                value,
                begun,
                guard,
            }));
        }
        Ok(Err(NotReady::new(Reason::Moving, "its frame keeps scrolling")))
    }

    /// Turns a frame's point and locator into the tab's, checking at each level that the frame can be hit.
    async fn carry_out(&self, found: &mut Found, route: &Route, request: &Request) -> Attempt<()> {
        let mut step = route.leave().filter(|_| found.point.is_some() || request.describe);
        while let Some((parent, handle)) = step {
            step = parent.leave();
            let operation = found.point.map(|_| "throughFrame");
            let argument = json!({"point": found.point, "needs": request.needs});
            let outer = Request { operation, argument, describe: request.describe, ..Request::default() };
            let frame = Query { subject: Subject::Held { route: parent, handle, name: String::new() }, frame: None };
            let outer = match self.ask::<Found>(&frame, "element", json!(outer)).await? {
                Ok((outer, _)) => outer,
                Err(cause) => return Ok(Err(cause)),
            };
            found.locator = format!("{} >> {}", outer.locator, found.locator);
            if found.point.is_some() {
                let carried =
                    Carried::deserialize(outer.value).context(Code::ActionFailed, "reading the page's answer")?;
                (found.point, found.scrolled) = (Some(carried.point), found.scrolled || carried.scrolled);
            }
        }
        Ok(Ok(()))
    }
}
