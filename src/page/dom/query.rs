//! What a command means by an element.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Selector, frames::Route};
use crate::error::{Code, Result};

/// The parameters by which every element command names its element.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Target {
    /// An index from a snapshot.
    pub index: Option<u64>,
    /// CSS, `text=`, `xpath=`, `role=`, `label=`, `placeholder=` or `testid=`, chained with `>>`.
    pub selector: Option<String>,
    /// The frame to search: a number from `list_frames`, a name, or a part of its URL.
    pub frame: Option<String>,
    /// Which of the selector's matches, from 0; negative counts from the end.
    pub nth: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub(super) subject: Subject,
    pub(super) frame: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Body(Route),
    Index(u64),
    Selector(Selector),
    /// An element that was found earlier, and how it was asked for.
    Held {
        route: Route,
        handle: u64,
        name: String,
    },
}

impl Target {
    /// Whether it names an element, and not just a frame.
    pub fn is_given(&self) -> bool {
        self.index.is_some() || self.selector.is_some()
    }

    pub fn query(&self) -> Result<Query> {
        let refuse = |message: &str| Err(Code::InvalidParams.error(message));
        match (self.index, &self.selector) {
            (Some(index), None) => Ok(Query { subject: Subject::Index(index), frame: None }),
            (None, Some(selector)) => Ok(Query::new(Selector::parse(selector)?, self.nth, self.frame.clone())),
            (None, None) => refuse("name the element with `index` or `selector`"),
            (Some(_), Some(_)) => refuse("name the element with `index` or `selector`, not both"),
        }
    }

    /// The body of the page or of `frame`, where no element is named.
    pub fn query_or_body(&self) -> Result<Query> {
        if self.is_given() { self.query() } else { Ok(Query::body(self.frame.clone())) }
    }
}

impl Query {
    pub fn new(selector: Selector, nth: Option<i64>, frame: Option<String>) -> Self {
        Self { subject: Subject::Selector(nth.into_iter().fold(selector, Selector::nth)), frame }
    }

    pub fn body(frame: Option<String>) -> Self {
        Self { subject: Subject::Body(Route::default()), frame }
    }
}

impl From<Selector> for Query {
    fn from(selector: Selector) -> Self {
        Self::new(selector, None, None)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.subject {
            Subject::Body(_) => out.write_str("the page"),
            Subject::Index(index) => write!(out, "index {index}"),
            Subject::Selector(selector) => write!(out, "`{selector}`"),
            Subject::Held { name, .. } => out.write_str(name),
        }?;
        self.frame.iter().try_for_each(|frame| write!(out, " in frame {frame}"))
    }
}
