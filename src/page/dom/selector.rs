//! The selector dialect: parts chained with `>>`, parsed here and evaluated in the page.

mod css;
mod scan;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use self::scan::{quoted, split_outside_groups};
use crate::error::{Code, Error, Result};

const MAX_LENGTH: usize = 10_000;
const ENGINES: &str = "css, text, xpath, role, label, placeholder, testid, has-text, visible and nth";
const ROLE_STATES: [&str; 6] = ["checked", "disabled", "expanded", "level", "pressed", "selected"];

/// A parsed selector. It displays as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    source: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Part {
    Css { alternatives: Vec<Vec<css::Compound>> },
    Xpath { value: String },
    Text { pattern: Pattern },
    Label { pattern: Pattern },
    Placeholder { pattern: Pattern },
    Testid { value: String },
    Role { role: String, name: Option<Pattern>, states: BTreeMap<String, String> },
    HasText { pattern: Pattern },
    Visible { visible: bool },
    Nth { position: i64 },
}

/// How text is compared. White space is collapsed first in every mode.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "mode", rename_all = "camelCase")]
pub enum Pattern {
    /// Part of the text, in any case.
    Contains {
        value: String,
    },
    /// The whole text, in any case.
    Equals {
        value: String,
    },
    /// The whole text, in this case.
    Exact {
        value: String,
    },
    Regex {
        value: String,
        flags: String,
    },
}

/// Why a piece of a selector cannot be read.
type Parsed<T> = Result<T, String>;

impl Selector {
    pub fn parse(source: &str) -> Result<Self> {
        if source.len() > MAX_LENGTH {
            return Err(Code::LimitExceeded.error(format!("a selector may have at most {MAX_LENGTH} bytes")));
        }
        let source = source.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let parts = parse_chain(source).map_err(|cause| invalid(source, &cause))?;
        Ok(Self { source: source.to_owned(), parts })
    }

    /// The smallest elements that show `text`: all of it if `exact`, or else in part and in any case.
    pub fn text(text: &str, exact: bool) -> Result<Self> {
        Self::parse(&format!("text={}", literal(text, exact)))
    }

    pub fn label(label: &str, exact: bool) -> Result<Self> {
        Self::parse(&format!("label={}", literal(label, exact)))
    }

    pub fn role(role: &str, name: Option<&str>, exact: bool) -> Result<Self> {
        if !role.trim().chars().all(|c| c.is_ascii_alphabetic()) {
            return Err(Code::InvalidArgument.error(format!("`{role}` is not an ARIA role")));
        }
        Self::parse(&match (name.map(|name| serde_json::Value::from(name).to_string()), exact) {
            (None, _) => format!("role={role}"),
            (Some(name), true) => format!("role={role}[name={name}s]"),
            (Some(name), false) => format!("role={role}[name*={name}]"),
        })
    }

    /// This selector, searched for inside what `scope` matches.
    pub fn within(self, scope: Self) -> Self {
        Self { source: format!("{scope} >> {self}"), parts: [scope.parts, self.parts].concat() }
    }

    /// Only the match at this position, from 0; negative positions count from the end.
    pub fn nth(mut self, position: i64) -> Self {
        self.source = format!("{self} >> nth={position}");
        self.parts.push(Part::Nth { position });
        self
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}

fn invalid(source: impl fmt::Display, cause: &str) -> Error {
    Code::InvalidArgument.error(format!("the selector `{source}` is invalid: {cause}"))
}

/// Writes text so that no character in it has a meaning.
fn literal(text: &str, exact: bool) -> String {
    format!("{}{}", serde_json::Value::from(text), if exact { "" } else { "i" })
}

fn parse_chain(source: &str) -> Parsed<Vec<Part>> {
    let mut parts = Vec::new();
    let mut rest = Some(source);
    while let Some(text) = rest {
        let (engine, body) = split_engine(text.trim_start());
        let (body, tail) = split_part(&engine, body.trim_start())?;
        parts.push(parse_part(&engine, body.trim())?);
        rest = tail;
    }
    match parts[0] {
        Part::HasText { .. } | Part::Visible { .. } | Part::Nth { .. } => {
            Err("a filter narrows the part before it, as in `li >> nth=0`".into())
        }
        _ => Ok(parts),
    }
}

/// The engine that a part names or implies, and the text after that name.
fn split_engine(text: &str) -> (String, &str) {
    if let Some((name, body)) = text.split_once('=') {
        let name = name.trim_end();
        if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-') {
            return (name.to_ascii_lowercase(), body);
        }
    }
    let engine = match text.trim_start_matches('(') {
        path if path.starts_with('/') || path.starts_with("..") || path.starts_with("./") => "xpath",
        _ if text.starts_with(['"', '\'']) => "text",
        _ => "css",
    };
    (engine.into(), text)
}

/// Splits at the first `>>` that is not part of the body.
fn split_part<'a>(engine: &str, text: &'a str) -> Parsed<(&'a str, Option<&'a str>)> {
    let end = if matches!(engine, "css" | "xpath" | "role") {
        split_outside_groups(text, engine == "role", |rest| rest.starts_with(">>"))?
    } else {
        // Bare text may hold a lone apostrophe or bracket.
        let literal = quoted(text).map(|(_, rest)| rest).or_else(|| scan::regex(text).map(|(_, _, rest)| rest));
        let start = text.len() - literal.unwrap_or(text).len();
        text[start..].find(">>").map(|at| start + at)
    };
    Ok(end.map_or((text, None), |end| (&text[..end], Some(&text[end + 2..]))))
}

fn parse_part(engine: &str, body: &str) -> Parsed<Part> {
    if body.is_empty() {
        return Err(if engine == "css" { "a part is empty".into() } else { format!("nothing follows `{engine}=`") });
    }
    let exact = |value| Pattern::Exact { value };
    Ok(match engine {
        "css" => Part::Css { alternatives: css::parse(body)? },
        "xpath" => Part::Xpath { value: body.into() },
        "text" => Part::Text { pattern: parse_pattern(body, contains, exact)? },
        "label" => Part::Label { pattern: parse_pattern(body, contains, exact)? },
        "placeholder" => Part::Placeholder { pattern: parse_pattern(body, contains, exact)? },
        "has-text" => Part::HasText { pattern: parse_pattern(body, contains, contains)? },
        "testid" | "data-testid" => Part::Testid { value: unquoted(body) },
        "role" => parse_role(body)?,
        "visible" => Part::Visible {
            visible: body.to_ascii_lowercase().parse().map_err(|_| "`visible=` takes true or false".to_owned())?,
        },
        "nth" => Part::Nth { position: body.parse().map_err(|_| format!("`nth=` takes an integer, not `{body}`"))? },
        _ => return Err(format!("`{engine}=` is unknown; there are {ENGINES}")),
    })
}

fn contains(value: String) -> Pattern {
    Pattern::Contains { value }
}

fn unquoted(text: &str) -> String {
    quoted(text).filter(|(_, rest)| rest.is_empty()).map_or_else(|| text.to_owned(), |(value, _)| value)
}

/// Reads `bare text`, `"quoted text"` with an optional `i` or `s`, or `/a regex/`.
fn parse_pattern(body: &str, bare: fn(String) -> Pattern, in_quotes: fn(String) -> Pattern) -> Parsed<Pattern> {
    if let Some((value, flags, "")) = scan::regex(body) {
        return Ok(Pattern::Regex { value: value.into(), flags: flags.into() });
    }
    let (value, mode) = match quoted(body).map(|(value, rest)| (value, rest.trim())) {
        Some((value, "")) => (value, in_quotes),
        Some((value, "i")) => (value, bare),
        Some((value, "s")) => (value, (|value| Pattern::Exact { value }) as fn(String) -> Pattern),
        None if body.starts_with('"') => return Err("a quote is not closed".into()),
        _ => (body.to_owned(), bare),
    };
    if value.trim().is_empty() { Err("the text to look for is empty".into()) } else { Ok(mode(value)) }
}

fn parse_role(body: &str) -> Parsed<Part> {
    let (role, mut rest) = body.split_at(body.find('[').unwrap_or(body.len()));
    let role = role.trim().to_ascii_lowercase();
    if role.is_empty() || !role.chars().all(|c| c.is_ascii_alphabetic()) {
        return Err("a role is written as in `role=button[name=\"Pay\"]`".into());
    }
    let (mut name, mut states) = (None, BTreeMap::new());
    while !rest.is_empty() {
        let inner = rest.strip_prefix('[').ok_or_else(|| format!("`{rest}` follows the role; chain with `>>`"))?;
        let end = split_outside_groups(inner, true, |rest| rest.starts_with(']'))?.ok_or("a `[` is not closed")?;
        let (key, value) = inner[..end].split_once('=').map_or((&inner[..end], None), |(k, v)| (k, Some(v.trim())));
        let equals = |value| Pattern::Equals { value };
        match (key.trim().to_ascii_lowercase().as_str(), value) {
            ("name", Some(value)) => name = Some(parse_pattern(value, equals, equals)?),
            ("name*", Some(value)) => name = Some(parse_pattern(value, contains, contains)?),
            (state, _) if ROLE_STATES.contains(&state) => {
                states.insert(state.to_owned(), unquoted(value.unwrap_or("true")).to_ascii_lowercase());
            }
            _ => return Err(format!("a role takes name=, name*= and {}, not `{key}`", ROLE_STATES.join(", "))),
        }
        rest = inner[end + 1..].trim_start();
    }
    Ok(Part::Role { role, name, states })
}

#[cfg(test)]
mod tests;
