//! The command line.

use std::{io::IsTerminal, process::ExitCode, sync::Arc};

use clap::{ArgAction, ArgMatches, CommandFactory, FromArgMatches, builder::BoolishValueParser, parser::ValueSource};
use tokio::runtime;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::{
    call, doctor, mcp,
    output::{Exit, print},
    run, server,
};
use crate::{
    commands::REGISTRY,
    config::{BrowserChoice, Config},
    protocol::schema,
    redact::MaskedStderr,
};

#[derive(clap::Parser)]
#[command(version, about)]
enum Cli {
    /// Serve commands over a WebSocket and HTTP
    Serve(server::Serve),
    /// Run scenario files on one or more browsers
    Run(run::Args),
    /// Send one command to a running service
    Call(call::Args),
    /// Serve the commands as MCP tools on standard input and output
    Mcp(mcp::Args),
    /// Check the browsers and drivers, and print the fix for what fails
    Doctor {
        #[command(flatten)]
        config: Config,
    },
    /// Print the JSON Schema of every request, reply and event
    Schema,
}

impl Cli {
    fn config(&self) -> Option<&Config> {
        match self {
            Self::Serve(server::Serve { config, .. })
            | Self::Run(run::Args { config, .. })
            | Self::Mcp(mcp::Args { config, .. })
            | Self::Doctor { config } => Some(config),
            Self::Call(_) | Self::Schema => None,
        }
    }
}

const RESTRICTING_FLAGS: [&str; 2] = ["allow-domain", "proxy"];

fn variable_of(flag: &str) -> String {
    format!("TABWIRE_{}", flag.to_uppercase().replace('-', "_"))
}

/// Lets every flag be set as `TABWIRE_<FLAG>`.
fn read_environment(subcommand: clap::Command) -> clap::Command {
    subcommand.mut_args(|flag| {
        let Some(name) = flag.get_long().filter(|name| *name != "help") else { return flag };
        let variable = variable_of(name);
        let flag = flag.env(variable).hide_env_values(true);
        if matches!(flag.get_action(), ArgAction::SetTrue) {
            flag.value_parser(BoolishValueParser::new())
        } else {
            flag
        }
    })
}

/// Makes `--browser` a list, for a subcommand that visits each.
fn list_browsers(subcommand: clap::Command) -> clap::Command {
    subcommand.mut_args(|flag| match flag.get_long() {
        Some("browser") => flag.action(ArgAction::Append).value_delimiter(',').help("Browsers, such as chrome,firefox"),
        _ => flag,
    })
}

fn listed_browsers(matches: &ArgMatches) -> Vec<BrowserChoice> {
    let flags = matches.subcommand().map(|(_, flags)| flags);
    let given = flags.filter(|flags| flags.value_source("browser") != Some(ValueSource::DefaultValue));
    given.and_then(|flags| flags.get_many("browser")).into_iter().flatten().copied().collect()
}

/// With `--server`, that service's own flags govern the browsers, so ours would do nothing.
fn refuse_ignored_flags(matches: &ArgMatches) -> Result<(), String> {
    let Some((_, flags)) = matches.subcommand().filter(|(_, flags)| flags.contains_id("server")) else { return Ok(()) };
    let local = <Config as clap::Args>::augment_args(clap::Command::new("run"));
    let ignored = local.get_arguments().filter_map(|flag| {
        let name = flag.get_long().filter(|name| *name != "browser")?;
        match flags.value_source(flag.get_id().as_str())? {
            ValueSource::CommandLine => Some(format!("--{name}")),
            // The environment may be the service's too. Only what restricts a run is dangerous to overlook.
            ValueSource::EnvVariable if RESTRICTING_FLAGS.contains(&name) => Some(variable_of(name)),
            _ => None,
        }
    });
    match ignored.collect::<Vec<_>>().join(", ") {
        ignored if ignored.is_empty() => Ok(()),
        ignored => {
            Err(format!("{ignored} would be ignored with --server; set that on the service, or leave out --server"))
        }
    }
}

fn definition() -> clap::Command {
    Cli::command().mut_subcommands(|subcommand| match subcommand.get_name() {
        "run" | "doctor" => read_environment(list_browsers(subcommand)),
        _ => read_environment(subcommand),
    })
}

/// Cancelled by SIGINT, SIGTERM or SIGHUP, so that browsers and tasks are closed before the exit.
fn interruption() -> CancellationToken {
    let (signal, interrupted) = (server::stop_signal(), CancellationToken::new());
    let guard = interrupted.clone().drop_guard();
    tokio::spawn(async move {
        signal.await;
        drop(guard);
    });
    interrupted
}

async fn dispatch(cli: Cli, matches: &ArgMatches) -> Result<Exit, String> {
    match cli {
        Cli::Serve(flags) => flags.run().await.map(|()| Exit::Passed).map_err(|error| error.message),
        Cli::Run(flags) => {
            refuse_ignored_flags(matches)?;
            run::run(flags, listed_browsers(matches), interruption()).await
        }
        Cli::Call(flags) => {
            let usage = || {
                let mut tabwire = definition();
                tabwire.build();
                tabwire.find_subcommand_mut("call").map(|call| call.render_help().to_string()).unwrap_or_default()
            };
            call::call(flags, usage).await
        }
        Cli::Mcp(flags) => mcp::serve(flags, interruption()).await,
        Cli::Doctor { config } => doctor::doctor(config, listed_browsers(matches), interruption()).await,
        Cli::Schema => {
            print(&format!("{:#}", schema::document(&REGISTRY)));
            Ok(Exit::Passed)
        }
    }
}

pub fn main() -> ExitCode {
    let matches = definition().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let level = if matches!(cli, Cli::Serve(_)) { "info" } else { "warn,rmcp=error" };
    let filter = EnvFilter::try_from_env("TABWIRE_LOG").unwrap_or_else(|_| EnvFilter::new(level));
    // A traced handshake would show the credentials of a --driver.
    let filter = filter.add_directive("tungstenite::handshake=off".parse().expect("a valid directive"));
    let stderr = MaskedStderr(Arc::new(cli.config().map(|config| config.secrets.redactor()).unwrap_or_default()));
    // Reporting that stderr is closed would panic, in whichever task had logged.
    let logs = tracing_subscriber::fmt()
        .log_internal_errors(false)
        .with_env_filter(filter)
        .with_writer(move || stderr.clone());
    match &cli {
        Cli::Serve(flags) if flags.log_json => logs.json().init(),
        _ => logs.with_ansi(std::io::stderr().is_terminal()).init(),
    }
    // A `call` is too brief to start threads for, and on one thread MCP calls begin in the order sent.
    let one_thread = matches!(cli, Cli::Call(_) | Cli::Mcp(_));
    let mut runtime =
        if one_thread { runtime::Builder::new_current_thread() } else { runtime::Builder::new_multi_thread() };
    let runtime = runtime.enable_all().build().expect("the system gives threads");
    let outcome = runtime.block_on(dispatch(cli, &matches));
    runtime.shutdown_background();
    let exit = outcome.unwrap_or_else(|error| {
        error.lines().for_each(|line| eprintln!("tabwire: {line}"));
        Exit::CouldNotRun
    });
    ExitCode::from(exit as u8)
}
