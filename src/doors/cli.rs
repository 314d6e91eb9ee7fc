//! The command line.

use std::{io::IsTerminal, process::ExitCode};

use clap::{ArgAction, CommandFactory, FromArgMatches, builder::BoolishValueParser};
use tracing_subscriber::EnvFilter;

use super::server;

#[derive(clap::Parser)]
#[command(version, about)]
enum Cli {
    /// Serve commands over a WebSocket and HTTP
    Serve(server::Serve),
}

/// Lets every flag be set as `TABWIRE_<FLAG>`.
fn read_environment(subcommand: clap::Command) -> clap::Command {
    subcommand.mut_args(|flag| {
        let Some(name) = flag.get_long() else { return flag };
        let variable = format!("TABWIRE_{}", name.to_uppercase().replace('-', "_"));
        let flag = flag.env(variable).hide_env_values(true);
        if matches!(flag.get_action(), ArgAction::SetTrue) {
            flag.value_parser(BoolishValueParser::new())
        } else {
            flag
        }
    })
}

pub fn main() -> ExitCode {
    let matches = Cli::command().mut_subcommands(read_environment).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let filter = EnvFilter::try_from_env("TABWIRE_LOG").unwrap_or_else(|_| EnvFilter::new("info"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal()).init();
    let runtime = tokio::runtime::Runtime::new().expect("the system gives threads");
    let outcome = match cli {
        Cli::Serve(flags) => runtime.block_on(flags.run()),
    };
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("tabwire: {error}");
        ExitCode::from(2)
    })
}
