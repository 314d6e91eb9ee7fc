//! Browser profiles, and the lock that keeps one in one browser.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use super::files;
use crate::{
    config::{BrowserKind, Config},
    error::{Code, Context, Error, Result},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    /// A folder that outlasts the browser.
    Stored(PathBuf),
    /// Shared by its tasks, and deleted with the browser.
    Ephemeral,
    /// Stands in for the stored profile on a `--driver`, whose disk is not ours: it lasts as long as the session.
    Remote,
    /// Temporary too, and each task has cookies and storage of its own.
    Isolated,
    /// That of the Chrome at `--attach`.
    Attached,
}

impl Profile {
    /// What a task gets unless it asks for something else.
    pub fn standard(config: &Config, kind: BrowserKind) -> Self {
        if config.temporary_profiles {
            return Self::Ephemeral;
        } else if config.browsers.endpoint(kind).is_some() {
            return Self::Remote;
        }
        Self::Stored(config.data_dir.join("profiles").join(kind.to_string()).join("default"))
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Stored(folder) = self { Some(folder) } else { None }
    }

    /// Whether a browser has run on it.
    pub fn seen_before(&self) -> bool {
        let used = |folder: &Path| ["Local State", "times.json"].iter().any(|file| folder.join(file).exists());
        *self == Self::Attached || self.folder().is_some_and(used)
    }
}

/// The system releases the lock when the file is dropped or the service dies, so it is never stale.
pub(super) fn lock(folder: &Path) -> Result<File> {
    let opened = files::private_folder(folder).and_then(|folder| File::create(folder.join("tabwire.lock")));
    let file = opened.context(Code::BrowserUnavailable, format!("opening the profile {}", folder.display()))?;
    file.try_lock().map_err(|_| in_use(folder, "another tabwire service"))?;
    Ok(file)
}

pub(super) fn in_use(folder: &Path, holder: &str) -> Error {
    let advice = "close that, or start with `ephemeral:true` or `isolated:true`";
    Code::ProfileInUse.error(format!("the profile {} is held by {holder}; {advice}", folder.display())).not_executed()
}
