//! Puts the snapshots of a tab's frames together, and cuts the text to a budget.

use std::{collections::HashMap, fmt::Write as _, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    DOM, Diff, Dom, FrameInfo, Query, Request,
    frames::{Listing, Route, with_frame_timeout},
    indices::Baseline,
    query::Subject,
};
use crate::{
    error::{Effect, Result},
    page::{Encoding, Picture},
};

/// A snapshot reads at least this much, for the next diff to compare with.
const DIFF_CHARS: usize = 1_000_000;
/// Room for the line that marks a cut.
const MARK_CHARS: usize = 120;

/// How much of a page a snapshot covers.
#[derive(Clone, Debug)]
pub struct Extent {
    pub scope: Query,
    /// Pixels beyond the viewport; negative for all of the scope.
    pub expansion: i64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { scope: Query::body(None), expansion: 0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct SnapshotOptions {
    pub extent: Extent,
    /// How far into the text the caller will read.
    pub chars: usize,
    /// How many controls get a record in `elements`.
    pub max_elements: usize,
    /// Collect what `highlighted` draws.
    pub boxes: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scroll {
    pub above: u64,
    pub below: u64,
    pub viewport_height: u64,
    pub page_height: u64,
}

#[derive(Default)]
pub struct Snapshot {
    pub version: u64,
    pub url: String,
    pub title: String,
    pub scroll: Scroll,
    pub frames: Vec<FrameInfo>,
    pub elements: Vec<Map<String, Value>>,
    pub element_count: usize,
    text: Arc<str>,
    /// Lines in all, some of which may have stayed in the page.
    line_count: usize,
    boxes: Vec<Value>,
    previous: Option<Arc<str>>,
}

/// A stretch of a snapshot's text.
pub struct Cut {
    pub text: String,
    /// Where the rest begins, if there is more.
    pub next_offset: Option<usize>,
}

/// One frame's answer.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    listing: Listing,
    title: String,
    text: String,
    line_count: usize,
    next_index: u64,
    element_count: usize,
    index_range: Option<(u64, u64)>,
    elements: Vec<Map<String, Value>>,
    boxes: Vec<Value>,
    frame_views: Vec<FrameView>,
    scroll: Scroll,
}

#[derive(Deserialize)]
struct FrameView {
    handle: u64,
    view: Value,
}

impl Dom {
    /// Reads the page, numbers its controls, and makes this the snapshot that the next diff compares with.
    pub async fn snapshot(&self, options: &SnapshotOptions) -> Result<Snapshot> {
        let snapshot =
            self.survey(&SnapshotOptions { chars: options.chars.max(DIFF_CHARS), ..options.clone() }).await?;
        let (version, previous) =
            self.indices.record(Baseline { extent: options.extent.clone(), text: snapshot.text.clone() });
        Ok(Snapshot { version, previous: previous.map(|previous| previous.text), ..snapshot })
    }

    /// Like `snapshot`, but leaves the version and the next diff alone.
    pub async fn survey(&self, options: &SnapshotOptions) -> Result<Snapshot> {
        let mut left = options.clone();
        let (mut root, route) = self.read_part(&options.extent.scope, Value::Null, &mut left).await?;
        let mut snapshot = Snapshot { url: root.listing.url.clone(), ..Snapshot::default() };
        (snapshot.title, snapshot.scroll) = (std::mem::take(&mut root.title), std::mem::take(&mut root.scroll));
        snapshot.frames = if route.is_top() {
            self.frames_below(Listing { url: snapshot.url.clone(), frames: std::mem::take(&mut root.listing.frames) })
                .await?
        } else {
            self.frames().await?
        };
        let first = snapshot.frames.iter().position(|frame| frame.route.as_ref() == Some(&route)).unwrap_or(0);
        let with_headings = !root.frame_views.is_empty();
        let mut text = String::new();
        let mut views = snapshot.add(root, first, with_headings, &mut text);
        for number in first + 1..snapshot.frames.len() {
            let (Some(view), Some(route)) = (views.remove(&number), snapshot.frames[number].route.clone()) else {
                continue;
            };
            let body = Query { subject: Subject::Body(route), frame: None };
            match with_frame_timeout(self.read_part(&body, view, &mut left)).await {
                Ok((part, _)) => views.extend(snapshot.add(part, number, true, &mut text)),
                Err(error) => snapshot.frames[number].read_error = Some(error.message),
            }
        }
        for frame in snapshot.frames.iter().filter(|frame| with_headings && frame.read_error.is_some()) {
            let _ = write!(text, "\n--- frame[{}] could not be read ---", frame.index);
            snapshot.line_count += 1;
        }
        Ok(Snapshot { text: text.into(), ..snapshot })
    }

    /// Snapshots one document, and takes what it used out of the budget.
    async fn read_part(&self, scope: &Query, view: Value, left: &mut SnapshotOptions) -> Result<(Part, Route)> {
        let first = self.indices.reserve();
        let argument = json!({
            "nextIndex": first, "expansion": left.extent.expansion, "maxChars": left.chars,
            "maxElements": left.max_elements, "boxes": left.boxes, "view": view,
        });
        let found = self.resolve(scope, &Request::operation("snapshot", argument), Duration::ZERO).await;
        let mut root = found.inspect_err(|error| {
            if error.effect == Some(Effect::NotRun) {
                self.indices.commit(first, first, &Route::default());
            }
        })?;
        let part: Part = root.take_value()?;
        self.indices.commit(first, part.next_index, &root.route);
        left.chars = left.chars.saturating_sub(part.text.chars().count());
        left.max_elements = left.max_elements.saturating_sub(part.elements.len());
        Ok((part, root.route))
    }

    /// A picture of the viewport with the boxes of a snapshot that collected them.
    pub async fn highlighted(&self, snapshot: &Snapshot, encoding: Encoding) -> Result<Picture> {
        let top = self.page.top();
        top.read::<Value>(&DOM, "highlight", json!(snapshot.boxes)).await?;
        let picture = self.page.screenshot(None, encoding).await;
        top.read::<Value>(&DOM, "highlight", json!([])).await?;
        picture
    }
}

impl Snapshot {
    /// Appends a frame's part, and gives the views of its child frames by their numbers.
    fn add(&mut self, mut part: Part, number: usize, with_heading: bool, text: &mut String) -> HashMap<usize, Value> {
        let frame = &mut self.frames[number];
        frame.element_count = part.element_count;
        frame.index_range = part.index_range.map(|(low, high)| format!("{low}-{high}"));
        if with_heading {
            let (main, url) =
                (if frame.is_main { " (main)" } else { "" }, &frame.url[..frame.url.floor_char_boundary(200)]);
            let range = part.index_range.map(|(low, high)| format!(" index={low}..{high}")).unwrap_or_default();
            let (before, after) =
                (if text.is_empty() { "" } else { "\n" }, if part.text.is_empty() { "" } else { "\n" });
            let _ = write!(
                text,
                "{before}--- frame[{number}]{main} {url} elements={}{range} ---{after}",
                part.element_count
            );
        }
        let number_of = |view: &FrameView| {
            self.frames.iter().position(|frame| frame.parent_index == Some(number) && frame.handle == view.handle)
        };
        // Page text cannot hold this tag, so each one stands for the next view.
        let mut pieces = part.text.split("<iframe");
        text.push_str(pieces.next().unwrap_or_default());
        for (piece, view) in pieces.zip(part.frame_views.iter().map(number_of).chain(std::iter::repeat(None))) {
            let _ = match view {
                Some(child) => write!(
                    text,
                    "<iframe frame='{child}'{}",
                    piece.strip_prefix(' ').filter(|rest| rest.starts_with("/>")).unwrap_or(piece)
                ),
                None => write!(text, "<iframe{piece}"),
            };
        }
        let views = part.frame_views.into_iter().filter_map(|view| Some((number_of(&view)?, view.view))).collect();
        for element in &mut part.elements {
            element.insert("frameIndex".into(), number.into());
        }
        self.elements.append(&mut part.elements);
        self.boxes.append(&mut part.boxes);
        self.element_count += part.element_count;
        self.line_count += part.line_count + usize::from(with_heading);
        views
    }

    /// At most `max_chars` characters from `offset`, in whole lines where it can be, with a last line that marks a cut.
    pub fn cut(&self, offset: usize, max_chars: usize) -> Cut {
        let byte_at = |text: &str, chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        let start = byte_at(&self.text, offset);
        let rest = &self.text[start..];
        if byte_at(rest, max_chars) == rest.len() {
            return Cut { text: rest.to_owned(), next_offset: None };
        }
        let room = &rest[..byte_at(rest, max_chars.saturating_sub(MARK_CHARS).max(1))];
        let taken = room.rfind('\n').map_or(room, |end| &room[..=end]);
        let next = offset + taken.chars().count();
        let more = self.line_count.saturating_sub(self.text[..start + taken.len()].matches('\n').count());
        let shown = taken.strip_suffix('\n').unwrap_or(taken);
        let text = format!("{shown}\n--- {more} more lines: repeat with offset={next}, or narrow with selector ---");
        Cut { text, next_offset: Some(next) }
    }

    /// What changed since the snapshot before this one.
    pub fn diff(&self) -> Diff {
        let mut diff = Diff::between(self.previous.as_deref().map(comparable), comparable(&self.text));
        diff.truncated |= comparable(&self.text).len() < self.text.len();
        diff
    }
}

/// The part that every snapshot holds, whatever its budget.
fn comparable(text: &str) -> &str {
    &text[..text.floor_char_boundary(DIFF_CHARS)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn cuts_keep_to_the_budget_and_lose_nothing(
            lines in prop::collection::vec("[aé😀]{1,200}", 1..12),
            max_chars in 130usize..400,
        ) {
            let whole = lines.join("\n");
            let snapshot = Snapshot { text: whole.as_str().into(), line_count: lines.len(), ..Snapshot::default() };
            let (mut offset, mut read) = (Some(0), String::new());
            while let Some(cut) = offset.map(|offset| snapshot.cut(offset, max_chars)) {
                prop_assert!(cut.text.chars().count() <= max_chars);
                read.extend(cut.text.lines().filter(|line| !line.starts_with("---")));
                offset = cut.next_offset;
            }
            prop_assert_eq!(read, lines.concat());
        }
    }
}
