//! `tabwire run`: every scenario on every browser, then the reports.

use std::{
    fs,
    num::NonZeroUsize,
    path::{self, Path, PathBuf},
};

use tokio_util::sync::CancellationToken;

use super::output::Exit;
use crate::{
    client::{Client, Remote, ServerUrl},
    config::{BrowserChoice, Config},
    runner::{
        self, Runner,
        report::{Outcome, Verdict, html, junit, progress::ConsoleReporter},
        scenario,
    },
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "FILE_OR_DIR")]
    paths: Vec<PathBuf>,
    /// How many scenarios run at once [default: one for each browser]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Rerun a failed scenario in a fresh task up to this many times; one that then passes is flaky
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u8,
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML report, with screenshots, to index.html in this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Check the files and start no browser
    #[arg(long)]
    check: bool,
    /// Show the browsers' windows
    #[arg(long)]
    headed: bool,
    /// Use a running service and its browsers
    #[arg(long, value_name = "URL")]
    server: Option<ServerUrl>,
    /// The token of that service
    #[arg(long)]
    token: Option<String>,
    #[command(flatten)]
    pub config: Config,
}

/// `browsers` is what `--browser` listed, if it was given.
pub async fn run(mut args: Args, browsers: Vec<BrowserChoice>, interrupted: CancellationToken) -> Result<Exit, String> {
    let scenarios = scenario::load_all(&args.paths).map_err(|mistakes| mistakes.join("\n"))?;
    let cases: Vec<_> = scenarios.iter().flat_map(|scenario| runner::cases(scenario, &browsers)).collect();
    let progress = ConsoleReporter::new(cases.len());
    if args.check {
        progress.say(&format!("no mistakes in {} scenario(s)", scenarios.len()));
        return Ok(Exit::Passed);
    }
    let page = args.report.as_ref().map(|folder| folder.join("index.html"));
    for file in args.junit.iter().chain(&page) {
        make_writable(file)?;
    }
    let client = match args.server.take() {
        Some(server) => Client::Remote(Remote::new(server, args.token.take())?.into()),
        None => {
            // An isolated task's browser would otherwise exit between one scenario and the next.
            if scenarios.len() > 1 && !args.headed {
                args.config
                    .browsers
                    .warm
                    .extend(cases.iter().filter_map(|case| case.browser.parse::<BrowserChoice>().ok()));
            }
            Client::local(args.config)?
        }
    };
    let runner = Runner {
        client: &client,
        headed: args.headed,
        screenshots: page.is_some(),
        retries: args.retries,
        progress: &progress,
        interrupted: &interrupted,
    };
    let outcome = runner.run(cases, args.jobs.map_or(browsers.len().max(1), NonZeroUsize::get)).await;
    client.end().await;

    progress.summary(&outcome);
    for (label, file, render) in
        [("JUnit", args.junit, junit::render as fn(&Outcome) -> String), ("Report", page, html::render)]
    {
        let Some(file) = file else { continue };
        fs::write(&file, render(&outcome)).map_err(|cause| format!("writing {}: {cause}", file.display()))?;
        progress.say(&format!("{label}: {}", path::absolute(&file).unwrap_or(file).display()));
    }
    Ok(match outcome.verdict() {
        Verdict::Passed | Verdict::Flaky => Exit::Passed,
        Verdict::Failed => Exit::Failed,
        Verdict::Broken => Exit::CouldNotRun,
    })
}

/// Fails now, and not after the run, if a report has nowhere to go.
fn make_writable(file: &Path) -> Result<(), String> {
    let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
    let opened = folder.and_then(|()| fs::File::options().create(true).append(true).open(file));
    opened.map(drop).map_err(|cause| format!("cannot write {}: {cause}", file.display()))
}
