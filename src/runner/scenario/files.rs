//! Finds scenario files and reads their text.

use std::{
    collections::HashSet,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

const MAX_FILE_BYTES: u64 = 8 << 20;

/// The files that `paths` name, each once; a folder stands for the scenarios beneath it, in name order.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for path in paths {
        if !visit(path, &mut seen, &mut found).map_err(|cause| format!("{}: {cause}", path.display()))? {
            return Err(format!("{}: no .yaml, .yml or .json scenario is in this folder", path.display()));
        }
    }
    Ok(found)
}

/// Returns whether `path` led to any file, now or earlier.
fn visit(path: &Path, seen: &mut HashSet<PathBuf>, found: &mut Vec<PathBuf>) -> io::Result<bool> {
    let is_folder = fs::metadata(path)?.is_dir();
    if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
        return Ok(true);
    }
    if !is_folder {
        found.push(path.to_owned());
        return Ok(true);
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    let mut any = false;
    for entry in entries {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_scenario = [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
        if !name.starts_with(['.', '_']) && name != "node_modules" && (is_scenario || entry.is_dir()) {
            any |= visit(&entry, seen, found)?;
        }
    }
    Ok(any)
}

pub fn read(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    if fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("a scenario file may hold {} MiB at most", MAX_FILE_BYTES >> 20)));
    }
    Ok(text)
}
