//! Changes that fit a generated schema to its readers.

use serde_json::{Value, json};

use super::Shape;

/// Edits a schema, and then each schema inside it.
fn walk(schema: &mut Value, edit: fn(&mut Value)) {
    edit(schema);
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), inner) {
            ("properties" | "$defs", Value::Object(named)) => named.values_mut().for_each(|inner| walk(inner, edit)),
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(list)) => {
                list.iter_mut().for_each(|inner| walk(inner, edit))
            }
            ("items" | "additionalProperties", inner) => walk(inner, edit),
            _ => {}
        }
    }
}

/// A reply leaves out its nulls, so a field that may hold any value may be absent, as is one that is only ever read.
pub(super) fn excuse_nulls(schema: &mut Value) {
    walk(schema, |schema| {
        let shape = Shape(schema);
        let mut sent = shape.required();
        sent.retain(|name| {
            shape.property(name).is_some_and(|field| !field.types().is_empty() && field.0["writeOnly"] != true)
        });
        if schema.get("required").is_some() {
            schema["required"] = json!(sent);
        }
    });
}

/// `uint32` and the like are no formats of JSON Schema, and strict validators refuse them.
pub(super) fn drop_rust_formats(schema: &mut Value) {
    walk(schema, |schema| {
        let Some(keywords) = schema.as_object_mut() else { return };
        let is_rusts = |format: &str| ["int", "uint", "float", "double"].iter().any(|kind| format.starts_with(kind));
        keywords.retain(|keyword, value| keyword != "format" || !value.as_str().is_some_and(is_rusts));
    });
}

/// Leaves out what a model does not need, and the `null` alternatives that some clients cannot read.
pub fn simplify(schema: &mut Value) {
    drop_rust_formats(schema);
    walk(schema, simplify_keywords);
}

fn simplify_keywords(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, value| match keyword.as_str() {
        "default" => !value.is_null() && *value != false,
        "minimum" => *value != 0,
        _ => true,
    });
    for keyword in ["type", "enum", "anyOf"] {
        let Some(Value::Array(choices)) = keywords.get_mut(keyword) else { continue };
        choices
            .retain(|choice| !choice.is_null() && choice["type"] != "null" && (keyword != "type" || choice != "null"));
        match (keyword, choices.clone().as_slice()) {
            ("type", [only]) => keywords[keyword] = only.clone(),
            ("anyOf", [Value::Object(only)]) => {
                keywords.shift_remove(keyword);
                for (keyword, value) in only {
                    keywords.entry(keyword).or_insert(value.clone());
                }
                return simplify_keywords(schema);
            }
            _ => {}
        }
    }
}
