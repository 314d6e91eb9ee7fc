//! Finds, spawns and supervises drivers, or connects to running ones, and opens WebDriver sessions on them.

mod attach;
mod capabilities;
pub mod discover;
mod engine;
mod firefox_extension;
mod link;
mod network;
mod process;
mod session;
mod socket;

pub use engine::Engine;
pub use firefox_extension::cookie_channel;
pub use link::{Link, loopback_hint};
pub use session::{Launch, Session, VendorCommand};
pub use socket::Socket as BidiSocket;

/// HTTP clients wrap the cause worth telling in several errors that say nothing.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
