//! `${NAME}` in a scenario's values. What a variable holds is data: it is never expanded again, and never becomes code.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use crate::redact::Redactor;

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\{|\$\{ *([A-Za-z_][A-Za-z0-9_]*) *\}|\$\{").expect("valid"));

pub type Variables = BTreeMap<String, Value>;

/// Hides the environment's values in text that came back from a page or the service.
pub fn redactor(environment: &Variables) -> Redactor {
    let mut redactor = Redactor::default();
    for (name, value) in environment {
        redactor.add_variable(name, value.as_str().unwrap_or_default().trim());
    }
    redactor
}

/// How a parameter's text will be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Text,
    Selector,
    Script,
}

impl Syntax {
    /// `owner` is the method or the key of the mapping that holds `key`.
    pub fn of(owner: &str, key: &str) -> Self {
        match key {
            _ if owner == "vars" => Self::Text,
            "js" | "expression" | "readback" => Self::Script,
            "selector" | "targetSelector" | "scope" | "trigger" => Self::Selector,
            _ => Self::Text,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Literal(String),
    Variable(String),
}

/// A string of a scenario, split at its variables.
#[derive(Clone, Debug)]
pub struct Template {
    parts: Vec<Part>,
    syntax: Syntax,
}

impl Template {
    /// In a script, `${...}` is JavaScript's own unless the name is in capitals or `is_saved`.
    pub fn parse(text: &str, syntax: Syntax, is_saved: impl Fn(&str) -> bool) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut done = 0;
        for found in REFERENCE.captures_iter(text) {
            let whole = found.get_match();
            parts.push(Part::Literal(text[done..whole.start()].to_owned()));
            done = whole.end();
            let ours = |name: &&str| syntax != Syntax::Script || is_saved(name) || !name.contains(char::is_lowercase);
            parts.push(match found.get(1).map(|name| name.as_str()).filter(ours) {
                Some(name) => Part::Variable(name.to_owned()),
                None if whole.as_str() == "$${" => Part::Literal("${".into()),
                None if syntax == Syntax::Script => Part::Literal(whole.as_str().to_owned()),
                None => {
                    return Err(
                        "a variable is written ${NAME}, in letters, digits and _; write $${ for a literal ${".into()
                    );
                }
            });
        }
        parts.push(Part::Literal(text[done..].to_owned()));
        parts.retain(|part| *part != Part::Literal(String::new()));
        Ok(Self { parts, syntax })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Variable(name) => Some(name.as_str()),
            Part::Literal(_) => None,
        })
    }

    /// A template that is one variable and nothing else keeps that value's JSON type.
    pub fn fill(&self, variables: &Variables) -> Value {
        let value = |name: &String| variables.get(name).unwrap_or(&Value::Null);
        if let ([Part::Variable(name)], Syntax::Text) = (self.parts.as_slice(), self.syntax) {
            return value(name).clone();
        }
        let mut filled = String::new();
        for part in &self.parts {
            let text = match part {
                Part::Literal(text) => text.clone(),
                Part::Variable(name) => self.quoted(value(name), &filled),
            };
            filled.push_str(&text);
        }
        filled.into()
    }

    fn quoted(&self, value: &Value, before: &str) -> String {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match self.syntax {
            Syntax::Script if !text.bytes().all(|byte| byte.is_ascii_digit()) => {
                text.chars().map(script_escape).collect()
            }
            Syntax::Selector => match open_quote(before) {
                Some(quote) => text.replace('\\', r"\\").replace(quote, &format!("\\{quote}")),
                None => text,
            },
            _ => text,
        }
    }
}

/// Means the character inside any JavaScript string, and is a syntax error outside one.
fn script_escape(character: char) -> String {
    if character.is_ascii() {
        return format!("\\x{:02x}", u32::from(character));
    }
    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
}

/// The quote of the string that a selector's beginning ends in. An apostrophe within a word opens none.
fn open_quote(selector: &str) -> Option<char> {
    let (mut open, mut previous) = (None, ' ');
    let mut characters = selector.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '"' | '\'' if open.is_none() && !previous.is_alphanumeric() => open = Some(character),
            _ if open == Some(character) => open = None,
            _ => {}
        }
        previous = character;
    }
    open
}

/// A step's parameters, waiting for their variables.
#[derive(Clone, Debug)]
pub enum Pattern {
    Fixed(Value),
    Text(Template),
    List(Vec<Pattern>),
    Map(Vec<(String, Pattern)>),
}

impl Pattern {
    pub fn fill(&self, variables: &Variables) -> Value {
        match self {
            Self::Fixed(value) => value.clone(),
            Self::Text(template) => template.fill(variables),
            Self::List(items) => items.iter().map(|item| item.fill(variables)).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value.fill(variables))).collect(),
        }
    }

    pub fn uses(&self, wanted: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Fixed(_) => false,
            Self::Text(template) => template.names().any(wanted),
            Self::List(items) => items.iter().any(|item| item.uses(wanted)),
            Self::Map(entries) => entries.iter().any(|(_, value)| value.uses(wanted)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn fill(text: &str, syntax: Syntax, value: &str) -> String {
        let variables = Variables::from([("A".into(), value.into())]);
        Template::parse(text, syntax, |_| false).unwrap().fill(&variables).as_str().unwrap().to_owned()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_is_never_expanded_again(value in "[$A{}'\"\\\\ ]{0,12}") {
            prop_assert_eq!(fill("<${A}>", Syntax::Text, &value), format!("<{value}>"));
        }

        #[test]
        fn escaped_text_is_itself(text in "[$A{} ]{0,12}") {
            for syntax in [Syntax::Text, Syntax::Selector, Syntax::Script] {
                prop_assert_eq!(&fill(&text.replace("${", "$${"), syntax, "x"), &text);
            }
        }

        #[test]
        fn a_value_cannot_end_a_selectors_string(value in "[a>'\"\\\\ ]{0,12}") {
            prop_assert_eq!(open_quote(&fill("text=\"${A}", Syntax::Selector, &value)), Some('"'));
        }
    }
}
