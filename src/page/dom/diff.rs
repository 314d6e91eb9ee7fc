//! The lines that one snapshot has and another lacks, in page order.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 2000;

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// There was no earlier snapshot, so every line is new.
    pub first: bool,
    pub changed: bool,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub added_count: usize,
    pub removed_count: usize,
    /// Lines were left out or shortened, or the page is longer than a diff reads.
    pub truncated: bool,
}

impl Diff {
    pub(super) fn between(before: Option<&str>, after: &str) -> Self {
        let [old, new] = [before.unwrap_or_default(), after].map(|text| text.lines().collect::<Vec<_>>());
        let (added, removed) = (surplus(&new, &old), surplus(&old, &new));
        let too_much = |lines: &[&str]| lines.len() > MOST_LINES || lines.iter().any(|line| line.len() > LONGEST_LINE);
        let listed = |lines: &[&str]| {
            lines
                .iter()
                .take(MOST_LINES)
                .map(|line| line[..line.floor_char_boundary(LONGEST_LINE)].to_owned())
                .collect()
        };
        Self {
            first: before.is_none(),
            changed: old != new,
            added: listed(&added),
            removed: listed(&removed),
            added_count: added.len(),
            removed_count: removed.len(),
            truncated: too_much(&added) || too_much(&removed),
        }
    }
}

fn surplus<'a>(lines: &[&'a str], others: &[&'a str]) -> Vec<&'a str> {
    let mut counts = HashMap::<&str, i64>::new();
    others.iter().for_each(|line| *counts.entry(line).or_default() += 1);
    let unmatched = |line: &&'a str| *counts.entry(line).and_modify(|count| *count -= 1).or_insert(-1) < 0;
    lines.iter().copied().filter(unmatched).collect()
}
