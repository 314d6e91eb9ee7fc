//! `key=value` words to a command's parameters. The schema decides each value's type, so `text=007` stays text.

use serde_json::{Map, Value};

use crate::{
    commands::Command,
    frontends::schema::{Shape, params_of, unknown},
};

pub fn parse(command: &Command, words: &[String]) -> Result<Value, String> {
    let mut params = Value::Object(Map::new());
    if words.is_empty() {
        return Ok(params);
    }
    let schema = params_of(command);
    for word in words {
        if word.trim_start().starts_with('{') {
            let object: Map<_, _> =
                serde_json::from_str(word).map_err(|cause| format!("the parameters are not JSON: {cause}"))?;
            for (key, value) in object {
                *slot(&mut params, Shape::new(&schema), &key)?.0 = value;
            }
            continue;
        }
        let (path, text) = word
            .split_once('=')
            .ok_or_else(|| format!("`{word}` is not key=value; see `tabwire call {} --help`", command.name))?;
        let (slot, shape) = slot(&mut params, Shape::new(&schema), path.trim().trim_end_matches(':'))?;
        *slot = match path.strip_suffix(':') {
            Some(path) => serde_json::from_str(text).map_err(|cause| format!("`{path}` is not JSON: {cause}"))?,
            None => typed(text, shape),
        };
    }
    Ok(params)
}

/// The empty place that a dotted path names, and its schema.
fn slot<'v, 's>(
    mut value: &'v mut Value,
    mut shape: Shape<'s>,
    path: &str,
) -> Result<(&'v mut Value, Shape<'s>), String> {
    let twice = || format!("`{path}` is given twice");
    for key in path.split('.') {
        shape = match shape.property(key) {
            Some(inner) => inner,
            None if shape.names().is_empty() => Shape::anything(),
            None => return Err(unknown("parameter", key, shape.names())),
        };
        if !value.is_object() && !value.is_null() {
            return Err(twice());
        }
        value = &mut value[key];
    }
    if value.is_null() { Ok((value, shape)) } else { Err(twice()) }
}

fn typed(text: &str, shape: Shape) -> Value {
    let types = shape.types();
    let fits = |value: &Value| match value {
        Value::Array(_) => types.contains(&"array"),
        Value::Object(_) => types.contains(&"object"),
        Value::Bool(_) => types.contains(&"boolean"),
        Value::Number(_) => types.contains(&"integer") || types.contains(&"number"),
        _ => false,
    };
    // `1.10` is not how JSON writes a number, so where any type will do, it is text.
    let is_exact = |value: &Value| {
        !value.is_string() && (!value.is_number() || serde_json::to_string(value).is_ok_and(|json| json == text))
    };
    match serde_json::from_str(text).ok().filter(|value| if types.is_empty() { is_exact(value) } else { fits(value) }) {
        Some(value) => value,
        None if types == ["array"] => text.split(',').map(|item| typed(item.trim(), shape.items())).collect(),
        None => shape.boolean(text).map_or_else(|| text.into(), Value::from),
    }
}

/// The words that `parse` reads back as these parameters.
pub fn words(command: &Command, params: &Map<String, Value>) -> Vec<String> {
    let schema = params_of(command);
    let word = |(key, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let shape = Shape::new(&schema).property(key).unwrap_or_else(Shape::anything);
        if typed(&text, shape) == *value { format!("{key}={text}") } else { format!("{key}:={value}") }
    };
    params.iter().map(word).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::commands;

    #[test]
    fn every_example_in_the_help_reads_back() {
        for command in commands::all() {
            let example = command.example.clone();
            assert_eq!(
                parse(command, &words(command, example.as_object().unwrap())).unwrap(),
                example,
                "{}",
                command.name
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_stays_text(text in prop_oneof![any::<String>(), "(true|null|007|1e3|\\[1\\]|\"a\"|a=b|)"]) {
            let parsed = parse(commands::find("navigate").unwrap(), &[format!("url={text}")]);
            prop_assert_eq!(parsed.unwrap(), json!({"url": text}));
        }
    }
}
