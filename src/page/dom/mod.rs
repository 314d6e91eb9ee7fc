//! Finding, reading and operating the elements of a tab. The page's half is in js/dom.

mod choosing;
mod diff;
mod dragging;
mod element;
mod filling;
mod frames;
mod indices;
mod not_ready;
mod pointing;
mod query;
mod regions;
mod resolve;
mod selector;
mod snapshot;

use std::sync::Arc;

pub use choosing::Toggle;
pub use diff::Diff;
pub use dragging::Drop;
pub use element::{Brief, Element};
pub use filling::FillMode;
pub use frames::FrameInfo;
pub use indices::Indices;
pub use pointing::{Acted, Click, ClickMode};
pub use query::{Query, Target};
pub use resolve::{ACTION_TIMEOUT, Actionability, Probe, Request};
pub use selector::Selector;
pub use snapshot::{Cut, Extent, Snapshot, SnapshotOptions};

use super::{Library, Page};

/// In the order in which their top-level constants need each other.
const DOM: Library = Library {
    name: "dom",
    source: concat!(
        include_str!("../js/dom/tree.js"),
        include_str!("../js/dom/text.js"),
        include_str!("../js/dom/visibility.js"),
        include_str!("../js/dom/roles.js"),
        include_str!("../js/dom/names.js"),
        include_str!("../js/dom/controls.js"),
        include_str!("../js/dom/query.js"),
        include_str!("../js/dom/choose.js"),
        include_str!("../js/dom/registry.js"),
        include_str!("../js/dom/describe.js"),
        include_str!("../js/dom/locator.js"),
        include_str!("../js/dom/frames.js"),
        include_str!("../js/dom/scroll.js"),
        include_str!("../js/dom/motion.js"),
        include_str!("../js/dom/ready.js"),
        include_str!("../js/dom/guard.js"),
        include_str!("../js/dom/fields.js"),
        include_str!("../js/dom/options.js"),
        include_str!("../js/dom/forms.js"),
        include_str!("../js/dom/outline.js"),
        include_str!("../js/dom/snapshot.js"),
        include_str!("../js/dom/highlight.js"),
        include_str!("../js/dom/markdown.js"),
        include_str!("../js/dom/content.js"),
        include_str!("../js/dom/synthetic.js"),
        include_str!("../js/dom/watch.js"),
        include_str!("../js/dom/operations.js"),
        include_str!("../js/dom/api.js"),
    ),
};

/// A tab's elements, as its task numbers them.
#[derive(Clone)]
pub struct Dom {
    pub page: Arc<Page>,
    pub indices: Arc<Indices>,
}
