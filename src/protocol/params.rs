//! Checks parameters against their schema, and puts them in the form that the schema names: digit strings become
//! numbers, enumerated values take their own letter case, and nulls disappear.

use serde_json::{Map, Value};

use super::schema::{Shape, coerce::coerce};
use crate::{
    error::{Code, Error, Result},
    suggest::nearest,
};

#[derive(Default)]
struct Findings {
    mistyped: Vec<String>,
    out_of_range: Vec<String>,
    unknown: Vec<String>,
}

/// Gives the canonical parameters, and the names of those that no schema knows.
pub fn normalize(method: &str, shapes: &[Shape], params: Value) -> Result<(Value, Vec<String>)> {
    let mut params = match params {
        Value::Null => Map::new(),
        Value::Object(params) => params,
        other => return Err(invalid(method, vec![format!("`params` must be an object, not {}", shown(&other))])),
    };
    let mut findings = Findings::default();
    findings.object(shapes, &mut params, "");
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

impl Findings {
    fn object(&mut self, shapes: &[Shape], object: &mut Map<String, Value>, prefix: &str) {
        let property = |name: &str| shapes.iter().find_map(|shape| shape.property(name));
        // Where any JSON is allowed, null is a value.
        object.retain(|name, value| !value.is_null() || property(name).is_some_and(|shape| shape.types().is_empty()));
        for (name, value) in object.iter_mut() {
            match property(name) {
                Some(shape) => self.value(shape, value, &format!("{prefix}{name}")),
                None if shapes[0].0.get("additionalProperties").is_some_and(|others| others != false) => {}
                None => self.unknown.push(format!("{prefix}{name}")),
            }
        }
        let required = shapes.iter().flat_map(|shape| shape.required());
        for name in required.filter(|name| !object.contains_key(*name)) {
            let given = nearest(name, object.keys().map(String::as_str).filter(|given| property(given).is_none()));
            let hint = given.first().map(|given| format!(" (is `{given}` meant to be it?)")).unwrap_or_default();
            self.mistyped.push(format!("`{prefix}{name}` is required{hint}"));
        }
    }

    fn value(&mut self, shape: Shape, value: &mut Value, path: &str) {
        let types = shape.types();
        if !types.is_empty() && !shape.allows(value) {
            let Some(coerced) = coerce(value, shape) else {
                let mistake = format!("`{path}` must be of type {}, not {}", types.join(" or "), shown(value));
                return self.mistyped.push(mistake);
            };
            *value = coerced;
        }
        match (&shape.forms_for(value)[..], value) {
            (_, Value::String(text)) => self.text(shape, text, path),
            ([form], Value::Number(number)) => self.number(*form, number.as_f64().unwrap_or_default(), path),
            ([form], Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(form.items(), item, &format!("{path}[{index}]"));
                }
            }
            ([form], Value::Object(object)) if !form.names().is_empty() => {
                self.object(&[*form], object, &format!("{path}."))
            }
            _ => {}
        }
    }

    fn text(&mut self, shape: Shape, text: &mut String, path: &str) {
        let choices = shape.choices();
        if let Some(choice) = shape.choice(text) {
            *text = choice.to_owned();
        } else if !choices.is_empty() {
            self.out_of_range.push(format!("`{path}` must be one of {}, not \"{text:.40}\"", choices.join(", ")));
        } else if text.is_empty() && shape.0["minLength"] == 1 {
            self.mistyped.push(format!("`{path}` must not be empty"));
        }
    }

    fn number(&mut self, shape: Shape, number: f64, path: &str) {
        let bounds = [("minimum", "at least", -1.0), ("maximum", "at most", 1.0)];
        for (keyword, words, side) in bounds {
            if let Some(bound) = shape.0[keyword].as_f64().filter(|bound| (number - bound) * side > 0.0) {
                self.out_of_range.push(format!("`{path}` must be {words} {bound}, not {number}"));
            }
        }
    }
}
