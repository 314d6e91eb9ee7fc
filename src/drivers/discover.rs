//! Finds browsers and drivers on this machine.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::{
    config::{BrowserChoice, BrowserConfig, BrowserKind, PerBrowser},
    error::{Code, Result},
};

/// The browser that meets a request: the one asked for, its stand-in, or for `auto` the first that there is.
pub fn choose(config: &BrowserConfig, choice: BrowserChoice) -> BrowserKind {
    use BrowserKind::{Chrome, Chromium, Edge, Firefox};
    let wanted = choice.0.or(config.browser.0);
    let candidates = wanted.into_iter().chain([Chrome, Chromium, Firefox, Edge]);
    let candidates: Vec<_> = candidates.filter(|kind| wanted.is_none_or(|wanted| kind.serves(wanted))).collect();
    let named = |kind: &&BrowserKind| {
        config.driver.iter().any(|flag| flag.kind == **kind)
            || config.browser_path.iter().any(|flag| flag.kind == **kind)
    };
    let installed = |kind: &&BrowserKind| find(browser_names(**kind)).is_some();
    *candidates.iter().find(named).or_else(|| candidates.iter().find(installed)).unwrap_or(&candidates[0])
}

pub fn browser(config: &BrowserConfig, kind: BrowserKind) -> Result<PathBuf> {
    executable(&config.browser_path, "--browser-path", kind, browser_names(kind))
}

pub fn driver(config: &BrowserConfig, kind: BrowserKind) -> Result<PathBuf> {
    let names: &[&str] = match kind {
        BrowserKind::Chrome | BrowserKind::Chromium => &["chromedriver", "chromium.chromedriver"],
        BrowserKind::Edge => &["msedgedriver"],
        BrowserKind::Firefox => &["geckodriver"],
    };
    executable(&config.driver_path, "--driver-path", kind, names)
}

/// The command that installs this browser with a driver of the same version.
pub fn install_command(kind: BrowserKind) -> &'static str {
    match (kind, cfg!(target_os = "macos")) {
        (BrowserKind::Firefox, true) => "brew install firefox geckodriver",
        (BrowserKind::Firefox, false) => "sudo apt-get install firefox-esr && cargo install --locked geckodriver",
        (BrowserKind::Edge, _) => "install Microsoft Edge, and put the msedgedriver of the same version on PATH",
        (_, true) => "brew install --cask google-chrome chromedriver",
        (_, false) => "sudo apt-get install chromium chromium-driver",
    }
}

pub fn has_display() -> bool {
    let set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || set("DISPLAY") || set("WAYLAND_DISPLAY")
}

fn browser_names(kind: BrowserKind) -> &'static [&'static str] {
    match kind {
        BrowserKind::Chrome => {
            &["google-chrome", "google-chrome-stable", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"]
        }
        BrowserKind::Chromium => {
            &["chromium", "chromium-browser", "/Applications/Chromium.app/Contents/MacOS/Chromium"]
        }
        BrowserKind::Edge => &["microsoft-edge", "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"],
        BrowserKind::Firefox => &["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"],
    }
}

fn executable(flags: &[PerBrowser<PathBuf>], flag: &str, kind: BrowserKind, names: &[&str]) -> Result<PathBuf> {
    let install = install_command(kind);
    match PerBrowser::matching(flags, kind).last() {
        Some(path) => {
            which::which(path).map_err(|_| format!("{flag} names {}, which is no executable", path.display()))
        }
        None => find(names).ok_or_else(|| format!("{} was not found; name it with {flag} {kind}=PATH", names[0])),
    }
    .map_err(|cause| Code::BrowserUnavailable.error(format!("{cause}. To install it: {install}")).with("hint", install))
}

fn find(names: &[&str]) -> Option<PathBuf> {
    // The installer's folder, seen from a release archive or from a checkout's target/PROFILE. Never from the working
    // folder, whose content may be anyone's.
    let program = env::current_exe().unwrap_or_default();
    let beside = program.parent();
    let checkout = beside.and_then(Path::parent).filter(|folder| folder.ends_with("target")).and_then(Path::parent);
    let mut folders: Vec<_> = beside.into_iter().chain(checkout).map(|root| root.join("drivers/.local/bin")).collect();
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    folders.extend(env::home_dir().map(|home| home.join(".cargo/bin")));
    folders.extend(["/usr/local/bin", "/usr/bin", "/snap/bin", "/opt/homebrew/bin"].map(PathBuf::from));
    let folders = env::join_paths(folders).ok()?;
    names.iter().find_map(|name| which::which_in(name, Some(&folders), "/").ok())
}
