//! Finds, spawns and supervises drivers, or connects to running ones, and opens WebDriver sessions on them.

mod capabilities;
pub mod discover;
mod engine;
mod firefox_extension;
mod process;
mod session;

pub use engine::Engine;
pub use session::{BidiSocket, Launch, Session, VendorCommand};
