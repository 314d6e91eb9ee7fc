//! Checks a step's parameters against their schema, line by line, and finds their variables.

use std::{collections::BTreeSet, env};

use serde_json::Value;

use super::{
    document::{Content, Mistake, Node},
    variables::{Pattern, Syntax, Template, Variables},
};
use crate::{
    commands::ASSERTIONS,
    protocol::schema::{Shape, coerce::boolean_word},
    suggest::{nearest, unknown},
};

/// What is known at a point in a scenario.
#[derive(Default)]
pub struct Scope {
    /// The names that earlier steps save. They hide the environment's.
    pub saved: BTreeSet<String>,
    pub environment: Variables,
    pub mistakes: Vec<Mistake>,
}

impl Scope {
    pub fn report_mistake(&mut self, node: &Node, message: impl Into<String>) {
        self.mistakes.push(node.location.mistake(message));
    }

    /// `owner` is the method or key that the entries stand under, and `script` a key whose value is JavaScript.
    pub fn mapping(&mut self, owner: &str, entries: &[(String, Node)], shape: Shape, script: Option<&str>) -> Pattern {
        let names = shape.names();
        let entries = entries.iter().map(|(key, node)| {
            let inner = shape.property(key).unwrap_or_else(|| {
                if !names.is_empty() {
                    self.report_mistake(node, unknown(&format!("{owner} parameter"), key, names.iter().copied()));
                }
                Shape::ANY
            });
            if node.is_null() && inner.types().contains(&"string") {
                self.report_mistake(node, format!("`{key}` has no value; put a value that starts with # in quotes"));
            }
            let syntax = if script == Some(key) { Syntax::Script } else { Syntax::of(owner, key) };
            (key.clone(), self.value(key, node, inner, syntax))
        });
        let mut entries: Vec<_> = entries.collect();
        // A variable from the environment or the page is text, whatever it stands for.
        let compares_variable = |(key, value): &(String, Pattern)| {
            ["equals", "notEquals", "contains"].contains(&key.as_str()) && value.uses(&|_| true)
        };
        if ASSERTIONS.contains(&owner) && entries.iter().any(compares_variable) {
            entries.insert(0, ("coerce".into(), Pattern::Fixed(true.into())));
        }
        Pattern::Map(entries)
    }

    fn value(&mut self, key: &str, node: &Node, shape: Shape, syntax: Syntax) -> Pattern {
        match &node.content {
            Content::Map(entries) => self.mapping(key, entries, shape, None),
            Content::List(items) => {
                Pattern::List(items.iter().map(|item| self.value(key, item, shape.items(), syntax)).collect())
            }
            Content::Scalar { value: Value::String(text), .. } => match boolean_word(text, shape) {
                Some(boolean) => Pattern::Fixed(boolean.into()),
                None => {
                    let choices = shape.choices();
                    if !choices.is_empty() && shape.choice(text).is_none() && !text.contains("${") {
                        self.report_mistake(node, unknown(&format!("{key} value"), text, choices));
                    }
                    self.text(node, text, syntax)
                }
            },
            Content::Scalar { value, spelling: Some(spelling) }
                if !shape.allows(value) && shape.types().contains(&"string") =>
            {
                Pattern::Fixed(spelling.as_str().into())
            }
            Content::Scalar { value, .. } => Pattern::Fixed(value.clone()),
        }
    }

    fn text(&mut self, node: &Node, text: &str, syntax: Syntax) -> Pattern {
        let template = match Template::parse(text, syntax, |name| self.saved.contains(name)) {
            Ok(template) => template,
            Err(cause) => {
                self.report_mistake(node, cause);
                return Pattern::Fixed(text.into());
            }
        };
        for name in template.names() {
            match env::var(name) {
                _ if self.saved.contains(name) => {}
                Ok(value) => drop(self.environment.insert(name.to_owned(), value.into())),
                Err(env::VarError::NotPresent) => self.report_mistake(node, self.unset(name)),
                Err(_) => self.report_mistake(node, format!("${{{name}}} is not valid UTF-8")),
            }
        }
        Pattern::Text(template)
    }

    fn unset(&self, name: &str) -> String {
        let environment: Vec<_> = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
        let near = nearest(name, environment.iter().chain(&self.saved).map(String::as_str));
        let hint = near.first().map(|known| format!("; did you mean ${{{known}}}?")).unwrap_or_default();
        format!("${{{name}}} is not set in the environment or saved by an earlier step{hint}")
    }
}
