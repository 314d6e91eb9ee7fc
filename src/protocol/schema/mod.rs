//! JSON Schemas: made from types, read by whatever takes parameters, and published as one document.

pub mod coerce;
mod document;
mod edit;
mod shape;

pub use document::document;
pub use edit::simplify;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;
pub use shape::Shape;

pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.into()
}
