//! `tabwire doctor`: finds each browser and its driver, tries them, and says how to mend what fails.

use std::{
    path::Path,
    process::Stdio,
    sync::LazyLock,
    time::{Duration, Instant},
};

use regex::Regex;
use serde_json::json;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use super::output::{Exit, print};
use crate::{
    client::Client,
    config::{BrowserChoice, BrowserConfig, BrowserKind, Config},
    drivers::{Engine, discover},
};

const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

struct Problem {
    cause: String,
    fix: String,
}

/// `browsers` is what `--browser` listed; without it, both engines are checked.
pub async fn doctor(
    config: Config,
    browsers: Vec<BrowserChoice>,
    interrupted: CancellationToken,
) -> Result<Exit, String> {
    let both = [BrowserKind::Chrome, BrowserKind::Firefox].map(|kind| BrowserChoice(Some(kind))).to_vec();
    let browsers = if browsers.is_empty() { both } else { browsers };
    let client = Client::local(config.clone())?;
    let checks = async {
        let mut failed = Vec::new();
        for choice in browsers {
            let kind = discover::choose(&config.browsers, choice);
            print(&choice.to_string());
            let programs = check_programs(&config.browsers, kind).await;
            if !programs || !report("launch", launch(&client, &config.browsers, kind).await) {
                failed.push(choice.to_string());
            }
        }
        failed
    };
    let failed = interrupted.run_until_cancelled(checks).await;
    client.end().await;
    let failed = failed.ok_or("interrupted")?;
    if !discover::has_display() {
        print("\nThere is no display, so tasks will be headless.");
    }
    if failed.is_empty() {
        print("\nAll is ready.");
        return Ok(Exit::Passed);
    }
    print(&format!("\nNot ready: {}.", failed.join(", ")));
    Ok(Exit::Failed)
}

/// Prints a check's result, and returns whether it passed.
fn report(check: &str, result: Result<String, Problem>) -> bool {
    print(&match &result {
        Ok(found) => format!("  ok    {check:9} {found}"),
        Err(Problem { cause, fix }) => format!("  FAIL  {check:9} {cause}\n        {:9} {fix}", "fix:"),
    });
    result.is_ok()
}

async fn check_programs(config: &BrowserConfig, kind: BrowserKind) -> bool {
    if let Some(endpoint) = config.endpoint(kind) {
        return report("driver", Ok(format!("remote, at {}", endpoint.origin().ascii_serialization())));
    }
    let install = discover::install_command(kind);
    let mut majors = Vec::new();
    for (role, found) in [("browser", discover::browser(config, kind)), ("driver", discover::driver(config, kind))] {
        let found = match found {
            Ok(path) => version(&path).await.map(|version| {
                majors.extend(version.split('.').next().map(str::to_owned));
                format!("{version} at {}", path.display())
            }),
            Err(missing) => Err(without_fix(&missing.message, install)),
        };
        report(role, found.map_err(|cause| Problem { cause, fix: install.into() }));
    }
    match majors.as_slice() {
        // One geckodriver serves many versions of Firefox, so the launch is its test.
        [browser, driver] if Engine::of(kind) == Engine::Chromium && browser != driver => {
            let cause = format!("the browser is version {browser}, but the driver is for {driver}");
            let fix = format!("{install}, or name a driver for {browser} with --driver-path {kind}=PATH");
            report("versions", Err(Problem { cause, fix }))
        }
        found => found.len() == 2,
    }
}

async fn version(program: &Path) -> Result<String, String> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+(\.[0-9]+)+").expect("valid"));
    let failed = |cause: &str| format!("`{} --version` {cause}", program.display());
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(VERSION_TIMEOUT, output).await.map_err(|_| failed("did not answer"))?;
    let output = output.map_err(|cause| failed(&format!("did not run: {cause}")))?;
    let version = VERSION.find(&String::from_utf8_lossy(&output.stdout)).map(|found| found.as_str().to_owned());
    version.ok_or_else(|| {
        failed(&format!("gave no version ({}) {}", output.status, String::from_utf8_lossy(&output.stderr).trim()))
    })
}

async fn launch(client: &Client, config: &BrowserConfig, kind: BrowserKind) -> Result<String, Problem> {
    let fix = match config.endpoint(kind) {
        Some(_) => "start that driver, or correct --driver",
        None => discover::install_command(kind),
    };
    let task = kind.to_string();
    let ask = async |method, params| {
        let reply = client.send(&task, method, params).await;
        if reply.ok {
            Ok(reply.data)
        } else {
            Err(Problem { cause: without_fix(reply.message(), fix), fix: fix.into() })
        }
    };
    let clock = Instant::now();
    let started = ask("start", json!({"browser": kind, "headless": true, "isolated": true})).await?;
    ask("navigate", json!({"url": "data:text/html,<h1>tabwire</h1>"})).await?;
    ask("screenshot", json!({"inline": true})).await?;
    let seconds = clock.elapsed().as_secs_f64();
    ask("close", json!({})).await?;
    let wire = started["browser"]["wire"].as_str().unwrap_or_default();
    Ok(format!("opened a page and took its picture in {seconds:.1} s, on the {wire} wire"))
}

/// Drops a last sentence that gives the fix, which has a line of its own here.
fn without_fix(message: &str, fix: &str) -> String {
    message.strip_suffix(fix).and_then(|rest| rest.rsplit_once(". ")).map_or(message, |(cause, _)| cause).to_owned()
}
