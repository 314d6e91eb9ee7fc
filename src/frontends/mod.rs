//! The front doors. They decode, guard and encode, and hold no browser logic.

pub mod cli;

mod call;
mod dashboard;
mod doctor;
mod mcp;
mod run;
mod server;

mod client;
mod output;
mod report;
mod scenario;
mod schema;
