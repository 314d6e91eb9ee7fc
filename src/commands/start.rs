//! `start`: from a client's wishes to a browser and a task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    backend::{Setting, Viewport, WireKind},
    config::{BrowserChoice, BrowserKind, Config, Recording, Size},
    drivers::{Engine, discover},
    error::{Code, Result},
    protocol::Call,
    tasks::{Ability, Browser, BrowserSpec, Profile, TaskId, TaskSpec, files, state::SavedState},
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
        size.map_err(|cause| Code::InvalidArgument.error(cause))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum RecordingParam {
    Switch(bool),
    Mode(Recording),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum StateParam {
    Path(String),
    Inline(SavedState),
}

impl StateParam {
    async fn load(self, call: &Call) -> Result<SavedState> {
        match self {
            Self::Inline(state) => Ok(state),
            Self::Path(path) => {
                let bytes = files::read(&call.service.config, call.id()?, &path).await?;
                // The parser's own message may quote a value.
                let position = |cause: serde_json::Error| {
                    format!("{path:?} is not saved state: see line {}, column {}", cause.line(), cause.column())
                };
                SavedState::parse(&bytes).map_err(|cause| Code::InvalidArgument.error(position(cause)))
            }
        }
    }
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
    /// A stored profile by name, made on first use.
    pub profile: Option<String>,
    /// A profile folder beneath an `--allow-dir`.
    pub user_data_dir: Option<String>,
    /// One of the profiles in `userDataDir`.
    pub profile_directory: Option<String>,
    /// What `save_state` gave, or the path of its file. The task is isolated unless it names a profile or is `ephemeral`.
    pub state: Option<StateParam>,
    /// A language tag such as `de-DE`.
    pub locale: Option<String>,
    /// An IANA name such as `Asia/Tokyo`.
    pub timezone: Option<String>,
    /// The same as `timezone`.
    pub timezone_id: Option<String>,
    pub user_agent: Option<String>,
}

impl Start {
    fn choice(&self) -> Result<BrowserChoice> {
        let name = self.browser.as_deref().unwrap_or_default();
        name.parse().map_err(|cause: String| Code::InvalidArgument.error(cause))
    }

    fn profile(&self, config: &Config, kind: BrowserKind) -> Result<Profile> {
        let refuse = |code: Code, message: &str| Err(code.error(message));
        let stored = self.profile.is_some() || self.user_data_dir.is_some();
        let ways = [self.attach, self.isolated || self.ephemeral, self.profile.is_some(), self.user_data_dir.is_some()];
        if ways.iter().filter(|chosen| **chosen).count() > 1 {
            return refuse(
                Code::InvalidArgument,
                "`attach`, `profile`, `userDataDir`, and `isolated` or `ephemeral` each choose the profile; give one",
            );
        } else if self.profile_directory.is_some() && self.user_data_dir.is_none() {
            return refuse(Code::InvalidArgument, "`profileDirectory` needs `userDataDir`");
        } else if stored && config.browsers.endpoint(kind).is_some() {
            return refuse(
                Code::Unsupported,
                "a --driver browser cannot see the service's profiles; use `save_state` and `state`",
            );
        }
        match (&self.profile, &self.user_data_dir) {
            (Some(name), _) => Profile::named(config, kind, name),
            (_, Some(folder)) => Profile::outside(config, kind, folder, self.profile_directory.as_deref()),
            _ if self.attach && !Engine::of(kind).can_be_joined() => {
                refuse(Code::Unsupported, "only Chrome and Edge can be joined")
            }
            _ if self.attach && self.state.is_some() => {
                refuse(Code::InvalidArgument, "`state` would overwrite the logins of the joined Chrome's user")
            }
            _ if self.attach && config.browsers.network.shapes_launch() => refuse(
                Code::Unsupported,
                "a running Chrome cannot be held to --allow-domain, --proxy or --accept-insecure-certs",
            ),
            _ if self.attach => Ok(Profile::Attached),
            _ if self.isolated => Ok(Profile::Isolated),
            _ if self.ephemeral => Ok(Profile::Ephemeral),
            // Saved state must not replace the logins that plain tasks share.
            _ if self.state.is_some() => Ok(Profile::Isolated),
            _ => Ok(Profile::standard(config, kind)),
        }
    }

    /// The user agent comes first, since classic WebDriver sets the language along with it.
    fn settings(&self) -> Result<Vec<Setting>> {
        let checked =
            |name: &str, value: Option<&String>, is_valid: fn(&str) -> bool| match value.map(|value| value.trim()) {
                Some(value) if !is_valid(value) => {
                    Err(Code::InvalidArgument.error(format!("{value:?} is not a usable `{name}`")))
                }
                value => Ok(value.map(str::to_owned)),
            };
        let is_line = |text: &str| !text.is_empty() && text.chars().all(|letter| matches!(letter, ' '..='~'));
        let is_tag = |tag: &str| {
            tag.split(['-', '_'])
                .all(|part| (1..=8).contains(&part.len()) && part.chars().all(|letter| letter.is_ascii_alphanumeric()))
        };
        let settings = [
            Setting::UserAgent(checked("userAgent", self.user_agent.as_ref(), is_line)?),
            Setting::Locale(checked("locale", self.locale.as_ref(), is_tag)?.map(|tag| tag.replace('_', "-"))),
            Setting::TimeZone(checked("timezone", self.timezone.as_ref().or(self.timezone_id.as_ref()), is_line)?),
        ];
        Ok(settings.into_iter().filter(|setting| *setting != setting.cleared()).collect())
    }

    pub fn spec(&self, config: &Config) -> Result<TaskSpec> {
        let refuse = |code: Code, message: &str| Err(code.error(message));
        let choice = self.choice()?;
        let choice = if self.attach { BrowserChoice(choice.0.or(Some(BrowserKind::Chrome))) } else { choice };
        let kind = discover::choose(&config.browsers, choice);
        let profile = self.profile(config, kind)?;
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
            Some(RecordingParam::Switch(true)) => Recording::On,
            Some(RecordingParam::Switch(false)) => Recording::Off,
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
        let (spec, about) = (&browser.spec, &browser.backend.description);
        let profile = match spec.profile {
            Profile::Stored(_) => "stored",
            Profile::Ephemeral | Profile::Remote => "ephemeral",
            Profile::Isolated => "isolated",
            Profile::Attached => "attached",
        };
        Self {
            kind: spec.kind,
            engine: about.engine,
            version: about.version.clone(),
            headless: spec.headless,
            profile,
            profile_dir: spec.profile.folder().map(|folder| folder.display().to_string()),
            wire: about.wire,
            wire_note: about.wire_note.clone(),
            limitations: browser.limitations(),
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
    /// The cookies of `state` that the browser did not take, each as `name (domain)`.
    refused_cookies: Option<Vec<String>>,
    /// Whatever else of `state` did not go in.
    omitted: Option<Vec<String>>,
    /// `off` where the wire cannot record.
    network_recording: Recording,
    viewport: Size,
    browser: BrowserInfo,
}

pub async fn start(call: Call, mut params: Start) -> Result<Started> {
    let (spec, settings) = (params.spec(&call.service.config)?, params.settings()?);
    let state = match params.state.take() {
        Some(state) => state.load(&call).await?,
        None => SavedState::default(),
    };
    let insists_on_recording = params.network_recording.is_some() && spec.recording == Recording::On;
    let (kind, viewport, profile_seen_before) =
        (spec.browser.kind, spec.viewport.size, spec.browser.profile.seen_before());
    let starting = call.service.start(call.id()?, spec).await?;
    if insists_on_recording {
        starting.task.browser.require(Ability::Traffic)?;
    }
    for setting in settings {
        starting.task.emulate(setting).await?;
    }
    let (refused, omitted) = starting.task.load_state(&state).await?;
    let task = starting.keep();
    Ok(Started {
        id: task.id.clone(),
        engine_honored: params.choice()?.0.is_none_or(|wanted| kind.serves(wanted)),
        requested_browser: params.browser.unwrap_or_else(|| "auto".into()),
        effective_browser: kind,
        profile_seen_before,
        profile_note: match profile_seen_before {
            true => "this profile was used before, so its logins may still hold",
            false if !state.is_empty() => "this profile is new, and has the logins of `state`",
            false => "this profile is new, so it has no logins",
        },
        refused_cookies: (!refused.is_empty())
            .then(|| refused.iter().map(|cookie| format!("{} ({})", cookie.name, cookie.domain)).collect()),
        omitted: (!omitted.is_empty()).then_some(omitted),
        network_recording: task.recording,
        viewport,
        browser: BrowserInfo::of(&task.browser),
    })
}
