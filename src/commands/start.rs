//! `start`: from a client's wishes to a browser and a task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Call;
use crate::{
    config::{BrowserChoice, BrowserKind, Config, Recording, Size},
    drivers::{Engine, discover},
    error::{Code, Result},
    tasks::{Browser, BrowserSpec, Profile, TaskId, TaskSpec},
    wire::{Viewport, WireKind},
};

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SizeParam {
    Text(String),
    Sides(Size),
}

impl SizeParam {
    pub fn size(&self) -> Result<Size> {
        let size = match self {
            Self::Text(text) => text.parse(),
            Self::Sides(size) => Size::new(size.width, size.height),
        };
        size.map_err(|cause| Code::InvalidArgument.error(cause).not_executed())
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum RecordingParam {
    Switch(bool),
    Mode(Recording),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Start {
    /// `auto`, `chrome`, `chromium`, `edge` or `firefox`; the default is `--browser`.
    pub browser: Option<String>,
    /// Omitted, a window is shown where there is a display.
    pub headless: Option<bool>,
    /// Private cookies and storage, destroyed on close.
    pub isolated: bool,
    /// A temporary profile, shared with other such tasks and deleted with its browser.
    pub ephemeral: bool,
    /// Join the running Chrome at `--attach`, in a new tab.
    pub attach: bool,
    /// `"900x600"` or `{width, height}`; the default is `--viewport`.
    pub viewport: Option<SizeParam>,
    /// Device pixels for each CSS pixel. Pictures and coordinates stay in CSS pixels.
    #[schemars(range(min = 0.25, max = 4))]
    pub pixel_ratio: Option<f64>,
    /// The default is `--network-recording`.
    pub network_recording: Option<RecordingParam>,
}

impl Start {
    fn choice(&self) -> Result<BrowserChoice> {
        let name = self.browser.as_deref().unwrap_or_default();
        name.parse().map_err(|cause: String| Code::InvalidArgument.error(cause).not_executed())
    }

    pub fn spec(&self, config: &Config) -> Result<TaskSpec> {
        let refuse = |code: Code, message: &str| Err(code.error(message).not_executed());
        let choice = self.choice()?;
        let choice = if self.attach { BrowserChoice(choice.0.or(Some(BrowserKind::Chrome))) } else { choice };
        let kind = discover::choose(&config.browsers, choice);
        let profile = match (self.attach, self.isolated, self.ephemeral) {
            (true, ..) if kind == BrowserKind::Firefox => {
                return refuse(Code::Unsupported, "only Chrome and Edge can be joined");
            }
            (true, false, false) => Profile::Attached,
            (true, ..) => {
                return refuse(
                    Code::InvalidArgument,
                    "`attach` uses that Chrome's profile, so it excludes `isolated` and `ephemeral`",
                );
            }
            (_, true, _) => Profile::Isolated,
            (_, _, true) => Profile::Ephemeral,
            _ => Profile::standard(config, kind),
        };
        let remote = config.browsers.endpoint(kind).is_some();
        let headless = !self.attach && self.headless.unwrap_or(remote || !discover::has_display());
        if !headless && !self.attach && !remote && !discover::has_display() {
            return refuse(
                Code::DisplayUnavailable,
                "there is no display for a window; use `headless:true`, or run the service under `xvfb-run`",
            );
        }
        let size = self.viewport.as_ref().map_or(Ok(config.browsers.viewport), SizeParam::size)?;
        let recording = match self.network_recording {
            Some(RecordingParam::Switch(on)) => {
                if on {
                    Recording::On
                } else {
                    Recording::Off
                }
            }
            Some(RecordingParam::Mode(mode)) => mode,
            None => config.browsers.network_recording,
        };
        let viewport = Viewport { size, pixel_ratio: self.pixel_ratio };
        Ok(TaskSpec { browser: BrowserSpec { kind, headless, profile }, viewport, recording, launched: false })
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BrowserInfo {
    #[serde(rename = "type")]
    kind: BrowserKind,
    engine: Engine,
    version: String,
    headless: bool,
    /// `stored`, `ephemeral`, `isolated` or `attached`.
    profile: &'static str,
    profile_dir: Option<String>,
    wire: WireKind,
    /// Why `--wire auto` settled for classic.
    wire_note: Option<String>,
    /// What this wire cannot do.
    limitations: Vec<&'static str>,
}

impl BrowserInfo {
    pub fn of(browser: &Browser) -> Self {
        let (spec, wire) = (&browser.spec, browser.wire().kind());
        let profile = match spec.profile {
            Profile::Stored(_) => "stored",
            Profile::Ephemeral | Profile::Remote => "ephemeral",
            Profile::Isolated => "isolated",
            Profile::Attached => "attached",
        };
        let classic = [
            "tasks take turns, so a slow or frozen page delays the others in this browser",
            "events arrive only while a command runs",
            "console lines are lost if their page leaves before the action ends, or logs before its hook is in place",
        ];
        Self {
            kind: spec.kind,
            engine: browser.session.engine,
            version: browser.session.version().to_owned(),
            headless: spec.headless,
            profile,
            profile_dir: spec.profile.folder().map(|folder| folder.display().to_string()),
            wire,
            wire_note: browser.wire_note.clone(),
            limitations: if wire == WireKind::Classic { classic.into() } else { Vec::new() },
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    id: TaskId,
    requested_browser: String,
    effective_browser: BrowserKind,
    /// Whether the browser has the engine that was asked for.
    engine_honored: bool,
    /// Whether a browser had run on the profile before this start.
    profile_seen_before: bool,
    profile_note: &'static str,
    network_recording: Recording,
    viewport: Size,
    browser: BrowserInfo,
}

pub async fn start(call: Call, params: Start) -> Result<Started> {
    let spec = params.spec(&call.service.config)?;
    let (kind, viewport, profile_seen_before) =
        (spec.browser.kind, spec.viewport.size, spec.browser.profile.seen_before());
    let task = call.service.start(call.id()?, spec).await?.keep();
    Ok(Started {
        id: task.id.clone(),
        engine_honored: params.choice()?.0.is_none_or(|wanted| kind.serves(wanted)),
        requested_browser: params.browser.unwrap_or_else(|| "auto".into()),
        effective_browser: kind,
        profile_seen_before,
        profile_note: match profile_seen_before {
            true => "this profile was used before, so its logins may still hold",
            false => "this profile is new, so it has no logins",
        },
        network_recording: task.recording,
        viewport,
        browser: BrowserInfo::of(&task.browser),
    })
}
