//! Scenario files, read and checked before any browser starts. docs/scenarios.md defines the format.

mod caption;
mod document;
mod files;
mod load;
mod parameters;
mod variables;

use std::path::PathBuf;

pub use caption::{Caption, shorten};
use document::Location;
pub use load::load_all;
use serde_json::{Map, Value};
use variables::Pattern;
pub use variables::{Variables, redactor};

#[derive(Debug)]
pub struct Scenario {
    pub name: String,
    pub description: Option<String>,
    pub file: PathBuf,
    /// Parameters for `start`.
    pub start: Map<String, Value>,
    /// With included files in place; never empty.
    pub steps: Vec<Step>,
    /// The environment variables that it uses.
    pub environment: Variables,
}

#[derive(Debug)]
pub struct Step {
    pub location: Location,
    pub method: &'static str,
    /// With the step's `expect` among them.
    pub params: Pattern,
    /// Variable names, each with a dotted path into the reply's `data`.
    pub saves: Vec<(String, String)>,
    pub caption: Caption,
}
