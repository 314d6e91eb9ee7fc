//! Where a task may read and write files.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use super::{TaskId, profile, quota, uploads};
use crate::{
    config::Config,
    error::{Code, Context, Result},
};

/// Makes a folder that only its owner can enter, and gives its real path.
pub fn private_folder(path: &Path) -> io::Result<PathBuf> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    path.canonicalize()
}

pub(super) fn task_folders(config: &Config) -> PathBuf {
    config.data_dir.join("tasks")
}

pub fn task_folder(config: &Config, id: &TaskId) -> PathBuf {
    task_folders(config).join(id.as_str())
}

/// The real place of a client's path: in `own`, which a relative path starts from, or beneath an `--allow-dir`.
pub fn resolve(config: &Config, own: &Path, path: &str) -> Result<PathBuf> {
    let allowed = |real: &PathBuf| {
        real.starts_with(own) || (is_allowed(config, real) && !real.ancestors().any(profile::is_profile))
    };
    let refusal = format!("{path:?} is not a file in this task's folder or beneath an --allow-dir folder");
    let real = follow_links(&own.join(path.trim())).filter(|real| real != own);
    real.filter(allowed).ok_or_else(|| Code::InvalidArgument.error(refusal))
}

/// Whether a real path is beneath an `--allow-dir`. One may hold the data folder, with its profiles and tasks' files.
pub(super) fn is_allowed(config: &Config, real: &Path) -> bool {
    let beneath = |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    !real.starts_with(&config.data_dir) && config.allow_dir.iter().any(beneath)
}

/// Resolves the part of a path that exists. The rest must be plain names.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let mut real = existing.canonicalize().ok()?;
    real.extend(rest.components());
    rest.components().all(|part| matches!(part, Component::Normal(_))).then_some(real)
}

/// Takes room in the quota for a file at a resolved path.
pub async fn charge(config: &Arc<Config>, path: &Path, size: u64) -> Result<()> {
    let (config, path) = (config.clone(), path.to_owned());
    tokio::task::spawn_blocking(move || quota::charge(&config, &path, size)).await.expect("counting does not panic")
}

/// Writes a client's file, if the quota has room for it.
pub async fn store(config: &Arc<Config>, path: &Path, bytes: &[u8]) -> Result<()> {
    charge(config, path, bytes.len() as u64).await?;
    write(path, bytes).await
}

/// Writes a file at a resolved path, whole or not at all and for its owner only, making its folders.
pub(super) async fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let (doing, path, bytes) = (format!("writing {}", path.display()), path.to_owned(), bytes.to_vec());
    let written = tokio::task::spawn_blocking(move || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(private_folder(path.parent().unwrap_or(&path))?)?;
        draft.write_all(&bytes)?;
        Ok(draft.persist(&path).map(drop)?)
    });
    written.await.context(Code::ActionFailed, &doing)?.context(Code::ActionFailed, &doing)
}

/// Reads a client's path: in the task's folder, else in the upload store, or beneath an `--allow-dir`.
pub async fn read(config: &Config, id: &TaskId, path: &str) -> Result<Vec<u8>> {
    let places = [task_folder(config, id), uploads::folder(config)];
    let found = places.iter().filter_map(|own| resolve(config, own, path).ok()).find(|real| real.is_file());
    let missing =
        format!("{path:?} is not a file in this task's folder, in the upload store or beneath an --allow-dir folder");
    read_bounded(config, &found.ok_or_else(|| Code::InvalidArgument.error(missing))?).await
}

pub async fn read_bounded(config: &Config, path: &Path) -> Result<Vec<u8>> {
    let doing = format!("reading {}", path.display());
    check_size(config, path.metadata().context(Code::ActionFailed, &doing)?.len())?;
    tokio::fs::read(path).await.context(Code::ActionFailed, &doing)
}

pub(super) fn check_size(config: &Config, size: u64) -> Result<()> {
    let most = config.limits.max_file_bytes;
    let message = format!("the file has {size} bytes, and the limit is {most} (--max-file-bytes)");
    if size <= most { Ok(()) } else { Err(Code::LimitExceeded.error(message)) }
}

/// The path at which the service serves a file, if it is in a task's folder.
pub fn served_at(config: &Config, path: &Path) -> Option<String> {
    let mut url = url::Url::parse("http://host/data").ok()?;
    url.path_segments_mut().ok()?.extend(path.strip_prefix(task_folders(config)).ok()?.to_str()?.split('/'));
    Some(url.path().to_owned())
}

/// Reduces a name from a client or a page to one plain file name, keeping its ending.
pub fn safe_name(name: &str) -> String {
    const MAX_STEM: usize = 180;
    const MAX_ENDING: usize = 20;
    let base = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain: String = base.chars().filter(|letter| !letter.is_control() && !"<>:\"|?*".contains(*letter)).collect();
    let plain = plain.trim_start_matches(|letter: char| letter == '.' || letter.is_whitespace()).trim_end();
    let (stem, ending) =
        plain.split_at(plain.rfind('.').filter(|dot| plain.len() - dot <= MAX_ENDING).unwrap_or(plain.len()));
    match stem {
        "" => format!("file-{}", fastrand::u32(..)),
        _ => format!("{}{ending}", &stem[..stem.floor_char_boundary(MAX_STEM)]).trim_end().into(),
    }
}

/// Makes an empty file of this name, or of the name with the first free number.
pub(super) fn reserve(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut path = folder.join(name);
    for number in 2u64.. {
        match fs::File::create_new(&path) {
            Err(taken) if taken.kind() == io::ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}-{number}{ending}"))
            }
            made => return made.map(|_| path),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_becomes_one_visible_file_name(name in r"[./\\ a\x00\n:é😀]{0,12}(é{150})?(\.csv)?") {
            let safe = safe_name(&name);
            prop_assert_eq!(Path::new(&safe).components().collect::<Vec<_>>(), [Component::Normal(safe.as_ref())]);
            prop_assert!(!safe.starts_with('.') && !safe.contains(char::is_control) && safe.len() <= 200);
            prop_assert_eq!(safe_name(&safe), safe);
        }
    }
}
