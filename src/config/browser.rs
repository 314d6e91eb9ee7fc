//! Which browsers run, and how they are reached.

use std::path::PathBuf;

use url::Url;

use super::{BrowserChoice, BrowserKind, PerBrowser, Recording, Size, WireChoice};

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
    #[arg(long, value_name = "BROWSER=URL")]
    pub driver: Vec<PerBrowser<Url>>,
    /// The running Chrome that remote mode joins
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:9222")]
    pub attach: String,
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
}

impl BrowserConfig {
    pub fn endpoint(&self, kind: BrowserKind) -> Option<&Url> {
        PerBrowser::matching(&self.driver, kind).last()
    }
}
