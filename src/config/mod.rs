//! What the operator sets, by flag or by `TABWIRE_<FLAG>`.

mod browser;
mod limits;
mod network;
mod origin;
mod remote;
pub mod secrets;
mod values;

use std::path::PathBuf;

pub use browser::BrowserConfig;
use etcetera::BaseStrategy;
pub use limits::Limits;
pub use network::{Domain, NetworkConfig};
pub use origin::Origin;
pub use remote::{DebugAddress, Endpoint};
pub use values::{BrowserChoice, BrowserKind, PerBrowser, Recording, Size, WireChoice};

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

fn default_data_dir() -> PathBuf {
    etcetera::base_strategy::choose_native_strategy()
        .map_or_else(|_| ".tabwire".into(), |base| base.data_dir().join("tabwire"))
}
