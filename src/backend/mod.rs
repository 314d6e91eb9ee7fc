//! A connected browser and its tabs. The layers above see `Backend`, `UserContext`, `Tab` and `Capabilities`.
//!
//! `bidi` and `classic` follow the specifications. Each engine's folder adds what they lack, through the traits of
//! `delegate`, and `connect` picks the pair.

mod bidi;
mod browser;
mod capabilities;
mod cdp;
mod chromium;
mod classic;
mod connect;
mod cookie;
mod delegate;
mod driver_error;
mod emulation;
mod event;
mod event_hub;
#[cfg(test)]
pub mod fake;
mod firefox;
mod focus;
mod input;
mod input_guard;
mod network;
mod tab;
mod tab_state;
mod tile;
mod types;
mod user_context;

pub use browser::Backend;
use capabilities::Capabilities;
pub use capabilities::WireKind;
pub use connect::{Connector, WebDriver, may_have_user_contexts};
pub use cookie::{Cookie, SameSite};
use cookie::{ReportedCookie, unless_refused};
use delegate::{BrowserDelegate, Delegates, Parts, SessionDelegate, TabDelegate, Wire};
use driver_error::{driver_error, no_history_entry, unreadable};
pub use emulation::{Position, Setting};
pub use event::{Dialog, DialogAnswer, Event, NavigationEnd, Observer, WindowEvent};
use event_hub::EventHub;
use input::actions;
pub use input::{ALT, Button, CONTROL, Input, META, Point, SHIFT};
pub use input_guard::InputGuard;
pub use network::{BodySide, Header, Network, Purpose, Response, Stage, Subscription, Traffic, Verdict};
use network::{Interception, reason_phrase};
pub use tab::Tab;
pub use tab_state::{Download, TabState};
pub use tile::Tile;
use types::{Base64, Data};
pub use types::{Capture, Destination, FrameId, NodeId, PaperSize, PrintOptions, Rect, Viewport, WindowId, World};
pub use user_context::UserContext;
