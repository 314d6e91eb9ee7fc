//! The front ends. They decode, guard and encode, and hold no browser logic.

pub mod cli;
pub mod server;

mod call;
mod dashboard;
mod doctor;
mod mcp;
mod output;
mod run;
