//! Browser profiles, and the lock that keeps one in one browser.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use super::files;
use crate::{
    config::{BrowserKind, Config},
    drivers::Engine,
    error::{Code, Context, Error, Result},
};

pub const DEFAULT_NAME: &str = "default";

#[derive(Clone, Debug, PartialEq)]
pub struct ProfileFolder {
    folder: PathBuf,
    /// Which of the Chrome profiles in the folder, if not `Default`.
    directory: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    /// A folder that outlasts the browser.
    Stored(ProfileFolder),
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
        Self::Stored(ProfileFolder { folder: shelf(config, kind).join(DEFAULT_NAME), directory: None })
    }

    /// A profile in the data folder, which its first launch makes.
    pub fn named(config: &Config, kind: BrowserKind, name: &str) -> Result<Self> {
        Ok(Self::Stored(ProfileFolder { folder: shelf(config, kind).join(checked_name(name)?), directory: None }))
    }

    /// A folder beneath an `--allow-dir`. For Firefox, `directory` is a folder inside it.
    pub fn outside(config: &Config, kind: BrowserKind, folder: &str, directory: Option<&str>) -> Result<Self> {
        let refuse = |message: &str| Code::InvalidArgument.error(message);
        let directory = directory.map(str::trim);
        if directory.is_some_and(|name| files::safe_name(name) != name) {
            return Err(refuse("`profileDirectory` is the name of one folder inside `userDataDir`"));
        }
        let allowed =
            |path: &Path| path.canonicalize().ok().filter(|real| real.is_dir() && files::is_allowed(config, real));
        let folder = allowed(folder.trim().as_ref())
            .ok_or_else(|| refuse("`userDataDir` must be an existing folder beneath an --allow-dir folder"))?;
        let has_directories = Engine::of(kind).has_profile_directories();
        let inner = directory.filter(|name| *name != "Default" || !has_directories).map(|name| {
            let inner =
                allowed(&folder.join(name)).ok_or_else(|| refuse("`userDataDir` has no such `profileDirectory`"))?;
            Ok((inner, name.to_owned()))
        });
        Ok(Self::Stored(match inner.transpose()? {
            Some((folder, _)) if !has_directories => ProfileFolder { folder, directory: None },
            inner => ProfileFolder { folder, directory: inner.map(|(_, name)| name) },
        }))
    }

    pub fn directory(&self) -> Option<&str> {
        if let Self::Stored(place) = self { place.directory.as_deref() } else { None }
    }

    /// Where the service keeps its own files for this profile.
    pub(super) fn own_folder(&self) -> Option<PathBuf> {
        Some(self.folder()?.join(self.directory().unwrap_or_default()))
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Stored(place) = self { Some(&place.folder) } else { None }
    }

    /// Whether a browser has run on it.
    pub fn seen_before(&self) -> bool {
        let used = |folder: &Path| files::SIGNS_OF_USE.iter().any(|file| folder.join(file).exists());
        *self == Self::Attached || self.folder().is_some_and(used)
    }
}

/// The system releases the lock when the file is dropped or the service dies, so it is never stale.
pub(super) fn lock(folder: &Path) -> Result<File> {
    let opened = files::private_folder(folder).and_then(|folder| File::create(folder.join(files::LOCK_FILE)));
    let file = opened.context(Code::BrowserUnavailable, format!("opening the profile {}", folder.display()))?;
    file.try_lock().map_err(|_| in_use(folder, "another tabwire service"))?;
    Ok(file)
}

pub(super) fn in_use(folder: &Path, holder: &str) -> Error {
    let advice = "close that, or start with `ephemeral:true` or `isolated:true`";
    Code::ProfileInUse.error(format!("the profile {} is held by {holder}; {advice}", folder.display()))
}

fn shelf(config: &Config, kind: BrowserKind) -> PathBuf {
    config.data_dir.join("profiles").join(kind.to_string())
}

/// In lower case, so that a name means one profile on every file system.
pub fn checked_name(name: &str) -> Result<String> {
    let name = name.trim().to_lowercase();
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_plain && name.len() <= 64 && name.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
        return Ok(name);
    }
    Err(Code::InvalidArgument
        .error("a profile's name is up to 64 letters, digits, `_` and `-`, and starts with a letter or digit"))
}

/// A profile in the data folder.
pub struct Managed {
    pub name: String,
    pub kind: BrowserKind,
    pub folder: PathBuf,
}

pub fn managed(config: &Config) -> Vec<Managed> {
    let mut all = Vec::new();
    for kind in [BrowserKind::Chrome, BrowserKind::Chromium, BrowserKind::Edge, BrowserKind::Firefox] {
        for entry in shelf(config, kind).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_str().and_then(|name| checked_name(name).ok());
            all.extend(name.map(|name| Managed { name, kind, folder: entry.path() }));
        }
    }
    all.sort_by(|first, second| first.name.cmp(&second.name));
    all
}

/// The folder is moved aside first, so that no launch finds half a profile.
pub async fn delete(folder: &Path) -> Result<()> {
    let (_held, doing) = (lock(folder)?, format!("deleting {}", folder.display()));
    let aside = folder.with_file_name(format!(".deleted-{}", fastrand::u64(..)));
    tokio::fs::rename(folder, &aside).await.context(Code::ActionFailed, &doing)?;
    tokio::fs::remove_dir_all(aside).await.context(Code::ActionFailed, &doing)
}
