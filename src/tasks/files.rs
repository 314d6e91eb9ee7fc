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

/// Makes a folder that only its owner can enter, and gives its real path.
pub fn private_folder(path: &Path) -> io::Result<PathBuf> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    path.canonicalize()
}

pub fn task_folder(config: &Config, id: &TaskId) -> PathBuf {
    config.data_dir.join("tasks").join(id.as_str())
}

/// The real place of a client's path: in `own`, which a relative path starts from, or beneath an `--allow-dir`.
pub fn resolve(config: &Config, own: &Path, path: &str) -> Result<PathBuf> {
    let allowed = |real: &PathBuf| {
        let beneath = |folder: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
        // An allowed folder may hold the data folder, with its profiles and other tasks' files.
        real.starts_with(own) || (!real.starts_with(&config.data_dir) && config.allow_dir.iter().any(beneath))
    };
    let refusal = format!("{path:?} is not a file in this task's folder or beneath an --allow-dir folder");
    let real = follow_links(&own.join(path.trim())).filter(|real| real != own);
    real.filter(allowed).ok_or_else(|| Code::InvalidArgument.error(refusal).not_executed())
}

/// Resolves the part of a path that exists. The rest must be plain names.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let mut real = existing.canonicalize().ok()?;
    real.extend(rest.components());
    rest.components().all(|part| matches!(part, Component::Normal(_))).then_some(real)
}

/// Writes a file at a resolved path, making its folders.
pub async fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let doing = format!("writing {}", path.display());
    private_folder(path.parent().unwrap_or(path)).context(Code::ActionFailed, &doing)?;
    tokio::fs::write(path, bytes).await.context(Code::ActionFailed, &doing)
}
