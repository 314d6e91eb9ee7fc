//! A browser automation service: one JSON vocabulary, on stock Chrome and Firefox.
//!
//! A [`Service`] answers the requests of docs/protocol.md, directly or on a [`Listener`]. Several can share a process.
//!
//! ```
//! use serde_json::json;
//! use tabwire::{Config, Service};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let mut config = Config::from_flags(["--max-tasks", "4"])?;
//! config.data_dir = folder.path().into();
//! let service = Service::new(config)?;
//!
//! // A `start` request would launch a browser.
//! let reply = service.submit(json!({"method": "list_tasks"})).await;
//! assert!(reply.ok);
//! assert_eq!(reply.data["count"], 0);
//!
//! service.shut_down(std::time::Duration::from_secs(10)).await;
//! # Ok(())
//! # }
//! ```

mod backend;
mod client;
mod commands;
mod config;
mod drivers;
mod error;
mod frontends;
mod http;
mod json;
mod page;
mod poll;
mod protocol;
mod redact;
mod runner;
mod service;
mod suggest;
mod tasks;
mod typed_url;
mod url_match;

pub use config::Config;
pub use error::{Code, Error};
pub use frontends::{cli::main, server::Listener};
pub use protocol::Reply;
pub use service::Service;

/// The parsers that fuzz/ drives.
#[doc(hidden)]
pub mod fuzz {
    pub use crate::{
        commands::xml,
        page::{dom::Selector, keys},
        url_match::UrlPattern,
    };
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(10049), failure_persistence: None, ..Config::default() }
}
