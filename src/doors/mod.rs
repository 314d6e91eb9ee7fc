//! The front doors. They decode, guard and encode, and hold no browser logic.

pub mod cli;
mod dashboard;
mod server;
