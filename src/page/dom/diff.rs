//! The lines that one snapshot has and another lacks, in page order.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use similar::{Algorithm, capture_diff_slices_deadline};

const MAX_LINES: usize = 200;
const MAX_LINE_LENGTH: usize = 2000;
/// Past this, the diff stays correct but may list more lines than it must.
const EFFORT: Duration = Duration::from_millis(100);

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
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + EFFORT)) {
            if operation.tag() != similar::DiffTag::Equal {
                removed.extend_from_slice(&old[operation.old_range()]);
                added.extend_from_slice(&new[operation.new_range()]);
            }
        }
        let too_much =
            |lines: &[&str]| lines.len() > MAX_LINES || lines.iter().any(|line| line.len() > MAX_LINE_LENGTH);
        let listed = |lines: &[&str]| {
            lines
                .iter()
                .take(MAX_LINES)
                .map(|line| line[..line.floor_char_boundary(MAX_LINE_LENGTH)].to_owned())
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
