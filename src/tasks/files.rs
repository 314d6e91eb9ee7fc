//! Where a task may read and write files.

use std::{
    fs, io,
    os::unix::fs::DirBuilderExt,
    path::{Component, Path, PathBuf},
};

use super::TaskId;
use crate::{
    config::Config,
    error::{Code, Context, Result},
};

pub(super) const LOCK_FILE: &str = "tabwire.lock";
/// Chrome leaves the first in every profile folder, and Firefox the second.
pub(super) const SIGNS_OF_USE: [&str; 2] = ["Local State", "times.json"];

/// Makes a folder that only its owner can enter, and gives its real path.
pub fn private_folder(path: &Path) -> io::Result<PathBuf> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    path.canonicalize()
}

pub(super) fn task_folders(config: &Config) -> PathBuf {
    config.data_dir.join("tasks")
}

pub fn upload_folder(config: &Config) -> PathBuf {
    config.data_dir.join("uploads")
}

pub fn task_folder(config: &Config, id: &TaskId) -> PathBuf {
    task_folders(config).join(id.as_str())
}

/// The real place of a client's path: in `own`, which a relative path starts from, or beneath an `--allow-dir`.
pub fn resolve(config: &Config, own: &Path, path: &str) -> Result<PathBuf> {
    let allowed =
        |real: &PathBuf| real.starts_with(own) || (is_allowed(config, real) && !real.ancestors().any(is_profile));
    let refusal = format!("{path:?} is not a file in this task's folder or beneath an --allow-dir folder");
    let real = follow_links(&own.join(path.trim())).filter(|real| real != own);
    real.filter(allowed).ok_or_else(|| Code::InvalidArgument.error(refusal))
}

/// Whether a real path is beneath an `--allow-dir`. One may hold the data folder, with its profiles and tasks' files.
pub(super) fn is_allowed(config: &Config, real: &Path) -> bool {
    let beneath = |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    !real.starts_with(&config.data_dir) && config.allow_dir.iter().any(beneath)
}

fn is_profile(folder: &Path) -> bool {
    SIGNS_OF_USE.iter().chain([&LOCK_FILE]).any(|file| folder.join(file).exists())
}

/// Resolves the part of a path that exists. The rest must be plain names.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let mut real = existing.canonicalize().ok()?;
    real.extend(rest.components());
    rest.components().all(|part| matches!(part, Component::Normal(_))).then_some(real)
}

/// Writes a file at a resolved path, whole or not at all and for its owner only, making its folders.
pub(super) async fn write(path: &Path, mut content: impl io::Read + Send + 'static) -> Result<()> {
    let (doing, path) = (format!("writing {}", path.display()), path.to_owned());
    let written = tokio::task::spawn_blocking(move || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(private_folder(path.parent().unwrap_or(&path))?)?;
        io::copy(&mut content, draft.as_file_mut())?;
        Ok(draft.persist(&path).map(drop)?)
    });
    written.await.context(Code::ActionFailed, &doing)?.context(Code::ActionFailed, &doing)
}

/// Reads a client's path: in the task's folder, else in the upload store, or beneath an `--allow-dir`.
pub async fn read(config: &Config, id: &TaskId, path: &str) -> Result<Vec<u8>> {
    let places = [task_folder(config, id), upload_folder(config)];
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
    let max = config.limits.max_file_bytes;
    let message = format!("the file has {size} bytes, and the limit is {max} (--max-file-bytes)");
    if size <= max { Ok(()) } else { Err(Code::LimitExceeded.error(message)) }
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
