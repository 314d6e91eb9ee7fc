//! From a request to its reply: what a command is, and how one is validated, queued, run and recorded.

mod call;
mod command;
pub mod connection;
mod dispatch;
mod history;
mod masking;
mod metrics;
pub mod params;
mod registry;
mod reply;
pub mod schema;
mod shutdown;

pub use call::Call;
pub use command::{Command, Nothing, Queue, Run, Tag};
pub use connection::Connection;
pub use dispatch::Dispatcher;
pub use registry::{Checks, Group, Prepared, Registry};
pub use reply::Reply;
