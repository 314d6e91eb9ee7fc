//! Finding and reading the elements of a tab. The page's half is in js/dom.

mod diff;
mod element;
mod frames;
mod indices;
mod not_ready;
mod query;
mod regions;
mod resolve;
mod selector;
mod snapshot;

use std::sync::Arc;

pub use diff::Diff;
pub use element::{Brief, Element};
pub use frames::FrameInfo;
pub use indices::Indices;
pub use query::{Query, Target};
pub use resolve::{ACTION_TIMEOUT, Actionability, Press, Probe, Request};
pub use selector::Selector;
pub use snapshot::{Extent, Snapshot, SnapshotOptions};

use super::{Page, Progress, libraries::DOM};

/// A tab's elements, as its task numbers them.
#[derive(Clone)]
pub struct Dom {
    pub page: Arc<Page>,
    pub indices: Arc<Indices>,
    pub progress: Arc<Progress>,
}
