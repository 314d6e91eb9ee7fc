//! Firefox.

pub mod bidi;
pub mod classic;
mod extension;
mod launch;

pub use launch::engine_request;
