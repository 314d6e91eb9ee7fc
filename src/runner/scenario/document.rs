//! A YAML or JSON file as a tree that remembers its lines, and the mistakes found in one.

use std::{fmt, path::Path, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use serde_saphyr::Spanned;

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub file: Arc<Path>,
    pub line: u64,
}

impl Location {
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { location: self.clone(), message: message.into() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file.display(), self.line)
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct Mistake {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// For a mapping's value, the line of its key.
    pub location: Location,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// `spelling` is a number or boolean as it was written, since `1.10` may be meant as text.
    Scalar {
        value: Value,
        spelling: Option<String>,
    },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn parse(file: &Path, text: &str) -> Result<Self, Mistake> {
        let file: Arc<Path> = file.into();
        let text = text.trim_start_matches('\u{feff}');
        let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true };
        match serde_saphyr::from_str_with_options::<Spanned<Parsed>>(text, options) {
            Ok(parsed) => Ok(Self::located(parsed, &file, text)),
            Err(cause) => {
                let line = cause.location().map_or(1, |location| location.line());
                let hint = syntax_hint(text, line as usize).map(|hint| format!("; {hint}")).unwrap_or_default();
                let cause = cause.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
                Err(Location { file, line }.mistake(format!("{cause}{hint}")))
            }
        }
    }

    fn located(parsed: Spanned<Parsed>, file: &Arc<Path>, text: &str) -> Self {
        let location = |line| Location { file: file.clone(), line };
        let content = match parsed.value {
            Parsed::Scalar(value) => {
                let span = parsed.defined.span();
                let bytes = span.byte_offset().zip(span.byte_len()).filter(|_| value.is_number() || value.is_boolean());
                let spelling = bytes.and_then(|(start, length)| text.get(start as usize..(start + length) as usize));
                Content::Scalar { value, spelling: spelling.map(str::to_owned) }
            }
            Parsed::List(items) => {
                Content::List(items.into_iter().map(|item| Self::located(item, file, text)).collect())
            }
            Parsed::Map(entries) => {
                let entry = |(key, value): (Spanned<String>, _)| {
                    (key.value, Self { location: location(key.referenced.line()), ..Self::located(value, file, text) })
                };
                Content::Map(entries.into_iter().map(entry).collect())
            }
        };
        Self { location: location(parsed.referenced.line().max(1)), content }
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar { value, .. } => value.clone(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_value())).collect(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar { value: Value::Null, .. })
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { value, spelling } => value.as_str().or(spelling.as_deref()),
            _ => None,
        }
    }

    /// The entries of a mapping; a key with nothing after it is an empty one.
    pub fn entries(&self) -> Option<&[(String, Node)]> {
        match &self.content {
            Content::Map(entries) => Some(entries),
            _ => self.is_null().then_some(&[]),
        }
    }
}

/// The likely cause of a syntax error, which may stand on the line before the one where the parser gave up.
fn syntax_hint(text: &str, line: usize) -> Option<&'static str> {
    text.lines().take(line).skip(line.saturating_sub(2)).find_map(|line| match line.trim_start() {
        _ if line.contains('\u{a0}') => Some("there is a no-break space here or on the line before; use a plain space"),
        _ if line.contains(" ${") => Some("inside { } or [ ], put a value that has ${...} in quotes"),
        fence if fence.starts_with("```") => Some("remove the Markdown fence lines"),
        comment if comment.starts_with("//") => Some("a comment starts with #"),
        _ => None,
    })
}

enum Parsed {
    Scalar(Value),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(Spanned<String>, Spanned<Parsed>)>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AnyNode)
    }
}

struct AnyNode;

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Parsed, E> {
            Ok(Parsed::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Parsed;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Parsed::Map)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reads_back_any_text_from_yaml_and_from_json(
            text in prop_oneof![any::<String>(), "[-+ 0-9a-fxnoulyes_.:#~\n\t'\"]{0,6}"],
        ) {
            let value = json!({"steps": [{"text": text}]});
            for written in [serde_saphyr::to_string(&value).unwrap(), format!("{value:#}")] {
                prop_assert_eq!(&Node::parse(Path::new("a"), &written).unwrap().to_value(), &value, "{}", written);
            }
        }

        #[test]
        fn a_mistake_is_on_a_line_of_the_file(text in "[-a: \n\\[\\]{}&*'\"1]{0,24}") {
            if let Err(mistake) = Node::parse(Path::new("a"), &text) {
                prop_assert!((1..=text.lines().count() as u64 + 1).contains(&mistake.location.line), "{}", mistake);
            }
        }
    }
}
