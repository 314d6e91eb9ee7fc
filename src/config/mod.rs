//! What the operator sets, by flag or by `TABWIRE_<FLAG>`.

mod browser;
mod limits;
mod network;
mod origin;
mod remote;
mod secrets;
mod values;

use std::path::PathBuf;

pub use browser::BrowserConfig;
use etcetera::BaseStrategy;
pub use limits::Limits;
pub use network::{Domain, NetworkConfig};
pub use origin::Origin;
pub use remote::{DebugAddress, Endpoint};
pub use values::{BrowserChoice, BrowserKind, PerBrowser, Recording, Size, WireChoice};

use crate::error::{Code, Context, Result};

/// The flags that every subcommand with browsers of its own takes.
#[derive(Clone, Debug, clap::Args)]
pub struct Config {
    /// Folder for profiles, uploads, downloads and saved screenshots
    #[arg(long, value_name = "DIR", default_value_os_t = default_data_dir())]
    pub data_dir: PathBuf,
    /// Let commands read and write files beneath this folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub allow_dir: Vec<PathBuf>,
    /// Let commands open file: URLs
    #[arg(long)]
    pub allow_file_urls: bool,
    #[command(flatten)]
    pub secrets: secrets::Secrets,
    #[command(flatten, next_help_heading = "Browsers")]
    pub browsers: BrowserConfig,
    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,
    /// Set by subcommands that must leave the stored profiles alone.
    #[arg(skip)]
    pub temporary_profiles: bool,
}

impl Config {
    /// Reads flags as `tabwire serve` does, but no `TABWIRE_` variables.
    pub fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        parse_flags(flags)
    }
}

pub fn parse_flags<'a, T: clap::Args>(flags: impl IntoIterator<Item = &'a str>) -> Result<T> {
    let matches = T::augment_args(clap::Command::new("tabwire").no_binary_name(true)).try_get_matches_from(flags);
    matches.and_then(|matches| T::from_arg_matches(&matches)).context(Code::InvalidArgument, "reading the flags")
}

fn default_data_dir() -> PathBuf {
    etcetera::base_strategy::choose_native_strategy()
        .map_or_else(|_| ".tabwire".into(), |base| base.data_dir().join("tabwire"))
}
