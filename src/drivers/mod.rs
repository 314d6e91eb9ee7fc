//! Finds, spawns and supervises drivers, or connects to running ones, and opens WebDriver sessions on them.

mod attach;
mod capabilities;
pub mod discover;
mod engine;
mod link;
mod process;
pub mod proxy_script;
mod session;
mod socket;

pub use capabilities::{EngineRequest, Launch, SessionRequest};
pub use engine::Engine;
pub use link::loopback_hint;
pub use process::DriverProcess;
pub use session::Session;
pub use socket::Socket;
