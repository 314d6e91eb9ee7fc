//! tabwire's layers, from the top. Each imports only those after it; docs/architecture.md explains them.

pub mod frontends;

pub mod commands;

pub mod tasks;

pub mod page;

pub mod backend;

pub mod drivers;

pub mod config;

pub mod error;
pub mod json;
pub mod typed_url;
pub mod url_match;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(10049), failure_persistence: None, ..Config::default() }
}
