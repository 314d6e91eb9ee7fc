//! `tabwire call`: one command to a running service.

mod help;
mod params;
mod save;

use std::path::PathBuf;

use serde_json::json;

use super::output::{Exit, print};
use crate::{
    client::{Remote, ServerUrl},
    commands::REGISTRY,
    suggest::unknown,
};

#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// The command's name
    method: Option<String>,
    /// Its parameters: key=value, outer.inner=value, key:=JSON, or a JSON object
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
    /// The task
    #[arg(long, default_value = "cli")]
    id: String,
    /// Write the screenshot (.png, .jpg or .webp), PDF or exported scenario to this file
    #[arg(long, short = 'o', value_name = "FILE")]
    save: Option<PathBuf>,
    /// The running service
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:10049")]
    server: ServerUrl,
    /// The service's token
    #[arg(long)]
    token: Option<String>,
    /// List the commands, or explain METHOD with an example
    #[arg(long, short)]
    help: bool,
}

/// `usage` is the help for the flags.
pub async fn call(args: Args, usage: impl FnOnce() -> String) -> Result<Exit, String> {
    let Some(method) = args.method else {
        print(&format!("{}\n{}", usage(), help::all_commands()));
        return Ok(if args.help { Exit::Passed } else { Exit::CouldNotRun });
    };
    let command = REGISTRY
        .find(&method.replace('-', "_"))
        .map_err(|_| unknown("command", &method, REGISTRY.commands().map(|command| command.name)))?;
    if args.help {
        print(&help::one_command(command));
        return Ok(Exit::Passed);
    }
    let mut params = params::parse(command, &args.params)?;
    if let Some(file) = &args.save {
        save::ask_for(command, file, &mut params)?;
    }
    let request = json!({"id": args.id, "method": command.name, "params": params});
    let mut reply = Remote::new(args.server, args.token)?.post(&request).await?;
    let succeeded = reply.ok;
    let saved = args.save.filter(|_| succeeded).map_or(Ok(()), |file| save::write(command, &file, &mut reply.data));
    print(&format!("{:#}", json!(reply)));
    saved.map(|()| if succeeded { Exit::Passed } else { Exit::Failed })
}
