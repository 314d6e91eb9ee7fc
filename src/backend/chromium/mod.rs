//! Chrome, Chromium and Edge.

pub mod bidi;
pub mod classic;
mod launch;
mod modifiers;
mod network;
mod relay;

pub use launch::engine_request;
