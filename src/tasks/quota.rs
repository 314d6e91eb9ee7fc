//! Bounds the bytes in the tasks' folders and the upload store. Nothing is ever deleted to make room.

use std::path::Path;

use parking_lot::Mutex;

use super::{files, uploads};
use crate::{
    config::Config,
    error::{Code, Result},
};

/// The size at the last count, plus all that was written since. Deletions show at the next count.
static STORED: Mutex<Option<u64>> = Mutex::new(None);

/// Takes room for a file that is about to be written at `path`. It may read the disk.
pub(super) fn charge(config: &Config, path: &Path, size: u64) -> Result<()> {
    let (folders, most) = ([files::task_folders(config), uploads::folder(config)], config.limits.max_stored_bytes);
    if !folders.iter().any(|folder| path.starts_with(folder)) {
        return Ok(());
    }
    let mut stored = STORED.lock();
    let count = || folders.iter().map(|folder| size_of(folder)).sum::<u64>().saturating_sub(size_of(path));
    let before = stored.filter(|stored| stored + size <= most).unwrap_or_else(count);
    if before + size > most {
        let message = format!(
            "stored files take {before} bytes, so {size} more would pass the limit of {most} (--max-stored-bytes); \
             make room with DELETE /data/ID or DELETE /upload"
        );
        return Err(Code::LimitExceeded.error(message));
    }
    *stored = Some(before + size);
    Ok(())
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(facts) if facts.is_dir() => {
            path.read_dir().into_iter().flatten().flatten().map(|entry| size_of(&entry.path())).sum()
        }
        facts => facts.map_or(0, |facts| facts.len()),
    }
}
