//! Reads a value as the type that its schema wants.

use serde_json::Value;

use super::Shape;

/// The value in a type that the schema names: text as the number or boolean that it spells, and the reverse.
pub fn coerce(value: &Value, shape: Shape) -> Option<Value> {
    let parsed = value.as_str().map(str::trim).and_then(|text| {
        let parsed = text.to_lowercase().parse().ok().or_else(|| text.parse::<i64>().ok().map(Value::from));
        parsed.filter(|parsed| parsed.is_number() || parsed.is_boolean())
    });
    let scalar = parsed.as_ref().unwrap_or(value);
    let whole = scalar.as_f64().filter(|number| number.fract() == 0.0).map(|whole| Value::from(whole as i64));
    let text = as_text(value).map(Value::from);
    [parsed, whole, text].into_iter().flatten().find(|candidate| shape.allows(candidate))
}

/// A string, number or boolean as text.
pub fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Reads `true`, `Yes`, `OFF` and the like where a boolean is wanted and text is not.
pub fn boolean_word(text: &str, shape: Shape) -> Option<bool> {
    let types = shape.types();
    match text.trim().to_lowercase().as_str() {
        _ if !types.contains(&"boolean") || types.contains(&"string") => None,
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// Reads a word of a command line, which has no type of its own.
pub fn from_word(text: &str, shape: Shape) -> Value {
    let types = shape.types();
    // `1.10` is not how JSON writes a number, so where any type will do, it is text.
    let is_exact = |value: &Value| !value.is_number() || as_text(value).as_deref() == Some(text);
    let fits =
        |value: &Value| !value.is_string() && if types.is_empty() { is_exact(value) } else { shape.allows(value) };
    match serde_json::from_str(text).ok().filter(fits) {
        Some(value) => value,
        None if types == ["array"] => text.split(',').map(|item| from_word(item.trim(), shape.items())).collect(),
        None => boolean_word(text, shape).map_or_else(|| text.into(), Value::from),
    }
}
