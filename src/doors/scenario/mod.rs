//! Scenario files, read and checked before any browser starts. docs/scenarios.md defines the format.

mod document;
mod files;
mod load;
mod mask;
mod parameters;
mod variables;

use std::path::PathBuf;

use document::Place;
pub use load::load_all;
pub use mask::Mask;
use serde_json::{Map, Value, json};
use variables::Pattern;
pub use variables::Variables;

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
    pub place: Place,
    pub method: String,
    /// With the step's `expect` among them.
    pub params: Pattern,
    /// Variable names, each with a dotted path into the reply's `data`.
    pub saves: Vec<(String, String)>,
    /// The step as its file has it, which holds no variable's value.
    written: Value,
}

impl Step {
    /// The parameters' values on one short line.
    pub fn summary(&self) -> String {
        fn words(value: &Value) -> Vec<String> {
            match value {
                Value::Null => Vec::new(),
                Value::String(text) => text.split_whitespace().map(str::to_owned).collect(),
                Value::Array(items) => items.iter().flat_map(words).collect(),
                Value::Object(entries) => entries.values().flat_map(words).collect(),
                other => vec![other.to_string()],
            }
        }
        let mut entries = self.written.as_object().into_iter().flatten();
        let params = entries.find(|(key, _)| key.trim().eq_ignore_ascii_case(&self.method));
        shorten(&params.map(|(_, params)| words(params)).unwrap_or_default().join(" "), 80)
    }

    pub fn source(&self) -> String {
        shorten(&serde_saphyr::to_string(&json!([self.written])).unwrap_or_default(), 4000)
    }
}

pub fn shorten(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
