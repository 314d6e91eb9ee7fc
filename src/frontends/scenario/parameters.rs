//! Checks a step's parameters against their schema, line by line, and finds their variables.

use std::{collections::BTreeSet, env};

use serde_json::Value;

use super::{
    document::{Content, Mistake, Node},
    variables::{Pattern, Syntax, Template, Variables},
};
use crate::frontends::schema::{Shape, unknown};

/// What is known at a point in a scenario.
#[derive(Default)]
pub struct Scope {
    /// The names that earlier steps save. They hide the environment's.
    pub saved: BTreeSet<String>,
    pub environment: Variables,
    pub mistakes: Vec<Mistake>,
}

impl Scope {
    pub fn complain(&mut self, node: &Node, message: impl Into<String>) {
        self.mistakes.push(node.place.mistake(message));
    }

    /// `owner` is the method or key that the entries stand under.
    pub fn mapping(&mut self, owner: &str, entries: &[(String, Node)], shape: Shape) -> Pattern {
        let names = shape.names();
        let entries = entries.iter().map(|(key, node)| {
            let inner = shape.property(key).unwrap_or_else(|| {
                if !names.is_empty() {
                    self.complain(node, unknown(&format!("{owner} parameter"), key, names.iter().copied()));
                }
                Shape::anything()
            });
            if node.is_null() && inner.types().contains(&"string") {
                self.complain(node, format!("`{key}` has no value; put a value that starts with # in quotes"));
            }
            (key.clone(), self.value(key, node, inner, Syntax::of(owner, key)))
        });
        Pattern::Map(entries.collect())
    }

    fn value(&mut self, key: &str, node: &Node, shape: Shape, syntax: Syntax) -> Pattern {
        match &node.content {
            Content::Map(entries) => self.mapping(key, entries, shape),
            Content::List(items) => {
                Pattern::List(items.iter().map(|item| self.value(key, item, shape.items(), syntax)).collect())
            }
            Content::Scalar { value: Value::String(text), .. } => match shape.boolean(text) {
                Some(boolean) => Pattern::Fixed(boolean.into()),
                None => {
                    let words = shape.words();
                    let is_known = words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
                    if !words.is_empty() && !is_known && !text.contains("${") {
                        self.complain(node, unknown(&format!("{key} value"), text, words));
                    }
                    self.text(node, text, syntax)
                }
            },
            Content::Scalar { value, spelling: Some(spelling) } => {
                let types = shape.types();
                let kinds: &[&str] = if value.is_boolean() { &["boolean"] } else { &["integer", "number"] };
                let is_text = types.contains(&"string") && !kinds.iter().any(|kind| types.contains(kind));
                Pattern::Fixed(if is_text { spelling.as_str().into() } else { value.clone() })
            }
            Content::Scalar { value, .. } => Pattern::Fixed(value.clone()),
        }
    }

    fn text(&mut self, node: &Node, text: &str, syntax: Syntax) -> Pattern {
        let template = match Template::parse(text, syntax, |name| self.saved.contains(name)) {
            Ok(template) => template,
            Err(cause) => {
                self.complain(node, cause);
                return Pattern::Fixed(text.into());
            }
        };
        for name in template.names() {
            match env::var(name) {
                _ if self.saved.contains(name) => {}
                Ok(value) => drop(self.environment.insert(name.to_owned(), value.into())),
                Err(env::VarError::NotPresent) => self.complain(node, self.unset(name)),
                Err(_) => self.complain(node, format!("${{{name}}} is not valid UTF-8")),
            }
        }
        Pattern::Text(template)
    }

    fn unset(&self, name: &str) -> String {
        let known = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).chain(self.saved.iter().cloned());
        let distances =
            known.map(|known| (strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase()), known));
        let near = distances.min().filter(|(distance, _)| *distance <= name.len() / 3);
        let hint = near.map(|(_, known)| format!("; did you mean ${{{known}}}?")).unwrap_or_default();
        format!("${{{name}}} is not set in the environment or saved by an earlier step{hint}")
    }
}
