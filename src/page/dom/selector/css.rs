//! Splits CSS at its combinators, so that the page can follow them across shadow boundaries.
//! The compound selectors between them are left to the browser.

use serde::Serialize;

use super::scan::split_outside_groups;
use super::{Parsed, Pattern, contains, parse_pattern};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compound {
    pub combinator: char,
    pub compound: String,
    /// From `:has-text(...)`.
    pub has_text: Vec<Pattern>,
    /// From `:visible`.
    pub visible: bool,
}

const COMBINATORS: [char; 3] = ['>', '+', '~'];

/// The steps of each comma-separated alternative.
pub fn parse(mut css: &str) -> Parsed<Vec<Vec<Compound>>> {
    let mut alternatives = Vec::new();
    while let Some(comma) = split_outside_groups(css, false, |rest| rest.starts_with(','))? {
        alternatives.push(parse_steps(&css[..comma])?);
        css = &css[comma + 1..];
    }
    alternatives.push(parse_steps(css)?);
    Ok(alternatives)
}

fn parse_steps(css: &str) -> Parsed<Vec<Compound>> {
    let mut steps = Vec::new();
    let mut rest = css.trim();
    loop {
        let combinator = rest.chars().next().filter(|c| COMBINATORS.contains(c));
        rest = rest[usize::from(combinator.is_some())..].trim_start();
        let end = compound_end(rest)?;
        if end == 0 {
            return Err("a comma or combinator has nothing beside it".into());
        }
        steps.push(parse_compound(combinator.unwrap_or(' '), &rest[..end])?);
        rest = rest[end..].trim_start();
        if rest.is_empty() {
            return Ok(steps);
        }
    }
}

fn compound_end(css: &str) -> Parsed<usize> {
    let ends_compound = |rest: &str| {
        // The space in `#\31 23` ends the escape, not the compound.
        let before = &css[..css.len() - rest.len()];
        let stem = before.trim_end_matches(|c: char| c.is_ascii_hexdigit());
        let ends_escape = stem.ends_with('\\') && (1..=6).contains(&(before.len() - stem.len()));
        rest.starts_with(COMBINATORS) || (rest.starts_with(char::is_whitespace) && !ends_escape)
    };
    Ok(split_outside_groups(css, false, ends_compound)?.unwrap_or(css.len()))
}

fn parse_compound(combinator: char, mut css: &str) -> Parsed<Compound> {
    let mut step = Compound { combinator, compound: String::new(), has_text: Vec::new(), visible: false };
    let is_ours = |rest: &str| rest.starts_with(":has-text(") || rest.starts_with(":visible");
    while let Some(at) = split_outside_groups(css, false, is_ours)? {
        step.compound.push_str(&css[..at]);
        if let Some(inner) = css[at..].strip_prefix(":has-text(") {
            let end = split_outside_groups(inner, false, |rest| rest.starts_with(')'))?.ok_or("a `(` is not closed")?;
            step.has_text.push(parse_pattern(inner[..end].trim(), contains, contains)?);
            css = &inner[end + 1..];
        } else {
            step.visible = true;
            css = &css[at + ":visible".len()..];
        }
    }
    step.compound.push_str(css);
    if step.compound.is_empty() {
        step.compound.push('*');
    }
    Ok(step)
}
