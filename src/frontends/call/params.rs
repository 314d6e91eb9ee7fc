//! `key=value` words to a command's parameters. The schema decides each value's type, so `text=007` stays text.

use serde_json::{Map, Value};

use crate::{
    commands::REGISTRY,
    protocol::{
        Command,
        schema::{Shape, coerce::from_word},
    },
    suggest::unknown,
};

pub fn parse(command: &Command, words: &[String]) -> Result<Value, String> {
    let mut params = Value::Object(Map::new());
    if words.is_empty() {
        return Ok(params);
    }
    let schema = REGISTRY.params_of(command);
    for word in words {
        if word.trim_start().starts_with('{') {
            let object: Map<_, _> =
                serde_json::from_str(word).map_err(|cause| format!("the parameters are not JSON: {cause}"))?;
            for (key, value) in object {
                *slot(&mut params, Shape(&schema), &key)?.0 = value;
            }
            continue;
        }
        let (path, text) = word
            .split_once('=')
            .ok_or_else(|| format!("`{word}` is not key=value; see `tabwire call {} --help`", command.name))?;
        let (slot, shape) = slot(&mut params, Shape(&schema), path.trim().trim_end_matches(':'))?;
        *slot = match path.strip_suffix(':') {
            Some(path) => serde_json::from_str(text).map_err(|cause| format!("`{path}` is not JSON: {cause}"))?,
            None => from_word(text, shape),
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
            None if shape.names().is_empty() => Shape::ANY,
            None => return Err(unknown("parameter", key, shape.names())),
        };
        if !value.is_object() && !value.is_null() {
            return Err(twice());
        }
        value = &mut value[key];
    }
    if value.is_null() { Ok((value, shape)) } else { Err(twice()) }
}

/// The words that `parse` reads back as these parameters.
pub fn words(command: &Command, params: &Map<String, Value>) -> Vec<String> {
    let schema = REGISTRY.params_of(command);
    let word = |(key, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let shape = Shape(&schema).property(key).unwrap_or(Shape::ANY);
        if from_word(&text, shape) == *value { format!("{key}={text}") } else { format!("{key}:={value}") }
    };
    params.iter().map(word).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn every_example_in_the_help_reads_back() {
        for command in REGISTRY.commands() {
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
            let parsed = parse(REGISTRY.find("navigate").unwrap(), &[format!("url={text}")]);
            prop_assert_eq!(parsed.unwrap(), json!({"url": text}));
        }
    }
}
