//! Checks parameters against their schema, and puts them in the form that the schema names: digit strings become
//! numbers, enumerated values take their own letter case, and nulls disappear.

use serde_json::{Map, Value};

use crate::error::{Code, Error, Result};

#[derive(Default)]
struct Findings {
    mistyped: Vec<String>,
    out_of_range: Vec<String>,
    unknown: Vec<String>,
}

/// Gives the canonical parameters, and the names of those that no schema knows.
pub fn normalize(method: &str, schemas: &[&Value], params: Value) -> Result<(Value, Vec<String>)> {
    let mut params = match params {
        Value::Null => Map::new(),
        Value::Object(params) => params,
        other => return Err(invalid(method, vec![format!("`params` must be an object, not {}", shown(&other))])),
    };
    let mut findings = Findings::default();
    findings.object(schemas, &mut params, "");
    if findings.unknown.iter().any(|name| name == "timeout") {
        findings.mistyped.push("`timeout` has no unit; use `timeoutMs`".into());
    }
    if !findings.mistyped.is_empty() {
        return Err(invalid(method, [findings.mistyped, findings.out_of_range].concat()));
    }
    if !findings.out_of_range.is_empty() {
        return Err(Error { code: Code::InvalidArgument, ..invalid(method, findings.out_of_range) });
    }
    Ok((params.into(), findings.unknown))
}

pub fn invalid(method: &str, errors: Vec<String>) -> Error {
    Code::InvalidParams.error(format!("{method}: {}", errors.join("; "))).with("errors", errors)
}

/// Up to three of `known` that look like `word`, the likeliest first.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let word: String = word.to_lowercase().chars().take(80).collect();
    let score =
        |name: &str| strsim::jaro_winkler(&word, &name.to_lowercase()) + if name.contains(&word) { 0.1 } else { 0.0 };
    let mut scored: Vec<_> = known.map(|name| (score(name), name)).filter(|(score, _)| *score > 0.8).collect();
    scored.sort_by(|first, second| second.0.total_cmp(&first.0));
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

/// The schema itself, or each branch of a union.
fn branches(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(union) => union.iter().flat_map(branches).collect(),
        None => vec![schema],
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The JSON types that a schema allows, apart from null; none means any.
pub fn types(schema: &Value) -> Vec<&str> {
    let mut types: Vec<_> =
        branches(schema).into_iter().flat_map(|branch| listed(&branch["type"])).filter_map(Value::as_str).collect();
    types.retain(|name| *name != "null");
    types.dedup();
    types
}

/// The strings that a schema enumerates.
pub fn choices(schema: &Value) -> Vec<&str> {
    let listed = branches(schema).into_iter().flat_map(|branch| listed(branch.get("enum").unwrap_or(&branch["const"])));
    listed.filter_map(Value::as_str).collect()
}

/// A wrong value may be a password, so only its kind is named.
fn shown(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "this number",
        Value::String(_) => "this text",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn converted(value: &Value, name: &str) -> Option<Value> {
    match (value, name) {
        (Value::String(text), "integer" | "number" | "boolean") => {
            let parsed: Value =
                text.trim().to_lowercase().parse().ok().or_else(|| text.trim().parse::<i64>().ok().map(Into::into))?;
            if has_type(&parsed, name) { Some(parsed) } else { converted(&parsed.as_f64()?.into(), name) }
        }
        (Value::Number(number), "integer") => {
            number.as_f64().filter(|number| number.fract() == 0.0).map(|whole| (whole as i64).into())
        }
        (Value::Number(_) | Value::Bool(_), "string") => Some(value.to_string().into()),
        _ => None,
    }
}

impl Findings {
    fn object(&mut self, schemas: &[&Value], object: &mut Map<String, Value>, prefix: &str) {
        let property = |name: &str| schemas.iter().find_map(|schema| schema["properties"].get(name));
        // Where any JSON is allowed, null is a value.
        object.retain(|name, value| !value.is_null() || property(name).is_some_and(|schema| types(schema).is_empty()));
        for (name, value) in object.iter_mut() {
            match property(name) {
                Some(schema) => self.value(schema, value, &format!("{prefix}{name}")),
                None if schemas[0].get("additionalProperties").is_some_and(|others| others != false) => {}
                None => self.unknown.push(format!("{prefix}{name}")),
            }
        }
        let required = schemas.iter().flat_map(|schema| listed(&schema["required"])).filter_map(Value::as_str);
        for name in required.filter(|name| !object.contains_key(*name)) {
            let given = nearest(name, object.keys().map(String::as_str).filter(|given| property(given).is_none()));
            let hint = given.first().map(|given| format!(" (is `{given}` meant to be it?)")).unwrap_or_default();
            self.mistyped.push(format!("`{prefix}{name}` is required{hint}"));
        }
    }

    fn value(&mut self, schema: &Value, value: &mut Value, path: &str) {
        let types = types(schema);
        if !types.is_empty() && !types.iter().any(|name| has_type(value, name)) {
            match types.iter().find_map(|name| converted(value, name)) {
                Some(converted) => *value = converted,
                None => {
                    return self.mistyped.push(format!(
                        "`{path}` must be of type {}, not {}",
                        types.join(" or "),
                        shown(value)
                    ));
                }
            }
        }
        let fits = |branch: &&Value| {
            listed(&branch["type"]).iter().filter_map(Value::as_str).any(|name| has_type(value, name))
        };
        let fitting: Vec<_> = branches(schema).into_iter().filter(fits).collect();
        match (value, &fitting[..]) {
            (Value::String(text), _) => self.text(schema, text, path),
            (Value::Number(number), [branch]) => self.number(branch, number.as_f64().unwrap_or_default(), path),
            (Value::Array(items), [branch]) => {
                let items = items.iter_mut().enumerate();
                items.for_each(|(index, item)| self.value(&branch["items"], item, &format!("{path}[{index}]")));
            }
            (Value::Object(object), [branch]) if branch.get("properties").is_some() => {
                self.object(&[branch], object, &format!("{path}."))
            }
            _ => {}
        }
    }

    fn text(&mut self, schema: &Value, text: &mut String, path: &str) {
        let choices = choices(schema);
        match choices.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim())) {
            Some(choice) => *text = (*choice).to_owned(),
            None if !choices.is_empty() => {
                self.out_of_range.push(format!("`{path}` must be one of {}, not \"{text:.40}\"", choices.join(", ")))
            }
            None if text.is_empty() && schema["minLength"] == 1 => {
                self.mistyped.push(format!("`{path}` must not be empty"))
            }
            None => {}
        }
    }

    fn number(&mut self, schema: &Value, number: f64, path: &str) {
        let bounds = [("minimum", "at least", -1.0), ("maximum", "at most", 1.0)];
        for (keyword, words, side) in bounds {
            if let Some(bound) = schema[keyword].as_f64().filter(|bound| (number - bound) * side > 0.0) {
                self.out_of_range.push(format!("`{path}` must be {words} {bound}, not {number}"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn typed_forms_mean_what_clean_ones_do(timeout in 0u32..130_000, until in "(?i-u) ?load ?") {
            let navigate = crate::commands::find("navigate").unwrap();
            let outcome = |params| navigate.prepare(params).map(|prepared| prepared.params).map_err(|error| error.message);
            let clean = outcome(json!({"url": "a", "timeoutMs": timeout, "waitUntil": "load"}));
            prop_assert_eq!(clean.is_ok(), (1..=120_000).contains(&timeout));
            prop_assert_eq!(outcome(json!({"url": "a", "timeoutMs": format!(" {timeout}"), "waitUntil": until, "x": null})), clean);
        }
    }
}
