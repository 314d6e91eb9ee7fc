//! Which browsers run, and how they are reached.

use std::{marker::PhantomData, path::PathBuf, time::Duration};

use super::{
    BrowserChoice, BrowserKind, DebugAddress, Endpoint, PerBrowser, Recording, Size, WireChoice,
    remote::{ExtraCapabilities, Unechoed, seconds},
};

#[derive(Clone, Debug, clap::Args)]
pub struct BrowserConfig {
    /// Browser for tasks that name none: auto, chrome, chromium, edge or firefox
    #[arg(long, value_name = "BROWSER", default_value = "auto")]
    pub browser: BrowserChoice,
    /// Viewport for tasks that name none
    #[arg(long, value_name = "WxH", default_value = "900x600")]
    pub viewport: Size,
    /// Network recording for tasks that do not choose
    #[arg(long, value_enum, ignore_case = true, default_value = "lazy")]
    pub network_recording: Recording,
    /// `auto` uses BiDi when the session's socket can be reached, else classic WebDriver
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    pub wire: WireChoice,
    /// Use a running chromedriver, geckodriver or Selenium Grid; repeatable
    #[arg(long, value_name = "BROWSER=URL", value_parser = Unechoed::<PerBrowser<Endpoint>>(PhantomData))]
    pub driver: Vec<PerBrowser<Endpoint>>,
    /// WebDriver capabilities to merge into the service's own; repeatable
    #[arg(long, value_name = "BROWSER=JSON", value_parser = Unechoed::<PerBrowser<ExtraCapabilities>>(PhantomData))]
    pub capabilities: Vec<PerBrowser<ExtraCapabilities>>,
    /// How long a --driver may take to give a session, up to 55; a full Grid fails a start after this
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds::<55>)]
    pub session_wait: Duration,
    /// How often a --driver session is kept alive and checked
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds::<86_400>)]
    pub keep_alive: Duration,
    /// How long a --driver session is held after its last task
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds::<86_400>)]
    pub release_after: Duration,
    /// The running Chrome that remote mode joins
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:9222")]
    pub attach: DebugAddress,
    /// Keep a headless browser ready for isolated and launched tasks; repeatable
    #[arg(long, value_name = "BROWSER", value_delimiter = ',')]
    pub warm: Vec<BrowserChoice>,
    /// An extra launch argument, local or remote; repeatable
    #[arg(long, value_name = "BROWSER=ARG")]
    pub browser_arg: Vec<PerBrowser<String>>,
    /// The browser's executable, in place of the one found; repeatable
    #[arg(long, value_name = "BROWSER=PATH")]
    pub browser_path: Vec<PerBrowser<PathBuf>>,
    /// The driver's executable, in place of the one found; repeatable
    #[arg(long, value_name = "BROWSER=PATH")]
    pub driver_path: Vec<PerBrowser<PathBuf>>,
    /// Most isolated tasks in one browser; further ones open another
    #[arg(long, value_name = "N")]
    pub tasks_per_browser: Option<std::num::NonZeroUsize>,
    #[command(flatten, next_help_heading = "Network")]
    pub network: super::NetworkConfig,
}

impl BrowserConfig {
    pub fn endpoint(&self, kind: BrowserKind) -> Option<&Endpoint> {
        PerBrowser::matching(&self.driver, kind).last()
    }
}
