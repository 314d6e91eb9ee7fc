//! Pictures of the page, and its size.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    action::{ActionOptions, Receipt},
    target,
};
use crate::{
    backend::{Rect, Viewport},
    config::Size,
    error::{Code, Result},
    page::{
        Encoding, Format, Picture,
        action::{Action, Aim},
        dom::{ACTION_TIMEOUT, Target},
    },
    protocol::{Call, Command, Group},
    tasks::storage::Delivered,
};

pub fn group() -> Group {
    let commands = vec![
        Command::new(
            "screenshot",
            "Takes a picture of the viewport, the whole page, a clip or an element.",
            screenshot,
        )
        .tool_defaults(small_inline_picture)
        .default_tool("screenshot", &["fullPage", "index"])
        .example(json!({"format": "webp", "inline": true}))
        .check(target::check_scope),
        Command::new("get_element_screenshot", "Takes a picture of an element.", element_screenshot)
            .tool_defaults(small_inline_picture)
            .example(json!({"selector": "#chart"}))
            .check(target::check_target),
        Command::new("set_viewport", "Resizes the current tab, and the tabs that open later.", set_viewport)
            .example(json!({"width": 1280, "height": 720}))
            .acts(),
    ];
    Group { name: "Pictures", commands }
}

fn small_inline_picture(given: &Map<String, Value>) -> Value {
    if given.contains_key("path") { json!({}) } else { json!({"inline": true, "format": "webp", "maxSize": 7680}) }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct Coding {
    pub format: Option<Format>,
    /// For WebP and JPEG; 75 by default.
    #[schemars(range(max = 100))]
    pub quality: Option<u8>,
}

impl Coding {
    pub fn encoding(self, default: Encoding) -> Encoding {
        Encoding {
            format: self.format.unwrap_or(default.format),
            quality: self.quality.unwrap_or(default.quality),
            ..default
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    /// The file to write, in the task's folder or beneath an `--allow-dir`. Its ending sets the format; else PNG.
    path: Option<String>,
    /// Return the picture as `base64`, and write a file only if `path` is given.
    #[serde(default)]
    inline: bool,
    #[serde(flatten)]
    coding: Coding,
    /// Scale the picture down until neither side is longer than this many pixels.
    #[schemars(range(min = 1))]
    max_size: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Shot {
    format: Format,
    mime_type: String,
    width: u32,
    height: u32,
    /// Image pixels for each CSS pixel; below 1 if the picture had to be scaled down.
    scale: f64,
    #[serde(flatten)]
    file: Delivered,
}

impl Output {
    fn encoding(&self) -> Result<Encoding> {
        let by_ending = self.path.as_deref().and_then(Format::of_path);
        if by_ending.zip(self.coding.format).is_some_and(|(ending, format)| ending != format) {
            return Err(Code::InvalidArgument.error("`format` and the ending of `path` disagree"));
        }
        Ok(self.coding.encoding(Encoding {
            format: by_ending.unwrap_or(Format::Png),
            longest_side: self.max_size,
            ..Encoding::default()
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OfElement {
    #[serde(flatten)]
    target: Target,
    /// How long to wait for the element.
    #[schemars(range(max = 120_000))]
    timeout_ms: Option<u64>,
    #[serde(flatten)]
    output: Output,
}

/// An element wins over a clip, and a clip over the whole page.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Screenshot {
    /// All of the page, and not just the viewport.
    #[serde(default)]
    full_page: bool,
    /// From the viewport's left edge or, with `fullPage`, the page's.
    clip_x: Option<f64>,
    clip_y: Option<f64>,
    #[schemars(range(min = 1))]
    clip_width: Option<f64>,
    #[schemars(range(min = 1))]
    clip_height: Option<f64>,
    #[serde(flatten)]
    shot: OfElement,
}

async fn screenshot(call: Call, params: Screenshot) -> Result<Shot> {
    if params.shot.target.is_given() {
        return element_screenshot(call, params.shot).await;
    }
    let clip = match [params.clip_x, params.clip_y, params.clip_width, params.clip_height] {
        [Some(x), Some(y), Some(width), Some(height)] => Some(Rect { x, y, width, height }),
        [None, None, None, None] => None,
        _ => {
            return Err(Code::InvalidParams.error("a clip needs `clipX`, `clipY`, `clipWidth` and `clipHeight`"));
        }
    };
    let dom = call.dom().await?;
    let region = match clip {
        _ if params.full_page => Some(dom.page_region(clip).await?),
        Some(clip) => Some(dom.viewport_region(clip).await?),
        None => None,
    };
    shoot(&call, region, &params.shot.output).await
}

async fn element_screenshot(call: Call, OfElement { target, timeout_ms, output }: OfElement) -> Result<Shot> {
    let timeout = timeout_ms.map_or(ACTION_TIMEOUT, Duration::from_millis);
    let region = call.dom().await?.element_region(&target.query()?, timeout).await?;
    shoot(&call, Some(region), &output).await
}

async fn shoot(call: &Call, region: Option<Rect>, output: &Output) -> Result<Shot> {
    let picture = call.page().await?.screenshot(region, output.encoding()?).await?;
    let Picture { format, width, height, scale, .. } = picture;
    let name = format!("shot.{}", format.name());
    let file = call.task()?.files.deliver(&picture.bytes, output.path.as_deref(), output.inline, &name).await?;
    Ok(Shot { format, mime_type: picture.media_type(), width, height, scale, file })
}

#[derive(Deserialize, JsonSchema)]
struct SetViewport {
    #[serde(flatten)]
    size: Size,
    #[serde(flatten)]
    options: ActionOptions,
}

#[derive(Serialize, JsonSchema)]
struct Resized {
    #[serde(flatten)]
    size: Size,
    #[serde(flatten)]
    receipt: Receipt,
}

pub async fn resize(call: &Call, size: Size, options: ActionOptions) -> Result<Action> {
    let action = call.begin(Aim::Focus, options).await?;
    let viewport = Viewport { size, ..action.page().viewport() };
    call.progress.attempt(action.page().set_viewport(viewport)).await?;
    *call.task()?.viewport.lock() = viewport;
    Ok(action)
}

async fn set_viewport(call: Call, SetViewport { size, options }: SetViewport) -> Result<Resized> {
    let size = super::start::SizeParam::Sides(size).size()?;
    Ok(Resized { size, receipt: call.finish(resize(&call, size, options).await?, None).await? })
}
