//! The tree of a tab's frames, and the way from the top document into one of them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{DOM, Dom};
use crate::{
    backend::FrameId,
    error::{Code, Result},
    page::Frame,
};

const MAX_FRAMES: usize = 200;
/// A frame that is frozen must not keep the rest of the page from being read.
const FRAME_TIMEOUT: Duration = Duration::from_secs(8);

/// For each level below the top: the handle of the frame element in its parent, and the frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Route(Vec<(u64, FrameId)>);

impl Route {
    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub fn enter(&self, handle: u64, frame: FrameId) -> Self {
        Self([&self.0[..], &[(handle, frame)]].concat())
    }

    /// The way to the parent, and the handle there of this frame's element.
    pub fn leave(&self) -> Option<(Self, u64)> {
        self.0.split_last().map(|((handle, _), parent)| (Self(parent.to_vec()), *handle))
    }

    pub fn frame_id(&self) -> Option<&FrameId> {
        self.0.last().map(|(_, frame)| frame)
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FrameInfo {
    /// The number that `frame` parameters take.
    pub index: usize,
    pub url: String,
    pub name: String,
    pub is_main: bool,
    pub depth: usize,
    pub parent_index: Option<usize>,
    pub element_count: usize,
    /// The lowest and highest index in the frame, as `a-b`.
    pub index_range: Option<String>,
    /// Why the frame could not be read.
    pub read_error: Option<String>,
    #[serde(skip)]
    pub(super) handle: u64,
    /// `None` if it could not be entered.
    #[serde(skip)]
    pub(super) route: Option<Route>,
}

#[derive(Deserialize)]
pub(super) struct Listing {
    pub url: String,
    pub frames: Vec<Child>,
}

#[derive(Deserialize)]
pub(super) struct Child {
    handle: u64,
    name: String,
    src: String,
    unloaded: bool,
}

pub(super) async fn with_frame_timeout<T>(read: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = tokio::time::timeout(FRAME_TIMEOUT, read).await;
    outcome.unwrap_or_else(|_| Err(Code::ActionTimeout.error("the frame does not answer")))
}

impl Dom {
    /// The frame that a `frame` parameter names, or the top one.
    pub async fn frame(&self, name: Option<&str>) -> Result<Frame> {
        let missing = || format!("there is no frame {:?}; see list_frames", name.unwrap_or_default());
        let route = self.route_to(name).await?.ok_or_else(|| Code::ElementNotFound.error(missing()))?;
        Ok(self.frame_at(&route))
    }

    pub(super) fn frame_at(&self, route: &Route) -> Frame {
        route.frame_id().map_or_else(|| self.page.top(), |id| Frame { page: self.page.clone(), id: id.clone() })
    }

    pub(super) async fn enter(&self, route: &Route, handle: u64) -> Result<Route> {
        let child = self.frame_at(route).child(&DOM, "node", json!(handle)).await?;
        Ok(route.enter(handle, child.ok_or_else(|| Code::PageNavigating.error("the frame is gone"))?.id))
    }

    pub(super) async fn route_to(&self, name: Option<&str>) -> Result<Option<Route>> {
        let Some(name) = name.map(str::trim).filter(|name| !["", "0"].contains(name)) else {
            return Ok(Some(Route::default()));
        };
        let mut frames = self.frames().await?;
        if let Ok(number) = name.parse::<usize>() {
            return Ok(frames.get(number).and_then(|frame| frame.route.clone()));
        }
        let fit = |frame: &FrameInfo| {
            let in_part = frame.name.contains(name) || frame.url.contains(name);
            (frame.name == name || frame.url == name, in_part && !frame.is_main, in_part)
        };
        let best = frames.iter().map(fit).max().filter(|(_, _, in_part)| *in_part);
        frames.retain(|frame| Some(fit(frame)) == best);
        if frames.len() > 1 {
            let message = format!("{} frames match {name:?}; use the `index` of one of `candidates`", frames.len());
            return Err(Code::AmbiguousLocator.error(message).with("candidates", frames));
        }
        Ok(frames.pop().and_then(|frame| frame.route))
    }

    /// Every frame, depth first, the top one included.
    pub async fn frames(&self) -> Result<Vec<FrameInfo>> {
        self.frames_below(self.page.top().read(&DOM, "frames", Value::Null).await?).await
    }

    pub(super) async fn frames_below(&self, top: Listing) -> Result<Vec<FrameInfo>> {
        let main = FrameInfo { url: top.url, is_main: true, route: Some(Route::default()), ..FrameInfo::default() };
        let mut frames = vec![main];
        let mut pending: Vec<_> = top.frames.into_iter().rev().map(|child| (0, Route::default(), child)).collect();
        while let Some((parent, parent_route, Child { handle, name, src, unloaded })) =
            pending.pop().filter(|_| frames.len() < MAX_FRAMES)
        {
            let (index, depth) = (frames.len(), frames[parent].depth + 1);
            let mut frame =
                FrameInfo { index, url: src, name, depth, parent_index: Some(parent), handle, ..FrameInfo::default() };
            let read = async {
                if unloaded {
                    return Err(Code::PageNavigating.error("the frame has not loaded yet"));
                }
                let route = self.enter(&parent_route, handle).await?;
                Ok((self.frame_at(&route).read::<Listing>(&DOM, "frames", Value::Null).await?, route))
            };
            match with_frame_timeout(read).await {
                Ok((listing, route)) => {
                    pending.extend(listing.frames.into_iter().rev().map(|child| (index, route.clone(), child)));
                    (frame.url, frame.route) = (listing.url, Some(route));
                }
                Err(error) => frame.read_error = Some(error.message),
            }
            frames.push(frame);
        }
        Ok(frames)
    }
}
