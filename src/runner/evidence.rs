//! What a report shows of the page after a step, with credentials and the environment's values masked.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{report::StepRecord, scenario::shorten};
use crate::{
    client::Client,
    redact::{Redactor, mask_credentials},
};

const VISIBLE_TEXTS: &str = include_str!("visible-texts.js");
const PAINT: image::Rgb<u8> = image::Rgb([70, 74, 86]);

/// A shorter value would be found everywhere, and a longer one is no credential.
const HIDDEN_LENGTHS: std::ops::RangeInclusive<usize> = 5..=4096;

/// A frozen page must not hold up the report of the step that froze it.
const TIMEOUT_MS: u64 = 10_000;

#[derive(Default, Deserialize)]
struct VisibleTexts {
    width: f64,
    texts: Vec<PlacedText>,
    /// The boxes of frames of other origins.
    frames: Vec<PlacedText>,
}

/// With its left, top, width and height.
type PlacedText = (String, f64, f64, f64, f64);

pub struct EvidenceCollector<'a> {
    client: &'a Client,
    task: &'a str,
    redactor: Redactor,
    /// A step has typed one of the operator's secrets, which replies give as `[secret NAME]`.
    pub typed_a_secret: bool,
    /// The logs and the uncaught errors at the last reading. They are not cleared, since steps may assert on them.
    console: [Vec<String>; 2],
}

impl<'a> EvidenceCollector<'a> {
    pub fn new(client: &'a Client, task: &'a str, redactor: Redactor) -> Self {
        Self { client, task, redactor, typed_a_secret: false, console: Default::default() }
    }

    /// From now on, masks a credential that the scenario's file holds.
    pub fn hide(&mut self, value: &str) {
        if HIDDEN_LENGTHS.contains(&value.len()) {
            self.redactor.add_credential(value);
        }
    }

    pub fn mask(&self, text: &str) -> String {
        mask_credentials(&self.redactor.mask(text))
    }

    async fn ask(&self, method: &str, mut params: Value) -> Result<Value, String> {
        params["commandTimeoutMs"] = TIMEOUT_MS.into();
        let reply = self.client.send(self.task, method, params).await;
        if reply.ok { Ok(reply.data) } else { Err(self.mask(reply.message())) }
    }

    pub async fn add_screenshot(&self, record: &mut StepRecord) {
        let screenshot = self.screenshot().await;
        if screenshot.is_ok() {
            let data = self.ask("get_url", json!({})).await.unwrap_or_default();
            record.url = shorten(&self.mask(data["url"].as_str().unwrap_or_default()), 300);
        }
        record.screenshot = Some(screenshot.map(|base64| format!("data:image/webp;base64,{base64}")));
    }

    async fn screenshot(&self) -> Result<String, String> {
        // Looked for on both sides of the picture, since the page may change meanwhile.
        let mut hidden = self.texts_to_hide().await?;
        let data = self.ask("screenshot", json!({"format": "webp", "inline": true})).await?;
        let base64 = data["base64"].as_str().unwrap_or_default().to_owned();
        hidden.texts.extend(self.texts_to_hide().await?.texts);
        if hidden.texts.is_empty() {
            return Ok(base64);
        }
        let painted = tokio::task::spawn_blocking(move || paint_over(&base64, &hidden)).await;
        painted.ok().flatten().ok_or_else(|| "it could not be masked".into())
    }

    async fn texts_to_hide(&self) -> Result<VisibleTexts, String> {
        if self.redactor.is_empty() && !self.typed_a_secret {
            return Ok(VisibleTexts::default());
        }
        let mut visible = self.hidden_in_frame(0).await?;
        if !visible.frames.is_empty() && self.some_frame_shows_a_value().await? {
            visible.texts.append(&mut visible.frames);
        }
        Ok(visible)
    }

    async fn some_frame_shows_a_value(&self) -> Result<bool, String> {
        let listed = self.ask("list_frames", json!({})).await?;
        for frame in 1..listed["frames"].as_array().map_or(0, Vec::len) {
            if self.hidden_in_frame(frame).await.is_ok_and(|hidden| !hidden.texts.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn hidden_in_frame(&self, frame: usize) -> Result<VisibleTexts, String> {
        let script = VISIBLE_TEXTS.lines().filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join("\n");
        let mut data = self.ask("execute_js", json!({"body": script, "frame": frame.to_string()})).await?;
        let mut visible: VisibleTexts =
            serde_json::from_value(data["result"].take()).map_err(|cause| cause.to_string())?;
        // Joined, since a value may be split across elements.
        let found = self.redactor.find(&visible.texts.iter().map(|(text, ..)| text.as_str()).collect::<String>());
        let mut end = 0;
        visible.texts.retain(|(text, ..)| {
            let start = end;
            end += text.len();
            text.contains("[secret ") || found.iter().any(|part| part.start < end && start < part.end)
        });
        Ok(visible)
    }

    /// The latest action's parameters, as the task's history has them.
    pub async fn last_recorded_params(&self) -> Result<Value, String> {
        let total = self.ask("get_action_history", json!({"pageSize": 1})).await?["total"].take();
        Ok(self.ask("get_action_history", json!({"pageSize": 1, "page": total})).await?["actions"][0]["params"].clone())
    }

    pub async fn new_console_lines(&mut self) -> Vec<String> {
        let Ok(mut data) = self.ask("get_console_logs", json!({})).await else { return Vec::new() };
        let mut lines = Vec::new();
        for ((field, label), before) in [("logs", ""), ("errors", "pageerror: ")].into_iter().zip(&mut self.console) {
            let now: Vec<String> = serde_json::from_value(data[field].take()).unwrap_or_default();
            // The oldest lines drop out of a full buffer.
            let known = (0..before.len()).map(|dropped| &before[dropped..]).find(|rest| now.starts_with(rest));
            lines.extend(
                now[known.map_or(0, <[_]>::len)..]
                    .iter()
                    .map(|line| format!("{label}{}", mask_credentials(&self.redactor.mask(line)))),
            );
            *before = now;
        }
        lines
    }
}

fn paint_over(base64: &str, hidden: &VisibleTexts) -> Option<String> {
    let decoded = webp::Decoder::new(&BASE64_STANDARD.decode(base64).ok()?).decode()?;
    let pixels = decoded.chunks(decoded.layout().bytes_per_pixel().into()).flat_map(|pixel| &pixel[..3]).copied();
    let mut picture = image::RgbImage::from_raw(decoded.width(), decoded.height(), pixels.collect())?;
    let scale = f64::from(picture.width()) / hidden.width;
    let span = |start: f64, length: f64, end: u32| {
        (start * scale - 1.0) as u32..(((start + length) * scale + 2.0) as u32).min(end)
    };
    for (_, left, top, width, height) in &hidden.texts {
        for y in span(*top, *height, picture.height()) {
            span(*left, *width, picture.width()).for_each(|x| picture.put_pixel(x, y, PAINT));
        }
    }
    Some(BASE64_STANDARD.encode(&*webp::Encoder::from_rgb(&picture, picture.width(), picture.height()).encode(75.0)))
}
