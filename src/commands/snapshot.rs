//! Snapshots: the page as numbered lines, and what changed since the last one.

use std::{fmt::Write as _, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::target::check_scope;
use crate::{
    error::{Effect, Result},
    page::{
        Encoding, Format, HOOKS,
        dom::{Diff, Dom, Extent, FrameInfo, Snapshot, SnapshotOptions, Target},
    },
    protocol::{Call, Command, Nothing},
    tasks::{TabInfo, journal::DialogRecord},
};

const DEFAULT_CHARS: usize = 40_000;
const DEFAULT_ELEMENTS: usize = 200;

pub fn commands() -> Vec<Command> {
    vec![
        Command::new(
            "get_browser_state",
            "Gives the page's text and controls, with the indices that actions take.",
            state,
        )
        .default_tool("snapshot", &["selector", "viewportExpansion", "offset"])
        .example(json!({"viewportExpansion": -1}))
        .check(check_scope),
        Command::new("diff_dom_text", "Takes a snapshot, and gives the lines that differ from the last one.", diff)
            .check(check_scope),
        Command::new("get_interactive_map", "Describes every control of the whole page.", interactive_map)
            .check(check_scope),
        Command::new("list_frames", "Lists the frames, depth first.", list_frames),
        Command::new("get_page_snapshot", "Sums up the tab without its text.", summary),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Coverage {
    /// Pixels to read beyond the viewport; -1 reads everything, and is the default when an element is named.
    #[schemars(range(min = -1))]
    viewport_expansion: Option<i64>,
    #[serde(flatten)]
    target: Target,
}

impl Coverage {
    fn extent(&self) -> Result<Extent> {
        let usual = if self.target.is_given() || self.target.frame.is_some() { -1 } else { 0 };
        Ok(Extent { scope: self.target.query_or_body()?, expansion: self.viewport_expansion.unwrap_or(usual) })
    }

    fn is_given(&self) -> bool {
        self.viewport_expansion.is_some() || self.target.is_given() || self.target.frame.is_some()
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PictureOptions {
    /// Add a picture of the viewport.
    #[serde(default)]
    screenshot: bool,
    /// Add a picture with the indices drawn on it.
    #[serde(default)]
    highlight: bool,
    /// Give the picture as a data URL, and write no file.
    #[serde(default)]
    inline: bool,
}

#[derive(Default, Serialize, JsonSchema)]
struct PictureReply {
    /// Where the service serves the PNG, or with `inline` a data URL.
    screenshot: Option<String>,
    screenshot_path: Option<PathBuf>,
}

impl PictureOptions {
    async fn of(&self, call: &Call, dom: &Dom, snapshot: &Snapshot) -> Result<PictureReply> {
        let encoding = Encoding { format: Format::Png, ..Encoding::default() };
        let picture = match (self.highlight, self.screenshot) {
            (true, _) => dom.highlighted(snapshot, encoding).await?,
            (false, true) => dom.page.screenshot(None, encoding).await?,
            (false, false) => return Ok(PictureReply::default()),
        };
        if self.inline {
            return Ok(PictureReply { screenshot: Some(picture.data_url()), screenshot_path: None });
        }
        let file = call.task()?.files.deliver(&picture.bytes, None, false, "state.png").await?;
        Ok(PictureReply { screenshot: file.url, screenshot_path: file.path })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StateParams {
    #[serde(flatten)]
    coverage: Coverage,
    /// The most characters of `text`. A cut is marked in its last line.
    #[schemars(range(min = 200, max = 10_000_000), extend("default" = 40_000))]
    max_chars: Option<usize>,
    /// Where to go on from: the `nextOffset` of a reply that was cut.
    #[serde(default)]
    #[schemars(range(max = 100_000_000))]
    offset: usize,
    /// Add `elements`.
    #[schemars(extend("default" = true))]
    include_elements: Option<bool>,
    #[schemars(range(max = 20_000), extend("default" = 200))]
    max_elements: Option<usize>,
    /// Add `frames`. The text covers frames in any case.
    #[serde(default)]
    include_frames: bool,
    #[serde(flatten)]
    picture_options: PictureOptions,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BrowserState {
    url: String,
    title: String,
    /// The tabs as text, numbered from 1.
    #[serde(rename = "browser_state")]
    browser_state: String,
    /// One line for each control or piece of text.
    text: String,
    truncated: bool,
    next_offset: Option<usize>,
    tabs: Vec<TabInfo>,
    #[serde(rename = "pixels_above")]
    pixels_above: u64,
    #[serde(rename = "pixels_below")]
    pixels_below: u64,
    #[serde(rename = "viewport_height")]
    viewport_height: u64,
    #[serde(rename = "page_height")]
    page_height: u64,
    /// Each with `index`, `tag`, `role`, `text`, `hint`, `value`, `id`, `className`, `href`, `name`, `type`, `checked`,
    /// `rect` as `[x, y, width, height]`, `xpath` and `frameIndex`.
    elements: Option<Vec<Map<String, Value>>>,
    element_count: usize,
    elements_truncated: Option<bool>,
    frames: Option<Vec<FrameInfo>>,
    frame_count: usize,
    snapshot_version: u64,
    #[serde(flatten)]
    picture: PictureReply,
}

/// The task's tabs, without another visit to the current one.
async fn tabs(call: &Call, snapshot: &Snapshot) -> Result<Vec<TabInfo>> {
    let task = call.task()?;
    let mut tabs = task.tabs_as_last_seen();
    match &mut tabs[..] {
        [only] if snapshot.frames.first().is_some_and(|main| main.url == snapshot.url) => {
            (only.url, only.title) = (snapshot.url.clone(), snapshot.title.clone());
            Ok(tabs)
        }
        _ => task.describe_tabs().await,
    }
}

fn tabs_as_text(tabs: &[TabInfo]) -> String {
    let mut text = String::new();
    for tab in tabs {
        let fields = [("Title", &tab.title), ("URL", &tab.url)].into_iter().filter(|(_, value)| !value.is_empty());
        let fields: String =
            fields.map(|(name, value)| format!(", {name}: {}", json!(format!("{value:.300}")))).collect();
        let _ = writeln!(text, "Browser tab: {}{fields}.", tab.index + 1);
    }
    format!("{text}current tab is: {}", tabs.iter().position(|tab| tab.current).unwrap_or(0) + 1)
}

async fn state(call: Call, params: StateParams) -> Result<BrowserState> {
    let (max_chars, with_elements) =
        (params.max_chars.unwrap_or(DEFAULT_CHARS), params.include_elements != Some(false));
    let options = SnapshotOptions {
        extent: params.coverage.extent()?,
        chars: params.offset + max_chars,
        max_elements: if with_elements { params.max_elements.unwrap_or(DEFAULT_ELEMENTS) } else { 0 },
        boxes: params.picture_options.highlight,
    };
    let dom = call.dom().await?;
    let snapshot = dom.snapshot(&options).await?;
    let (cut, tabs) = (snapshot.cut(params.offset, max_chars), tabs(&call, &snapshot).await?);
    let picture = params.picture_options.of(&call, &dom, &snapshot).await?;
    let Snapshot { url, title, scroll, frames, elements, element_count, version, .. } = snapshot;
    Ok(BrowserState {
        url,
        title,
        browser_state: tabs_as_text(&tabs),
        text: cut.text,
        truncated: cut.next_offset.is_some(),
        next_offset: cut.next_offset,
        tabs,
        pixels_above: scroll.above,
        pixels_below: scroll.below,
        viewport_height: scroll.viewport_height,
        page_height: scroll.page_height,
        elements_truncated: with_elements.then_some(elements.len() < element_count),
        elements: with_elements.then_some(elements),
        element_count,
        frame_count: frames.len(),
        frames: params.include_frames.then_some(frames),
        snapshot_version: version,
        picture,
    })
}

#[derive(Default, Deserialize, JsonSchema)]
struct DiffParams {
    /// That of the last snapshot, unless any of these is given.
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    picture_options: PictureOptions,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Difference {
    #[serde(flatten)]
    diff: Diff,
    url: String,
    title: String,
    tabs: Vec<TabInfo>,
    snapshot_version: u64,
    #[serde(flatten)]
    picture: PictureReply,
}

async fn diff(call: Call, DiffParams { coverage, picture_options }: DiffParams) -> Result<Difference> {
    let dom = call.dom().await?;
    let options = |extent| SnapshotOptions { extent, boxes: picture_options.highlight, ..SnapshotOptions::default() };
    let inherited = dom.indices.latest_extent().filter(|_| !coverage.is_given());
    let snapshot = match dom.snapshot(&options(inherited.clone().map_or_else(|| coverage.extent(), Ok)?)).await {
        // The element that the last snapshot covered is gone.
        Err(error) if inherited.is_some() && error.effect == Some(Effect::NotRun) => {
            dom.snapshot(&options(Extent::default())).await?
        }
        snapshot => snapshot?,
    };
    let (tabs, picture) = (tabs(&call, &snapshot).await?, picture_options.of(&call, &dom, &snapshot).await?);
    Ok(Difference {
        diff: snapshot.diff(),
        url: snapshot.url,
        title: snapshot.title,
        tabs,
        snapshot_version: snapshot.version,
        picture,
    })
}

/// What `observe:"state"` adds to a reply.
pub async fn observed_state(call: &Call) -> Result<Value> {
    Ok(json!(state(call.clone(), StateParams { include_elements: Some(false), ..StateParams::default() }).await?))
}

/// What `observe:"diff"` adds to a reply.
pub async fn observed_diff(call: &Call) -> Result<Value> {
    Ok(json!(diff(call.clone(), DiffParams::default()).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MapParams {
    #[serde(flatten)]
    target: Target,
    #[schemars(range(max = 20_000), extend("default" = 1000))]
    max_elements: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct InteractiveMap {
    /// All of them, listed or not.
    count: usize,
    /// As in `get_browser_state`.
    elements: Vec<Map<String, Value>>,
    truncated: bool,
}

async fn survey(call: &Call, target: &Target, max_elements: usize) -> Result<Snapshot> {
    let extent = Extent { scope: target.query_or_body()?, expansion: -1 };
    call.dom().await?.survey(&SnapshotOptions { extent, max_elements, ..SnapshotOptions::default() }).await
}

async fn interactive_map(call: Call, params: MapParams) -> Result<InteractiveMap> {
    let Snapshot { elements, element_count, .. } =
        survey(&call, &params.target, params.max_elements.unwrap_or(1000)).await?;
    Ok(InteractiveMap { count: element_count, truncated: elements.len() < element_count, elements })
}

#[derive(Serialize, JsonSchema)]
struct Frames {
    count: usize,
    frames: Vec<FrameInfo>,
}

async fn list_frames(call: Call, _: Nothing) -> Result<Frames> {
    let Snapshot { frames, .. } = survey(&call, &Target::default(), 0).await?;
    Ok(Frames { count: frames.len(), frames })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SummaryParams {
    /// Add `logs` and `errors`.
    #[serde(default)]
    include_console: bool,
    /// Add `requests`.
    #[serde(default)]
    include_requests: bool,
    /// Only the requests whose URL has this in it.
    request_filter: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    url: String,
    title: String,
    tabs: Vec<TabInfo>,
    /// The last native dialog.
    dialog: Option<DialogRecord>,
    /// The document has not finished loading.
    loading: bool,
    /// As in `get_console_logs`.
    logs: Value,
    errors: Value,
    /// As in `get_requests`.
    requests: Value,
}

async fn summary(call: Call, params: SummaryParams) -> Result<Summary> {
    let (task, page) = (call.task()?, call.page().await?);
    let document: Value = page.top().read(&HOOKS, "awaitDocument", json!({"state": "load", "slice": 0})).await?;
    let (description, tabs) = (page.describe().await?, task.describe_tabs().await?);
    let borrow = async |wanted: bool, method: &str, params: Value| match wanted {
        true => (call.registry.prepare(call.registry.find(method)?, params)?.run)(call.clone()).await,
        false => Ok(Value::Null),
    };
    let console = borrow(params.include_console, "get_console_logs", Value::Null).await?;
    let network = borrow(params.include_requests, "get_requests", json!({"filter": params.request_filter})).await?;
    Ok(Summary {
        url: description.url,
        title: description.title,
        tabs,
        dialog: task.journal.lock().dialogs.since(0).next_back().cloned(),
        loading: document["reached"] != true || page.state().navigating,
        logs: console["logs"].clone(),
        errors: console["errors"].clone(),
        requests: network["requests"].clone(),
    })
}
